#include "core/base/enum_names.h"
#include "core/base/text.h"
#include "core/base/time/duration_text.h"
#include "core/report/text/promise.h"
#include "core/report/text/sweep_text.h"
#include "core/settings/setting_table.h"
#include "core/store/settings_json.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace tideline {
namespace {

constexpr int placesInJson = 6;

std::string secondsOf(Duration duration) {
    return toString(withoutTrailingZeros({duration.count(), 6}));
}

Json secondsOrNull(std::optional<Duration> duration) {
    return duration ? Json(secondsOf(*duration)) : Json();
}

std::string percentIn(Ratio share) {
    return toString(withoutTrailingZeros(share.percent(placesInJson)));
}

Json completenessJson(const Completeness& completeness, const Sweep& sweep) {
    const TimeWriter times(sweep.pipeline.reportZone, {});
    return {{"percent", percentIn(completeness.overall)},
            {"missing", toString(Decimal{completeness.overall.whole - completeness.overall.part, sweep.scale})},
            {"worst_day", sweep.days == 0 ? Json() : Json(times.isoDate(completeness.worstDayStart))},
            {"worst_day_percent", percentIn(completeness.worstDay)}};
}

/// What a sweep's cell and a rehearsal have in common.
Json verdictJson(const Target& target, const SweepCell& cell) {
    Json fails = Json::array();
    Json worst = Json::object();
    for (const Limit limit : limitsOf(target)) {
        if (!meets(target, limit, cell))
            fails.push_back(nameOf(limit));
        if (const std::optional<WorstMoment>& moment = cell.of(limit).worst; moment && limit != Limit::Open)
            worst[std::string(nameOf(limit))] = {{"key", moment->key},
                                                 {"start", isoTime(moment->window.start)},
                                                 {"end", isoTime(moment->window.end)},
                                                 {"at", isoTime(moment->at)},
                                                 {"failing_windows", cell.of(limit).failing}};
    }
    return {{"delay", durationText(cell.delay)},
            {"grace", durationText(cell.grace)},
            {"idle_after", cell.idleAfter ? Json(durationText(*cell.idleAfter)) : Json()},
            {"complete_percent", percentIn(shareOf(target, cell))},
            {"worst_window_percent", percentIn(cell.worstWindow)},
            {"refused", cell.refused},
            {"corrections", cell.corrections},
            {"most_changes", cell.mostChanges},
            {"first_wait_seconds", secondsOrNull(cell.firstWait)},
            {"final_wait_seconds", secondsOrNull(cell.finalWait)},
            {"windows", cell.windows},
            {"changed_windows", cell.of(Limit::Changed).failing},
            {"changed_percent", toString(withoutTrailingZeros(cell.changedPercent(placesInJson)))},
            {"peak_open", cell.peakOpen ? Json(*cell.peakOpen) : Json()},
            {"meets_target", fails.empty() && lacksVerdict(target, cell) ? Json() : Json(fails.empty())},
            {"fails", fails},
            {"worst", worst}};
}

Json measuresJson(const Sweep& sweep, const Target& target, const SweepCell& cell) {
    Json json = verdictJson(target, cell);
    json["wait_seconds"] = secondsOf(waitOf(sweep.pipeline, target, cell));
    json["first"] = completenessJson(cell.first, sweep);
    json["final"] = completenessJson(cell.final, sweep);
    return json;
}

Json cellJson(const SweepNarrator& words, std::optional<std::size_t> index) {
    if (!index)
        return nullptr;
    Json json = measuresJson(*words.sweep, words.target, words.sweep->cells[*index]);
    json["best_trade_off"] = std::ranges::count(words.choice.tradeOffs, *index) > 0;
    return json;
}

Json targetJson(const Target& target) {
    return {{"percent", toString(target.percent)},
            {"every_day", target.everyDay},
            {"first_figure", target.firstFigure},
            {"every_window", target.everyWindow},
            {"max_wait_seconds", secondsOrNull(target.maxWait)},
            {"max_final_seconds", secondsOrNull(target.maxFinal)},
            {"max_changed_percent", amountJson(target.maxChanged)},
            {"max_open", target.maxOpen ? Json(*target.maxOpen) : Json()}};
}

/// Values are written as their flags take them.
Json relaxationsJson(const Sweep& sweep) {
    Json ways = Json::array();
    for (const Relaxation& relaxation : sweep.relaxations) {
        Json changes = Json::array();
        for (const Limit limit : relaxation.limits) {
            const Setting<Target>& setting = *findSetting<Target>(nameOf(limit));
            changes.push_back({{"limit", setting.name},
                               {"from", setting.get(sweep.target).front()},
                               {"to", setting.get(relaxation.target).front()}});
        }
        ways.push_back({{"limits", changes},
                        {"text", relaxationText(sweep.target, relaxation)},
                        {"setting", measuresJson(sweep, relaxation.target, relaxation.cell)}});
    }
    return ways;
}

std::string marksKey(const Target& target) {
    std::vector<std::string> entries{"ok: meets every limit"};
    for (const Limit limit : limitsOf(target))
        entries.push_back(limitMarks({limit}) + ": " + failureText(limit));
    return absl::StrJoin(entries, "; ");
}

Json latenessJson(const Sweep& sweep) {
    const Lateness& lateness = sweep.lateness;
    const auto amount = [&sweep](Int128 weight) { return toString(Decimal{weight, sweep.scale}); };
    Json json{{"events", lateness.events},
              {"late_events", lateness.lateEvents},
              {"value", amount(lateness.weight)},
              {"late_value", amount(lateness.lateWeight)},
              {"quantiles", Json::array()}};
    for (const Lateness::Quantile& quantile : lateness.quantiles) {
        json["quantiles"].push_back({{"percent", toString(quantile.percent)},
                                     {"by_count_seconds", secondsOf(quantile.byCount)},
                                     {"by_value_seconds", secondsOf(quantile.byWeight)}});
    }
    return json;
}

} // namespace

std::string sweepText(const SweepNarrator& words) {
    std::string text = fmt::format("{}\n{}\n{}\n", requirementText(words.target, words.noun()), words.headline(),
                                   absl::StrJoin(words.remarks(), "\n"));
    text += fmt::format("\n{}\n{}, with {}\n{}{}\n", plainText(words.requirementTable()), words.gridTitle(),
                        windowText(words.sweep->pipeline), plainText(words.gridTable()), marksKey(words.target));
    text += "\n" + words.latenessText() + "\n";
    return words.sweep->lateness.lateEvents == 0 ? text : text + plainText(words.latenessTable());
}

std::string sweepJson(const SweepNarrator& words) {
    const Sweep& sweep = *words.sweep;
    Json answer{
        {"figure", sweep.plan.figure ? Json(sweep.pipeline.figures[*sweep.plan.figure].name) : Json()},
        {"target", targetJson(words.target)},
        {"text", words.headline()},
        {"arrival_assumed", !sweep.own.firstWait},
        {"remarks", words.remarks()},
        {"recommended", cellJson(words, words.choice.recommended)},
        {"cheapest", cellJson(words, words.choice.cheapest)},
        {"relax", relaxationsJson(sweep)},
        {"calmest", cellJson(words, words.choice.calmest)},
        {"current", words.current ? cellJson(words, words.current) : measuresJson(sweep, words.target, sweep.own)},
        {"lateness", latenessJson(sweep)},
        {"cells", Json::array()}};
    if (const std::optional<RoomySetting>& roomy = sweep.recommended)
        answer["recommended"]["room"] = {{"of", roomy->ofGrace ? "grace" : "delay"},
                                         {"from", durationText(roomy->least)},
                                         {"to", durationText(roomy->most)}};
    for (std::size_t index = 0; index < sweep.cells.size(); ++index)
        answer["cells"].push_back(cellJson(words, index));
    return jsonText(answer);
}

std::string rehearsalsJson(const Rehearsals& rehearsals) {
    Json rows = Json::array();
    for (const Rehearsal& each : rehearsals.rows) {
        rows.push_back(each.cell ? verdictJson(rehearsals.target, *each.cell) : Json{{"not_run", each.problem}});
        rows.back()["rehearsal"] = each.trouble.empty() ? Json() : Json(each.trouble);
        for (const auto& [name, value] : each.remedy)
            rows.back()["remedy"][name] = value;
    }
    return jsonText({{"target", targetJson(rehearsals.target)},
                     {"passes", allPass(rehearsals)},
                     {"text", verdictText(rehearsals)},
                     {"rehearsals", rows}});
}

} // namespace tideline
