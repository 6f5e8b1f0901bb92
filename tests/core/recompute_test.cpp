#include "core/analysis/consumer/emitted_result.h"
#include "core/analysis/consumer/shortfall.h"
#include "core/analysis/explain/explain_request.h"
#include "core/base/enum_names.h"
#include "core/report/text/narration.h"
#include "core/report/text/summary.h"
#include "tests/core/oracle.h"
#include "tests/support/explanations.h"

#include <random>

using namespace tideline;
using namespace tideline::test;

namespace {

/// A window of 10:00 publishes 10.00. One event of it arrives at 10:20 and another at 13:30.
const std::string lateOrders = "id,time,arrival,amount\n"
                               "a,2026-01-07T10:01:00Z,2026-01-07T10:01:00Z,10.00\n"
                               "b,2026-01-07T10:12:00Z,2026-01-07T10:12:00Z,1.00\n"
                               "c,2026-01-07T10:05:00Z,2026-01-07T10:20:00Z,20.00\n"
                               "d,2026-01-07T12:10:00Z,2026-01-07T12:10:00Z,2.00\n"
                               "e,2026-01-07T10:06:00Z,2026-01-07T13:30:00Z,40.00\n";

Scenario ordersWith(const Flags& flags = {}) {
    return withFlags(overText(lateOrders, {{"event-time", "time"},
                                           {"arrival-time", "arrival"},
                                           {"id", "id"},
                                           {"window", "tumbling:10m"},
                                           {"figure", "revenue=sum(amount)"},
                                           {"recompute-every", "1h"},
                                           {"lookback", "2h"}}),
                     flags);
}

std::string causesOf(const Run& run, const Question& question) {
    const auto [before, after, causes] = explain(*run.replay, run.settled, question, Progress());
    std::string text = toString(*before);
    for (const Cause& cause : causes)
        text += " " + std::string(nameOf(cause.kind)) + " " + toString(cause.amount);
    return text + " " + toString(*after);
}

std::multiset<std::string> servedOf(const Run& run) {
    std::multiset<std::string> lines;
    for (KeyId key = 0; key < run.log->keys.distinct(); ++key) {
        for (const RevisionId id : resultsAtEnd(*run.replay, key)) {
            const EmittedResult emitted = emittedResultOf(*run.replay, id);
            std::string line = std::string(run.log->keys.text(key)) + " " +
                               std::to_string(emitted.window.start.time_since_epoch() / 1s) + " " +
                               std::to_string(emitted.window.end.time_since_epoch() / 1s);
            for (std::size_t i = 0; i < run.replay->figures.size(); ++i) {
                const auto value = run.replay->figures[i].value(emitted.accumulators[i]);
                line += " " + (value ? toString(*value) : "-");
            }
            lines.insert(line);
        }
    }
    return lines;
}

Scenario withJob(Scenario scenario, Duration every, Duration lookback) {
    scenario.pipelines.front().recomputeEvery = every;
    scenario.pipelines.front().lookback = lookback;
    return scenario;
}

} // namespace

class RecomputeTest : public QObject {
    Q_OBJECT
private Q_SLOTS:
    void aRunCorrectsAtItsOwnInstant() {
        const Run run = runOf(ordersWith());
        const auto moment = [&](const std::string& time) {
            return run.replay->watermarks().at(at("2026-01-07T" + time + "Z"), *run.log);
        };
        const FigureSelection first{0, {}, {at("2026-01-07T10:00:00Z"), at("2026-01-07T10:10:00Z")}};
        QCOMPARE(causesOf(run, {first, {}, moment("10:15:00"), moment("10:59:59")}), "10.00 10.00"s);
        QCOMPARE(causesOf(run, {first, {}, moment("10:15:00"), moment("11:00:00")}), "10.00 recomputed 20.00 30.00"s);
        QCOMPARE(causesOf(run, {first, {}, moment("10:15:00"), std::nullopt}),
                 "10.00 recomputed 20.00 diverted 40.00 70.00"s);

        const auto replayed = std::make_shared<const Replay>(*run.replay);
        const AsOfIndex asOf(replayed);
        const Narrator narrator(*replayed, asOf, timesFor(*run.log, run.pipeline));
        QCOMPARE(narrator.at(moment("11:00:00")).text(),
                 "The recompute job runs and corrects 1 window, adding 1 missed event."s);
        VERIFY_CONTAINS(narrator.event(Row{4}).text(), "never corrected");
        QVERIFY(outlookOf(*replayed, asOf, first, moment("10:15:00"), Progress()).canChange);
        QVERIFY(!outlookOf(*replayed, asOf, first, moment("12:10:00"), Progress()).canChange);
    }

    void theRunFolderKeepsFastAndCorrectedApart() {
        const Run withJob = runOf(ordersWith());
        VERIFY_CONTAINS(plainText(runSummary(withJob, settledTotals(withJob), Progress())),
                        "revenue: 13.00 fast, 33.00 corrected, 73.00 settled");
        QCOMPARE(columnsOf(rowsOf(ordersWith(), "figures.csv"), {"revenue"}), "10.00|1.00|2.00"s);
        QCOMPARE(columnsOf(rowsOf(ordersWith(), "corrected.csv"), {"status", "revenue"}),
                 "recomputed 30.00|final 1.00|flushed 2.00"s);
        QCOMPARE(columnsOf(rowsOf(ordersWith(), "corrections.csv"), {"row", "at", "change", "revenue"}),
                 "3 2026-01-07T11:00:00Z retract 10.00|3 2026-01-07T11:00:00Z recomputed 30.00"s);
        QCOMPARE(columnsOf(rowsOf(ordersWith(), "uncorrected.csv"), {"id", "outlook"}), "e never-corrected"s);
        QCOMPARE(columnsOf(rowsOf(ordersWith({{"lookback", "1d"}}), "uncorrected.csv"), {"id"}), ""s);
        QCOMPARE(columnsOf(rowsOf(ordersWith({{"lookback", "1d"}, {"at-end", "hold"}}), "uncorrected.csv"),
                           {"id", "outlook"}),
                 "e awaits-a-run"s);
    }

    void withoutALimitItReachesTheSettledAnswerAndLeavesTheLedgerAlone() {
        std::size_t corrections = 0;
        for (unsigned seed = 0; seed < 150; ++seed) {
            RandomCase plain(seed);
            plain.scenario.pipelines.front().atEnd = AtEnd::Flush;
            const Scenario scenario = withJob(plain.scenario, 1s * (1 + seed % 40), endless);
            const Run run = runOf(scenario);
            corrections += run.replay->recomputation.corrections.size();
            QVERIFY2(servedOf(run) == runOracle(plain.events, run.pipeline).settled, std::to_string(seed).c_str());
            QVERIFY(run.replay->recomputation.neverCorrected.empty());
            if (seed % 5 == 0)
                QCOMPARE(outputOf(scenario, "ledger.csv"), outputOf(plain.scenario, "ledger.csv"));
        }
        QVERIFY(corrections > 150);
    }

    void eachCorrectionIsWhatABatchJobWouldFindThen() {
        for (unsigned seed = 0; seed < 150; ++seed) {
            const Duration every = 1s * (2 + seed % 30);
            const Duration lookback = 1s * (5 + seed % 70);
            const Run run = runOf(withJob(RandomCase(seed).scenario, every, lookback));
            for (const Correction& correction : run.replay->recomputation.corrections) {
                QVERIFY(ceilTo(correction.at, every) == correction.at);
                QVERIFY(correction.window.end > correction.at - lookback);
                const auto arrived = [&](Row row) {
                    return !isInvalid(run.replay->fates[row]) && run.log->arrivalTime[row] <= correction.at;
                };
                const Settled then = settleOnly(*run.log, run.pipeline, *run.replay->watermarked, arrived, Progress());
                const SettledWindow& same = *settledWindowHolding(then, correction.key, correction.window);
                QVERIFY(same.window == correction.window && then.rowsOf(same).size() == correction.events);
            }
        }
    }

    void causesAddUpWithAJob() {
        std::size_t recomputed = 0;
        for (unsigned seed = 0; seed < 200; ++seed) {
            const Run run = runOf(withJob(RandomCase(seed).scenario, 1s * (2 + seed % 30), 1s * (5 + seed % 90)));
            std::mt19937 random(seed);
            Question question{{}, static_cast<Consumer>(random() % 3)};
            if (const std::size_t figure = random() % 7; figure < 6)
                question.selection.figure = figure;
            if (const Instant start(1s * (random() % 60) - 30s); random() % 2 == 0)
                question.selection.period = {start, start + 40s};
            question.from = run.replay->watermarks().at(Instant(1s * (random() % 60)), *run.log);
            if (random() % 2 == 0)
                question.to = run.replay->end();
            const auto [before, after, causes] = explain(*run.replay, run.settled, question, Progress());
            Decimal level = before.value_or(Decimal{});
            for (const Cause& cause : causes) {
                level = level + cause.amount;
                recomputed += cause.kind == CauseKind::Recomputed ? 1 : 0;
                // A count can only gain by mending what was missed.
                if (question.selection.figure == 0U && question.selection.period == allTime &&
                    cause.kind != CauseKind::DoubleCounted)
                    QVERIFY2(cause.amount.units >= 0, std::to_string(seed).c_str());
            }
            QVERIFY2(level == after.value_or(Decimal{}), std::to_string(seed).c_str());
        }
        QVERIFY(recomputed > 20);
    }
};

REGISTER_TEST(RecomputeTest)
#include "recompute_test.moc"
