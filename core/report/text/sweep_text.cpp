#include "core/report/text/sweep_text.h"

#include "core/base/text.h"

#include <fmt/format.h>

#include <algorithm>

namespace tideline {

SweepNarrator::SweepNarrator(std::shared_ptr<const Sweep> swept, const PipelineSettings& pipeline)
    : sweep(std::move(swept)), target(sweep->target), choice(choose(*sweep)),
      times(sweep->pipeline.reportZone, sweep->arrivals) {
    const auto isInForce = [&pipeline](const SweepCell& cell) {
        return cell.delay == pipeline.delay && cell.grace == pipeline.graceInForce() &&
               cell.idleAfter == pipeline.idleAfter;
    };
    if (const auto found = std::ranges::find_if(sweep->cells, isInForce); found != sweep->cells.end())
        current = found - sweep->cells.begin();
    inForce = current ? &sweep->cells[*current] : isInForce(sweep->own) ? &sweep->own : nullptr;
}

const SweepCell& SweepNarrator::chosen() const {
    return choice.recommended && !meetsAll(target, *inForce) ? sweep->cells[*choice.recommended] : *inForce;
}

std::string SweepNarrator::noun() const {
    if (!sweep->plan.figure)
        return "events";
    const FigureSpec& figure = sweep->pipeline.figures[*sweep->plan.figure];
    const bool adds = figure.traits().totalling == Totalling::ByEvent;
    return adds ? figure.name : "the events behind " + figure.name;
}

std::string SweepNarrator::headline() const {
    if (choice.recommended)
        return "Use " + settingText(sweep->cells[*choice.recommended]) + ".";
    const bool passesIdle = sweep->cells.front().idleAfter != sweep->own.idleAfter;
    return fmt::format("No setting of this sweep meets every limit{}.",
                       passesIdle ? ", even with an idle timeout" : "");
}

std::string SweepNarrator::roomText() const {
    const std::optional<RoomySetting>& roomy = sweep->recommended;
    const char* limits = lacksVerdict(target, sweep->own) ? "the limits that can be judged" : "every limit";
    if (!roomy || roomy->least == roomy->most)
        return fmt::format("As recorded it meets {}, but no room was found beside it.", limits);
    return fmt::format("As recorded it meets {}, and the {} could be as short as {} or as long as {}.", limits,
                       roomy->ofGrace ? "grace" : "delay", exactWords(roomy->least), exactWords(roomy->most));
}

std::string SweepNarrator::relaxationsText() const {
    std::vector<std::string> ways;
    ways.reserve(sweep->relaxations.size());
    for (const Relaxation& relaxation : sweep->relaxations)
        ways.push_back(relaxationText(target, relaxation));
    if (ways.empty())
        return "No setting keeps any of it, so no looser limit would help.";
    if (sweep->relaxations.back().limits.size() > 1)
        return fmt::format("Relax the limits: {}.", absl::StrJoin(ways, "; or "));
    return fmt::format("Relax {} limit: {}.", ways.size() > 1 ? "any one" : "this", absl::StrJoin(ways, "; or "));
}

std::vector<std::string> SweepNarrator::remarks() const {
    std::vector<std::string> remarks{choice.recommended ? roomText() : relaxationsText()};
    if (current && current == choice.recommended) {
        remarks.emplace_back("That is the setting in force.");
    } else {
        const std::string failures = failuresText(target, *inForce, times);
        remarks.push_back(fmt::format("The setting in force, {}, {}.", settingText(*inForce),
                                      failures.empty() ? "breaks no limit" : "fails: " + failures));
    }
    if (lacksVerdict(target, sweep->own))
        remarks.emplace_back(noArrivalTimes);
    else if (!sweep->own.firstWait)
        remarks.emplace_back("Arrival was assumed from the order of the rows.");
    if (sweep->pipeline.staleAfter && !choice.cheapest)
        remarks.emplace_back("No wait saves the events that are discarded as stale.");
    return remarks;
}

std::vector<std::string> SweepNarrator::details(std::size_t cell) const {
    const SweepCell& facts = sweep->cells[cell];
    std::vector<std::string> lines{capitalised(settingText(facts))};
    TextTable verdicts = verdictTable(target, "");
    addVerdicts(verdicts, target, "", &facts);
    for (std::size_t column = 1; column < verdicts.header.size(); ++column)
        lines.push_back(verdicts.header[column] + ": " + verdicts.rows.front()[column]);
    if (const Completeness& judged = completenessOf(target, facts); sweep->days > 1)
        lines.push_back(fmt::format("Worst day: {}, {}", times.isoDate(judged.worstDayStart),
                                    shareText(judged.worstDay, placesOf(target))));
    lines.push_back(counted(facts.refused, "event") + " refused, " + counted(facts.corrections, "correction"));
    return lines;
}

std::string SweepNarrator::belowTargetText(const SweepCell& cell) const {
    return fmt::format("Windows below the target: {}. The least complete has {}.",
                       grouped(cell.of(Limit::Completeness).failing), shareText(cell.worstWindow, placesOf(target)));
}

std::string SweepNarrator::latenessText() const {
    const Lateness& lateness = sweep->lateness;
    if (lateness.lateEvents == 0)
        return "No event is behind the watermark, even with no delay.";
    const std::string worth =
        ", " + missingText({lateness.weight - lateness.lateWeight, lateness.weight}, 1) + " of " + noun();
    return fmt::format("With no delay, {} {} behind the watermark ({}), by up to {}.",
                       counted(lateness.lateEvents, "event"), lateness.lateEvents == 1 ? "is" : "are",
                       percentText(lateness.lateEvents, lateness.events) + " of events" +
                           (lateness.byValue ? worth : ""),
                       inWords(lateness.quantiles.back().byCount));
}

TextTable SweepNarrator::latenessTable() const {
    TextTable table{{"Late by at most"}, {{"Of the events"}}};
    if (sweep->lateness.byValue)
        table.rows.push_back({"Of " + noun()});
    for (const Lateness::Quantile& quantile : sweep->lateness.quantiles) {
        table.header.push_back(toString(quantile.percent) + "%");
        table.rows.front().push_back(shortWords(quantile.byCount));
        if (sweep->lateness.byValue)
            table.rows.back().push_back(shortWords(quantile.byWeight));
    }
    return table;
}

TextTable SweepNarrator::requirementTable() const {
    TextTable table = verdictTable(target, "Setting");
    for (const auto& [title, index] :
         {std::pair("Recommended: ", choice.recommended), {"Cheapest: ", choice.cheapest}}) {
        if (index)
            addVerdicts(table, target, title + settingText(sweep->cells[*index]), &sweep->cells[*index]);
    }
    addVerdicts(table, target, "In force: " + settingText(*inForce), inForce);
    return table;
}

std::string SweepNarrator::gridTitle() const {
    const std::optional<Duration> idle = sweep->cells.front().idleAfter;
    const char* scope = target.everyWindow ? " of the worst window" : target.everyDay ? " on the worst day" : "";
    return fmt::format("Missing from {} in the {} figure{}{}", noun(), target.firstFigure ? "first" : "final", scope,
                       idle ? ", under an idle timeout of " + exactWords(*idle) : "");
}

std::string SweepNarrator::cellText(const SweepCell& cell) const {
    const std::string marks = limitMarks(failedLimits(target, cell));
    return missingText(shareOf(target, cell), placesOf(target)) + " " + (marks.empty() ? "ok" : marks);
}

TextTable SweepNarrator::gridTable() const {
    TextTable table{{"Delay \\ grace"}};
    for (const Duration grace : sweep->plan.graces)
        table.header.push_back(exactWords(grace));
    for (const SweepCell& cell : sweep->cells) {
        if (cell.grace == sweep->plan.graces.front())
            table.rows.push_back({exactWords(cell.delay)});
        table.rows.back().push_back(cellText(cell));
    }
    return table;
}

} // namespace tideline
