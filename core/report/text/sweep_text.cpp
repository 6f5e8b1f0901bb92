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

std::string SweepNarrator::waitName() const {
    return waitsForGrace(sweep->pipeline, target) ? "wait until final: delay + grace"
                                                  : "wait for the first figure: the delay";
}

std::string SweepNarrator::headline() const {
    return choice.recommended ? "Use " + settingText(sweep->cells[*choice.recommended]) + "."
           : sweep->cells.front().idleAfter == sweep->own.idleAfter
               ? "No setting of this sweep meets every limit."
               : "No setting of this sweep meets every limit, even with an idle timeout.";
}

std::string SweepNarrator::roomText() const {
    const std::optional<RoomySetting>& roomy = sweep->recommended;
    const std::string passes =
        lacksVerdict(target, sweep->own) ? "It meets the limits that can be judged" : "It meets every limit";
    if (!roomy || roomy->least == roomy->most)
        return passes + ", but no value beside it was found to.";
    return fmt::format("{} with room: a {} of {} would too, and so would {}.", passes,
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
    } else if (inForce) {
        const std::string failures = failuresText(target, *inForce, times);
        remarks.push_back(fmt::format("The setting in force, {}, {}.", settingText(*inForce),
                                      failures.empty() ? "breaks no limit" : "fails: " + failures));
    }
    if (lacksVerdict(target, sweep->own))
        remarks.emplace_back(noArrivalTimes);
    else if (sweep->arrivalAssumed)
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
    for (const auto& [name, completeness] : {std::pair("first", &facts.first), std::pair("final", &facts.final)}) {
        const Ratio& share = completeness->overall;
        lines.push_back(fmt::format("In the {} figure: {} of {}, {} missing", name, shareText(share, places()), noun(),
                                    amountText(Decimal{share.whole - share.part, sweep->scale})));
    }
    if (const Completeness& judged = completenessOf(target, facts); sweep->days > 1)
        lines.push_back(fmt::format("Worst day: {}, {}", times.isoDate(judged.worstDayStart),
                                    shareText(judged.worstDay, places())));
    lines.push_back(counted(facts.refused, "event") + " refused, " + counted(facts.corrections, "correction"));
    return lines;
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
    if (choice.recommended)
        addVerdicts(table, target, "Recommended: " + settingText(sweep->cells[*choice.recommended]),
                    &sweep->cells[*choice.recommended]);
    if (choice.cheapest != choice.recommended)
        addVerdicts(table, target, "Cheapest: " + settingText(sweep->cells[*choice.cheapest]),
                    &sweep->cells[*choice.cheapest]);
    if (inForce)
        addVerdicts(table, target, "In force: " + settingText(*inForce), inForce);
    return table;
}

std::string SweepNarrator::gridTitle() const {
    const std::optional<Duration> idle = sweep->cells.front().idleAfter;
    const char* scope = target.everyWindow ? " of the worst window" : target.everyDay ? " on the worst day" : "";
    return fmt::format("Missing from {} in the {} figure{}{}", noun(), target.firstFigure ? "first" : "final", scope,
                       idle ? ", under an idle timeout of " + exactWords(*idle) : "");
}

TextTable SweepNarrator::gridTable() const {
    TextTable table{{"Delay \\ grace"}};
    for (const Duration grace : sweep->plan.graces)
        table.header.push_back(exactWords(grace));
    for (const SweepCell& cell : sweep->cells) {
        if (cell.grace == sweep->plan.graces.front())
            table.rows.push_back({exactWords(cell.delay)});
        const std::string marks = limitMarks(failedLimits(target, cell));
        table.rows.back().push_back(missingText(shareOf(target, cell), places()) + " " +
                                    (marks.empty() ? "ok" : marks));
    }
    return table;
}

} // namespace tideline
