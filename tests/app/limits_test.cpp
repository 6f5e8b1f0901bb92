#include "core/base/text.h"
#include "tests/support/helpers.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QProcess>

#include <map>
#include <set>

using namespace tideline;
using namespace tideline::test;

namespace {

using CsvRow = QMap<QString, QString>;

QList<CsvRow> rowsOfRunFile(const std::string& path) {
    const QStringList lines = QString::fromStdString(readFile(path)).split('\n', Qt::SkipEmptyParts);
    QList<CsvRow> rows;
    for (const QString& line : lines.mid(1)) {
        rows.emplace_back();
        const QStringList cells = line.split(',');
        for (const QString& name : lines.front().split(','))
            rows.back()[name] = cells[rows.back().size()];
    }
    return rows;
}

/// The limits that a run breaks, from nothing but its ledger and its settled answer.
QStringList brokenInRunFolder(const std::string& folder, Duration maxWait, Duration maxFinal, int percent,
                              bool everyWindow) {
    const auto identityOf = [](const CsvRow& row) { return row["key"] + row["window_start"] + row["window_end"]; };
    std::map<QString, int> held;
    std::map<QString, Instant> provisional;
    Instant last;
    std::set<QString> broken;
    for (const CsvRow& row : rowsOfRunFile(folder + "/ledger.csv")) {
        const Duration waited = at(row["at"].toStdString()) - at(row["window_end"].toStdString());
        if (!held.contains(identityOf(row)) && waited > maxWait)
            broken.insert("max-wait");
        if (row["change"] == "final" && waited > maxFinal)
            broken.insert("max-final");
        held[identityOf(row)] = row["events"].toInt();
        provisional[identityOf(row)] = row["change"] == "final" ? Instant::max() : at(row["window_end"].toStdString());
        last = at(row["at"].toStdString());
    }
    for (const auto& [identity, end] : provisional) {
        if (end < last - maxFinal)
            broken.insert("max-final");
    }
    int part = 0;
    int whole = 0;
    for (const CsvRow& row : rowsOfRunFile(folder + "/settled.csv")) {
        part += held[identityOf(row)];
        whole += row["events"].toInt();
        if (everyWindow && 100 * held[identityOf(row)] < percent * row["events"].toInt())
            broken.insert("target");
    }
    if (100 * part < percent * whole)
        broken.insert("target");
    return {broken.begin(), broken.end()};
}

QStringList failsOf(const QJsonValue& cell) {
    QStringList fails = cell["fails"].toVariant().toStringList();
    fails.sort();
    return fails;
}

} // namespace

/// The limits of `sweep`, as the command line gives them.
class LimitsTest : public QObject {
    Q_OBJECT

    QByteArray tideline(const QString& words) {
        QProcess process;
        process.setWorkingDirectory(scratch_->path("").c_str());
        process.start(TIDELINE_PROGRAM, QProcess::splitCommand(words));
        process.waitForFinished(120'000);
        return process.exitCode() == 0 ? process.readAllStandardOutput() : process.readAllStandardError();
    }
    QJsonDocument json(const QString& words) { return QJsonDocument::fromJson(tideline(words + " --json")); }

    /// An event a minute for a day, in two partitions. `late` says how long one takes to arrive, or that it is absent.
    template <typename Late>
    void writeDay(Late late) {
        std::multimap<Instant, std::string> lines;
        for (int minute = 0; minute < 24 * 60; ++minute) {
            const Instant time = at("2026-06-01T00:00:30Z") + std::chrono::minutes(minute);
            if (const std::optional<Duration> delay = late(minute))
                lines.emplace(time + *delay, "p" + std::to_string(minute % 2) + "," + isoTime(time) + ",");
        }
        std::string text = "shard,event_time,arrival_time\n";
        for (const auto& [arrival, line] : lines)
            text += line + isoTime(arrival) + "\n";
        scratch_->write("day.csv", text);
    }

    std::unique_ptr<Scratch> scratch_;
    const QString day_ = "sweep day.csv --window tumbling:1h --partition shard ";

private Q_SLOTS:
    void init() { scratch_ = std::make_unique<Scratch>(); }

    void aSilentPartitionFailsTheWaitUntilItIsPassed() {
        writeDay([](int minute) {
            return minute % 2 == 1 && minute > 290 && minute < 480 ? std::nullopt : std::optional(Duration{});
        });
        const QJsonDocument swept = json(day_ + "--max-wait 10m --max-final 2h");
        QCOMPARE(failsOf(swept["current"]), (QStringList{"max-final", "max-wait"}));
        QCOMPARE(swept["current"]["first_wait_seconds"].toString(), "10890");
        QCOMPARE(swept["current"]["worst"]["max-wait"]["end"].toString(), "2026-06-01T05:00:00Z");
        QCOMPARE(swept["current"]["worst"]["max-wait"]["failing_windows"].toInt(), 3);
        QCOMPARE(swept["recommended"]["idle_after"].toString(), "3m");
        QVERIFY(swept["recommended"]["meets_target"].toBool());
    }

    void oneBadHourFailsOnlyEveryWindow() {
        writeDay([](int minute) { return std::optional<Duration>(minute >= 600 && minute < 606 ? 3h : 0h); });
        QCOMPARE(failsOf(json(day_ + "--target 99")["current"]), QStringList());
        const QJsonDocument swept = json(day_ + "--target 99 --every-window --max-final 6h");
        QCOMPARE(failsOf(swept["current"]), QStringList{"target"});
        QCOMPARE(swept["current"]["worst_window_percent"].toString(), "90");
        QCOMPARE(swept["current"]["worst"]["target"]["start"].toString(), "2026-06-01T10:00:00Z");
        QCOMPARE(swept["cheapest"]["wait_seconds"].toString(), "7500");
        QCOMPARE(swept["recommended"]["grace"].toString(), "4h");
        QCOMPARE(swept["recommended"]["room"]["to"].toString(), "5h50m");
    }

    void aWindowThatTheLogCutsOffCountsOnlyIfItHasWaitedTooLong() {
        writeDay([](int) { return std::optional(Duration{}); });
        for (const QString end : {"flush", "hold"}) {
            const QString endless = day_ + "--policy restate --grace endless --at-end " + end;
            QCOMPARE(failsOf(json(endless + " --max-final 23h")["current"]), QStringList());
            QCOMPARE(failsOf(json(endless + " --max-final 22h")["current"]), QStringList{"max-final"});
        }
    }

    void aLogWithoutArrivalTimesGetsNoVerdictOnAWait() {
        writeDay([](int) { return std::optional(Duration{}); });
        const QString words = day_ + "--arrival-time none --max-wait 1s";
        const QJsonDocument swept = json(words);
        QVERIFY(swept["current"]["meets_target"].isNull() && swept["current"]["first_wait_seconds"].isNull());
        VERIFY_CONTAINS(tideline(words).toStdString(), "The log has no arrival times");
        VERIFY_CONTAINS(tideline(words).toStdString(), "no verdict");
    }

    void everyVerdictAgreesWithTheLedger() {
        const QStringList pipelines{"--window tumbling:30m --partition partition",
                                    "--window tumbling:1h --key type",
                                    "--window sliding:1h/20m --emit final",
                                    "--window tumbling:30m --partition partition --idle-after 2m",
                                    "--window tumbling:30m --restart at=#1500,state=lost",
                                    "--window tumbling:1h --key type --restart at=#2000,checkpoint=#1800"};
        std::set<QString> seen;
        for (int seed = 0; seed < 12; ++seed) {
            const QString log = QString("%1.csv ").arg(seed);
            tideline(QString("simulate --events 3000 --seed %1 --fault offline:for=50m --fault %2 --out %3")
                         .arg(seed)
                         .arg(seed % 3 == 0 ? "silent-partition:for=40m" : "outage:share=50%,for=20m", log));
            const QString input = log + pipelines[seed % 6];
            const bool everyWindow = seed >= 6;
            const QJsonArray cells =
                json("sweep " + input + " --target 98 --max-wait 45m --max-final 70m " +
                     (everyWindow ? "--every-window" : "") + " --delays 0,30m --graces 1s,55m")["cells"]
                    .toArray();
            QCOMPARE(cells.size(), 4);
            for (const QJsonValue cell : cells) {
                const QString folder = log.trimmed() + cell["delay"].toString() + cell["grace"].toString();
                tideline(QString("run %1 --delay %2 --policy restate --grace %3 --out %4")
                             .arg(input, cell["delay"].toString(), cell["grace"].toString(), folder));
                QCOMPARE(failsOf(cell),
                         brokenInRunFolder(scratch_->path(folder.toStdString()), 45min, 70min, 98, everyWindow));
                seen.insert(failsOf(cell).join(' '));
            }
        }
        QVERIFY(seen.size() >= 4);
    }

    void eachRehearsalThatFailsNamesWhatSurvivesIt() {
        // One event is too late for the grace, so a backfill has something to change.
        writeDay([](int minute) { return std::optional<Duration>(minute == 540 ? 100min : 0min); });
        const QString limits = day_ + "--target 95 --every-window --max-wait 10m --max-final 90m ";
        const QStringList troubles{"silent-partition:at=2h,for=3h", "outage:at=4h50m,for=30m",
                                   "restart:at=2026-06-01T12:30:00Z,checkpoint=2026-06-01T12:20:00Z",
                                   "restart:at=2026-06-01T12:30:00Z,state=lost", "backfill:at=2026-06-01T15:00:00Z"};
        const QJsonDocument rehearsed =
            json(limits + "--policy restate --grace 30m --save-scenario s.tideline.json --rehearsal " +
                 troubles.join(" --rehearsal "));
        QStringList outcomes;
        for (const QJsonValue row : rehearsed["rehearsals"].toArray())
            outcomes += failsOf(row).join(',') + " " + row["remedy"].toObject().keys().join(',');
        QCOMPARE(outcomes.join('|'), " |max-final,max-wait idle-after|max-wait watermark-every,watermark-from| "
                                     "|max-final,target rehearsal|max-final rehearsal");
        QCOMPARE(rehearsed["rehearsals"][4]["worst_window_percent"].toString(), "50");
        QCOMPARE(json("sweep s.tideline.json --rehearse"), rehearsed);
        VERIFY_CONTAINS(rehearsed["text"].toString().toStdString(), "FAIL in 4 of 5 rehearsals");
        QCOMPARE(json(limits + "--rehearse")["rehearsals"].toArray().size(), 6);
        VERIFY_CONTAINS(tideline(limits + "--rehearse --engine beam").toStdString(),
                        "Deploy without state was not run");
        VERIFY_CONTAINS(tideline(limits + "--rehearse --where shard=p9").toStdString(), "NO VERDICT");
        VERIFY_CONTAINS(tideline(limits + "--rehearsal restart:state=lost").toStdString(), "--rehearsal: ");
    }

    void aSweepOfHeavilyOverlappingWindowsIsRefusedUnlessItIsShort() {
        writeDay([](int) { return std::optional(Duration{}); });
        VERIFY_CONTAINS(tideline("sweep day.csv --window sliding:1d/1m").toStdString(), "name a few --delays");
        QCOMPARE(json("sweep day.csv --window sliding:1d/1m --delays 0 --graces 0")["cells"].toArray().size(), 1);
    }
};

REGISTER_TEST(LimitsTest)
#include "limits_test.moc"
