#include "core/analysis/consumer/held_results.h"
#include "core/analysis/consumer/materialized_view.h"
#include "core/analysis/consumer/shortfall.h"
#include "core/analysis/explain/evidence.h"
#include "core/analysis/explain/explanation_builder.h"
#include "core/analysis/findings/findings.h"
#include "core/analysis/lookup/as_of.h"
#include "core/base/enum_names.h"
#include "core/base/text.h"
#include "core/engine/aggregate/accumulator_pool.h"
#include "core/query/user_input.h"
#include "core/report/text/narration.h"
#include "tests/core/oracle.h"
#include "tests/support/explanations.h"

#include <random>

using namespace tideline;
using namespace tideline::test;

namespace {

constexpr unsigned seeds = 900;

std::string secondsOf(Instant time) {
    return time == noWatermark || time == flushedWatermark ? "-" : std::to_string(time.time_since_epoch() / 1s);
}

std::string windowName(const Run& run, KeyId key, Span window) {
    return std::string(run.log->keys.text(key)) + " " + secondsOf(window.start) + " " + secondsOf(window.end);
}

std::string withFigures(const Run& run, KeyId key, Span window, std::span<const Accumulator> accumulators) {
    std::string text = windowName(run, key, window);
    for (std::size_t i = 0; i < run.settled.figures.size(); ++i) {
        const auto value = run.settled.figures[i].value(accumulators[i]);
        text += " " + (value ? toString(*value) : "-");
    }
    return text;
}

std::string withFigures(const Run& run, RevisionId id) {
    const RevisionHistory& history = run.replay->history;
    return withFigures(run, history[id].key, history[id].window, history.accumulatorsOf(id));
}

std::multiset<std::string> settledOf(const Run& run) {
    std::multiset<std::string> lines;
    for (const SettledWindow& window : run.settled.windows)
        lines.insert(withFigures(run, window.key, window.window, run.settled.accumulatorsOf(lines.size())));
    return lines;
}

std::string describe(const std::vector<WindowState>& states) {
    std::multiset<std::string> lines;
    for (const WindowState& state : states) {
        lines.insert(std::to_string(state.key) + " " + secondsOf(state.window.start) + " " +
                     secondsOf(state.window.end) + " " + std::string(nameOf(state.status)) + " " +
                     std::to_string(state.missed));
    }
    return absl::StrJoin(lines, "|");
}

/// What a consumer holds after reading the ledger up to `position`, in the plainest way.
std::vector<RevisionId> heldBy(Consumer consumer, const Replay& replay, Position position) {
    std::vector<RevisionId> held;
    for (const LedgerEntry& entry : entriesBetween(replay.ledger, {}, position)) {
        const Revision& told = replay.history[entry.revision];
        const bool carriesNews = entry.change == Change::Publish || entry.change == Change::Restate;
        std::erase_if(held, [&](RevisionId id) {
            const Revision& old = replay.history[id];
            if (consumer == Consumer::Upsert)
                return carriesNews && old.key == told.key && old.window.start == told.window.start;
            // What is final is never touched again, even if its identity comes back.
            return consumer == Consumer::Retract && entry.change != Change::Final && old.key == told.key &&
                   old.window == told.window && old.outcomeAt(entry.position) != Outcome::Final;
        });
        if (carriesNews)
            held.push_back(entry.revision);
    }
    return held;
}

/// The selection's value over what a consumer holds, from the published values alone. Not for `distinct`.
std::optional<Decimal> naiveValue(const Replay& replay, const FigureSelection& selection, Consumer consumer,
                                  Position position) {
    const FigureKind kind = selection.figure ? replay.figures[*selection.figure].kind() : FigureKind::Count;
    std::optional<Decimal> total =
        kind == FigureKind::Min || kind == FigureKind::Max ? std::nullopt : std::optional(Decimal{});
    for (const RevisionId id : heldBy(consumer, replay, position)) {
        const auto own =
            selection.figure
                ? replay.figures[*selection.figure].value(replay.history.accumulatorsOf(id)[*selection.figure])
                : Decimal{1};
        if (!own || !selection.selects(replay.history[id].key, replay.history[id].window))
            continue;
        if (kind == FigureKind::Min || kind == FigureKind::Max)
            total =
                kind == FigureKind::Min ? std::min(total.value_or(*own), *own) : std::max(total.value_or(*own), *own);
        else
            total = *total + *own;
    }
    return total;
}

/// Fifty events of two keys over some hours. A third of them are up to two hours late.
Scenario nightOfEvents(std::mt19937& random, const char* start) {
    std::string csv = "key,time,arrival,value\n";
    Instant arrival = at(start);
    for (int event = 0; event < 50; ++event) {
        arrival += 1min * static_cast<int>(random() % 10);
        const Instant time = arrival - 1min * static_cast<int>(random() % (event % 3 == 0 ? 120 : 3));
        csv += std::to_string(random() % 2) + "," + isoTime(time) + "," + isoTime(arrival) + "," +
               std::to_string(random() % 9) + "\n";
    }
    return overText(csv, {{"key", "key"}, {"event-time", "time"}, {"arrival-time", "arrival"}});
}

Question randomQuestion(const Run& run, std::mt19937& random) {
    const auto below = [&random](std::size_t bound) { return static_cast<std::uint32_t>(random() % bound); };
    const auto moment = [&] {
        return below(6) == 0 ? run.replay->end()
                             : run.replay->watermarks().at(Instant(1s * below(200) - 25s), *run.log);
    };
    Question question{{}, static_cast<Consumer>(below(3))};
    if (const std::size_t figure = below(7); figure < 6)
        question.selection.figure = figure;
    if (below(2) == 0)
        question.selection.key = below(run.log->keys.distinct());
    if (const Instant start(1s * below(60) - 30s); below(3) > 0)
        question.selection.period = {start, start + 1s * (1 + below(60))};
    const Position one = moment();
    const Position other = moment();
    question.from = std::min(one, other);
    if (below(2) == 0)
        question.to = std::max(one, other);
    return question;
}

void verifyExplanation(const Run& run, const Question& question, std::set<CauseKind>& seen) {
    const Replay& replay = *run.replay;
    const FigureSelection& selection = question.selection;
    const auto [before, after, causes] = explain(replay, run.settled, question, Progress());
    const FigureKind kind = selection.figure ? replay.figures[*selection.figure].kind() : FigureKind::Count;
    if (kind != FigureKind::Distinct) {
        QVERIFY(before == naiveValue(replay, selection, question.consumer, question.from));
        QVERIFY(after == (question.to ? naiveValue(replay, selection, question.consumer, *question.to)
                                      : settledValue(run.settled, selection)));
    }
    Decimal level = before.value_or(Decimal{});
    for (const Cause& cause : causes) {
        seen.insert(cause.kind);
        level = level + cause.amount;
        Decimal ofWindows;
        for (const WindowShare& share : cause.windows)
            ofWindows = ofWindows + share.amount;
        if (RunningTotal(replay.figures, selection).addsUp())
            QVERIFY2(ofWindows == cause.amount, nameOf(cause.kind).data());
    }
    QVERIFY(level == after.value_or(Decimal{}));
}

/// `sides` are figures of their own that count what the ratio's sides do.
void verifyRatio(const Run& run, Question question, std::size_t ratio,
                 std::array<std::optional<std::size_t>, 2> sides) {
    const Replay& replay = *run.replay;
    const auto explained = [&](std::optional<std::size_t> figure, RatioPart part = RatioPart::Whole) {
        question.selection.figure = figure;
        question.selection.part = part;
        return explain(replay, run.settled, question, Progress());
    };
    const auto repaired = [&](std::optional<std::size_t> figure) -> std::optional<Decimal> {
        const FigureSelection selection{figure, question.selection.key, question.selection.period};
        const auto gain = recoverable(replay, selection, Progress()).last();
        return gain ? std::optional(*wholeAtEnd(replay, selection, Progress()) + *gain) : std::nullopt;
    };
    const Figure& figure = replay.figures[ratio];
    const Explanation whole = explained(ratio);
    const std::array parts{explained(ratio, RatioPart::Numerator), explained(ratio, RatioPart::Denominator)};
    QVERIFY(whole.before == figure.quotient(parts[0].before, parts[1].before));
    QVERIFY(whole.after == figure.quotient(parts[0].after, parts[1].after));
    for (std::size_t i = 0; i < 2; ++i) {
        const Explanation own = explained(sides[i]);
        QVERIFY(parts[i].before == own.before && parts[i].after == own.after);
        QVERIFY(std::ranges::equal(parts[i].causes, own.causes, {}, &Cause::amount, &Cause::amount));
    }
    Decimal level = whole.before.value_or(Decimal{});
    for (const Cause& cause : whole.causes)
        level = level + cause.amount;
    QVERIFY(level == whole.after.value_or(Decimal{}));
    if (const std::optional<Decimal> value = repaired(ratio))
        QVERIFY(value == figure.quotient(repaired(sides[0]), repaired(sides[1])));
}

/// Two seeds in five have another engine or watermark. Stops at the first that fails, and names it.
void forEachSeed(unsigned count, const std::function<void(const RandomCase&, const Run&)>& check) {
    for (unsigned seed = 1; seed <= count && !QTest::currentTestFailed(); ++seed) {
        const RandomCase generated(seed, seed % 5 < 3 ? RandomCase::Rules::Default : RandomCase::Rules::Other);
        check(generated, runOf(generated.scenario));
        if (QTest::currentTestFailed())
            qWarning("seed %u:\n%s", seed, scenarioText(generated.scenario, "").c_str());
    }
}

} // namespace

class PropertiesTest : public QObject {
    Q_OBJECT
private Q_SLOTS:
    void theLedgerAndTheSettledAnswerEqualThePlainLoops() {
        std::set<Change> seen;
        forEachSeed(seeds, [&seen](const RandomCase& generated, const Run& run) {
            const OracleResult expected = runOracle(generated.events, run.pipeline);
            const Replay& replay = *run.replay;
            std::vector<std::string> ledger;
            for (const auto& [position, id, change] : replay.ledger) {
                seen.insert(change);
                ledger.push_back((replay.watermarks().isFlush(position) ? "end" : std::to_string(position.rows)) + " " +
                                 secondsOf(replay.timeOf(position)) + " " +
                                 secondsOf(replay.watermarks().valueAt(position, replay.history[id].key)) + " " +
                                 std::string(nameOf(change)) + " " + withFigures(run, id));
            }
            QCOMPARE(absl::StrJoin(ledger, "\n"), absl::StrJoin(expected.ledger, "\n"));
            QVERIFY(settledOf(run) == expected.settled);
        });
        QCOMPARE(seen.size(), 4U);
    }

    void eachEventIsGuardedOrMeetsEachOfItsWindowsOnce() {
        std::set<Fate> seen;
        forEachSeed(seeds, [&seen](const RandomCase& generated, const Run& run) {
            const OracleResult expected = runOracle(generated.events, run.pipeline);
            const Replay& replay = *run.replay;
            std::vector<int> meetings(run.log->size());
            const AddedRows added = addedEvents(replay, std::nullopt, Progress());
            for (RevisionId id = 0; id < replay.history.revisions.items.size(); ++id) {
                for (const Row row : added[id])
                    ++meetings[row.index];
            }
            std::multiset<std::string> refusals;
            for (const Miss& miss : replay.history.misses.items) {
                if (replay.fates[miss.row] == Fate::Stale)
                    continue;
                ++meetings[miss.row.index];
                refusals.insert(std::to_string(miss.row.number()) + " " +
                                windowName(run, run.log->keyOf(miss.row), miss.window));
            }
            QVERIFY(refusals == expected.refusals);
            for (Row row; row.index < run.log->size(); ++row.index) {
                const Fate fate = replay.fates[row];
                seen.insert(fate);
                QCOMPARE(fate <= Fate::InGrace ? "taken"s : std::string(nameOf(fate)), expected.fates[row.index]);
                int windows = 0;
                WindowAssigner(run.pipeline).forEachWindow(run.log->eventTime[row], [&windows](Span) { ++windows; });
                if (run.pipeline.atEnd == AtEnd::Flush) // otherwise an open window has yet to list its events
                    QCOMPARE(meetings[row.index], isGuarded(fate) || fate == Fate::Unselected ? 0 : windows);
            }
        });
        seen.insert(Fate::Skipped); // only a job with a history has it, and history_test covers that
        QCOMPARE(seen.size(), fateCount);
    }

    /// A window that publishes with each event takes them one by one. Clocks change in both of these nights.
    void windowsMadeOfSlicesEqualThoseFilledEventByEvent() {
        std::set<CauseKind> seen;
        for (unsigned seed = 0; seed < 120 && !QTest::currentTestFailed(); ++seed) {
            std::mt19937 random(seed);
            const Scenario night = nightOfEvents(random, seed % 2 == 0 ? "2026-03-28 22:30" : "2026-10-24 22:30");
            const std::array windows{"cumulate:4h/10m", "sliding:50m/20m", "cumulate:3h/30s", "sliding:2h/15m",
                                     "cumulate:1h/30m"};
            const Scenario scenario = withFlags(night, {{"window", windows[seed % 5]},
                                                        {"window-zone", seed % 3 == 0 ? "UTC" : "Europe/Berlin"},
                                                        {"policy", "restate"},
                                                        {"grace", "40m"},
                                                        {"figure", "sum=sum(value)"},
                                                        {"figure", "kinds=distinct(value)"},
                                                        {"figure", "length=duration"}});
            const Run sliced = runOf(scenario);
            const Run plain = runOf(withFlags(scenario, {{"emit", "running"}}));
            const auto resultsOf = [](const Run& run) {
                std::multiset<std::string> results;
                const AddedRows added = addedEvents(*run.replay, std::nullopt, Progress());
                for (const RevisionId id : resultsHeldAt(*run.replay, run.replay->end(), Progress())) {
                    std::vector<Row> rows;
                    appendEventsOf(*run.replay, id, added, rows);
                    std::ranges::sort(rows);
                    std::string line = withFigures(run, id);
                    for (const Row row : rows)
                        line += " #" + std::to_string(row.number());
                    results.insert(line);
                }
                return results;
            };
            QVERIFY(resultsOf(sliced) == resultsOf(plain));
            QVERIFY(sliced.replay->fates.values == plain.replay->fates.values);
            QVERIFY(heldSeries(*sliced.replay, {1}, Consumer::Retract, Progress()).last() ==
                    heldSeries(*plain.replay, {1}, Consumer::Retract, Progress()).last());
            AccumulatorPool pool(sliced.settled.figures);
            for (std::size_t i = 0; i < sliced.settled.windows.size(); ++i) {
                const SettledWindow& window = sliced.settled.windows[i];
                std::vector<Accumulator> own;
                pool.accumulate(sliced.settled.rowsOf(window), own);
                QCOMPARE(withFigures(sliced, window.key, window.window, sliced.settled.accumulatorsOf(i)),
                         withFigures(sliced, window.key, window.window, own));
            }
            const Position from = sliced.replay->watermarks().after(Row{seed % 50});
            const auto [before, after, causes] =
                explain(*sliced.replay, sliced.settled, {{seed % 4 / 2}, Consumer::Retract, from}, Progress());
            Decimal level = before.value();
            for (const Cause& cause : causes) {
                seen.insert(cause.kind);
                level = level + cause.amount;
            }
            QVERIFY(level == after);
        }
        QVERIFY(seen.contains(CauseKind::LateEvents) && seen.contains(CauseKind::PartlyLate));
        QVERIFY(!seen.contains(CauseKind::Unpublished));
    }

    void theWindowsOfACauseAddUpToItForEveryConsumer() {
        std::set<CauseKind> seen;
        for (unsigned seed = 0; seed < 216 && !QTest::currentTestFailed(); ++seed) {
            std::mt19937 random(seed);
            const std::array windows{"cumulate:2h/20m", "sliding:50m/20m", "session:15m"};
            const std::array restarts{"at=#25,state=lost", "at=#25,checkpoint=#15"};
            const Run run = runOf(withFlags(nightOfEvents(random, "2026-06-02 22:30"),
                                            {{"window", windows[seed % 3]},
                                             {"policy", "restate"},
                                             {"grace", "40m"},
                                             {"panes", seed / 3 % 2 == 0 ? "accumulating" : "discarding"},
                                             {"restart", restarts[seed / 6 % 2]},
                                             {"figure", "sum=sum(value)"}}));
            Question question{
                {0}, static_cast<Consumer>(seed / 12 % 3), run.replay->watermarks().after(Row{seed % 50})};
            if (seed / 36 % 2 == 0)
                question.to = run.replay->end();
            for (const Cause& cause : explain(*run.replay, run.settled, question, Progress()).causes) {
                seen.insert(cause.kind);
                Decimal ofWindows;
                for (const WindowShare& share : cause.windows)
                    ofWindows = ofWindows + share.amount;
                QVERIFY2(ofWindows == cause.amount, nameOf(cause.kind).data());
            }
        }
        for (const CauseKind kind : {CauseKind::DoubleCounted, CauseKind::Overwritten, CauseKind::Restart})
            QVERIFY(seen.contains(kind));
    }

    void endlessGracePublishesTheSettledAnswer() {
        forEachSeed(seeds / 2, [](const RandomCase& generated, const Run&) {
            if (generated.scenario.pipelines.front().engine == Engine::Spark)
                return;
            Scenario scenario =
                withFlags(generated.scenario, {{"policy", "restate"}, {"grace", "endless"}, {"at-end", "flush"}});
            PipelineSettings& pipeline = scenario.pipelines.front();
            pipeline.maxAhead = pipeline.dedupe = pipeline.staleAfter = std::nullopt;
            pipeline.notBefore.clear();
            const Run run = runOf(scenario);
            std::multiset<std::string> standing;
            for (const WindowState& state : run.finalState.windows)
                standing.insert(withFigures(run, state.revision.value()));
            QVERIFY(standing == settledOf(run));
            for (std::size_t figure = 0; figure < pipeline.figures.size(); ++figure) {
                const FigureSelection selection{figure, std::nullopt, {Instant(-5s), Instant(40s)}};
                QVERIFY(heldSeries(*run.replay, selection, Consumer::Retract, Progress()).last() ==
                        settledValue(run.settled, selection));
            }
        });
    }

    void aLookUpAtAnyRowEqualsAReplayStoppedThere() {
        forEachSeed(seeds / 3, [](const RandomCase& generated, const Run& run) {
            const OracleResult expected = runOracle(generated.events, run.pipeline);
            const AsOfIndex asOf(std::make_shared<const Replay>(*run.replay));
            for (Row row; row.index < run.log->size(); ++row.index) {
                const Position position = run.replay->watermarks().after(row);
                std::set<std::string> open;
                std::set<RevisionId> standing;
                for (KeyId key = 0; key < run.log->keys.distinct(); ++key) {
                    std::vector<WindowState> all = asOf.windows(key, allTime, position);
                    for (const WindowState& state : all) {
                        if (state.status == Status::Open)
                            open.insert(windowName(run, key, state.window) + " " + std::to_string(state.events));
                        if (state.stands())
                            standing.insert(*state.revision);
                    }
                    // A narrow view must agree with the whole on what it shows, missed counts included.
                    const Span narrow{run.log->eventTime[row] - 6s, run.log->eventTime[row] - 3s};
                    std::erase_if(all, [narrow](const auto& state) {
                        return state.window.end <= narrow.start || state.window.start >= narrow.end;
                    });
                    QCOMPARE(describe(asOf.windows(key, narrow, position)), describe(all));
                }
                QVERIFY(open == expected.open[row.index]);
                const std::vector<RevisionId> held = heldBy(Consumer::Retract, *run.replay, position);
                QVERIFY(standing == std::set(held.begin(), held.end()));
            }
        });
    }

    void theListAtTheEndEqualsTheFiguresFile() {
        forEachSeed(seeds / 2, [](const RandomCase&, const Run& run) {
            std::vector<WindowState> listed =
                AsOfIndex(std::make_shared<const Replay>(*run.replay)).latest({}, run.replay->end(), 10'000);
            std::erase_if(listed, [](const WindowState& state) { return state.status == Status::Retracted; });
            std::size_t missed = 0;
            for (WindowState& state : listed) {
                state.status = state.status == Status::Open ? Status::NeverPublished : state.status;
                missed += state.missed;
            }
            QCOMPARE(describe(listed), describe(run.finalState.windows));
            QCOMPARE(missed, run.replay->history.misses.items.size());
        });
    }

    void eachConsumerEqualsANaiveReadingOfTheLedger() {
        forEachSeed(seeds / 3, [](const RandomCase&, const Run& run) {
            const Replay& replay = *run.replay;
            const Span period{Instant(-10s), Instant(30s)};
            const FigureSelection sum{1, std::nullopt, period};
            const FigureSelection max{4, run.log->keys.distinct() - 1, period};
            for (const Consumer consumer : {Consumer::Retract, Consumer::Upsert, Consumer::Append}) {
                const StepSeries sums = heldSeries(replay, sum, consumer, Progress());
                const StepSeries greatest = heldSeries(replay, max, consumer, Progress());
                for (Position position; position != replay.end();) {
                    position = replay.watermarks().next(position);
                    QVERIFY(sums.at(position) == naiveValue(replay, sum, consumer, position));
                    QVERIFY(greatest.at(position) == naiveValue(replay, max, consumer, position));
                }
            }
        });
    }

    void causesAddUpToTheDifferenceOfTwoNaiveReadings() {
        std::mt19937 random(11);
        std::set<CauseKind> seen;
        forEachSeed(seeds, [&](const RandomCase&, const Run& run) {
            for (int round = 0; round < 5; ++round)
                verifyExplanation(run, randomQuestion(run, random), seen);
            verifyExplanation(run, {{std::nullopt, std::nullopt, {Instant(-10s), Instant(40s)}}}, seen);
        });
        // The tests of the recompute job, of records, of panes and of histories cover the others.
        seen.insert({CauseKind::Recomputed, CauseKind::Amended, CauseKind::Deleted, CauseKind::Overwritten,
                     CauseKind::Restart, CauseKind::Deploy, CauseKind::Outage, CauseKind::SkippedRun,
                     CauseKind::Backfill});
        QCOMPARE(seen.size(), namesOf(CauseKind{}).size());
    }

    void aFigureThatIsCalledFinalNeverChanges() {
        std::mt19937 random(12);
        int finals = 0;
        forEachSeed(seeds / 2, [&](const RandomCase&, const Run& run) {
            const AsOfIndex asOf(std::make_shared<const Replay>(*run.replay));
            for (int round = 0; round < 10; ++round) {
                const Question question = randomQuestion(run, random);
                if (outlookOf(*run.replay, asOf, question.selection, question.from, Progress()).canChange)
                    continue;
                ++finals;
                const StepSeries held = heldSeries(*run.replay, question.selection, question.consumer, Progress());
                // The one exception, which the answer states: a later session can be stretched back into the period.
                if (!run.pipeline.window.isSession() || run.pipeline.lateWhen == LateWhen::BehindWatermark)
                    QVERIFY(held.position(held.size() - 1) <= question.from);
                for (const RevisionId id : heldBy(Consumer::Retract, *run.replay, question.from)) {
                    const Revision& revision = run.replay->history[id];
                    QVERIFY(!question.selection.selects(revision.key, revision.window) ||
                            revision.outcomeAt(question.from) == Outcome::Final);
                }
            }
        });
        QVERIFY(finals > 100);
    }

    void repairsRecoverAllThatFixedWindowsRefused() {
        forEachSeed(seeds / 2, [](const RandomCase& generated, const Run& first) {
            if (first.pipeline.window.kind != WindowKind::Tumbling || first.pipeline.staleAfter)
                return;
            const Run run = runOf(withFlags(generated.scenario, {{"at-end", "flush"}}));
            for (const std::optional<std::size_t> figure : {std::optional<std::size_t>(), {0}, {1}, {2}, {5}}) {
                const Decimal published =
                    heldSeries(*run.replay, {figure}, Consumer::Retract, Progress()).last().value();
                QVERIFY(published + recoverable(*run.replay, {figure}, Progress()).last().value() ==
                        settledValue(run.settled, {figure}));
            }
        });
    }

    void aRatioIsItsSidesTotalledAndThenDivided() {
        forEachSeed(seeds / 3, [](const RandomCase& generated, const Run&) {
            Scenario scenario = generated.scenario;
            scenario.pipelines.front().figures.push_back(parseFigure("large=count where value>2"));
            const Run run = runOf(scenario);
            std::mt19937 random(generated.events.size());
            const auto indexOf = [&run](const char* name) { return parseFigureName(name, run.pipeline); };
            for (const auto& [ratio, above, below] :
                 {std::tuple("inverse", "n", "sum"), {"variety", "kinds", "large"}, {"bounce", "single", "windows"}})
                verifyRatio(run, randomQuestion(run, random), *indexOf(ratio), {indexOf(above), indexOf(below)});
        });
    }

    void everyStepCanBeNarratedAndUndone() {
        forEachSeed(seeds / 3, [](const RandomCase&, const Run& run) {
            const Replay& replay = *run.replay;
            const AsOfIndex asOf(std::make_shared<const Replay>(replay));
            const Narrator narrator(replay, asOf, TimeWriter(Zone(), {}));
            for (Position position; position != replay.end();) {
                const Position next = replay.watermarks().next(position);
                QVERIFY(next > position && replay.watermarks().previous(next) == position);
                QVERIFY(narrator.at(next).text().ends_with('.'));
                QVERIFY(replay.watermarks().isFlush(next) ||
                        replay.watermarks().at(replay.timeOf(next), *run.log) >= next);
                position = next;
            }
            for (const Finding& finding : inspect(*run.log, run.pipeline, &replay, run.settled, Progress()).findings)
                QVERIFY(std::ranges::is_sorted(finding.rows));
        });
    }
};

REGISTER_TEST(PropertiesTest)
#include "properties_test.moc"
