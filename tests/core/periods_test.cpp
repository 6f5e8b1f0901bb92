#include "core/analysis/consumer/materialized_view.h"
#include "core/analysis/consumer/shortfall.h"
#include "core/analysis/explain/explain_request.h"
#include "core/base/enum_names.h"
#include "core/base/text.h"
#include "core/query/user_input.h"
#include "core/report/commands/period_report.h"
#include "core/report/text/correction_tables.h"
#include "core/store/correction_files.h"
#include "tests/core/oracle.h"
#include "tests/support/explanations.h"

using namespace tideline;
using namespace tideline::test;

namespace {

std::string periodsOf(const Run& run, const std::string& figure, PeriodUnit unit, const std::string& moment,
                      const std::vector<std::size_t>& columns) {
    const Rollup rollup(*run.replay, run.settled, parseSelection(figure, run.pipeline), unit, Progress());
    const Position position = parseMoment(moment, *run.replay, *run.log->lastArrival()).first;
    std::vector<std::string> lines;
    for (const auto& row : PeriodReport{rollup, *run.replay, run.settled}.table(position, 100).rows) {
        std::vector<std::string> cells;
        std::ranges::transform(columns, std::back_inserter(cells), [&row](std::size_t column) { return row[column]; });
        lines.push_back(absl::StrJoin(cells, " "));
    }
    return absl::StrJoin(lines, "|");
}

/// An event each hour for three days around the end of summer time in Berlin, by two users in turn.
Scenario hourly(const Flags& flags) {
    std::string log = "time,user,amount\n";
    for (int hour = 0; hour < 73; ++hour)
        log += isoTime(at("2026-10-23T22:30:00Z") + 1h * hour) + ",u" + std::to_string(hour % 2) + ",1.50\n";
    return withFlags(overText(log, {{"window", "tumbling:1h"}, {"report-zone", "Europe/Berlin"}}), flags);
}

} // namespace

class PeriodsTest : public QObject {
    Q_OBJECT
private Q_SLOTS:
    void aDayOf25HoursHasThemAll() {
        const Run run = runOf(hourly({{"figure", "revenue=sum(amount)"}}));
        QCOMPARE(periodsOf(run, "revenue", PeriodUnit::Day, "end", {0, 1, 3}),
                 "24 Oct settled 36.00|25 Oct settled 37.50|26 Oct flushed 36.00"s);
        QCOMPARE(periodsOf(run, "revenue", PeriodUnit::Week, "end", {3}), "73.50|36.00"s);
        VERIFY_CONTAINS(periodsOf(run, "revenue", PeriodUnit::Hour, "end", {0}), "25 Oct 02:00|25 Oct 02:00 (again)");
    }

    void aDaysUsersAreDistinctAndNotASum() {
        QCOMPARE(
            periodsOf(runOf(hourly({{"figure", "users=distinct(user)"}})), "users", PeriodUnit::Day, "end", {3, 4}),
            "2 2|2 2|2 2"s);
    }

    void slidingTotalsCarryAWarning() {
        const Run run = runOf(hourly({{"window", "sliding:2h/1h"}}));
        const Rollup rollup(*run.replay, run.settled, {0}, PeriodUnit::Day, Progress());
        VERIFY_CONTAINS((PeriodReport{rollup, *run.replay, run.settled}.remarks().front()), "more than once");
    }

    void aPeriodGoesFromOpenToFinalAndSaysWhatItMissed() {
        const Run run = runOf(sample("lesson-03-three-promises", {{"policy", "restate"}}));
        const auto line = [&run](const std::string& moment) {
            return periodsOf(run, "revenue", PeriodUnit::Hour, moment, {1, 2, 3, 4, 5, 6, 7});
        };
        QCOMPARE(line("#4"), "open – 90.00 195.00 46.15% 0 0.00"s);
        QCOMPARE(line("end"), "flushed 160.00 160.00 195.00 82.05% 1 35.00"s);

        const Run explainRequest = runOf(sample("revenue-complaint"));
        const auto firstDay = [&explainRequest](const std::string& moment) {
            const std::string all = periodsOf(explainRequest, "revenue", PeriodUnit::Day, moment, {1, 2, 3, 4});
            return all.substr(0, all.find('|'));
        };
        QCOMPARE(firstDay("2026-06-02T09:05:00Z"), "provisional 55,986.16 55,986.16 61,733.78"s);
        QCOMPARE(firstDay("end"), "final 55,986.16 59,965.12 61,733.78"s);
    }

    void aShareIsWholeOnlyWhenItIs() {
        QCOMPARE(percentText(percentOf(Decimal{999'999}, Decimal{1'000'000})), "99.99%"s);
        QCOMPARE(percentText(percentOf(Decimal{100, 2}, Decimal{1})), "100%"s);
        QCOMPARE(percentText(percentOf(Decimal{1}, Decimal{})), "–"s);
    }

    void everyPeriodEqualsItsOwnReadingOfTheLedger() {
        for (unsigned seed = 0; seed < 120; ++seed) {
            Scenario scenario = RandomCase(seed).scenario;
            PipelineSettings& pipeline = scenario.pipelines.front();
            pipeline.consumer = static_cast<Consumer>(seed % 3);
            if (seed % 2 == 0)
                pipeline.recomputeEvery = pipeline.lookback = 30s;
            const Run run = runOf(scenario);
            const std::vector<std::string> names = selectableNames(pipeline);
            FigureSelection selection = parseSelection(names[seed % names.size()], pipeline);
            const Rollup rollup(*run.replay, run.settled, selection, PeriodUnit::Hour, Progress());
            const Position position = run.replay->watermarks().at(Instant(1s * (seed % 150)), *run.log);
            for (std::size_t i = 0; i < rollup.size(); ++i) {
                const PeriodState state = rollup.at(i, position);
                selection.period = state.period;
                QVERIFY(state.latest == heldSeries(*run.replay, selection, pipeline.consumer, Progress()).at(position));
                QVERIFY(state.settled == settledValue(run.settled, selection));
            }
        }
    }

    void sessionMetricsAreExplainedThroughTheirParts() {
        const Run run = runOf(sample("session-merge"));
        // Settled sessions last 9, 5, 25, 8 and 27 minutes, among four users.
        const auto settled = [&run](const std::string& name) {
            return toString(*settledValue(run.settled, parseSelection(name, run.pipeline)));
        };
        QCOMPARE(settled("mean-length") + " " + settled("sessions-per-user-day") + " " +
                     settled("first-minute-percent"),
                 "888.00 1.2500 0.00"s);

        const auto replayed = std::make_shared<const Replay>(*run.replay);
        const ExplainRequest explainRequest{{parseSelection("first-minute-percent", run.pipeline), Consumer::Retract,
                                             replayed->watermarks().after(Row{12}),
                                             replayed->watermarks().after(Row{13})}};
        const ExplainResult reply = answer(*replayed, run.settled, AsOfIndex(replayed), explainRequest, Progress());
        QCOMPARE(toString(*reply.explanation.before) + " " + toString(*reply.explanation.after), "40.00 0.00"s);
        QCOMPARE(nameOf(reply.explanation.causes.at(0).kind), "merged");
        QCOMPARE(toString(*reply.parts.at(0).before) + "/" + toString(*reply.parts.at(1).before), "2/5"s);
        VERIFY_REFUSED(parseSelection("mean-length", PipelineSettings{}), "there is no figure");
    }

    void theRepairChannelIsReconciled() {
        const Run run = runOf(sample("session-merge", {{"policy", "divert"}}));
        const auto lines = reconcile(*run.replay, run.settled, {}, run.replay->end(), Progress());
        const TimeWriter times = timesFor(*run.log, run.pipeline);
        const CorrectionTables tables{*run.replay, times};
        QCOMPARE(lines.size(), 2U);
        QCOMPARE(absl::StrJoin(tables.repairRow(lines[1]), "|"), "u1 10:00–10:45 (joins 2)|1|2|1|3"s);
        QCOMPARE(reconcile(*run.replay, run.settled, {}, run.replay->watermarks().after(Row{11}), Progress()).size(),
                 1U);

        const Run orders = runOf(sample("lesson-03-three-promises", {{"policy", "divert"}}));
        const auto held = reconcile(*orders.replay, orders.settled, {}, orders.replay->end(), Progress());
        const Scratch scratch;
        saveReconciliation(*orders.replay, held, scratch.path("r.csv"));
        QCOMPARE(columnsOf(readRows(scratch.path("r.csv")),
                           {"held_events", "revenue_taken", "revenue_held", "revenue_applied"}),
                 "2 50.00 75.00 125.00"s);
        VERIFY_REFUSED(saveReconciliation(*orders.replay, held, scratch.path("no/r.csv")), "cannot");
    }
};

REGISTER_TEST(PeriodsTest)
#include "periods_test.moc"
