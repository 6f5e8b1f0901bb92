#include "core/report/commands/period_report.h"

#include "core/analysis/explain/explanation_builder.h"
#include "core/base/enum_names.h"
#include "core/base/text.h"
#include "core/report/text/promise.h"
#include "core/store/settings_json.h"

#include "core/analysis/consumer/shortfall.h"
#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace tideline {
namespace {

bool hasJob(const PeriodReport& report) {
    return report.replay.pipeline.hasRecomputeJob();
}

bool hasWorth(const PeriodReport& report) {
    return addsUpByEvent(report.replay.figures, report.rollup.selection());
}

} // namespace

std::string PeriodReport::title() const {
    const FigureSelection& selection = rollup.selection();
    return fmt::format("{}{} by {}, {}", capitalised(selectionName(replay.pipeline, selection)),
                       selection.key ? " of " + keyText(*replay.log, *selection.key) : "",
                       tideline::nameOf(rollup.unit()), replay.pipeline.reportZone.name());
}

std::string PeriodReport::nameOf(Span period) const {
    const Zone& zone = replay.pipeline.reportZone;
    const TimeWriter times(zone, {rollup.at(0, {}).period.start, rollup.at(rollup.size() - 1, {}).period.start});
    if (rollup.unit() != PeriodUnit::Hour)
        return times.span(period);
    const Zone::Meaning meaning = zone.meaningOf(zone.toLocal(period.start));
    return times.time(period.start) + (meaning.earlier != period.start ? " (again)" : "");
}

TextTable PeriodReport::emptyTable() const {
    TextTable table{{"Period", "Status", "First published", hasJob(*this) ? "Fast" : "Latest"}};
    table.firstNumber = 2;
    if (hasJob(*this))
        table.header.emplace_back("Corrected");
    table.header.insert(table.header.end(), {"Settled", "Share of settled", "Missed events"});
    if (hasWorth(*this))
        table.header.emplace_back("Their worth");
    if (hasJob(*this))
        table.header.emplace_back("Never corrected");
    return table;
}

std::vector<std::string> PeriodReport::cells(const PeriodState& state) const {
    std::vector<std::string> row{nameOf(state.period), std::string(tideline::nameOf(state.status)),
                                 amountText(state.first), amountText(state.fast)};
    if (hasJob(*this))
        row.push_back(amountText(state.latest));
    row.insert(row.end(), {amountText(state.settled), percentText(state.share), grouped(state.missed)});
    if (hasWorth(*this))
        row.push_back(amountText(state.missedWorth));
    if (hasJob(*this))
        row.push_back(grouped(state.neverCorrected));
    return row;
}

TextTable PeriodReport::table(Position position, std::size_t maximum) const {
    TextTable made = emptyTable();
    for (std::size_t i = 0; i < std::min(rollup.size(), maximum); ++i)
        made.rows.push_back(cells(rollup.at(i, position)));
    made.omitted = rollup.size() - made.rows.size();
    return made;
}

std::vector<std::string> PeriodReport::remarks() const {
    const PipelineSettings& pipeline = replay.pipeline;
    const TimeWriter times = timesFor(*replay.log, pipeline);
    std::vector<std::string> lines;
    if (countsEventsTwice(replay, rollup.selection()))
        lines.emplace_back("Warning: sliding windows overlap, so these totals count an event more than once.");
    if (rollup.straddling() > 0)
        lines.push_back(straddlingWarning(pipeline, rollup.straddling(), "a period"));
    lines.push_back(fmt::format("A {} counts in the period of its start. Settled is as of {}, and includes {}.",
                                windowNoun(pipeline), times.time(replay.log->lastArrival().value_or(Instant{})),
                                counted(repeatedIdsIn(settled, replay, rollup.selection()), "repeated id")));
    if (hasJob(*this))
        lines.push_back("Fast is what the stream published; corrected includes the job. " + jobText(pipeline));
    if (pipeline.consumer != Consumer::Retract || pipeline.discards())
        lines.push_back(fmt::format("Values are as the {} consumer holds them.", tideline::nameOf(pipeline.consumer)));
    const std::vector<std::string> caveats = readingCaveats(*replay.log);
    lines.insert(lines.end(), caveats.begin(), caveats.end());
    return lines;
}

std::string PeriodReport::text(Position position) const {
    return fmt::format("{}\n\n{}\n{}\n", title(), plainText(table(position, rollup.size())),
                       absl::StrJoin(remarks(), "\n"));
}

std::string PeriodReport::json(Position position) const {
    Json json{{"figure", selectionName(replay.pipeline, rollup.selection())},
              {"by", tideline::nameOf(rollup.unit())},
              {"zone", replay.pipeline.reportZone.name()},
              {"periods", Json::array()},
              {"remarks", remarks()}};
    for (std::size_t i = 0; i < rollup.size(); ++i) {
        const PeriodState state = rollup.at(i, position);
        json["periods"].push_back({{"start", isoTime(state.period.start)},
                                   {"end", isoTime(state.period.end)},
                                   {"status", tideline::nameOf(state.status)},
                                   {"first_published", amountJson(state.first)},
                                   {"fast", amountJson(state.fast)},
                                   {"latest", amountJson(state.latest)},
                                   {"settled", amountJson(state.settled)},
                                   {"percent_of_settled", amountJson(state.share)},
                                   {"missed", state.missed},
                                   {"missed_worth", amountJson(state.missedWorth)},
                                   {"never_corrected", state.neverCorrected}});
    }
    return jsonText(json);
}

} // namespace tideline
