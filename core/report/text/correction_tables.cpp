#include "core/report/text/correction_tables.h"

#include "core/analysis/consumer/emitted_result.h"
#include "core/base/enum_names.h"
#include "core/base/text.h"
#include "core/engine/window/window_assigner.h"

#include "core/report/text/answer_text.h"
#include <fmt/format.h>

namespace tideline {
namespace {

std::string figureName(const CorrectionTables& tables) {
    return capitalised(tables.replay.pipeline.figures[tables.figure].name);
}

std::string nounOf(const CorrectionTables& tables) {
    return capitalised(windowNoun(tables.replay.pipeline));
}

} // namespace

TextTable CorrectionTables::repairColumns() const {
    return {{nounOf(*this), "Held events", figureName(*this) + " without them", "In the channel", "With them applied"}};
}

std::vector<std::string> CorrectionTables::repairRow(const ReconciledWindow& line) const {
    const auto& [taken, held, applied] = line.values[figure];
    const std::string joins = line.takenWindows > 1 ? fmt::format(" (joins {})", line.takenWindows) : "";
    return {windowName(*replay.log, times, line.key, line.window) + joins, grouped(line.heldEvents),
            amountText(line.takenWindows == 0 ? std::nullopt : taken), amountText(held), amountText(applied)};
}

TextTable CorrectionTables::repairs(std::span<const ReconciledWindow> lines, std::size_t maximum) const {
    TextTable table = repairColumns();
    for (const ReconciledWindow& line : lines.first(std::min(lines.size(), maximum)))
        table.rows.push_back(repairRow(line));
    table.omitted = lines.size() - table.rows.size();
    return table;
}

std::string CorrectionTables::repairSummary(std::span<const ReconciledWindow> lines) const {
    const PipelineSettings& pipeline = replay.pipeline;
    if (!pipeline.diverts())
        return "This pipeline has no repair channel: it drops what comes too late.";
    if (lines.empty())
        return "The repair channel holds nothing.";
    const std::string windows = counted(lines.size(), windowNoun(pipeline));
    if (WindowAssigner(pipeline).overlaps())
        return fmt::format("The repair channel holds events for {}. They overlap, so do not add them up.", windows);
    std::size_t events = 0;
    Decimal worth;
    for (const ReconciledWindow& line : lines) {
        events += line.heldEvents;
        worth = worth + line.values[figure].held.value_or(Decimal{});
    }
    const bool isSum = replay.figures[figure].traits().sumsAmounts();
    return fmt::format("The repair channel holds {} for {}{}.", counted(events, "event"), windows,
                       isSum ? fmt::format(", with {} in {}", amountText(worth), pipeline.figures[figure].name) : "");
}

TextTable CorrectionTables::correctionColumns() const {
    TextTable table{{"Job ran", nounOf(*this), "Added events", figureName(*this) + " before", "After"}};
    table.firstNumber = 2;
    return table;
}

std::vector<std::string> CorrectionTables::correctionRow(const Correction& correction) const {
    const auto textOf = [this](std::span<const Accumulator> accumulators) {
        return amountText(replay.figures[figure].value(accumulators[figure]));
    };
    std::vector<std::string> before;
    before.reserve(correction.replaced.size());
    for (const RevisionId id : correction.replaced)
        before.push_back(textOf(emittedResultOf(replay, id).accumulators));
    return {times.time(correction.at), windowName(*replay.log, times, correction.key, correction.window),
            grouped(correction.added.size()), before.empty() ? amountText({}) : absl::StrJoin(before, " and "),
            textOf(correction.accumulators)};
}

TextTable CorrectionTables::uncorrectedColumns() const {
    TextTable table{{"Event", nounOf(*this), "Happened", "Arrived", "Fate", worthTitle(replay, {figure})}};
    table.firstNumber = 5;
    return table;
}

std::vector<std::string> CorrectionTables::uncorrectedRow(const Miss& miss) const {
    const EventLog& log = *replay.log;
    return {halfName(log, miss.row),
            windowName(log, times, log.keyOf(miss.row), miss.window),
            times.time(log.eventTime[miss.row]),
            times.time(log.arrivalTime[miss.row]),
            std::string(nameOf(replay.fates[miss.row])),
            worthText(replay, {figure}, miss.row)};
}

} // namespace tideline
