#include "core/analysis/compare/scorecard.h"
#include "core/base/enum_names.h"
#include "core/base/text.h"
#include "core/report/commands/comparison_report.h"
#include "core/report/text/advice_text.h"
#include "core/source/table/table.h"
#include "core/store/scenario_file.h"
#include "tests/core/oracle.h"

using namespace tideline;
using namespace tideline::test;

namespace {

OptionComparison compared(const Scenario& scenario, ComparisonAxis choice, const FigureSelection& selection = {0}) {
    const Run run = runOf(scenario);
    return compareOptions(choice, {scenario, openTable(scenario.source, Progress()), *run.replay, run.settled},
                          selection, Progress());
}

std::string rowOf(const OptionComparison& comparison, const std::string& label) {
    for (const auto& row : comparisonTable(comparison).rows) {
        if (row.front().starts_with(label))
            return absl::StrJoin(row.begin() + 1, row.end(), "|");
    }
    return "no such row";
}

Review reviewOf(bool bearsChange, bool recordMatters, bool repairRead, Consumer destination = Consumer::Retract) {
    const auto reply = [](bool yes) { return yes ? Reply::Yes : Reply::No; };
    return {reply(bearsChange), reply(recordMatters), reply(repairRead), destination, "billing"};
}

} // namespace

class CompareTest : public QObject {
    Q_OBJECT
private Q_SLOTS:
    void thePoliciesCostWhatIsWorkedOutByHand() {
        const OptionComparison policies = compared(sample("lesson-03-three-promises"), ComparisonAxis::Policies);
        QCOMPARE(rowOf(policies, "Revenue at the end"), "120.00|120.00|160.00"s);
        QCOMPARE(rowOf(policies, "Once the repair"), "120.00|195.00|195.00"s);
        QCOMPARE(rowOf(policies, "Events lost"), "2, worth 75.00|0|0"s);
        QCOMPARE(rowOf(policies, "Events diverted"), "0|2, worth 75.00|1, worth 35.00"s);
        QCOMPARE(rowOf(policies, "Error of the first"), "75.00 (38.46%)|75.00 (38.46%)|75.00 (38.46%)"s);
        QCOMPARE(rowOf(policies, "Error of the final"), "75.00 (38.46%)|75.00 (38.46%)|35.00 (17.95%)"s);
        QCOMPARE(rowOf(policies, "Worst window"), "09:00–09:10: -75.00|09:00–09:10: -75.00|09:00–09:10: -35.00"s);
        QCOMPARE(rowOf(policies, "Restatements"), "0|0|1"s);
        QCOMPARE(rowOf(policies, "To first"), "2 min / 3 min|2 min / 3 min|2 min / 3 min"s);
        QCOMPARE(rowOf(policies, "To final"), "2 min / 3 min|2 min / 3 min|17 min / 17 min"s);
        QCOMPARE(rowOf(policies, "Peak open"), "2|2|3"s);
    }

    void errorsOfARatioAreAveraged() {
        const Scenario scenario = overText("ok,event_time,arrival_time\n"
                                           "1,2026-06-01T10:00:10Z,2026-06-01T10:00:10Z\n"
                                           "1,2026-06-01T10:01:10Z,2026-06-01T10:01:10Z\n"
                                           "1,2026-06-01T10:02:10Z,2026-06-01T10:02:10Z\n"
                                           "0,2026-06-01T10:00:20Z,2026-06-01T10:02:20Z\n"
                                           "0,2026-06-01T10:01:20Z,2026-06-01T10:02:30Z\n"
                                           "1,2026-06-01T10:03:10Z,2026-06-01T10:03:10Z\n",
                                           {{"figure", "rate=100*(count where ok=1)/count"}});
        // Two of four windows show 100 for 50.
        QVERIFY(compared(scenario, ComparisonAxis::Policies).options.front().score.finalError.amount == Decimal{25});
    }

    void aRepairCountsOnlyWindowsThatPassHaving() {
        // The first late event lifts its window over the threshold, and the second leaves its own below it.
        const std::string log = "who,amount,event_time,arrival_time\n"
                                "a,10,2026-06-01T10:00:10Z,2026-06-01T10:00:10Z\n"
                                "b,20,2026-06-01T10:09:10Z,2026-06-01T10:09:10Z\n"
                                "c,5,2026-06-01T10:00:20Z,2026-06-01T10:09:20Z\n"
                                "d,7,2026-06-01T10:04:20Z,2026-06-01T10:09:30Z\n";
        for (const char* window : {"tumbling:1m", "session:1m"}) {
            for (const auto& [figure, repaired] :
                 {std::pair("r=sum(amount)", "0|15|15"), {"r=distinct(who)", "0|2|2"}}) {
                const Scenario scenario =
                    overText(log, {{"window", window}, {"figure", figure}, {"having", "count>1"}});
                QCOMPARE(rowOf(compared(scenario, ComparisonAxis::Policies), "Once the repair"), std::string(repaired));
            }
        }
    }

    void finalOnlyWaitsAndNeverRetracts() {
        const OptionComparison ways = compared(sample("session-merge"), ComparisonAxis::Publishing, {});
        QCOMPARE(rowOf(ways, "Retractions"), "2|0|2"s);
        QVERIFY(ways.options[1].score.toFirst->median >= 20min + 2min + 30min);
        QVERIFY(ways.options[0].score.toFirst->median < ways.options[1].score.toFirst->median);
        QVERIFY(ways.options[2].finals->last() == ways.options[1].held.last());
    }

    void enginesAndPipelinesAreComparedToo() {
        const Scenario scenario = sample("lesson-11-three-engines");
        const OptionComparison engines = compared(scenario, ComparisonAxis::Engines);
        QCOMPARE(absl::StrJoin(comparisonTable(engines).header, "|"), "|Flink|Spark|Kafka Streams|Beam"s);
        QCOMPARE(rowOf(engines, "Events at the end"), "5|4|6|4"s);
        QCOMPARE(rowOf(compared(sample("two-pipelines"), ComparisonAxis::Pipelines), "Figure"), "revenue|views"s);

        Scenario spark = scenario;
        spark.pipelines = {scenario.pipelines.back()};
        const OptionComparison policies = compared(spark, ComparisonAxis::Policies);
        QCOMPARE(policies.options.size(), 1U);
        VERIFY_CONTAINS(absl::StrJoin(comparisonRemarks(policies), ", "), "Restate is left out: Spark cannot");
    }

    void thePeakEqualsACountAtEveryRow() {
        for (unsigned seed = 0; seed < 80; ++seed) {
            // Under `running` every live window stands published.
            Scenario scenario = RandomCase(seed).scenario;
            const std::size_t peak = peakOpenWindows(*runOf(scenario).replay, Progress());
            scenario.pipelines.front().emitMode = EmitMode::Running;
            const Run running = runOf(scenario);
            std::size_t maximum = 0;
            for (Row row; row.index < running.log->size(); ++row.index) {
                const Position taking = running.replay->watermarks().takingOf(row);
                const auto alive =
                    std::ranges::count_if(running.replay->history.revisions.items, [&](const Revision& r) {
                        return r.published <= taking && r.outcomeAt(taking) == Outcome::Standing;
                    });
                maximum = std::max(maximum, static_cast<std::size_t>(alive));
            }
            QCOMPARE(peak, maximum);
        }
    }

    void theAnswersLeadToAPromise() {
        const PipelineSettings sessions = sample("session-merge").pipelines.front();
        const auto advised = [&](const Review& review) {
            return policyText(recommend(sessions, review, 10min)->pipeline);
        };
        QCOMPARE(advised(reviewOf(true, true, true)), "Restate for 10 min, then divert"s);
        QCOMPARE(advised(reviewOf(true, false, true)), "Restate for 10 min, then drop"s);
        QCOMPARE(advised(reviewOf(false, true, true)), "Divert late events"s);
        QCOMPARE(advised(reviewOf(false, false, false)), "Drop late events"s);
        QCOMPARE(advised(reviewOf(false, true, false)), "Wait 10 min, publish once, then drop"s);
        QCOMPARE(advised(reviewOf(true, true, true, Consumer::Upsert)), "Divert late events"s);
        QVERIFY(!recommend(sessions, {Reply::Yes}, 10min));
    }

    void badPairsAreWarnedOfAndNeverRecommended() {
        const PipelineSettings sessions = sample("session-merge").pipelines.front();
        QVERIFY(badPairsOf(sessions, reviewOf(true, true, true)).empty());
        VERIFY_CONTAINS(adviceText(sessions, reviewOf(true, true, true, Consumer::Append), {}).warnings.at(0), "twice");
        for (unsigned bits = 0; bits < 24; ++bits) {
            const Review review = reviewOf(bits & 1U, bits & 2U, bits & 4U, static_cast<Consumer>(bits / 8));
            std::vector<BadPair> pairs = badPairsOf(recommend(sessions, review, 10min)->pipeline, review);
            // No setting saves a record that nobody will look for.
            if (review.repairRead == Reply::No)
                std::erase(pairs, BadPair::DropsRecordsThatMatter);
            QVERIFY(pairs.empty());
        }
    }

    void aStoredLessonWithAReviewStillOpens() {
        const Scenario stored = loadScenario(projectPath("tests/fixtures/format-1/lesson.tideline.json"));
        QCOMPARE(stored.review.meaning + stored.stops.at(0).topic + stored.stops.at(0).predict,
                 "A new invoiceenginesHow many?"s);
        QCOMPARE(rowOf(compared(stored, ComparisonAxis::Pipelines), "Events at the end"), "3|2"s);
    }

    void theReviewIsKeptInTheScenario() {
        Scenario scenario = sample("session-merge");
        scenario.review = reviewOf(true, false, true, Consumer::Upsert);
        scenario.review.notes = "Two lines,\nwith a comma";
        const Review kept = parseScenario(scenarioText(scenario, "/"), "/").review;
        QVERIFY(kept.bearsChange == Reply::Yes && kept.recordMatters == Reply::No &&
                kept.destination == Consumer::Upsert);
        QCOMPARE(kept.owner + kept.notes, "billingTwo lines,\nwith a comma"s);
    }
};

REGISTER_TEST(CompareTest)
#include "compare_test.moc"
