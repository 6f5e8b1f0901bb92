#include "core/analysis/findings/findings.h"
#include "core/base/enum_names.h"
#include "core/base/text.h"
#include "core/query/user_input.h"
#include "tests/support/explanations.h"
#include "tests/support/helpers.h"

#include <QDir>
#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>

#include <set>

using namespace tideline;
using namespace tideline::test;

namespace {

std::string sorted(std::vector<std::string> lines) {
    std::ranges::sort(lines);
    return absl::StrJoin(lines, "|");
}

/// A list of values, or of lists of values.
std::string sorted(const QJsonValue& list) {
    std::vector<std::string> lines;
    for (const QJsonValue item : list.toArray())
        lines.push_back(item.toVariant().toStringList().join(' ').toStdString());
    return sorted(lines);
}

std::string millis(const std::string& time) {
    return std::to_string(at(time).time_since_epoch() / 1ms);
}

/// A recording may also give each pane's timing, or the instant of a timed trigger.
void verifyLedger(const Rows& ledger, const QJsonObject& recorded) {
    std::vector<std::string> emitted;
    for (auto row : ledger) {
        if (row["change"] != "publish" && row["change"] != "restate")
            continue;
        std::vector cells{row["row"], row["key"],  millis(row["window_start"]), millis(row["window_end"]),
                          row["n"],   row["total"]};
        if (recorded.contains("timing"))
            cells.push_back(looseName(row["timing"]));
        if (recorded.contains("at"))
            cells.push_back(millis(row["at"]));
        emitted.push_back(absl::StrJoin(cells, " "));
    }
    std::vector<std::string> expected;
    for (const QJsonValue line : recorded["emitted"].toArray()) {
        const auto i = std::ssize(expected);
        std::string& text = expected.emplace_back(line.toVariant().toStringList().join(' ').toStdString());
        if (recorded.contains("timing"))
            text += " " + looseName(recorded["timing"][i].toString().toStdString());
        if (recorded.contains("at"))
            text += " " + std::to_string(recorded["at"][i].toInteger());
    }
    QCOMPARE(sorted(emitted), sorted(expected));
}

void verifyAnswer(const Run& run, const QJsonObject& recorded) {
    const QStringList flags = recorded["flags"].toVariant().toStringList();
    const auto valueOf = [&flags](const char* flag, int nth = 1) {
        return flags.at(flags.indexOf(flag) + nth).toStdString();
    };
    ExplainRequest explainRequest;
    Question& question = explainRequest.question;
    question.selection.figure = parseFigureName(valueOf("--of"), run.pipeline);
    setFirstMoment(explainRequest, valueOf("--from"), *run.replay, {});
    setSecondMoment(explainRequest, valueOf("--to"), *run.replay, {});
    if (flags.contains("--for-key"))
        question.selection.key = run.log->keys.find(valueOf("--for-key"));
    if (flags.contains("--between"))
        question.selection.period = {at(valueOf("--between")), at(valueOf("--between", 2))};
    if (flags.contains("--consumer"))
        question.consumer = enumNamed<Consumer>(valueOf("--consumer")).value();

    const Explanation explanation = explain(*run.replay, run.settled, question, Progress());
    QVERIFY(explanation.before == Decimal{recorded["before"].toInt()} &&
            explanation.after == Decimal{recorded["after"].toInt()});
    QJsonObject causes;
    for (const Cause& cause : explanation.causes) {
        const QString name = std::string(nameOf(cause.kind)).c_str();
        causes[name] = static_cast<int>(cause.amount.units);
        std::vector<std::string> ids;
        ids.reserve(cause.events.size());
        for (const Row row : cause.events)
            ids.push_back(run.log->idOf(row));
        if (recorded["events"].toObject().contains(name))
            QCOMPARE(sorted(ids), sorted(recorded["events"][name]));
    }
    QCOMPARE(causes, recorded["causes"].toObject());
}

} // namespace

/// The cases in tests/conformance: what Flink, Spark, Kafka Streams and Beam emitted, and complaints worked out from
/// the rules.
class ConformanceTest : public QObject {
    Q_OBJECT
private Q_SLOTS:
    void matchesTheRecording_data() {
        QTest::addColumn<QString>("folder");
        const QFileInfoList cases =
            QDir(projectPath("tests/conformance").c_str()).entryInfoList(QDir::Dirs | QDir::NoDotAndDotDot);
        QVERIFY(cases.size() >= 91);
        for (const QFileInfo& entry : cases)
            QTest::newRow(qPrintable(entry.fileName())) << entry.filePath();
    }

    void matchesTheRecording() {
        QFETCH(QString, folder);
        const QJsonObject recorded =
            QJsonDocument::fromJson(QByteArray::fromStdString(readFile(folder.toStdString() + "/case.json"))).object();
        Flags flags{
            {"id", "id"},        {"key", "key"},        {"event-time", "event_time"},  {"arrival-time", "arrival_time"},
            {"time-unit", "ms"}, {"figure", "n=count"}, {"figure", "total=sum(value)"}};
        const QJsonArray words = recorded["flags"].toArray();
        for (qsizetype i = 0; i < words.size(); ++i) {
            const std::string name = words[i].toString().mid(2).toStdString();
            flags.emplace_back(name, name == "backlog" ? "true" : words[++i].toString().toStdString());
            if (name == "watermarks")
                flags.back().second.insert(0, folder.toStdString() + "/");
        }
        const Scenario scenario = overFiles({folder.toStdString() + "/events.csv"}, flags);

        verifyLedger(rowsOf(scenario, "ledger.csv"), recorded);

        std::set<std::string> rows;
        std::vector<std::string> ids;
        std::vector<std::string> fates;
        for (auto& row : rowsOf(scenario, "late.csv")) {
            if (row["fate"] != "partly-late" && rows.insert(row["row"]).second) {
                ids.push_back(row["id"]);
                fates.push_back(row["fate"]);
            }
        }
        // Spark and Kafka Streams do not say which events they drop.
        if (recorded.contains("late"))
            QCOMPARE(sorted(ids), sorted(recorded["late"]));
        if (recorded.contains("fates"))
            QCOMPARE(sorted(fates), sorted(recorded["fates"]));

        for (const QJsonValue question : recorded["explain"].toArray())
            verifyAnswer(runOf(scenario), question.toObject());

        if (recorded.contains("findings")) {
            const Run run = runOf(scenario);
            std::vector<std::string> found;
            for (const Finding& finding :
                 inspect(*run.log, run.pipeline, &*run.replay, run.settled, Progress()).findings)
                found.emplace_back(nameOf(finding.kind));
            // A case lists what must be named, and an empty list means nothing at all.
            QCOMPARE(found.empty(), recorded["findings"].toArray().isEmpty());
            for (const QJsonValue wanted : recorded["findings"].toArray())
                VERIFY_CONTAINS(sorted(found), wanted.toString().toStdString());
        }
    }
};

REGISTER_TEST(ConformanceTest)
#include "conformance_test.moc"
