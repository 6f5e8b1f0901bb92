#include "core/analysis/consumer/materialized_view.h"
#include "core/analysis/lookup/as_of.h"
#include "core/analysis/lookup/navigation_index.h"
#include "core/analysis/stats/delays.h"
#include "tests/core/oracle.h"

#include <numeric>
#include <random>
#include <set>

using namespace tideline;
using namespace tideline::test;

namespace {

using Identities = std::vector<std::tuple<KeyId, Span, Status, std::uint32_t>>;

Identities identitiesOf(const std::vector<WindowState>& windows) {
    Identities all;
    for (const WindowState& state : windows)
        all.emplace_back(state.key, state.window, state.status, state.events);
    return all;
}

Identities sorted(Identities all) {
    std::ranges::sort(all);
    return all;
}

template <typename Check>
void forEachReplay(Check check) {
    for (unsigned seed = 1; seed <= 120 && !QTest::currentTestFailed(); ++seed) {
        const Scenario scenario = RandomCase(seed, static_cast<RandomCase::Rules>(seed % 2)).scenario;
        check(std::make_shared<const Replay>(
            replay(logOf(scenario), scenario.pipelines.front(), Progress(), AddedEvents::Keep)));
    }
}

template <typename Check>
void forEveryThirdPosition(const Replay& replay, Check check) {
    for (Row row; row.index < replay.log->size(); row.index += 3)
        check(replay.watermarks().after(row));
    check(replay.end());
}

} // namespace

/// Each index and shortcut against the plain way to the same answer.
class LookupsTest : public QObject {
    Q_OBJECT
private Q_SLOTS:
    void theStepThatReachesAValueIsFoundAtAnyPace() {
        std::mt19937_64 random(1);
        for (const std::int64_t widest : {1LL, 50LL, 1LL << 40}) {
            WatermarkTrace watermarks;
            std::vector<Instant> values(widest == 50 ? 40 : 0, noWatermark);
            for (Instant time(-1h); values.size() < 3000; values.push_back(time))
                time += Duration(random() % 200 == 0 ? 500 * widest
                                                     : static_cast<std::int64_t>(random() >> 1U) % (widest + 1));
            values.push_back(flushedWatermark);
            for (const Instant value : values) {
                watermarks.nextRow();
                watermarks.step(value, std::nullopt);
            }
            watermarks.finish();
            for (const Instant step : std::span(values).subspan(40, values.size() - 41)) {
                for (const Instant value : {step - Duration(1), step, step + Duration(1)}) {
                    const auto before = std::ranges::lower_bound(values, value) - values.begin();
                    QCOMPARE(watermarks.reaching(value).value().steps, static_cast<std::uint32_t>(before + 1));
                }
            }
        }
    }

    void aSeriesHoldsAmountsBeyond64BitsAndFindsItsExtremes() {
        const Decimal huge{powerOfTen(30), 2};
        StepSeries series(std::nullopt);
        series.set({1, 0}, Decimal{-15, 1});
        series.set({2, 0}, huge);
        series.set({3, 0}, Decimal{7});
        series.set({3, 0}, Decimal{-2});
        series.set({4, 0}, Decimal{3});
        series.set({5, 0}, std::nullopt);
        QCOMPARE(series.size(), 6U);
        QVERIFY(series.at({1, 9}) == (Decimal{-15, 1}) && series.at({2, 0}) == huge && !series.last());
        const StepSeries::Extremes all = series.extremes(0, series.size()).value();
        QVERIFY(all.minimum == Decimal{-2} && all.maximum == huge && all.last == Decimal{3});
        QVERIFY(!series.extremes(5, 6));

        StepSeries plain(Decimal{5});
        for (const auto& [rows, units] : {std::pair(1U, -4), {2U, 9}, {3U, 6}})
            plain.set({rows, 0}, Decimal{units});
        const StepSeries::Extremes some = plain.extremes(1, 4).value();
        QVERIFY(some.minimum == Decimal{-4} && some.maximum == Decimal{9} && some.last == Decimal{6});

        const StepSeries copy = plain;
        plain.set({3, 0}, Decimal{8});
        QVERIFY(copy.last() == Decimal{6} && plain.last() == Decimal{8});
    }

    void aSpreadHasTheNearestRanks() {
        std::mt19937 random(1);
        for (const std::size_t count : {1U, 2U, 5U, 100U, 1001U}) {
            std::vector<Duration> ascending(count);
            std::iota(ascending.begin(), ascending.end(), Duration(-3));
            std::vector<Duration> shuffled = ascending;
            std::ranges::shuffle(shuffled, random);
            const DelaySpread spread = spreadOf(shuffled);
            QVERIFY(spread.min == ascending.front() && spread.max == ascending.back());
            for (const auto& [percent, found] :
                 {std::pair(25, spread.p25), {50, spread.median}, {75, spread.p75}, {90, spread.p90}, {99, spread.p99}})
                QCOMPARE(found.count(), percentile(ascending, percent).count());
        }
    }

    void eventsKeptByAReplayEqualThoseTracedForEachKey() {
        forEachReplay([](const std::shared_ptr<const Replay>& replay) {
            for (KeyId key = 0; key < replay->history.revisions.groups(); ++key) {
                const AddedRows traced = addedEvents(*replay, key, Progress());
                for (const Revision& revision : replay->history.revisions[key]) {
                    const RevisionId id = replay->history.idOf(revision);
                    QVERIFY(std::ranges::equal(traced[id], (*replay->added)[id]));
                    std::size_t events = traced[id].size();
                    for (const RevisionId old : replay->history.replaced[id])
                        events += replay->history[old].events;
                    QCOMPARE(events, revision.events);
                }
            }
        });
    }

    void whatStandsAtTheEndIsWhereTheLedgerLeads() {
        forEachReplay([](const std::shared_ptr<const Replay>& replay) {
            for (std::size_t figure = 0; figure < replay->figures.size(); ++figure) {
                const FigureSelection selection{figure, std::nullopt, {Instant(-10s), Instant(30s)}};
                QVERIFY(heldAtEnd(*replay, selection, Consumer::Retract, Progress()) ==
                        heldSeries(*replay, selection, Consumer::Retract, Progress()).last());
            }
        });
    }

    void anUpsertingConsumerHoldsOneRowForEachKeyAndStartUnderAnyEngine() {
        forEachReplay([](const std::shared_ptr<const Replay>& replay) {
            const StepSeries held = heldSeries(*replay, {}, Consumer::Upsert, Progress());
            forEveryThirdPosition(*replay, [&](Position position) {
                std::set<std::pair<KeyId, Instant>> rows;
                for (const LedgerEntry& entry : entriesBetween(replay->ledger, {}, position))
                    rows.emplace(replay->history[entry.revision].key, replay->history[entry.revision].window.start);
                QVERIFY(held.at(position) == Decimal{static_cast<Int128>(rows.size())});
            });
        });
    }

    void theUnfinishedWindowsAreThoseThatEachKeyShows() {
        forEachReplay([](const std::shared_ptr<const Replay>& replay) {
            const AsOfIndex asOf(replay);
            const auto keys = static_cast<KeyId>(replay->log->keys.distinct());
            const Span range{Instant(0s), Instant(40s)};
            forEveryThirdPosition(*replay, [&](Position position) {
                std::vector<WindowState> shown;
                for (KeyId key = 0; key < keys; ++key) {
                    std::ranges::copy_if(asOf.windows(key, range, position), std::back_inserter(shown),
                                         [](const WindowState& state) { return state.status <= Status::Provisional; });
                }
                QVERIFY(sorted(identitiesOf(asOf.unfinished(0, keys, range, position))) == sorted(identitiesOf(shown)));
            });
        });
    }

    void aShortListOfLatestChangesBeginsTheLongOne() {
        forEachReplay([](const std::shared_ptr<const Replay>& replay) {
            const AsOfIndex asOf(replay);
            forEveryThirdPosition(*replay, [&](Position position) {
                const auto changesOf = [&](std::size_t maximum) {
                    std::vector<Position> changes;
                    for (const WindowState& state : asOf.latest({}, position, maximum))
                        changes.push_back(state.changed);
                    changes.resize(std::min<std::size_t>(changes.size(), 3));
                    return changes;
                };
                QVERIFY(changesOf(3) == changesOf(10'000));
            });
        });
    }

    void aKeyIsActiveWhereItsLateEventHappenedOnceThatArrives() {
        const auto replayed = runOf(overText("k,t,a\na,1780000000,1780000000\nb,1780009000,1780009000\n"
                                             "c,1780000010,1780009500\n",
                                             {{"key", "k"}, {"event-time", "t"}, {"arrival-time", "a"}}))
                                  .replay.value();
        const NavigationIndex navigation(replayed);
        const Span start{Instant(1'780'000'000s), Instant(1'780'000'060s)};
        QCOMPARE(navigation.keysActiveIn(replayed, start, replayed.watermarks().after(Row{1})), std::vector<KeyId>{0});
        QCOMPARE(navigation.keysActiveIn(replayed, start, replayed.end()), (std::vector<KeyId>{2, 0}));
    }
};

REGISTER_TEST(LookupsTest)
#include "lookups_test.moc"
