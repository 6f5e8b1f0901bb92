#include "tests/support/helpers.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QProcess>
#include <QRegularExpression>

#include <filesystem>
#include <sys/resource.h>

using namespace tideline;
using namespace tideline::test;

/// The real program, as a script would call it.
class CommandsTest : public QObject {
    Q_OBJECT

    struct Result {
        int status = 0;
        std::string out;
        std::string error;
    };

    /// With no display, and with nothing on PATH.
    Result tideline(const QString& words, const std::string& input = {}, const QStringList& environment = {},
                    rlim_t fileSize = RLIM_INFINITY) {
        QProcess process;
        process.setWorkingDirectory(scratch_->path("").c_str());
        process.setEnvironment(environment + QStringList{"PATH=/nonexistent"});
        if (fileSize != RLIM_INFINITY) {
            process.setChildProcessModifier([limit = rlimit{fileSize, fileSize}] { setrlimit(RLIMIT_FSIZE, &limit); });
        }
        process.start(TIDELINE_PROGRAM, QProcess::splitCommand(words));
        process.write(QByteArray::fromStdString(input));
        process.closeWriteChannel();
        process.waitForFinished(60'000);
        return {process.exitStatus() == QProcess::NormalExit ? process.exitCode() : -1,
                process.readAllStandardOutput().toStdString(), process.readAllStandardError().toStdString()};
    }

    std::unique_ptr<Scratch> scratch_;
    std::string log_ = readFile(projectPath("sample_data/clickstream.csv"));

private Q_SLOTS:
    void init() {
        scratch_ = std::make_unique<Scratch>();
        scratch_->write("clickstream.csv", log_);
    }

    void runWritesTheFolderAndASummary() {
        const Result result =
            tideline("run clickstream.csv --delay 20s --figure n=count --figure=revenue=sum(amount) --out run");
        QCOMPARE(result.error, ""s);
        QCOMPARE(result.status, 0);
        VERIFY_CONTAINS(result.out, "event_time (guessed");
        VERIFY_CONTAINS(result.out, "n: 15 published, 16 settled");
        QCOMPARE(QDir(scratch_->path("run").c_str()).entryList(QDir::Files).join(' '),
                 "figures.csv late.csv ledger.csv manifest.json repair.jsonl settled.csv");
    }

    void anExportNamesItsOwnEncoding() {
        scratch_->write("log.csv", "time,shop,amount\n2026-06-02 10:00,Łódź,7123.45\n2026-06-02 10:00,Hel,918.27\n");
        scratch_->write("export.csv", "window_start,shop,total\n2026-06-02 10:00,\xA3\xF3\x64\x9F,7123.45\n"
                                      "2026-06-02 10:00,Hel,918.27\n");
        const QString log = "log.csv --key shop --figure total=sum(amount) ";
        QCOMPARE(tideline("run " + log + "--out run").status, 0);
        for (const QString& command : {"match " + log + "--published export.csv", QString("diff run export.csv")}) {
            VERIFY_CONTAINS(tideline(command).error, "--export-encoding");
            QCOMPARE(tideline(command + " --export-encoding windows-1252").status, 1);
            QCOMPARE(tideline(command + " --export-encoding windows-1250").status, 0);
        }
    }

    void everyHelpLeadsWithAnExampleThatRuns() {
        QCOMPARE(tideline("simulate --events 300 --out events.csv").status, 0);
        for (const QString folder : {"run-before", "run-after"})
            QCOMPARE(tideline("run events.csv --window tumbling:1h --out " + folder).status, 0);
        std::string dashboard = "window_start,events\n";
        for (const auto& row : readRows(scratch_->path("run-before/figures.csv")))
            dashboard += row.at("window_start") + "," + row.at("events") + "\n";
        scratch_->write("dashboard.csv", dashboard);
        const QString overview = QString::fromStdString(tideline("--help").out).section("Subcommands:", 1);
        int commands = 0;
        for (const auto& listed : QRegularExpression("\\n  ([a-z]+) ").globalMatch(overview)) {
            const QString name = listed.captured(1);
            const QStringList help = QString::fromStdString(tideline(name + " --help").out).split('\n');
            QCOMPARE(help.at(2) + help.at(5), "Example:Common flags:");
            QVERIFY(help.at(3).startsWith("  tideline " + name + " ") && help.at(6).startsWith("  --"));
            const Result result = tideline(help.at(3).section("tideline ", 1));
            if (name == "open")
                VERIFY_CONTAINS(result.error, "there is no display");
            else
                QVERIFY2(result.status == 0, (name.toStdString() + ": " + result.error).c_str());
            ++commands;
        }
        QVERIFY(commands >= 15);
    }

    void helpLeavesRareSettingsToHelpAll() {
        const std::string brief = tideline("periods --help").out;
        for (const char* flag : {"--for-key", "--window ", "--key "})
            VERIFY_CONTAINS(brief, flag);
        QVERIFY(brief.find("--late-fire") == std::string::npos);
        VERIFY_CONTAINS(tideline("periods --help-all").out, "--late-fire");
        QVERIFY(tideline("gap --help").out.find("--grace") == std::string::npos);
        VERIFY_CONTAINS(tideline("diff --help").out, "--decimal-mark");
    }

    void helpStandsInGroupsWithinTheLine() {
        const QString help = QString::fromStdString(tideline("report --help-all").out);
        for (const QString group : {"A complaint and its reply", "Columns", "Windows", "The job's history"})
            QVERIFY2(help.contains("\n\n" + group + ":\n  --"), qPrintable(group));
        QVERIFY(!help.trimmed().contains("\n\n\n") && !help.contains(QRegularExpression(".{101}")));
    }

    void periodsReconcileAndCompareAgreeOnWhatWasMissed() {
        const QString log = " clickstream.csv --delay 20s ";
        const auto json = [this](const QString& words) {
            return QJsonDocument::fromJson(QByteArray::fromStdString(tideline(words).out));
        };
        const QJsonValue hour = json("periods" + log + "--by hour --json")["periods"][0];
        QCOMPARE(hour["latest"].toString() + " " + hour["settled"].toString(), "15 16");
        QCOMPARE(hour["missed"].toInt(), 1);

        VERIFY_CONTAINS(tideline("reconcile" + log + "--out r.csv").out, "holds 1 event for 1 window");
        QCOMPARE(columnsOf(readRows(scratch_->path("r.csv")), {"events_taken", "events_applied"}), "4 5"s);

        const QJsonDocument compared =
            json("compare" + log + "--grace 1m --bears-change yes --record-matters no --repair-read no --json");
        QCOMPARE(compared["options"][0]["lost"]["events"].toInt(), 1);
        QCOMPARE(compared["options"][2]["published"].toString(), "16");
        QCOMPARE(compared["recommendation"]["policy"].toString(), "restate");
        VERIFY_CONTAINS(tideline("compare" + log + "--across engines").out, "Kafka Streams");
        VERIFY_CONTAINS(tideline("compare" + log + "--bears-change perhaps").error, "--bears-change: ");
        VERIFY_CONTAINS(tideline("periods" + log + "--by year").error, "hour, day, week, month");
    }

    void simulateMakesALogOrACopyWithFaultsAndNeverTouchesItsInput() {
        const Result made = tideline("simulate --events 300 --fault retries:share=100% --out a.jsonl "
                                     "--save-scenario a.tideline.json");
        VERIFY_CONTAINS(made.out, "600 events of 12 users");
        VERIFY_CONTAINS(tideline("run a.tideline.json --dedupe 1m --out run").out, "300 duplicate");

        const std::string altered = tideline("simulate clickstream.csv --edit \"delete 2\" --out -").out;
        QCOMPARE(altered, log_.substr(0, log_.find("evt-0001")) + log_.substr(log_.find("evt-0002")));
        for (const char* words : {"clickstream.csv --fault outage --out ./clickstream.csv", "--out b.txt",
                                  "clickstream.csv --out b.csv", "--fault flood --out b.csv", "--users 0 --out b.csv"})
            QCOMPARE(tideline(QString("simulate ") + words).status, 2);
        QCOMPARE(readFile(scratch_->path("clickstream.csv")), log_);
        QVERIFY(!scratch_->entries().join(' ').contains("b."));
    }

    void aWrongFlagColumnOrFileGetsOneLineAndLeavesNothing() {
        scratch_->write("log.parquet", "PAR1\x15 PAR1");
        const Flags faults{{"run clickstream.csv --out a/b --dela 5s", "did you mean --delay?"},
                           {"run clickstream.csv --out a/b --delay soon", "--delay: 'soon' is not a duration"},
                           {"run clickstream.csv --out a/b --delay", "--delay"},
                           {"run clickstream.csv --out a/b --policy maybe", "drop, divert, restate"},
                           {"run clickstream.csv --out a/b --policy restate", "needs a grace"},
                           {"run clickstream.csv --out a/b --key nobody", "the columns are: event_id, user_id"},
                           {"run clickstream.csv --out a/b --partitions a,b", "needs --partition"},
                           {"run clickstream.csv --out a/b --save-scenario missing/s.tideline.json", "cannot write"},
                           {"run absent.csv --out a/b", "cannot read 'absent.csv'"},
                           {"run log.parquet --out a/b", "install duckdb-cli"},
                           {"run clickstream.csv --out clickstream.csv", "never overwritten"},
                           {"run clickstream.csv", "--out"},
                           {"explain clickstream.csv --of x --from end", "the figures are: events, windows"},
                           {"explain clickstream.csv --of events --from end --to 09:01", "before the first"},
                           {"explain clickstream.csv --of events --from end --for-key u1", "no key 'u1'"},
                           {"rnu clickstream.csv", "neither a command nor a file"},
                           {"clickstream.csv --key nobody", "no column 'nobody'"},
                           {"", "no display"}};
        for (const auto& [words, message] : faults) {
            const Result result = tideline(words.c_str());
            VERIFY_CONTAINS(result.error, message);
            QVERIFY2(result.status == 2 && result.out.empty() && std::ranges::count(result.error, '\n') == 1,
                     words.c_str());
            QCOMPARE(scratch_->entries(), QStringList({"clickstream.csv", "log.parquet"}));
        }
    }

    void noCommandWritesOverAnInputOrAReadOnlyFile() {
        QCOMPARE(tideline("run clickstream.csv --out run --save-watermarks --save-scenario s.tideline.json").status, 0);
        const std::string log = scratch_->path("clickstream.csv");
        std::filesystem::create_symlink(log, scratch_->path("soft.html"));
        std::filesystem::create_hard_link(log, scratch_->path("hard.csv"));
        std::filesystem::permissions(scratch_->write("kept.csv", "kept"), std::filesystem::perms::owner_read);
        const Flags refusals{
            {"reconcile clickstream.csv --out clickstream.csv", "the log itself"},
            {"export clickstream.csv --to sql --out run/../clickstream.csv", "the log itself"},
            {"export s.tideline.json --to settings --out hard.csv", "the log itself"},
            {"report clickstream.csv --out soft.html", "the log itself"},
            {"reconcile clickstream.csv --watermarks run/watermarks.csv --out run/watermarks.csv", "another input"},
            {"reconcile s.tideline.json --out s.tideline.json", "the scenario"},
            {"reconcile clickstream.csv --out kept.csv", "read-only"}};
        for (const auto& [words, message] : refusals) {
            const Result result = tideline(words.c_str());
            VERIFY_CONTAINS(result.error, message);
            QCOMPARE(result.status, 2);
        }
        QCOMPARE(readFile(log) + readFile(scratch_->path("kept.csv")), log_ + "kept");
    }

    void noRepeatedFlagIsDroppedSilently() {
        VERIFY_CONTAINS(tideline("inspect clickstream.csv --delay 1s --delay 2s").error, "only the last, '2s'");
        scratch_->write("log.csv", "country,platform,time\nDE,web,2026-06-02T09:00:10Z\nFR,web,2026-06-02T09:00:20Z\n");
        scratch_->write("live.csv",
                        "country,platform,window_start,events\nDE,web,2026-06-02 09:00,1\nFR,web,2026-06-02 09:00,1\n");
        QCOMPARE(tideline("run log.csv --key country --key platform --out run").status, 0);
        QCOMPARE(tideline("diff run live.csv --column key=country --column key=platform").status, 0);
        VERIFY_CONTAINS(tideline("diff run live.csv --column events=a --column events=b").error, "given twice");
    }

    void aWriteThatFailsLeavesNothing() {
        const Result result = tideline("run clickstream.csv --out run", {}, {}, 300);
        QCOMPARE(result.status, 2);
        VERIFY_CONTAINS(result.error, "cannot write 'run/ledger.csv'");
        QCOMPARE(scratch_->entries(), QStringList{"clickstream.csv"});
    }

    void aSavedScenarioGivesTheSameBytesInAnyZoneAndLocale() {
        QCOMPARE(
            tideline("run clickstream.csv --window session:30s --emit dual --out a --save-scenario s.tideline.json")
                .status,
            0);
        QCOMPARE(tideline("run s.tideline.json --out b", {}, {"TZ=Asia/Kathmandu", "LC_ALL=de_DE.UTF-8"}).status, 0);
        for (const std::string file :
             {"ledger.csv", "final.csv", "figures.csv", "settled.csv", "late.csv", "repair.jsonl"})
            QCOMPARE(readFile(scratch_->path("b/" + file)), readFile(scratch_->path("a/" + file)));
        VERIFY_CONTAINS(tideline("run s.tideline.json --window tumbling:1h --out c").out, "windows: 1 published");
    }

    void theSessionIndexNumbersEachKeysSettledSessions() {
        scratch_->write("log.csv", readFile(projectPath("sample_data/session-merge.csv")));
        VERIFY_CONTAINS(tideline("run log.csv --session-index --out run").error, "needs sessions");
        QCOMPARE(
            tideline("run log.csv --window session:20m --select \"user in (u1,u2)\" --session-index --out run").status,
            0);
        QCOMPARE(columnsOf(readRows(scratch_->path("run/session_index.csv")), {"id", "key", "session"}),
                 "e1 u2 1|e2 u2 1|e6 u1 1|e7 u2 2|e8 u2 2|e9 u1 1|e12 u2 1|e14 u1 1"s);
    }

    void eachPipelineGetsAFolder() {
        scratch_->write("two.tideline.json", readFile(projectPath("sample_data/two-pipelines.tideline.json")));
        QCOMPARE(tideline("run two.tideline.json --out both").status, 0);
        QCOMPARE(columnsOf(readRows(scratch_->path("both/revenue/figures.csv")), {"revenue"}),
                 "49.00|76.00|129.00|59.50"s);
        QCOMPARE(columnsOf(readRows(scratch_->path("both/page_views/late.csv")), {"id", "fate"}), "evt-0008 dropped"s);
        QCOMPARE(tideline("run two.tideline.json --pipeline revenue --settled-only --out one").status, 0);
        QCOMPARE(QDir(scratch_->path("one").c_str()).entryList(QDir::Files).join(' '), "manifest.json settled.csv");
        VERIFY_CONTAINS(tideline("run two.tideline.json --pipeline x --out none").error, "revenue, page_views");
    }

    /// The figures of docs/guides/complaint.md.
    void explainSolvesTheSampleComplaint() {
        const QString asked = QString("explain \"%1\" --between 2026-06-01 2026-06-02 ")
                                  .arg(projectPath("sample_data/revenue-complaint.tideline.json").c_str());
        const auto answerTo = [&](const char* flags) {
            return QJsonDocument::fromJson(QByteArray::fromStdString(tideline(asked + flags + " --json").out));
        };
        const QJsonDocument whole = answerTo("--of revenue --saw 55,986.16 --to settled --group-by region");
        QCOMPARE(whole["sightings"][0]["until"].toString(), "2026-06-02T10:30:02Z");
        QCOMPARE(whole["after"].toString(), "61733.78");
        QCOMPARE(whole["causes"][0]["groups"],
                 QJsonValue(QJsonArray{QJsonObject{{"value", "asia"}, {"events", 115}, {"worth", "3978.96"}}}));
        QCOMPARE(whole["causes"][0]["repeated_ids"].toArray().size(), 6);
        QCOMPARE(whole["causes"][1]["amount"].toString(), "1768.66");
        QCOMPARE(answerTo("--of revenue --from end --to settled --dedupe 1h")["after"].toString(), "61565.23");
        QCOMPARE(whole["figure_to_use"].toString(), "61565.23");
        QVERIFY(answerTo("--of revenue --from start")["figure_to_use"].isNull());
        QVERIFY(!whole["can_change"].toBool(true));
        QCOMPARE(answerTo("--of revenue --from 09:05 --to 09:05")["final_at_watermark"].toString(),
                 "2026-06-02T18:00:00Z");

        // One region, from the full log: the others still move the watermark, so all but the first payment of each
        // of its six held-up hours restate it.
        const QJsonDocument asia = answerTo("--of payments --from 09:05 --select region=asia");
        QCOMPARE(asia["causes"][0]["cause"].toString() + " " + asia["causes"][0]["amount"].toString(),
                 "first-published 6");
        QCOMPARE(asia["causes"][1]["cause"].toString() + " " + asia["causes"][1]["amount"].toString(),
                 "late-events 109");
        QCOMPARE(answerTo("--of payments --from 09:05 --select region=europe")["causes"].toArray().size(), 0);

        const QJsonDocument mean = answerTo("--of basket --from 09:05");
        QCOMPARE(mean["numerator"]["causes"][0]["amount"].toString(), "3978.96");
        QCOMPARE(mean["denominator"]["causes"][0]["amount"].toString(), "115");
        VERIFY_CONTAINS(tideline(asked + "--of revenue --saw 55986").out, "showed 55,986.16, which rounds to 55,986,");
        VERIFY_CONTAINS(tideline(asked + "--of revenue --saw 55986.17").out,
                        "The replay never gives 55,986.17. The nearest is 55,986.16");
    }

    void aJobIsMatchedAgainstItsSink() {
        const QString folder = projectPath("sample_data/").c_str();
        const QString words =
            QString("match %1payments.csv --job %1hourly-revenue.sql --published %1hourly-revenue-sink.csv")
                .arg(folder);
        QCOMPARE(tideline(words).status, 0);
        QCOMPARE(tideline(words + " --select amount>20").status, 1);
        VERIFY_CONTAINS(tideline(words + " --delay 20h").out, "is missing from hourly-revenue-sink.csv");
        QCOMPARE(tideline(words + "@yesterday").status, 2);
    }

    void diffSaysWhatASecondVersionChanges() {
        QCOMPARE(tideline("run clickstream.csv --key user_id --out v1").status, 0);
        QCOMPARE(tideline("run clickstream.csv --key user_id --delay 1m --out v2").status, 0);
        QCOMPARE(tideline("diff v1 v1").status, 0);
        QCOMPARE(tideline("diff v1 v2 --settled").status, 0);
        const Result result = tideline("diff v1 v2");
        QCOMPARE(result.status, 1);
        for (const char* part : {"Input         the same", "delay: 0s → 1m", "events: 15 → 16",
                                 "0 changed, 1 added, 0 removed", "u6 2026-06-02T09:00:00Z"})
            VERIFY_CONTAINS(result.out, part);
        VERIFY_CONTAINS(tideline("diff clickstream.csv v1").error, "is not a run folder");
        const QString stored = projectPath("tests/fixtures/format-1/run").c_str();
        QCOMPARE(tideline(QString("diff \"%1\" \"%1/figures.csv\"").arg(stored)).status, 0);
    }

    void diffHoldsARunAgainstProduction() {
        scratch_->write("log.csv", "shop,time,amount\n=a,2026-06-02T09:00:10Z,1.50\nb,2026-06-02T09:00:20Z,20\n");
        QCOMPARE(tideline("run log.csv --key shop --figure revenue=sum(amount) --figure n=count --out run").status, 0);
        scratch_->write("live.csv",
                        "Shop;Minute;Revenue\nb;2026-06-02 11:00;7\n=a;2026-06-02 11:00;1,51\nb;2026-06-02 11:00;20\n");
        const QString against = "diff run live.csv --zone Europe/Berlin --column window_start=Minute ";
        QCOMPARE(tideline(against + "--tolerance 0.01").status, 0);
        const QJsonDocument answer =
            QJsonDocument::fromJson(QByteArray::fromStdString(tideline(against + "--column key=Shop --json").out));
        QCOMPARE(answer["changed"][0]["key"].toString() + " " + answer["changed"][0]["b"]["revenue"].toString(),
                 "=a 1.51");
        QCOMPARE(answer["counts"],
                 QJsonValue(QJsonObject{{"unchanged", 1}, {"changed", 1}, {"added", 0}, {"removed", 0}}));
        QCOMPARE(tideline(against + "--column key=Shop --tolerance 0.01").status, 0);
        scratch_->write("live.csv", "Minute;Revenue\n2026-06-02 11:00;21,50\n");
        VERIFY_CONTAINS(tideline(against).error, "--column key=COL");
        scratch_->write(
            "pivot.csv",
            "Sum of Revenue,,,\nMinute,'=a,B,Grand Total\n2026-06-02 09:00,1.50,20,21.50\nTotal,1.50,20,21.50\n");
        QCOMPARE(tideline("diff run pivot.csv").status, 0);
        scratch_->write("live.csv", "Shop;Minute;Revenue\nb;2026-06-02 11:00;lots\n");
        VERIFY_CONTAINS(tideline(against + "--column key=Shop").error, "line 2: Revenue 'lots' is not a number");
    }

    void inspectReadsStandardInput() {
        const Result result =
            tideline("inspect - --json --key user_id",
                     log_ + "evt-0016,u7,add_to_cart,,2026-06-02T09:03:35Z,2026-06-02T09:03:40Z\nbroken\n");
        const QJsonObject answer = QJsonDocument::fromJson(QByteArray::fromStdString(result.out)).object();
        QCOMPARE(answer["events"].toInt(), 17);
        QCOMPARE(answer["out_of_order"].toInt(), 4);
        QCOMPARE(answer["unreadable"].toInt(), 1);
        QCOMPARE(answer["delay_seconds"]["max"].toString(), "52");
        QCOMPARE(answer["findings"][0]["finding"].toString(), "duplicate-ids");
        VERIFY_CONTAINS(tideline("inspect clickstream.csv").out, "Findings      none");
    }
};

REGISTER_TEST(CommandsTest)
#include "commands_test.moc"
