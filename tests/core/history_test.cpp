#include "core/analysis/consumer/materialized_view.h"
#include "core/analysis/consumer/shortfall.h"
#include "core/analysis/explain/explanation.h"
#include "core/analysis/findings/findings.h"
#include "core/analysis/lookup/as_of.h"
#include "core/analysis/lookup/watermark_sources.h"
#include "core/analysis/periods/rollup.h"
#include "core/base/enum_names.h"
#include "core/report/text/narration.h"
#include "core/settings/incremental_model.h"
#include "tests/core/history_oracle.h"
#include "tests/core/oracle.h"
#include "tests/support/explanations.h"

#include <absl/strings/str_join.h>
#include <fmt/format.h>

using namespace tideline;
using namespace tideline::test;

namespace {

#ifdef __SANITIZE_ADDRESS__
constexpr unsigned historySeeds = 60; // the plain build runs the rest
#else
constexpr unsigned historySeeds = 600;
#endif

Replay replayOf(const Scenario& scenario) {
    return replay(logOf(scenario), scenario.pipelines.front(), Progress(), AddedEvents::Keep);
}

std::string publicationsIn(const Replay& replayed) {
    std::multiset<std::string> lines;
    const auto second = [](Instant time) { return std::to_string(time.time_since_epoch() / 1s); };
    for (const auto& [position, id, change] : replayed.ledger) {
        std::vector<Row> rows;
        replayed.history.appendEventsOf(id, *replayed.added, rows);
        std::multiset<std::uint32_t> indexes;
        for (const Row row : rows)
            indexes.insert(row.index);
        const Revision& revision = replayed.history[id];
        if (change == Change::Publish || change == Change::Restate)
            lines.insert(fmt::format(
                "{} {} {} {}: {}", replayed.watermarks().isFlush(position) ? "end" : second(replayed.timeOf(position)),
                replayed.log->keys.text(revision.key), second(revision.window.start), second(revision.window.end),
                absl::StrJoin(indexes, " ")));
    }
    return absl::StrJoin(lines, "\n");
}

/// What a table that is keyed by identity holds in the end, from the run folder alone.
Decimal tableTotal(const Scenario& scenario) {
    Rows lines = rowsOf(scenario, "ledger.csv");
    if (scenario.pipelines.front().hasRecomputeJob())
        std::ranges::copy(rowsOf(scenario, "corrections.csv"), std::back_inserter(lines));
    std::ranges::stable_sort(lines, {},
                             [](const auto& line) { return std::pair(line.at("row") == "end", at(line.at("at"))); });
    std::map<std::string, Decimal> table;
    for (const auto& line : lines) {
        const std::string identity = line.at("key") + line.at("window_start") + line.at("window_end");
        if (line.at("change") != "final")
            table[identity] = line.at("change") == "retract" ? Decimal{} : *parseDecimal(line.at("total"));
    }
    Decimal total;
    for (const auto& [identity, value] : table)
        total = total + value;
    return total;
}

/// The same trace with a restart after every few rows, and the watermark put back at once.
WatermarkedLog cutIntoEpochs(const Replay& whole, PipelineSettings& pipeline, std::uint32_t every) {
    const WatermarkTrace& plain = whole.watermarks();
    WatermarkedLog cut{.verdicts = whole.watermarked->verdicts, .byKey = whole.watermarked->byKey};
    std::uint32_t step = 1;
    for (std::uint32_t rows = 0; rows <= whole.log->size(); ++rows) {
        if (rows > 0)
            cut.watermarks.nextRow();
        for (; step <= plain.steps() && plain.ofStep(step).rows == rows; ++step) {
            const Position own = plain.ofStep(step);
            cut.watermarks.step(plain.valueAt(own),
                                plain.isTimer(own) ? std::optional(whole.timeOf(own)) : std::nullopt);
        }
        if (rows == 0 || rows % every != 0 || rows == whole.log->size())
            continue;
        const Position stop = cut.watermarks.end();
        const Instant now = whole.timeOf({rows, step - 1});
        cut.watermarks.restart(now);
        cut.incidents.push_back(
            {.index = pipeline.restarts.size(), .position = cut.watermarks.end(), .restored = stop});
        cut.watermarks.step(cut.watermarks.valueAt(stop), now);
        pipeline.restarts.push_back({fmt::format("#{}", rows)});
    }
    cut.watermarks.finish();
    return cut;
}

std::string ledgerText(const Replay& replayed) {
    std::string text;
    for (const auto& [position, id, change] : replayed.ledger) {
        const Revision& revision = replayed.history[id];
        text += fmt::format("{} {} {} {} {} {}", position.rows, isoTime(replayed.timeOf(position)), nameOf(change),
                            revision.key, isoTime(revision.window.start), isoTime(revision.window.end));
        for (std::size_t i = 0; i < replayed.figures.size(); ++i)
            text += " " + toString(replayed.figures[i].value(replayed.history.paneOf(id)[i]).value_or(Decimal{}));
        text += "\n";
    }
    return text;
}

/// An order of 10 every ten minutes for three hours, and one of 500 for the first hour that arrives at 11:35.
Scenario steadyOrders(const Flags& flags) {
    std::string log = "id,time,arrival,amount,staff\n";
    for (int i = 0; i < 18; ++i) {
        log +=
            fmt::format("o{0},2026-06-02 {1:02}:{2}0,2026-06-02 {1:02}:{2}0,10,{3}\n", i, 9 + i / 6, i % 6, i % 3 == 0);
        log += i == 15 ? "late,2026-06-02 09:15,2026-06-02 11:35,500,false\n" : "";
    }
    return withFlags(overText(log, {{"event-time", "time"},
                                    {"arrival-time", "arrival"},
                                    {"id", "id"},
                                    {"window", "tumbling:1h"},
                                    {"figure", "revenue=sum(amount)"}}),
                     flags);
}

std::string causesToSettled(const Scenario& scenario, bool fromTheEnd = true) {
    const Run run = runOf(scenario);
    const Question question{{0},
                            Consumer::Retract,
                            fromTheEnd ? run.replay->end() : Position(),
                            fromTheEnd ? std::nullopt : std::optional(run.replay->end())};
    const auto [before, after, causes] = explain(*run.replay, run.settled, question, Progress());
    std::string text = toString(*before);
    for (const Cause& cause : causes)
        text += fmt::format(" {} {} ({})", nameOf(cause.kind), toString(cause.amount), cause.events.size());
    return text + " " + toString(*after);
}

} // namespace

/// Restarts, deploys, scheduled runs and backfills. Flink's own restarts are among the recordings of conformance_test.
class HistoryTest : public QObject {
    Q_OBJECT
private Q_SLOTS:
    void jobsPublishWhatAPlainModelDoes() {
        for (unsigned seed = 0; seed < 2 * historySeeds; ++seed) {
            const HistoryCase job(seed, seed % 2 == 1);
            const std::string got = publicationsIn(replayOf(job.scenario));
            const std::string wanted = absl::StrJoin(publicationsOf(job), "\n");
            QVERIFY2(got == wanted, fmt::format("seed {}\n{}\n\n{}", seed, got, wanted).c_str());
        }
    }

    void epochsThatHandEverythingOverGiveTheLedgerOfOne() {
        std::size_t restarts = 0;
        for (unsigned seed = 0; seed < historySeeds; ++seed) {
            const Replay whole = replayOf(RandomCase(seed).scenario);
            PipelineSettings pipeline = whole.pipeline;
            const auto cut = std::make_shared<const WatermarkedLog>(cutIntoEpochs(whole, pipeline, 1 + seed % 7));
            const Replay inEpochs = replayKeys(whole.log, pipeline, cut, AddedEvents::Forget, Progress());
            QVERIFY2(ledgerText(inEpochs) == ledgerText(whole), fmt::format("seed {}", seed).c_str());
            QVERIFY(inEpochs.fates.values == whole.fates.values);
            restarts += pipeline.restarts.size();
        }
        QVERIFY(restarts > historySeeds);
    }

    void totalsAreThoseOfATableAndCausesAddUp() {
        for (unsigned seed = 0; seed < historySeeds / 2; ++seed) {
            Scenario scenario = HistoryCase(seed, seed % 2 == 1).scenario;
            if (seed % 4 == 0)
                scenario = withFlags(scenario, {{"recompute-every", "30s"}, {"lookback", "100s"}});
            const Run run = runOf(scenario);
            const Replay& replayed = *run.replay;
            const std::string which = fmt::format("seed {}", seed);
            QVERIFY2(heldSeries(replayed, {0}, std::nullopt, Progress()).last() == tableTotal(scenario), which.c_str());
            for (const FigureSelection& selection : {FigureSelection{0}, FigureSelection{1}, FigureSelection{}}) {
                QVERIFY2(heldSeries(replayed, selection, std::nullopt, Progress()).last() ==
                             wholeAtEnd(replayed, selection, Progress()),
                         which.c_str());
                const Position from = replayed.watermarks().after(Row{seed % 30});
                for (const std::optional<Position> to :
                     {std::optional(replayed.watermarks().after(Row{35})), std::optional<Position>()}) {
                    const Explanation why = explain(replayed, run.settled,
                                                    {selection, static_cast<Consumer>(seed % 3), from, to}, Progress());
                    Decimal sum = why.before.value_or(Decimal{});
                    for (const Cause& cause : why.causes)
                        sum = sum + cause.amount;
                    QVERIFY2(sum == why.after.value_or(Decimal{}), which.c_str());
                }
            }
        }
    }

    void whatStandsAtAnyStepIsWhatConsumersHold() {
        for (unsigned seed = 0; seed < historySeeds / 6; ++seed) {
            Scenario scenario = HistoryCase(seed, seed % 2 == 1).scenario;
            if (seed % 2 == 0)
                scenario.pipelines.front().backfills.clear();
            const Run run = runOf(scenario);
            const auto replayed = std::make_shared<const Replay>(*run.replay);
            const AsOfIndex asOf(replayed);
            const WatermarkSourceIndex sources(*replayed);
            const Narrator narrator(*replayed, asOf, TimeWriter(Zone(), run.log->arrivalSpan()));
            const StepSeries held = heldSeries(*replayed, {}, std::nullopt, Progress());
            for (Position now; now != replayed->end();) {
                now = replayed->watermarks().next(now);
                Int128 standing = 0;
                for (KeyId key = 0; key < run.log->keys.distinct(); ++key)
                    standing += std::ranges::count_if(asOf.windows(key, allTime, now), &WindowState::stands);
                QVERIFY2(held.at(now) == Decimal{standing}, fmt::format("seed {}", seed).c_str());
                QVERIFY(narrator.at(now).text().ends_with('.'));
                QVERIFY(!replayed->watermarks().isRestart(now) || !sources.at(now, replayed->timeOf(now), 1).frontier);
            }
            QVERIFY(Rollup(*replayed, run.settled, {0}, PeriodUnit::Hour, Progress()).size() > 0);
            QVERIFY(inspect(run.log, run.pipeline, Progress()).profile);
        }
    }

    void eachIncidentIsACauseWithItsAmount() {
        QCOMPARE(causesToSettled(steadyOrders({{"restart", "at=10:25,state=lost"}})),
                 "150 diverted 500 (1) restart 30 (3) 680"s);
        QCOMPARE(causesToSettled(steadyOrders({{"restart", "at=10:25,skip-to=10:45"}})),
                 "160 diverted 500 (1) outage 20 (2) 680"s);
        QCOMPARE(causesToSettled(steadyOrders({{"restart", "at=11:32"}}), false),
                 "0 first-published 180 (18) restart 440 (7) 620"s);
        QCOMPARE(causesToSettled(steadyOrders({{"restart", "at=10:55,select=staff=false"}})),
                 "160 diverted 500 (1) deploy -40 (4) 620"s);
        QCOMPARE(causesToSettled(steadyOrders({{"backfill", "at=11:45"}}), false),
                 "0 first-published 180 (18) backfill 500 (1) 680"s);
        const Flags hourly{
            {"engine", "batch"}, {"recompute-every", "1h"}, {"lookback", "1h"}, {"restart", "at=09:30,skip-to=10:30"}};
        QCOMPARE(causesToSettled(steadyOrders(hourly)), "120 dropped 500 (1) skipped-run 60 (6) 680"s);
    }

    void aBatchJobCanDefineAFigureAnew() {
        const Scenario scenario = steadyOrders({{"engine", "batch"},
                                                {"recompute-every", "1h"},
                                                {"lookback", "1h"},
                                                {"restart", "at=10:30,figure=revenue=sum(amount * 2)"}});
        QCOMPARE(columnsOf(rowsOf(scenario, "figures.csv"), {"revenue"}), "60|120|120"s);
        QCOMPARE(columnsOf(rowsOf(scenario, "settled.csv"), {"revenue"}), "1120|120|120"s);
    }

    void theRepairChannelGetsAnEventEachTimeAndTheListOnce() {
        const Scenario scenario = steadyOrders({{"restart", "at=11:45,checkpoint=11:15"}});
        QCOMPARE(columnsOf(rowsOf(scenario, "late.csv"), {"id", "fate"}), "late diverted"s);
        QCOMPARE(std::ranges::count(outputOf(scenario, "repair.jsonl"), '\n'), 2);
    }

    void nightlyRunsKeepTheirHourWhenTheClocksChange() {
        const PipelineSettings nightly{
            .recomputeEvery = 24h, .reportZone = Zone("Europe/Berlin"), .recomputeAt = 150min};
        QCOMPARE(isoTime(nextRunOf(nightly, at("2026-03-28T02:00:00Z"))), "2026-03-29T01:30:00Z"s); // 02:30 is skipped
        QCOMPARE(isoTime(nextRunOf(nightly, at("2026-03-29T02:00:00Z"))), "2026-03-30T00:30:00Z"s);
        QCOMPARE(isoTime(nextRunOf(nightly, at("2026-10-25T00:31:00Z"))), "2026-10-26T01:30:00Z"s); // and comes twice
    }

    void aMicrobatchModelRebuildsItsBatchAndThoseBefore() {
        const auto firstHour = [](const char* preset) {
            Scenario scenario = steadyOrders({});
            applyPreset(preset, scenario.pipelines.front());
            return rowsOf(scenario, "figures.csv").front().at("revenue");
        };
        QCOMPARE(firstHour("dbt-microbatch:batch_size=hour,at=45m"), "60"s);
        QCOMPARE(firstHour("dbt-microbatch:batch_size=hour,at=45m,lookback=2"), "560"s);
        PipelineSettings unset;
        VERIFY_REFUSED(applyPreset("dbt-microbatch:batch_size=month", unset), "'batch_size'");
    }

    void noSessionCrossesMidnight() {
        const std::string log = "user,time\nu,2026-06-02 23:50+02\nu,2026-06-03 00:00+02\nu,2026-06-03 00:10+02\n";
        const Flags flags{
            {"key", "user"}, {"window", "session:30m"}, {"report-zone", "Europe/Berlin"}, {"cut-sessions", "day"}};
        for (const char* file : {"figures.csv", "settled.csv"})
            QCOMPARE(columnsOf(rowsOf(overText(log, flags), file), {"window_start", "window_end"}),
                     "2026-06-02T21:50:00Z 2026-06-02T22:00:00Z|2026-06-02T22:00:00Z 2026-06-02T22:40:00Z"s);
    }

    void aHistoryThatMakesNoSenseNamesItsField() {
        const auto faultOf = [](const Flags& flags) { return errorOf([&] { runOf(steadyOrders(flags)); }); };
        VERIFY_CONTAINS(faultOf({{"restart", "at=10:00,checkpoint=11:00"}}), "'checkpoint': it is after the restart");
        VERIFY_CONTAINS(faultOf({{"restart", "at=10:00,skip-to=09:30"}}), "'skip-to'");
        VERIFY_CONTAINS(faultOf({{"restart", "checkpoint=#2"}}), "'at' is missing");
        VERIFY_CONTAINS(faultOf({{"restart", "at=#99"}}), "'at': '#99' names no row");
        VERIFY_CONTAINS(faultOf({{"restart", "at=2025-06-02 10:00"}}), "'at': the log's events arrive from");
        VERIFY_CONTAINS(faultOf({{"restart", "at=#5,state=gone"}}), "'state'");
        VERIFY_CONTAINS(faultOf({{"restart", "at=#5,window=tumbling:2h"}}), "'window': a job that keeps its state");
        VERIFY_CONTAINS(faultOf({{"restart", "at=#5,delay=soon"}}), "'delay'");
        VERIFY_CONTAINS(faultOf({{"restart", "at=#5,colour=red"}}), "'colour'");
        VERIFY_CONTAINS(faultOf({{"restart", "at=#5,skip-to=#9"}, {"restart", "at=#7"}}), "still down");
        VERIFY_CONTAINS(
            faultOf({{"restart", "at=#5,state=lost,window=tumbling:2h"}, {"restart", "at=#9,checkpoint=#2"}}),
            "'checkpoint': it is from before a deploy");
        VERIFY_CONTAINS(faultOf({{"backfill", "at=11:00,from=10:00,to=09:00"}}), "'to'");
        VERIFY_CONTAINS(faultOf({{"engine", "spark"}, {"restart", "at=#5"}}), "Spark cannot have --restart");
        VERIFY_CONTAINS(faultOf({{"engine", "batch"}}), "--recompute-every");
        VERIFY_CONTAINS(faultOf({{"cut-sessions", "day"}}), "--cut-sessions is for sessions");
    }
};

REGISTER_TEST(HistoryTest)
#include "history_test.moc"
