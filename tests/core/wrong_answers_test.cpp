#include "core/analysis/explain/explain_request.h"
#include "core/analysis/findings/findings.h"
#include "core/analysis/lookup/as_of.h"
#include "core/analysis/tune/sweep.h"
#include "core/base/text.h"
#include "core/report/commands/inspection_report.h"
#include "core/report/commands/period_report.h"
#include "core/report/text/answer_text.h"
#include "core/report/text/engine_settings.h"
#include "core/report/text/sweep_text.h"
#include "core/store/scenario_file.h"
#include "core/store/staging.h"
#include "tests/support/explanations.h"
#include "tests/support/helpers.h"
#include "tests/support/registry.h"

#include <absl/strings/str_join.h>
#include <filesystem>

using namespace tideline;
using namespace tideline::test;

/// Logs that are read rightly, and can still be given a wrong or a misleading answer.
class WrongAnswersTest : public QObject {
    Q_OBJECT

    static std::string inspected(const Scenario& scenario) {
        const auto log = logOf(scenario);
        return inspectionText(inspect(log, scenario.pipelines.front(), Progress()), *log, scenario.pipelines.front());
    }
    static std::string settingsOf(const Flags& flags) {
        const Scenario scenario = overText("", flags);
        return engineSettingsMarkdown(scenario.source, scenario.pipelines.front());
    }
    static std::string explained(const Scenario& scenario, Span period = allTime) {
        const Run run = runOf(scenario);
        const AsOfIndex asOf(std::make_shared<const Replay>(*run.replay));
        const ExplainResult result =
            answer(*run.replay, run.settled, asOf, {{{0, std::nullopt, period}, Consumer::Retract, run.replay->end()}},
                   Progress());
        const ExplainNarrator words(result, *run.replay, TimeWriter(Zone(), {}));
        std::string text = absl::StrJoin(words.remarks(), "\n");
        for (const Cause& cause : result.explanation.causes)
            text += words.meaning(cause);
        return text;
    }

private Q_SLOTS:
    void sparkChangesFiguresOnlyAtItsTriggers() {
        const Scenario scenario = faultFiles({"spark-trigger.csv"}, {{"engine", "spark"},
                                                                     {"window", "tumbling:10m"},
                                                                     {"delay", "10m"},
                                                                     {"batch-every", "5m"},
                                                                     {"at-end", "hold"}});
        Rows ledger = rowsOf(scenario, "ledger.csv");
        std::erase_if(ledger, [](const auto& row) { return row.at("change") != "publish"; });
        QCOMPARE(columnsOf(ledger, {"at", "window_start", "events"}),
                 "2026-03-09T09:30:00Z 2026-03-09T09:00:00Z 3|2026-03-09T09:40:00Z 2026-03-09T09:10:00Z 1"s);
        QCOMPARE(runOf(scenario).counts.of(Fate::Dropped), 0U);
    }

    void eachKafkaPartitionHasItsOwnStreamTime() {
        const Scenario scenario = faultFiles({"quiet-partition.csv"}, {{"engine", "kafka-streams"},
                                                                       {"key", "meter"},
                                                                       {"partition", "partition"},
                                                                       {"emit", "final"},
                                                                       {"at-end", "hold"}});
        QCOMPARE(runOf(scenario).counts.of(Fate::Dropped), 0U);
        const std::string keys = columnsOf(rowsOf(scenario, "ledger.csv"), {"key"});
        QVERIFY(contains(keys, "busy") && !contains(keys, "quiet"));
        VERIFY_CONTAINS(inspected(scenario), "Each partition has its own stream time");
        Scenario mixed = scenario;
        mixed.source = overText("t,meter,partition\n1780390800,a,0\n1780390801,a,1\n",
                                {{"key", "meter"}, {"partition", "partition"}})
                           .source;
        VERIFY_CONTAINS(inspected(mixed), "the replay has one stream time for all");
    }

    void exportedSettingsSayWhereTheyDiffer() {
        const std::string dropping = settingsOf({{"delay", "20s"}, {"policy", "drop"}});
        QVERIFY(contains(dropping, "AndGrace") && !contains(dropping, "NoGrace"));
        VERIFY_CONTAINS(dropping, "forBoundedOutOfOrderness is periodic");
        const std::string timed =
            settingsOf({{"engine", "spark"}, {"batch-every", "5s"}, {"backlog", "true"}, {"dedupe", "1h"}});
        QVERIFY(
            contains(
                timed,
                "Trigger.ProcessingTime(\"5 seconds\"), with spark.sql.streaming.noDataMicroBatches.enabled=false") &&
            !contains(timed, "AvailableNow"));
        VERIFY_CONTAINS(timed, "dropDuplicatesWithinWatermark (**differs**)");
        const std::string split = settingsOf({{"partition", "p"}, {"where", "a=1"}});
        QVERIFY(contains(split, "deserializer") && !contains(split, "before assignTimestamps"));
    }

    void windowsThatStraddlePeriodsAreNamed() {
        const Scenario scenario =
            faultFiles({"thursday-weeks.csv"}, {{"window", "tumbling:7d"}, {"figure", "kwh=sum(kwh)"}});
        const Run run = runOf(scenario);
        const Rollup weeks(*run.replay, run.settled, {0}, PeriodUnit::Week, Progress());
        VERIFY_CONTAINS((PeriodReport{weeks, *run.replay, run.settled}.text(run.replay->end())), "start on Thursdays");
        VERIFY_CONTAINS(explained(scenario, {at("2026-03-02T00:00:00Z"), at("2026-03-09T00:00:00Z")}),
                        "across an edge of the period");
        const Run aligned = runOf(withFlags(scenario, {{"window", "calendar:week"}}));
        QCOMPARE(Rollup(*aligned.replay, aligned.settled, {0}, PeriodUnit::Week, Progress()).straddling(), 0U);
    }

    void aPeriodThatTheJobCanReachIsNotFinal() {
        const Scenario scenario = faultFiles(
            {"final-period.csv"},
            {{"window", "tumbling:1h"}, {"figure", "r=sum(amount)"}, {"recompute-every", "1h"}, {"lookback", "6h"}});
        const auto statusOf = [](const Scenario& of) {
            const Run run = runOf(of);
            return Rollup(*run.replay, run.settled, {0}, PeriodUnit::Hour, Progress())
                .at(0, run.replay->watermarks().at(at("2026-06-02T10:20:00Z"), *run.log))
                .status;
        };
        QCOMPARE(statusOf(scenario), Status::Provisional);
        QCOMPARE(statusOf(withFlags(scenario, {{"lookback", "5m"}})), Status::Final);
    }

    void adviceNamesTheRealCauseAndItsCost() {
        const std::string zone = inspected(faultFiles({"local-as-utc.csv"}));
        QVERIFY2(contains(zone, "--zone +08:00") && contains(zone, "it loses no event") &&
                     !contains(zone, "--max-ahead"),
                 zone.c_str());
        VERIFY_CONTAINS(inspected(overText("event_time,arrival_time\n2026-03-09 05:00:00,2026-03-09T10:00:02Z\n")),
                        "--zone -05:00");
        const std::string ahead =
            inspected(overText("event_time,arrival_time\n2026-03-19T05:00:00Z,2026-03-09T10:00:02Z\n",
                               {{"arrival-time", "arrival_time"}}));
        QVERIFY(contains(ahead, "future-timestamp") && !contains(ahead, "--max-ahead"));
        VERIFY_CONTAINS(
            inspected(faultFiles(
                {"old-file.jsonl"},
                {{"window", "tumbling:1s"}, {"watermark-from", "clock"}, {"delay", "10ms"}, {"policy", "drop"}})),
            "are dropped, because the watermark follows the clock");
    }

    void aRedeliveredStretchIsFoundWithoutIds() {
        Scenario scenario = faultFiles({"redelivered.csv"}, {{"figure", "l=sum(litres)"}});
        const Inspection inspection = inspect(logOf(scenario), scenario.pipelines.front(), Progress());
        const Finding& finding = inspection.findings.at(0);
        QCOMPARE(finding.kind, FindingKind::Redelivered);
        QCOMPARE(finding.rows.size(), 4U);
        QCOMPARE(finding.cost.leftOut, 4U);
        finding.fix.value().applyTo(scenario.source, scenario.pipelines.front());
        QCOMPARE(columnsOf(rowsOf(scenario, "settled.csv"), {"l"}), "11|1"s);
        QCOMPARE(parseScenario(scenarioText(scenario, "/"), "/").source.idColumns(), scenario.source.idColumns());
    }

    void anExplanationSaysWhatReallyHappened() {
        VERIFY_CONTAINS(explained(faultFiles({"behind-watermark.csv"},
                                             {{"delay", "5s"}, {"late-when", "behind-watermark"}, {"policy", "drop"}})),
                        "Events came behind the watermark, and were dropped");
        const Scenario repeats = overText("id,t\na,1780390800\na,1780390801\nb,1780390900\n");
        VERIFY_CONTAINS(explained(repeats), "includes 1 repeated id");
        QVERIFY(!contains(explained(repeats, {at("2026-06-02T09:01:00Z"), at("2026-06-02T09:02:00Z")}), "repeated id"));
    }

    /// Flink SQL does not restate a mean that stays as it was, though the window now weighs more in the total.
    void anEventThatLeftItsWindowsValueIsUnpublished() {
        const Run run = runOf(overText("time,arrival,amount\n"
                                       "2026-06-02T09:00:10Z,2026-06-02T09:00:10Z,5\n"
                                       "2026-06-02T09:01:10Z,2026-06-02T09:01:10Z,8\n"
                                       "2026-06-02T09:00:20Z,2026-06-02T09:01:20Z,5\n",
                                       {{"event-time", "time"},
                                        {"arrival-time", "arrival"},
                                        {"window", "tumbling:1m"},
                                        {"engine", "flink-sql"},
                                        {"policy", "restate"},
                                        {"grace", "5m"},
                                        {"figure", "usual=mean(amount)"}}));
        const Explanation explanation =
            explain(*run.replay, run.settled, {{0}, Consumer::Retract, run.replay->end()}, Progress());
        QCOMPARE(explanation.causes.size(), 1U);
        const Cause& cause = explanation.causes.front();
        QVERIFY(cause.kind == CauseKind::Unpublished);
        QCOMPARE(toString(cause.amount), "-0.5000"s);
        QVERIFY(cause.events == std::vector{Row{2}} && cause.windows.size() == 1);
    }

    /// Berlin's windows from 02:50 and from 03:00 both start at 01:00 UTC that night.
    void slidingWindowsThatStartInASkippedHourAllSettle() {
        const Run run =
            runOf(overText("t\n2026-03-29T01:15:00Z\n",
                           {{"window", "sliding:30m/10m"}, {"window-zone", "Europe/Berlin"}, {"figure", "n=count"}}));
        QCOMPARE(run.settled.windows.size(), 3U);
        QCOMPARE(toString(settledValue(run.settled, {0}).value()), "3"s);
        for (const SettledWindow& each : run.settled.windows)
            QVERIFY(settledWindowHolding(run.settled, each.key, each.window) == &each);
    }

    void floatNoiseCanBeSwept() {
        const Scenario scenario = faultFiles({"float-noise.csv"}, {{"figure", "r=sum(amount)"}});
        const PipelineSettings& pipeline = scenario.pipelines.front();
        const auto swept = std::make_shared<const Sweep>(sweep(logOf(scenario), pipeline, {0}, {}, Progress()));
        QCOMPARE(toString(swept->cells.front().final.overall.percent(2)), "4.76"s);
        VERIFY_CONTAINS(sweepText(SweepNarrator(swept, pipeline)), "it meets every limit");
        const Quotient exact = productOver(powerOfTen(37) + 7, powerOfTen(20), 3 * powerOfTen(36));
        QCOMPARE(toString(Decimal{exact.whole}), "333333333333333333333"s);
    }

    void controlCharactersAreShownAsEscapes() {
        QCOMPARE(printable("a\u009B\u202E\x7F\u2066é\u200F"), "a\\u009b\\u202e\\u007f\\u2066é\u200F"s);
    }

    void noInputIsEverWrittenOver() {
        namespace fs = std::filesystem;
        const Scratch scratch;
        const std::string path = scratch.write("log.csv", "t\n1780390800\n");
        fs::create_symlink(path, scratch.path("soft.tideline.json"));
        fs::create_hard_link(path, scratch.path("hard"));
        const auto log = logOf(overFiles({scratch.path("")}));
        for (const char* name : {"log.csv", "./log.csv", "soft.tideline.json", "hard"})
            VERIFY_REFUSED(replaceFile(scratch.path(name), "x"), "is the log itself");
        VERIFY_REFUSED(saveScenario({}, scratch.path("soft.tideline.json")), "is the log itself");
        fs::permissions(scratch.write("kept", "old"), fs::perms::owner_read);
        VERIFY_REFUSED(replaceFile(scratch.path("kept"), "x"), "read-only");
        QCOMPARE(readFile(path) + readFile(scratch.path("kept")), "t\n1780390800\nold"s);
    }
};

REGISTER_TEST(WrongAnswersTest)
#include "wrong_answers_test.moc"
