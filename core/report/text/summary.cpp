#include "core/report/text/summary.h"

#include "core/analysis/consumer/materialized_view.h"
#include "core/analysis/consumer/shortfall.h"
#include "core/base/enum_names.h"
#include "core/base/text.h"
#include "core/engine/window/window_assigner.h"
#include "core/report/format/words.h"
#include "core/report/text/incident_text.h"
#include "core/report/text/promise.h"

#include <fmt/format.h>

#include <algorithm>

namespace tideline {
namespace {

std::string roleText(const ColumnRole& role) {
    std::vector<std::string> remarks{role.guessed ? "guessed" : "", role.detail};
    std::erase(remarks, "");
    return printable(role.column) + (remarks.empty() ? "" : " (" + absl::StrJoin(remarks, "; ") + ")");
}

std::string labelOf(const ColumnRole& role) {
    std::string label = capitalised(role.setting);
    std::ranges::replace(label, '-', ' ');
    return label;
}

std::string nonZero(std::initializer_list<std::pair<std::size_t, std::string_view>> counts) {
    std::vector<std::string> parts;
    for (const auto& [count, what] : counts) {
        if (count > 0)
            parts.push_back(fmt::format("{} {}", grouped(count), what));
    }
    return parts.empty() ? "none" : absl::StrJoin(parts, ", ");
}

std::string versionsText(const EventLog& log) {
    std::array<std::size_t, 3> counts{};
    for (Row row; row.index < log.size(); ++row.index) {
        const RecordChange change = log.changeOf(row);
        counts[0] +=
            change == RecordChange::Amend || (change == RecordChange::WithdrawAmended && !log.isFirstHalf(row)) ? 1 : 0;
        counts[1] += change == RecordChange::WithdrawDeleted ? 1 : 0;
        counts[2] += change == RecordChange::None ? 1 : 0;
    }
    return fmt::format("{}, {}, {} without effect", counted(counts[0], "amendment"), counted(counts[1], "deletion"),
                       grouped(counts[2]));
}

void addCounts(Summary& summary, const Run& run) {
    const Counts& counts = run.counts;
    const auto neverPublished =
        std::ranges::count(run.finalState.windows, Status::NeverPublished, &WindowState::status);
    summary.push_back({"Promise", promiseText(run.pipeline)});
    const TimeWriter times(run.pipeline.reportZone, run.log->arrivalSpan());
    for (const Incident& incident : run.replay->incidents())
        summary.push_back(
            {incidentLabel(incident.kind), IncidentWriter{run.pipeline, *run.log, times}.sentence(incident)});
    if (const std::vector<Row>& failures = run.replay->history.failures; !failures.empty())
        summary.push_back(
            {"Warning", fmt::format("Flink would fail at row {}, which merges a restored session into one "
                                    "that is already too late; the replay refuses {} of that kind",
                                    run.log->numberOf(std::ranges::min(failures)), counted(failures.size(), "event"))});
    summary.push_back({"Events", nonZero({{counts.of(Fate::OnTime) + counts.of(Fate::Behind), "taken in time"},
                                          {counts.of(Fate::InGrace),
                                           run.replay->isBatch() ? "counted late" : "taken within the grace"},
                                          {counts.of(Fate::PartlyLate), "partly late"},
                                          {counts.of(Fate::Dropped), "dropped"},
                                          {counts.of(Fate::Diverted), "diverted"},
                                          {counts.of(Fate::Future), "from the future"},
                                          {counts.of(Fate::TooOld), "too old"},
                                          {counts.of(Fate::Duplicate), "duplicate"},
                                          {counts.of(Fate::Stale), "stale"},
                                          {counts.of(Fate::Unselected), "not selected"},
                                          {counts.of(Fate::Skipped), "never read"}})});
    if (run.log->size() > run.log->events())
        summary.push_back({"", "an amendment counts twice here, as a withdrawal and an addition"});
    summary.push_back({capitalised(windowNoun(run.pipeline)) + "s",
                       nonZero({{counts.of(Change::Publish), "published"},
                                {counts.of(Change::Restate), "restated"},
                                {counts.of(Change::Retract), "retracted"},
                                {counts.flushed, "flushed at the end"},
                                {counts.openAtEnd, "still open"},
                                {static_cast<std::size_t>(neverPublished), "never published"},
                                {counts.splitSessions, "split from a final session"}})});
}

std::string totalText(const Run& run, std::optional<std::size_t> figure, const SettledTotals& totals,
                      const Progress& progress) {
    const FigureSelection selection{figure};
    const std::string name = selectionName(run.pipeline, figure);
    const std::string settled = amountText(totals[figure ? *figure + 1 : 0]);
    if (!run.replay)
        return fmt::format("{}: {} settled", name, settled);
    const std::optional<Decimal> held = heldAtEnd(*run.replay, selection, run.pipeline.consumer, progress);
    if (run.pipeline.hasRecomputeJob()) {
        return fmt::format("{}: {} fast, {} corrected, {} settled", name,
                           amountText(fastAtEnd(*run.replay, selection, run.pipeline.consumer, progress)),
                           amountText(held), settled);
    }
    return fmt::format("{}: {} published, {} settled", name, amountText(held), settled);
}

} // namespace

Summary readingSummary(const EventLog& log) {
    const ReadReport& report = log.report;
    const std::string from =
        report.files.size() == 1 ? printable(report.files.front().name, 200) : counted(report.files.size(), "file");
    Summary summary{{"Read", fmt::format("{} from {} ({})", counted(log.events(), "event"), from, report.format)}};
    if (report.filteredOut > 0)
        summary.push_back({"Filtered out", counted(report.filteredOut, "row")});
    if (!report.unreadable.empty()) {
        const UnreadableRow& first = report.unreadable.front();
        summary.push_back(
            {"Unreadable", fmt::format("{} set aside; the first is line {}: {}",
                                       counted(report.unreadable.size(), "row"), first.line, first.reason)});
    }
    for (const ColumnRole& role : report.roles) {
        summary.push_back({labelOf(role), roleText(role)});
        if (role.setting == "event-time" && report.arrivalAssumed)
            summary.push_back({"Arrival time", "assumed from the order of the rows"});
    }
    summary.push_back({"Out of order", fmt::format("{} ({})", grouped(report.outOfOrder),
                                                   percentText(report.outOfOrder, log.events()))});
    if (log.hasRecords())
        summary.push_back({"Versions", versionsText(log)});
    for (const std::string& column : report.roundedColumns)
        summary.push_back({"Note", printable(column) + " has values beyond 18 decimal places, rounded half to even."});
    for (const std::string& note : report.notes)
        summary.push_back({"Note", note});
    return summary;
}

std::string rolesText(const ReadReport& report) {
    std::vector<std::string> parts;
    parts.reserve(report.roles.size());
    for (const ColumnRole& role : report.roles)
        parts.push_back(labelOf(role) + ": " + roleText(role));
    return absl::StrJoin(parts, " · ");
}

SettledTotals settledTotals(const Run& run) {
    SettledTotals totals{settledValue(run.settled, {})};
    for (std::size_t figure = 0; !WindowAssigner(run.pipeline).countsTwice() && figure < run.pipeline.figures.size();
         ++figure)
        totals.push_back(settledValue(run.settled, {figure}));
    return totals;
}

Summary runSummary(const Run& run, const SettledTotals& settled, const Progress& progress) {
    const EventLog& log = *run.log;
    const PipelineSettings& pipeline = run.pipeline;
    std::string settings = windowText(pipeline);
    if (!log.keyColumns.empty())
        settings += " for " + counted(log.keys.distinct(), "key");
    if (run.replay)
        settings +=
            ", " + watermarkText(pipeline) + (run.replay->isBatch() ? "" : ", " + std::string(nameOf(pipeline.policy)));
    Summary summary{{"Pipeline", settings}};
    if (run.replay)
        addCounts(summary, run);

    if (run.replay && pipeline.hasRecomputeJob()) {
        const Recomputation& job = run.replay->recomputation;
        summary.push_back({"Recompute", fmt::format("{}; {} beyond the lookback, never corrected",
                                                    counted(job.corrections.size(), "correction"),
                                                    counted(job.neverCorrected.size(), "missed event"))});
    }

    summary.push_back({"Totals", totalText(run, std::nullopt, settled, progress)});
    if (WindowAssigner(pipeline).countsTwice()) {
        summary.push_back({"", "the figures are not added up, since sliding windows overlap"});
    } else {
        for (std::size_t figure = 0; figure < pipeline.figures.size(); ++figure)
            summary.push_back({"", totalText(run, figure, settled, progress)});
    }
    if (WindowAssigner(pipeline).cumulates())
        summary.push_back({"", "of the windows that share a start, only the latest counts"});
    if (run.replay && (pipeline.consumer != Consumer::Retract || pipeline.discards()))
        summary.push_back({"", fmt::format("published as the {} consumer holds it", nameOf(pipeline.consumer))});
    if (const auto asOf = log.lastArrival())
        summary.push_back({"Settled", fmt::format("as of {}, including {}", isoTime(*asOf),
                                                  counted(run.settled.repeatedRows.size(), "repeated id"))});
    return summary;
}

std::string plainText(const Summary& summary) {
    std::string text;
    for (const SummaryLine& line : summary)
        text += fmt::format("{:<13} {}\n", line.label, withControlsEscaped(line.text, "\n"));
    return text;
}

} // namespace tideline
