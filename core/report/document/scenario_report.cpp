#include "core/analysis/findings/findings.h"
#include "core/analysis/periods/reconciliation.h"
#include "core/analysis/run/run.h"
#include "core/base/enum_names.h"
#include "core/base/text.h"
#include "core/report/commands/period_report.h"
#include "core/report/document/reports.h"
#include "core/report/text/correction_tables.h"
#include "core/report/text/finding_text.h"
#include "core/store/run_folder.h"

#include <fmt/format.h>

#include <algorithm>

namespace tideline {
namespace {

/// Beyond this a file would make the report too large to mail.
constexpr std::size_t maxAttachedRows = 50'000;
constexpr std::size_t maxFigureColumns = 5;

/// A table that must be cut keeps the windows that missed most events, if any did.
std::vector<const WindowState*> windowsToList(const Run& run, const FigureSelection& selection, std::size_t& omitted) {
    std::vector<const WindowState*> windows;
    for (const WindowState& state : run.finalState.windows) {
        if (selection.selects(state.key, state.window))
            windows.push_back(&state);
    }
    const auto missing = static_cast<std::size_t>(std::ranges::count_if(windows, &WindowState::missed));
    const std::size_t kept =
        std::min(windows.size() > maxReportRows && missing > 0 ? missing : windows.size(), maxReportRows);
    omitted = windows.size() - kept;
    std::ranges::stable_sort(windows, std::greater(), &WindowState::missed);
    windows.resize(kept);
    std::ranges::sort(windows);
    return windows;
}

TextTable figureTable(const Run& run, const FigureSelection& selection, const TimeWriter& times) {
    const Replay& replay = *run.replay;
    const std::size_t figures = std::min(replay.figures.size(), maxFigureColumns);
    TextTable table{{capitalised(windowNoun(run.pipeline)), "Status", "Missed"}};
    table.firstNumber = 2;
    for (std::size_t i = 0; i < figures; ++i)
        table.header.push_back(capitalised(run.pipeline.figures[i].name));
    for (const WindowState* state : windowsToList(run, selection, table.omitted)) {
        table.rows.push_back({windowName(*run.log, times, state->key, state->window),
                              std::string(nameOf(state->status)), grouped(state->missed)});
        for (std::size_t i = 0; i < figures; ++i) {
            table.rows.back().push_back(
                amountText(state->revision ? replay.figures[i].value(replay.history.accumulatorsOf(*state->revision)[i])
                                           : std::nullopt));
        }
    }
    return table;
}

TextTable lateTable(const Run& run, const TimeWriter& times) {
    const EventLog& log = *run.log;
    TextTable table{{"Event", capitalised(windowNoun(run.pipeline)), "Happened", "Arrived", "Fate", "Late by"}};
    table.firstNumber = 5;
    for (const LateRecord& late :
         std::span(run.finalState.late).first(std::min(run.finalState.late.size(), maxReportRows))) {
        const Instant time = log.eventTime[late.row];
        const Duration lateness = run.replay->latenessOf(late.row);
        table.rows.push_back({halfName(log, late.row),
                              late.window ? windowName(log, times, log.keyOf(late.row), *late.window) : amountText({}),
                              times.time(time), times.time(log.arrivalTime[late.row]),
                              std::string(nameOf(run.replay->fates[late.row])),
                              lateness > Duration::zero() ? shortWords(lateness) : amountText({})});
    }
    table.omitted = run.finalState.late.size() - table.rows.size();
    return table;
}

class ScenarioReportWriter {
public:
    ScenarioReportWriter(const ReportInput& input, const Progress& progress)
        : input_(input), replay_(input.baseline.replay), settled_(input.baseline.settled), progress_(progress),
          run_(runPipeline(replay_.log, replay_.pipeline, RunScope::Whole, progress)),
          times_(timesFor(*replay_.log, replay_.pipeline)), report_(newReport(input, "Scenario report")) {}

    ReportDocument write() {
        const Scenario& scenario = input_.baseline.scenario;
        const bool isLesson = !scenario.stops.empty();
        // What production confirms is about the figures, so in a lesson it comes with those.
        std::vector<ReportDocument::Block> check;
        if (isLesson) {
            report_.kind = "Lesson";
            check.swap(report_.blocks);
        }
        report_.say(scenario.description);
        if (isLesson)
            addLesson(report_, input_, progress_);
        const auto policies = std::make_shared<const OptionComparison>(
            compareOptions(ComparisonAxis::Policies, input_.baseline, input_.selection, progress_));
        if (input_.plays && replay_.log->size() > 0)
            addPlayer(report_, input_, *policies, progress_);
        if (isLesson) {
            report_.blocks.emplace_back(
                ReportDocument::Heading{.text = "The figures behind the lesson", .startsPage = true, .folds = true});
            report_.blocks.insert(report_.blocks.end(), check.begin(), check.end());
        }
        report_.heading("The promise to consumers");
        addPromise(report_, input_);
        Summary outcome = runSummary(run_, settledTotals(run_), progress_);
        std::erase_if(outcome,
                      [](const SummaryLine& line) { return line.label == "Promise" || line.label == "Pipeline"; });
        report_.blocks.emplace_back(outcome);
        report_.heading("Settings");
        addSettings(report_, input_);
        addTimeline();
        report_.heading("Drop, divert or restate");
        addComparison(report_, policies);
        if (const auto pipelines = comparePipelines(input_, input_.selection, progress_)) {
            report_.heading("The scenario's pipelines");
            addComparison(report_, pipelines);
        }
        addFigures();
        addLateEvents();
        addFindings();
        addProvenance(report_, input_, "run", {"--out run"});
        return std::move(report_);
    }

private:
    void addTimeline() {
        if (replay_.log->size() == 0)
            return;
        report_.heading("Timeline");
        const Position last = replay_.watermarks().after(Row{replay_.log->size() - 1});
        report_.show({PictureSlot::View::Overview,
                      "The windows and the two clocks after the last event",
                      last,
                      {},
                      input_.selection.key});
        if (!input_.baseline.scenario.stops.empty())
            return;
        report_.heading("Key moments");
        addKeyMoments(report_, input_);
    }

    void offer(RunTable table, const std::string& name, const std::string& description, const TextTable& shown) {
        if (shown.omitted > 0)
            report_.note("The command at the end writes the whole table to " + name + ".");
        if (run_.finalState.windows.size() + run_.finalState.late.size() <= maxAttachedRows)
            report_.blocks.emplace_back(
                ReportDocument::Attachment{name, description, runTableText(run_, table, progress_)});
    }

    void addFigures() {
        report_.heading("Figures and their status");
        const Rollup rollup(replay_, settled_, input_.selection, defaultUnit(replay_, settled_), progress_);
        if (const PeriodReport periods{rollup, replay_, settled_}; rollup.size() > 0) {
            report_.subheading(periods.title());
            report_.blocks.emplace_back(periods.table(replay_.end(), maxReportRows));
            report_.note(absl::StrJoin(periods.remarks(), " "));
        }
        const TextTable table = figureTable(run_, input_.selection, times_);
        if (table.rows.empty()) {
            report_.say("Nothing is published when the log ends.");
            return;
        }
        const std::string noun = windowNoun(replay_.pipeline);
        const bool ranked =
            table.omitted > 0 && std::ranges::any_of(run_.finalState.windows, [this](const WindowState& state) {
                return state.missed > 0 && input_.selection.selects(state.key, state.window);
            });
        report_.subheading(ranked ? "The " + noun + "s that missed most" : "By " + noun);
        report_.blocks.emplace_back(table);
        offer(RunTable::Figures, "figures.csv", "every " + noun + " with all its figures", table);
    }

    void addLateEvents() {
        const TextTable table = lateTable(run_, times_);
        const std::size_t inGrace = run_.counts.of(Fate::InGrace);
        if (table.rows.empty() && inGrace == 0)
            return;
        report_.heading("Late events and the repair channel");
        report_.say(fmt::format(
            "{}{}", inGrace == 0 ? "" : fmt::format("The grace let {} in. ", counted(inGrace, "late event")),
            table.rows.empty() ? "No event was refused or rejected by a guard."
                               : "These were refused, or rejected by a guard:"));
        if (!table.rows.empty()) {
            report_.blocks.emplace_back(table);
            offer(RunTable::Late, "late.csv", "every event that missed a " + windowNoun(replay_.pipeline), table);
        }
        const CorrectionTables tables{replay_, times_, input_.selection.figure.value_or(0)};
        const std::vector<ReconciledWindow> lines =
            reconcile(replay_, settled_, input_.selection, replay_.end(), progress_);
        if (lines.empty())
            return;
        report_.say(tables.repairSummary(lines));
        report_.blocks.emplace_back(tables.repairs(lines, maxReportRows));
    }

    void addFindings() {
        const std::vector<Finding> findings =
            inspect(*replay_.log, replay_.pipeline, &replay_, settled_, progress_).findings;
        if (!findings.empty())
            report_.heading("Findings");
        for (const Finding& finding : findings) {
            const FindingText words = describe(finding, *replay_.log, replay_.pipeline, times_);
            report_.subheading(words.title);
            report_.say(words.whole());
        }
    }

    const ReportInput& input_;
    const Replay& replay_;
    const Settled& settled_;
    const Progress& progress_;
    Run run_;
    TimeWriter times_;
    ReportDocument report_;
};

} // namespace

ReportDocument scenarioReport(const ReportInput& input, const Progress& progress) {
    return ScenarioReportWriter(input, progress).write();
}

} // namespace tideline
