#include "core/analysis/consumer/shortfall.h"
#include "core/analysis/explain/explanation.h"
#include "core/analysis/findings/findings.h"
#include "core/analysis/lookup/as_of.h"
#include "core/report/text/narration.h"
#include "core/settings/incremental_model.h"
#include "core/store/scenario_file.h"
#include "tests/core/pane_oracle.h"
#include "tests/support/explanations.h"
#include "tests/support/registry.h"

#include <absl/strings/str_join.h>

using namespace tideline;
using namespace tideline::test;

namespace {

std::string windowLine(const Run& run, KeyId key, Span window, std::span<const Accumulator> accumulators) {
    std::string line = std::string(run.log->keys.text(key)) + " " +
                       std::to_string(window.start.time_since_epoch() / 1ms) + " " +
                       std::to_string(window.end.time_since_epoch() / 1ms);
    for (std::size_t i = 0; i < accumulators.size(); ++i)
        line += " " + toString(run.settled.figures[i].value(accumulators[i]).value());
    return line;
}

std::string toldLines(const Run& run) {
    const Replay& replay = *run.replay;
    std::multiset<std::string> lines;
    for (const auto& [position, id, change] : replay.ledger) {
        if (change == Change::Final)
            continue;
        const Revision& revision = replay.history[id];
        const bool retracts = change == Change::Retract;
        std::string line = replay.watermarks().isFlush(position)
                               ? "end"
                               : std::to_string(replay.watermarks().rowNumberAt(position, *run.log));
        line.append(" ").append(nameOf(change)).append(" ") += windowLine(
            run, revision.key, revision.window, retracts ? std::span<const Accumulator>() : replay.history.paneOf(id));
        lines.insert(
            retracts || run.pipeline.engine != Engine::Beam ? line : line.append(" ").append(nameOf(revision.timing)));
    }
    return absl::StrJoin(lines, "\n");
}

/// Every explanation adds up, and every step can be told and undone.
void verifyExplained(const Run& run, std::set<CauseKind>& seen) {
    const Replay& replay = *run.replay;
    const Position middle = replay.watermarks().after(Row{run.log->size() / 2});
    for (std::size_t figure = 0; figure < replay.figures.size(); ++figure) {
        for (const Consumer consumer : {Consumer::Retract, Consumer::Upsert, Consumer::Append}) {
            for (const std::optional<Position> to : {std::optional(replay.end()), std::optional<Position>()}) {
                const auto [before, after, causes] =
                    explain(replay, run.settled,
                            {{figure, figure % 2 == 0 ? std::nullopt : std::optional(KeyId{})}, consumer, middle, to},
                            Progress());
                Decimal level = before.value_or(Decimal{});
                for (const Cause& cause : causes) {
                    level = level + cause.amount;
                    seen.insert(cause.kind);
                }
                QCOMPARE(toString(level - after.value_or(Decimal{})), "0"s);
            }
        }
    }
    const AsOfIndex asOf(std::make_shared<const Replay>(replay));
    const Narrator narrator(replay, asOf, TimeWriter(Zone(), {}));
    for (Position position; position != replay.end();) {
        const Position next = replay.watermarks().next(position);
        QVERIFY(next > position && replay.watermarks().previous(next) == position);
        QVERIFY(narrator.at(next).text().ends_with('.'));
        position = next;
    }
    inspect(*run.log, run.pipeline, &replay, run.settled, Progress());
}

std::set<CauseKind> verifySeeds(WorkedCase (*caseOf)(unsigned)) {
    std::set<CauseKind> seen;
    const auto verify = [&seen](const WorkedCase& worked) {
        const Run run = runOf(worked.scenario);
        QCOMPARE(toldLines(run), absl::StrJoin(worked.ledger, "\n"));
        std::multiset<std::string> settled;
        for (std::size_t i = 0; run.log->hasRecords() && i < run.settled.windows.size(); ++i) {
            if (const SettledWindow& window = run.settled.windows[i]; window.events > 0)
                settled.insert(windowLine(run, window.key, window.window, run.settled.accumulatorsOf(i)));
        }
        QCOMPARE(absl::StrJoin(settled, "\n"), absl::StrJoin(worked.settled, "\n"));
        verifyExplained(run, seen);
    };
    for (unsigned seed = 1; seed <= 1500 && !QTest::currentTestFailed(); ++seed) {
        const WorkedCase worked = caseOf(seed);
        verify(worked);
        if (QTest::currentTestFailed())
            qWarning("seed %u:\n%s", seed, scenarioText(worked.scenario, "").c_str());
    }
    return seen;
}

/// "150 deleted -80 (1) 70", from a moment to the end, for the first figure.
std::string explained(const Scenario& scenario, const std::string& key, Span period, const std::string& from) {
    const Run run = runOf(scenario);
    const Question question{{0, run.log->keys.find(key), period},
                            Consumer::Retract,
                            run.replay->watermarks().at(at(from), *run.log),
                            run.replay->end()};
    const auto [before, after, causes] = explain(*run.replay, run.settled, question, Progress());
    std::string text = toString(before.value());
    for (const Cause& cause : causes)
        text.append(" ").append(nameOf(cause.kind)) +=
            " " + toString(cause.amount) + " (" + std::to_string(cause.events.size()) + ")";
    return text + " " + toString(after.value());
}

} // namespace

class PanesAndRecordsTest : public QObject {
    Q_OBJECT
private Q_SLOTS:
    void panesEqualThePlainLoop() { QVERIFY(verifySeeds(paneCase).contains(CauseKind::Overwritten)); }

    void recordsEqualThePlainLoop() {
        const std::set<CauseKind> seen = verifySeeds(recordCase);
        QVERIFY(seen.contains(CauseKind::Amended) && seen.contains(CauseKind::Deleted));
    }

    void aChangeLogNeedsNoFlags() {
        const Scenario orders = faultFiles({"debezium-orders.jsonl"}, {{"event-time", "after.placed"},
                                                                       {"window", "calendar:day"},
                                                                       {"figure", "total=sum(after.total)"},
                                                                       {"policy", "restate"},
                                                                       {"grace", "2d"}});
        const Span day{at("2026-03-09"), at("2026-03-10")};
        QCOMPARE(explained(orders, "", day, "2026-03-10 06:00"), "150 deleted -80 (1) amended -5 (1) 65"s);
    }

    void anAmendmentMovesASumThatCanBeBlank() {
        const Scenario orders = overText("id,time,arrival,amount\na,2026-06-02 10:00,2026-06-02 10:00,7\n"
                                         "a,2026-06-02 10:00,2026-06-02 11:00,5\n",
                                         {{"record", "id"},
                                          {"event-time", "time"},
                                          {"arrival-time", "arrival"},
                                          {"window", "calendar:day"},
                                          {"emit", "running"},
                                          {"figure", "total=sum(amount) or null"}});
        QCOMPARE(explained(orders, "", allTime, "2026-06-02 10:30"), "7 amended -2 (1) 5"s);
    }

    void theLatestRowOfEachIdStands() {
        const Flags flags{{"record", "id"}, {"window", "calendar:day"}, {"figure", "total=sum(amount)"}};
        QCOMPARE(columnsOf(rowsOf(faultFiles({"keep-last.csv"}, flags), "settled.csv"), {"total"}), "65.00"s);
        const Scenario versions = overText("id,time,v,amount\na,2026-06-02 10:00,2,7\na,2026-06-02 10:00,1,5\n", flags);
        QCOMPARE(columnsOf(rowsOf(versions, "settled.csv"), {"total"}), "5"s);
        QCOMPARE(columnsOf(rowsOf(withFlags(versions, {{"version", "v"}}), "settled.csv"), {"total"}), "7"s);
    }

    void lateCancelledAndAmendedOrdersAreToldApart() {
        const Scenario orders = faultFiles({"amended-orders.csv.gz"}, {{"key", "Country"},
                                                                       {"record", "Order ID"},
                                                                       {"deleted", "Status=cancelled"},
                                                                       {"window", "calendar:day"},
                                                                       {"report-zone", "Europe/Berlin"},
                                                                       {"figure", "revenue=sum(Amount)"},
                                                                       {"policy", "restate"},
                                                                       {"grace", "endless"}});
        QCOMPARE(explained(orders, "DE", {at("2026-12-14 23:00"), at("2026-12-15 23:00")}, "2026-12-16 08:00"),
                 "48210.37 late-events 3207.51 (62) deleted -488.56 (12) amended 100.80 (7) 51030.12"s);
    }

    void aNightlyModelTakesWhatItsLookbackReaches() {
        const auto secondOfMarch = [](const char* preset) {
            Scenario scenario = faultFiles({"incremental-model.csv"});
            applyPreset(preset, scenario.pipelines.front());
            return rowsOf(scenario, "figures.csv").front().at("events");
        };
        QCOMPARE(secondOfMarch("dbt-incremental:every=1d,lookback=0s"), "4"s);
        QCOMPARE(secondOfMarch("dbt-incremental:every=1d,lookback=1d"), "5"s);
        PipelineSettings unset;
        VERIFY_REFUSED(applyPreset("dbt-incremental:every=1d", unset), "lookback");
    }

    void weeksStartOnTheChosenDay() {
        const Scenario weeks =
            overText("time\n2026-06-02 10:00\n", {{"window", "calendar:week"}, {"week-start", "sunday"}});
        QCOMPARE(columnsOf(rowsOf(weeks, "settled.csv"), {"window_start"}), "2026-05-31T00:00:00Z"s);
    }

    void whatAnEngineLacksIsRefused() {
        VERIFY_REFUSED(validate(overText("", {{"early", "count:2"}})), "Flink");
        VERIFY_REFUSED(validate(overText("", {{"engine", "beam"}, {"early", "event:1m"}})), "Beam");
        VERIFY_REFUSED(validate(overText("", {{"engine", "spark"}, {"panes", "discarding"}})), "Spark");
        VERIFY_REFUSED(validate(overText("", {{"offset", "1m"}})), "shorter than");
        VERIFY_REFUSED(runOf(faultFiles({"keep-last.csv"}, {{"record", "id"}, {"window", "session:5m"}})),
                       "--settled-only");
    }
};

REGISTER_TEST(PanesAndRecordsTest)
#include "panes_and_records_test.moc"
