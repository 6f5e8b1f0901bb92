#include "core/analysis/consumer/materialized_view.h"
#include "core/analysis/consumer/shortfall.h"
#include "core/analysis/tune/cell_meter.h"
#include "core/base/parallel/parallel.h"
#include "core/base/text.h"
#include "core/report/text/sweep_text.h"
#include "core/settings/setting_table.h"
#include "core/store/scenario_file.h"
#include "tests/support/helpers.h"

#include <random>
#include <set>

using namespace tideline;
using namespace tideline::test;

namespace {

/// Times are whole seconds close together, so that events often meet a bound exactly. It crosses midnight.
std::string randomLog(unsigned seed) {
    std::mt19937 random(seed);
    std::string log = "id,user,shard,amount,event_time,arrival_time\n";
    Instant arrival = at("2026-06-01T23:58:00Z");
    for (int i = 0; i < 130; ++i) {
        arrival += std::chrono::seconds(random() % 4);
        const auto delay = std::chrono::seconds(random() % 3 == 0 ? random() % 40 : 0);
        const auto id = random() % 200;
        const auto user = random() % 3;
        const auto shard = random() % 2;
        log += QString("e%1,u%2,%3,%4.50,").arg(id).arg(user).arg(shard).arg(random() % 90).toStdString() +
               isoTime(arrival - delay) + "," + isoTime(arrival) + "\n";
    }
    return log;
}

std::shared_ptr<const Sweep> sweepOf(const Scenario& scenario, const SweepPlan& plan, const Target& target = {}) {
    return std::make_shared<const Sweep>(sweep(logOf(scenario), scenario.pipelines.front(), plan, target, Progress()));
}

SweepNarrator wordsOf(const Scenario& scenario, const SweepPlan& plan, const Target& target) {
    return {sweepOf(scenario, plan, target), scenario.pipelines.front()};
}

Target targetWith(const Flags& flags) {
    Target target;
    for (const auto& [name, value] : flags)
        findSetting<Target>(name)->set(target, {value});
    return target;
}

/// "3 of 20": the windows that a reader of the ledger sees change, of those that it sees.
std::string changedInLedger(const Replay& replayed) {
    std::set<std::pair<KeyId, Span>> published;
    std::set<std::pair<KeyId, Span>> changed;
    for (const auto& [position, id, change] : replayed.ledger) {
        const std::pair window(replayed.history[id].key, replayed.history[id].window);
        published.insert(window);
        if (change == Change::Restate || change == Change::Retract)
            changed.insert(window);
    }
    return std::to_string(changed.size()) + " of " + std::to_string(published.size());
}

/// Two hundred events, one a second and in order.
std::string steadyLog() {
    std::string log = "event_time,arrival_time\n";
    for (Instant time = at("2026-06-01T10:00:00Z"); time < at("2026-06-01T10:03:20Z"); time += 1s)
        log += isoTime(time) + "," + isoTime(time) + "\n";
    return log;
}

std::string factsOf(const SweepCell& cell, int scale) {
    return toString(Decimal{cell.final.overall.part, scale}) + " of " +
           toString(Decimal{cell.final.overall.whole, scale}) + " " + std::to_string(cell.refused) + " " +
           std::to_string(cell.corrections) + " " + std::to_string(cell.of(Limit::Changed).failing) + " of " +
           std::to_string(cell.windows);
}

std::string timesOf(const SweepCell& cell) {
    return absl::StrJoin({cell.firstWait->count(), cell.finalWait->count(), static_cast<long>(*cell.peakOpen),
                          static_cast<long>(cell.mostChanges), static_cast<long>(cell.first.overall.part),
                          static_cast<long>(cell.worstWindow.percent(6).units)},
                         " ");
}

std::string cheapestOf(const SweepNarrator& words) {
    return words.choice.cheapest ? settingText(words.sweep->cells[*words.choice.cheapest]) : "none";
}

std::string factsOf(const Run& run) {
    const Counts& counts = run.counts;
    return toString(*heldSeries(*run.replay, {0}, Consumer::Retract, Progress()).last()) + " of " +
           toString(*settledValue(run.settled, {0})) + " " +
           std::to_string(counts.of(Fate::Dropped) + counts.of(Fate::Diverted) + counts.of(Fate::PartlyLate)) + " " +
           std::to_string(counts.of(Change::Restate) + counts.of(Change::Retract)) + " " + changedInLedger(*run.replay);
}

/// b is 30 s late for the first day, and d is 5 min late for the second.
const std::string twoDays = "id,amount,event_time,arrival_time\n"
                            "a,90,2026-06-01T10:00:10Z,2026-06-01T10:00:10Z\n"
                            "x,0,2026-06-01T10:01:20Z,2026-06-01T10:01:20Z\n"
                            "b,-10,2026-06-01T10:00:50Z,2026-06-01T10:01:21Z\n"
                            "c,899,2026-06-02T10:05:30Z,2026-06-02T10:05:30Z\n"
                            "d,1,2026-06-02T10:00:30Z,2026-06-02T10:05:31Z\n";
const Flags revenue{{"figure", "revenue=sum(amount)"}};

} // namespace

class SweepTest : public QObject {
    Q_OBJECT
private Q_SLOTS:
    void everyCellEqualsASeparateRun() {
        const std::vector<Flags> variations{{},
                                            {{"emit", "running"}},
                                            {{"emit", "final"}, {"stale-after", "30s"}},
                                            {{"late-when", "behind-watermark"}, {"gap-boundary", "splits"}},
                                            {{"partition", "shard"}, {"idle-after", "4s"}, {"dedupe", "1m"}},
                                            {{"select", "shard=1"}, {"key", "none"}, {"stale-after", "35s"}},
                                            {{"engine", "kafka-streams"}},
                                            {{"engine", "spark"}}};
        unsigned seed = 0;
        std::size_t refused = 0;
        for (const char* window : {"session:6s", "tumbling:10s", "sliding:15s/4s", "calendar:day"}) {
            for (const Flags& flags : variations) {
                const Scenario scenario = withFlags(
                    overText(randomLog(++seed), {{"window", window}, {"key", "user"}, revenue.front()}), flags);
                const auto log = logOf(scenario);
                const PipelineSettings& pipeline = scenario.pipelines.front();
                const SweepPlan plan = pipeline.engine == Engine::Flink
                                           ? SweepPlan{0, {0s, 3s, 20s}, {0s, 2s, 11s, endless}}
                                           : SweepPlan{0};
                const Sweep swept = sweep(log, pipeline, plan, {.percent = {1}, .maxOpen = 999}, Progress());
                QVERIFY(swept.cells.size() >= 9);
                for (const SweepCell& cell : swept.cells) {
                    const Run run = runPipeline(log, withWaits(pipeline, cell.delay, cell.grace));
                    QCOMPARE(factsOf(cell, swept.scale), factsOf(run));
                    const CellMeter meter(*run.replay, swept.target, 0, Progress());
                    QCOMPARE(timesOf(cell), timesOf(meter.measure(*run.replay, CellMeter::Detail::All, Progress())));
                    refused += cell.refused;
                }
            }
        }
        QVERIFY(refused > 1000);
    }

    void aJobWithAHistoryIsAsCompleteAsWhatItsConsumersHold() {
        const std::vector<Flags> histories{{{"restart", "at=#60,state=lost"}},
                                           {{"restart", "at=#70,checkpoint=#40"}},
                                           {{"restart", "at=#50,skip-to=#60"}, {"backfill", "at=#120"}},
                                           {{"window", "session:6s"}, {"restart", "at=#70,checkpoint=#40"}},
                                           {{"window", "session:6s"}, {"cut-sessions", "day"}},
                                           {{"engine", "batch"}, {"recompute-every", "5s"}, {"lookback", "20s"}}};
        unsigned seed = 50;
        for (const Flags& flags : histories) {
            const Scenario scenario = withFlags(
                overText(randomLog(++seed), {{"window", "tumbling:10s"}, {"key", "user"}, revenue.front()}), flags);
            const auto swept = sweepOf(scenario, {0, {0s, 7s}});
            QVERIFY(sweepOf(scenario, {0}, {.percent = {1}})->recommended);
            QVERIFY(swept->cells.front().final.overall.part < swept->cells.front().final.overall.whole);
            for (const SweepCell& cell : swept->cells) {
                const Run run = runPipeline(logOf(scenario), withSetting(swept->pipeline, cell));
                QCOMPARE(toString(Decimal{cell.final.overall.part, swept->scale}),
                         toString(*heldSeries(*run.replay, {0}, Consumer::Retract, Progress()).last()));
            }
        }
    }

    void windowsThatAHoldLeavesUnpublishedAreNotCounted() {
        for (const char* window : {"session:6s", "sliding:15s/4s"}) {
            for (const char* mode : {"on-time", "final"}) {
                const Scenario scenario =
                    overText(randomLog(5), {{"window", window}, {"key", "user"}, {"at-end", "hold"}, {"emit", mode}});
                const auto swept = sweepOf(scenario, {0, {0s, 45s}, {0s, 11s, 1min}});
                for (const SweepCell& cell : swept->cells)
                    QCOMPARE(
                        std::to_string(cell.of(Limit::Changed).failing) + " of " + std::to_string(cell.windows),
                        changedInLedger(replay(logOf(scenario), withWaits(swept->pipeline, cell.delay, cell.grace))));
            }
        }
    }

    void theFirstFigureOfAFixedWindowIsWhatNoGraceWouldKeep() {
        for (const char* window : {"tumbling:10s", "sliding:15s/4s"}) {
            const auto swept = sweepOf(overText(randomLog(7), {{"window", window}}), {0, {0s, 5s}, {0s, 3s, 1min}});
            for (const SweepCell& cell : swept->cells)
                QVERIFY(cell.first.overall.part == swept->cells[*swept->find(cell.delay, 0s)].final.overall.part);
            QVERIFY(swept->cells[2].first.overall.part < swept->cells[2].final.overall.part);
        }
    }

    void aTargetHoldsOverallOrOnEveryDay() {
        const Scenario scenario = overText(twoDays, revenue);
        const auto words = [&](const Target& target) {
            return wordsOf(scenario, {0, {0s, 1min}, {0s, 30s, 10min}}, target);
        };
        QCOMPARE(cheapestOf(words({{989, 1}})), "no delay and no grace"s);
        VERIFY_CONTAINS(absl::StrJoin(words({{989, 1}}).details(0), ", "), "Worst day: 2026-06-01, 90%");
        QCOMPARE(cheapestOf(words({{989, 1}, true})), "no delay and a grace of 30 s"s);
        QCOMPARE(cheapestOf(words({{999, 1}})), "no delay and a grace of 30 s"s);
        QCOMPARE(cheapestOf(words({{999, 1}, true})), "no delay and a grace of 10 min"s);
        QCOMPARE(cheapestOf(words({{999, 1}, false, true})), "a delay of 1 min and no grace"s);
        VERIFY_CONTAINS(words({{100}, false, true}).headline(), "No setting");
        QCOMPARE(words({}).choice.tradeOffs, (std::vector<std::size_t>{0, 1, 2}));
    }

    void theWaitAndTheOpenWindowsAreThoseOfAReplay() {
        for (const char* mode : {"on-time", "final", "running"}) {
            const Scenario scenario = overText(steadyLog(), {{"window", "tumbling:10s"}, {"emit", mode}});
            const auto log = logOf(scenario);
            const auto swept = sweepOf(scenario, {0, {0s, 7s}, {0s, 25s}}, {.maxOpen = 3});
            for (const SweepCell& cell : swept->cells) {
                const Replay replayed = replay(log, withWaits(swept->pipeline, cell.delay, cell.grace));
                // Here arrival time is event time.
                const Revision& first = replayed.history[0];
                QCOMPARE(cell.firstWait.value(),
                         std::max(replayed.timeOf(first.published) - first.window.end, Duration{}));
                // The event that closes a window is taken before the watermark moves.
                QCOMPARE(cell.peakOpen.value(), (cell.delay + cell.grace) / 10s + 2U);
                QCOMPARE(meets(swept->target, Limit::Open, cell), cell.delay + cell.grace < 20s);
            }
        }
    }

    void theSearchFindsWhatLiesBetweenTheGridsValues() {
        // b is 20 s past its window's end and d 4 min 30 s, and each restates one of the two windows that have them.
        const Scenario scenario = overText(twoDays + "e,0,2026-06-02T10:00:10Z,2026-06-02T10:00:10Z\n", revenue);
        const auto cheapest = [&](const Flags& flags) { return cheapestOf(wordsOf(scenario, {0}, targetWith(flags))); };
        QCOMPARE(cheapest({}), "no delay and a grace of 21 s"s);
        QCOMPARE(cheapest({{"first-figure", "true"}}), "a delay of 21 s and no grace"s);
        QCOMPARE(cheapest({{"target", "100"}}), "no delay and a grace of 4 min 40 s"s);
        QCOMPARE(cheapest({{"target", "100"}, {"max-changed", "25"}}), "a delay of 21 s and a grace of 4 min 19 s"s);
    }

    void eachLimitSaysHowFarItMustGiveWay() {
        // One event is 20 s past its window's end, and arrival keeps pace with event time.
        const Scenario scenario = overText(steadyLog() + "2026-06-01T10:00:59Z,2026-06-01T10:01:20.5Z\n");
        const SweepNarrator words =
            wordsOf(scenario, {0}, targetWith({{"target", "100"}, {"max-changed", "0"}, {"max-wait", "15s"}}));
        QVERIFY(!words.choice.cheapest);
        QCOMPARE(words.remarks().front(),
                 "Relax any one limit: keep 99.5% (0.5 points less); or wait 21 s for a first figure (6 s more); or "
                 "let 25% of windows change (25 points more)."s);
        VERIFY_CONTAINS(absl::StrJoin(words.details(0), "\n"), "Complete ≥ 100%: ✗ FAIL 99.5%");
        QCOMPARE(words.gridTable().rows.front()[1], "0.5% M"s);
        QCOMPARE(words.gridTable().rows.front().back(), "0% C"s);
    }

    void severalLimitsAreRelaxedWhereOneCannotKeepTheTarget() {
        const Target target =
            targetWith({{"target", "100"}, {"max-wait", "9s"}, {"max-changed", "0"}, {"max-open", "2"}});
        const auto swept = sweepOf(overText(randomLog(3), {{"window", "tumbling:10s"}}), {0}, target);
        QCOMPARE(swept->relaxations.size(), 2U);
        QVERIFY(swept->relaxations.front().limits == std::vector{Limit::Completeness});
        const Relaxation& several = swept->relaxations.back();
        QCOMPARE(several.limits.size(), 2U);
        QVERIFY(several.target.percent == target.percent && several.cell.refused == 0);
    }

    void theCheapestMeetsEveryLimitOrElseEachRelaxationWorks() {
        const std::vector<std::pair<Flags, SweepPlan>> cases{{{{"window", "session:6s"}}, {0}},
                                                             {{{"window", "tumbling:10s"}}, {0}},
                                                             {{{"window", "sliding:15s/5s"}}, {0, {0s, 4s}}},
                                                             {{{"window", "tumbling:10s"}}, {0, {}, {0s, 5s}}},
                                                             {{{"window", "tumbling:10s"}, {"emit", "running"}}, {0}},
                                                             {{{"window", "session:6s"}, {"engine", "spark"}}, {0}}};
        const std::vector<Target> targets{targetWith({{"target", "90"}, {"max-changed", "20"}}),
                                          targetWith({{"target", "97"}, {"max-wait", "3s"}, {"max-changed", "5"}}),
                                          targetWith({{"target", "97"}, {"max-wait", "3s"}, {"max-open", "2"}})};
        std::size_t met = 0;
        std::size_t relaxed = 0;
        unsigned seed = 100;
        for (const auto& [flags, plan] : cases) {
            const Scenario scenario = withFlags(overText(randomLog(++seed), {{"key", "user"}, revenue.front()}), flags);
            for (const Target& target : targets) {
                const SweepNarrator words = wordsOf(scenario, plan, target);
                QCOMPARE(words.choice.cheapest.has_value(), words.sweep->relaxations.empty());
                if (words.choice.cheapest) {
                    const SweepCell& cell = words.sweep->cells[*words.choice.cheapest];
                    const Run run =
                        runPipeline(logOf(scenario), withWaits(words.sweep->pipeline, cell.delay, cell.grace));
                    QCOMPARE(factsOf(cell, words.sweep->scale), factsOf(run));
                    QVERIFY(Decimal{cell.of(Limit::Changed).failing * 100} <=
                            Decimal{target.maxChanged.value_or(Decimal{100}).units * cell.windows});
                    const RoomySetting& roomy = words.sweep->recommended.value();
                    for (const Duration end : {roomy.least, roomy.most}) {
                        const SweepPlan there{
                            0, {roomy.ofGrace ? roomy.cell.delay : end}, {roomy.ofGrace ? end : roomy.cell.grace}};
                        QVERIFY(wordsOf(scenario, there, target).choice.cheapest);
                    }
                    QVERIFY(meetsAll(target, roomy.cell));
                    ++met;
                }
                for (const Relaxation& relaxation : words.sweep->relaxations) {
                    QVERIFY(wordsOf(scenario, plan, relaxation.target).choice.cheapest);
                    ++relaxed;
                }
            }
        }
        QVERIFY(met >= 4 && relaxed >= 15);
    }

    void theUsualDelaysEndWhereNobodyWouldWait() {
        const Scenario scenario = sample("revenue-complaint");
        QCOMPARE(sweepOf(scenario, {0})->plan.delays.back(), 1h);
        QCOMPARE(sweepOf(scenario, {0}, {.maxWait = 2min})->plan.delays.back(), 3min);
    }

    void aScenarioSavesTheTarget() {
        Scenario scenario = overText(twoDays, revenue);
        QVERIFY(!contains(scenarioText(scenario, "/"), "tune"));
        scenario.target = {{995, 1}, true, true, 2min, Decimal{0}, 40, "revenue", 6h, true, {"outage:at=1h,for=5m"}};
        const std::string text = scenarioText(scenario, "/");
        VERIFY_CONTAINS(text, "\"max-changed\": \"0%\"");
        QVERIFY(parseScenario(text, "/").target == scenario.target);
    }

    void latenessIsGivenByCountAndByValue() {
        const Scenario scenario = overText(twoDays, revenue);
        const SweepNarrator words = wordsOf(scenario, {0}, {});
        VERIFY_CONTAINS(words.latenessText(), "2 events are behind the watermark (40% of events, 1.1% of revenue)");
        QCOMPARE(absl::StrJoin(words.latenessTable().rows[0], ", "), "Of the events, 5 min, 5 min, 5 min, 5 min"s);
        QCOMPARE(absl::StrJoin(words.latenessTable().rows[1], ", "), "Of revenue, 0 s, 30 s, 30 s, 5 min"s);
    }

    void theUsualGridHoldsTheSettingInForceAndSavesEveryEvent() {
        const Scenario scenario = sample("revenue-complaint", {{"delay", "77s"}});
        const auto swept = sweepOf(scenario, {0});
        QVERIFY(swept->plan.delays.size() >= 9 && swept->plan.graces.size() >= 9);
        QVERIFY(swept->find(77s, 18h));
        QCOMPARE(swept->cells[swept->plan.graces.size() - 1].refused, 0U);
        setThreadCount(3);
        const auto again = sweepOf(scenario, {0});
        setThreadCount(0);
        QCOMPARE(sweepJson({again, swept->pipeline}), sweepJson({swept, swept->pipeline}));
    }

    void itCanBeCancelledPartWay() {
        const Scenario scenario = sample("revenue-complaint");
        Progress progress([&progress](std::string_view stage, double) {
            if (stage == "Sweeping")
                progress.cancel();
        });
        QVERIFY_THROWS_EXCEPTION(Cancelled, sweep(logOf(scenario), scenario.pipelines.front(), {}, {}, progress));
    }

    void anEmptyLogIsCompleteAndBadInputIsRefused() {
        const Scenario empty = overText(twoDays, {{"where", "id=nobody"}});
        VERIFY_CONTAINS(sweepText(wordsOf(empty, {}, {})), "Use no delay and no grace");
        VERIFY_REFUSED(targetWith({{"target", "101%"}}), "not a share");
        VERIFY_REFUSED(targetWith({{"target", "0"}}), "not a share");
        VERIFY_REFUSED(targetWith({{"max-changed", "-1%"}}), "not a share");
        VERIFY_REFUSED(targetWith({{"max-wait", "soon"}}), "not a duration");
        VERIFY_REFUSED(targetWith({{"max-open", "1.5"}}), "not a whole number");
        VERIFY_REFUSED(parseSteps("0, soon"), "'soon' is not a duration");
        VERIFY_REFUSED(sweepOf(overText(twoDays, {{"engine", "spark"}}), {0, {}, {1s}}), "Spark");
    }
};

REGISTER_TEST(SweepTest)
#include "sweep_test.moc"
