#include "core/analysis/compare/policy_comparison.h"
#include "core/analysis/consumer/materialized_view.h"
#include "core/analysis/consumer/shortfall.h"
#include "core/report/text/narration.h"
#include "core/report/text/promise.h"
#include "tests/support/helpers.h"

using namespace tideline;
using namespace tideline::test;

namespace {

std::size_t emitted(const Run& run) {
    return run.counts.of(Change::Publish) + run.counts.of(Change::Restate);
}

std::string sessionsOfU1(const Run& run, Consumer consumer) {
    return toString(
        heldSeries(*run.replay, {std::nullopt, run.log->keys.find("u1")}, consumer, Progress()).last().value());
}

} // namespace

/// The samples, and public logs whose answers were recorded from Flink or counted by their authors.
class KnownAnswersTest : public QObject {
    Q_OBJECT
private Q_SLOTS:
    void aLateEventMergesTwoPublishedSessions() {
        Rows ledger = rowsOf(sample("session-merge"), "ledger.csv");
        std::erase_if(ledger, [](const auto& row) { return row.at("key") != "u1"; });
        QCOMPARE(columnsOf(ledger, {"row", "change", "events"}),
                 "9 publish 1|13 publish 1|14 retract 1|14 retract 1|14 publish 3|end final 3"s);
        const Run run = runOf(sample("session-merge"));
        QCOMPARE(sessionsOfU1(run, Consumer::Retract) + sessionsOfU1(run, Consumer::Upsert) +
                     sessionsOfU1(run, Consumer::Append),
                 "123"s);
        for (const char* policy : {"drop", "divert"}) {
            const Run unchanged = runOf(sample("session-merge", {{"policy", policy}}));
            QCOMPARE(sessionsOfU1(unchanged, Consumer::Retract), "2"s);
            QCOMPARE(unchanged.counts.of(Change::Retract), 0U);
        }
    }

    void theMergeIsToldInPlainWords() {
        const auto replay = std::make_shared<const Replay>(*runOf(sample("session-merge")).replay);
        const AsOfIndex asOf(replay);
        const Narrator narrator(*replay, asOf, TimeWriter(Zone("Europe/Berlin"), {at("09:00"), at("11:00")}));
        QCOMPARE(narrator.event(Row{13}).text(),
                 "e14 happened at 12:15 and arrived at 12:50. It falls between two published sessions of u1: "
                 "both are retracted and replaced by one."s);
        QCOMPARE(narrator.reason(Row{11}), "the session 11:32–11:58 of u2 was already final"s);
        VERIFY_CONTAINS(promiseText(replay->pipeline),
                        "until the watermark is 50 min past its last event. Later events go to the repair channel.");
    }

    void theClickstreamGivesItsTable() {
        for (const char* rule : {"window-closed", "behind-watermark"}) {
            const Scenario scenario = sample("clickstream", {{"late-when", rule}});
            QCOMPARE(
                columnsOf(rowsOf(scenario, "figures.csv"),
                          {"window_start", "events", "unique_users", "purchases", "revenue"}),
                "2026-06-02T09:00:00Z 4 3 0 0.00|2026-06-02T09:01:00Z 5 5 2 125.00|2026-06-02T09:02:00Z 4 4 2 188.50|2026-06-02T09:03:00Z 2 1 0 0.00"s);
            QCOMPARE(columnsOf(rowsOf(scenario, "late.csv"), {"id"}), "evt-0009"s);
        }
        QCOMPARE(
            columnsOf(rowsOf(sample("clickstream", {{"late-when", "behind-watermark"}, {"delay", "0s"}}), "late.csv"),
                      {"id"}),
            "evt-0003|evt-0008|evt-0009|evt-0013"s);
    }

    void theLateOrderHasItsRepairRecord() {
        QCOMPARE(
            outputOf(sample("hourly-orders"), "repair.jsonl"),
            R"({"repairChannel":"late-orders","record":{"order_id":"o-106","amount":149.00,"placed_at":"2026-06-01T23:58:11Z",)"
            R"("received_at":"2026-06-02T00:11:05Z"},"group":{"start":"2026-06-01T23:00:00Z","end":"2026-06-02T00:00:00Z",)"
            R"("publishedAt":"2026-06-02T00:03:12Z"},"claimWhenItArrived":"2026-06-02T00:06:40Z","lateBy":"PT8M29S"})"
            "\n"s);
    }

    void theComparisonShowsWhatTheLateOrderCosts() {
        const Run run = runOf(sample("hourly-orders"));
        const auto chosen = std::make_shared<const Replay>(*run.replay);
        const PolicyReplays replays = replayPolicies(chosen, Progress());
        QVERIFY(graceToCompare(*chosen).second == GraceSource::Percentile && replays.restating->pipeline.grace == 9min);
        const auto [drop, divert, restate] = comparePolicies(*chosen, replays, run.settled, {0}, Progress()).policies;
        QCOMPARE(toString(drop.shortfall.last().value()), "149.00"s);
        // A long log shows the chosen policy first, and the others follow.
        const PolicyComparison first = comparePolicies(*chosen, chosenAlone(chosen), run.settled, {0}, Progress());
        const PolicyComparison resumed = comparePolicies(*chosen, replays, run.settled, {0}, Progress(), &first);
        QVERIFY(!first.whole() && resumed.whole() && resumed.policies[0].shortfall.last() == drop.shortfall.last());
        const auto restating = replays.restating;
        const PolicyComparison alone =
            comparePolicies(*restating, chosenAlone(restating), run.settled, {0}, Progress());
        const PolicyComparison all = comparePolicies(*restating, replays, run.settled, {0}, Progress(), &alone);
        QVERIFY(all.policies[0].shortfall.last() == drop.shortfall.last() && all.policies[1].recoverable);
        QCOMPARE(toString(divert.recoverable.value().last().value()), "149.00"s);
        QCOMPARE(toString(restate.shortfall.last().value()), "0.00"s);
        QVERIFY(!drop.recoverable);
    }

    void aCalendarDayMayLast25Hours() {
        const std::string text =
            "time,v\n2026-10-24T21:59:59Z,1\n2026-10-24T22:00:00Z,2\n2026-10-25T22:59:59Z,4\n2026-10-25T23:00:00Z,8\n";
        const Scenario scenario =
            overText(text, {{"window", "calendar:day"}, {"report-zone", "Europe/Berlin"}, {"figure", "s=sum(v)"}});
        for (const char* file : {"figures.csv", "settled.csv"})
            QCOMPARE(columnsOf(rowsOf(scenario, file), {"window_end", "s"}),
                     "2026-10-24T22:00:00Z 1|2026-10-25T23:00:00Z 6|2026-10-26T23:00:00Z 8"s);
    }

    void phones() {
        if (realLog("phones.csv").empty())
            QSKIP("the public logs are absent");
        const Scenario scenario = overFiles({realLog("phones.csv")}, {{"event-time", "S.Client.Detection.Time"},
                                                                      {"arrival-time", "S.Message.received.time.ms"},
                                                                      {"key", "S.Device.ID"},
                                                                      {"window", "tumbling:1s"}});
        const Run divert = runOf(scenario);
        QCOMPARE(divert.log->size(), 9600U);
        QCOMPARE(divert.log->report.outOfOrder, 1544U);
        QCOMPARE(emitted(divert), 4791U);
        QCOMPARE(divert.counts.of(Fate::Diverted), 148U);
        const Run restate = runOf(withFlags(scenario, {{"policy", "restate"}, {"grace", "500ms"}}));
        QCOMPARE(emitted(restate), 4924U);
        QCOMPARE(restate.counts.of(Change::Restate), 126U);
        QCOMPARE(restate.counts.of(Fate::Diverted), 15U);
    }

    void wikipediaReaders() {
        if (realLog("wikipedia_readers.csv").empty())
            QSKIP("the public logs are absent");
        const Scenario scenario =
            overFiles({realLog("wikipedia_readers.csv")}, {{"key", "uuid"}, {"window", "session:30m"}});
        const Run run = runOf(scenario);
        QCOMPARE(run.log->size(), 63'524U);
        QCOMPARE(run.log->report.outOfOrder, 438U);
        QCOMPARE(emitted(run), 22'224U);
        const auto sessionsWith = [&](const Flags& flags) {
            return runPipeline(run.log, withFlags(scenario, flags).pipelines.front(), RunScope::SettledOnly)
                .settled.windows.size();
        };
        QCOMPARE(sessionsWith({{"gap-boundary", "splits"}}), 22'226U);
        QCOMPARE(sessionsWith({{"window", "session:60m"}}), 20'819U);
    }

    void earthquakes() {
        if (realLog("earthquakes.geojson").empty())
            QSKIP("the public logs are absent");
        const Run run =
            runOf(overFiles({realLog("earthquakes.geojson")}, {{"rows", "features"},
                                                               {"event-time", "properties.time"},
                                                               {"arrival-time", "properties.updated"},
                                                               {"window", "tumbling:1h"},
                                                               {"delay", "10m"},
                                                               {"policy", "restate"},
                                                               {"grace", "1d"},
                                                               {"figure", "magnitude=sum(properties.mag)"}}));
        QCOMPARE(run.log->size(), 1707U);
        QCOMPARE(run.log->report.outOfOrder, 1295U);
        QCOMPARE(emitted(run), 975U);
        QCOMPARE(run.counts.of(Change::Restate), 807U);
        QCOMPARE(run.counts.of(Fate::Diverted), 310U);
        QCOMPARE(toString(settledValue(run.settled, {0}).value()), "2616.39"s);
    }
};

REGISTER_TEST(KnownAnswersTest)
#include "known_answers_test.moc"
