#include "core/report/commands/comparison_report.h"

#include "core/analysis/stats/delays.h"
#include "core/base/enum_names.h"
#include "core/base/text.h"
#include "core/engine/window/window_assigner.h"
#include "core/report/text/advice_text.h"
#include "core/report/text/answer_text.h"
#include "core/report/text/promise.h"
#include "core/settings/engines.h"
#include "core/store/settings_json.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace tideline {
namespace {

/// Values stand for money or the like only in a sum; in a count they would repeat the number of events.
std::string lossText(const ComparedOption& option, const Loss& loss) {
    const std::optional<std::size_t> figure = option.selection.figure;
    const bool isSum = figure && option.pipeline.figures[*figure].traits().sumsAmounts();
    return grouped(loss.events) + (isSum && loss.events > 0 ? ", worth " + amountText(loss.worth) : "");
}

std::string errorText(const FigureError& error) {
    const bool plain = error.amount.units == 0 || !error.percent;
    return amountText(error.amount) + (error.isMean ? " on average" : "") +
           (plain ? "" : " (" + percentText(error.percent) + ")");
}

std::optional<Decimal> onceRepaired(const ComparedOption& option) {
    const std::optional<Decimal> added = option.channel ? option.channel->last() : Decimal{};
    return option.score.published && added ? std::optional(*option.score.published + *added) : std::nullopt;
}

std::string waitText(const std::optional<Wait>& wait) {
    return wait ? shortWords(wait->median) + " / " + shortWords(wait->p99) : amountText({});
}

std::string worstText(const ComparedOption& option) {
    const std::optional<WorstWindow>& worst = option.score.worst;
    if (!worst)
        return "none is off";
    return fmt::format("{}: {}",
                       windowName(*option.log, timesFor(*option.log, option.pipeline), worst->key, worst->window),
                       signedText(worst->off));
}

Json secondsJson(Duration duration) {
    return toString(withoutTrailingZeros({duration.count(), 6}));
}

Json optionJson(const ComparedOption& option) {
    const Scorecard& score = option.score;
    const auto loss = [](const Loss& of) { return Json{{"events", of.events}, {"value", amountJson(of.worth)}}; };
    const auto error = [](const FigureError& of) {
        return Json{{"amount", toString(of.amount)}, {"is_mean", of.isMean}, {"percent", amountJson(of.percent)}};
    };
    const auto wait = [](const std::optional<Wait>& of) {
        return of ? Json{{"median", secondsJson(of->median)}, {"p99", secondsJson(of->p99)}} : Json();
    };
    Json worst;
    if (score.worst) {
        worst = {{"key", option.log->keys.text(score.worst->key)},
                 {"start", isoTime(score.worst->window.start)},
                 {"end", isoTime(score.worst->window.end)},
                 {"off", toString(score.worst->off)}};
    }
    return {{"name", option.pipeline.name},
            {"chosen", option.chosen},
            {"promise", promiseText(option.pipeline)},
            {"figure", selectionName(option.pipeline, option.selection)},
            {"published", amountJson(score.published)},
            {"consumer_holds", amountJson(option.held.last())},
            {"repaired", amountJson(onceRepaired(option))},
            {"settled", amountJson(score.settled)},
            {"lost", loss(score.lost)},
            {"diverted", loss(score.diverted)},
            {"partly_late", loss(score.partlyLate)},
            {"first_error", error(score.firstError)},
            {"final_error", error(score.finalError)},
            {"worst_window", worst},
            {"restatements", score.restatements},
            {"retractions", score.retractions},
            {"recomputed", score.recomputed},
            {"seconds_to_first", wait(score.toFirst)},
            {"seconds_to_final", wait(score.toFinal)},
            {"not_final_at_end", score.unfinished},
            {"peak_open_windows", score.peakOpen}};
}

AdviceText adviceFor(const OptionComparison& comparison, const PipelineSettings& pipeline, const Review& review) {
    return adviceText(pipeline, review, recommend(pipeline, review, comparison.grace));
}

} // namespace

TextTable comparisonTable(const OptionComparison& comparison) {
    const std::vector<ComparedOption>& options = comparison.options;
    TextTable table{{""}};
    if (options.empty())
        return table;
    for (const ComparedOption& option : options)
        table.header.push_back(optionName(comparison, option));
    const auto add = [&](const std::string& label, const auto& cellOf, bool shown = true) {
        if (!shown)
            return;
        table.rows.push_back({label});
        for (const ComparedOption& option : options)
            table.rows.back().push_back(cellOf(option));
    };
    const auto any = [&options](const auto& holds) { return std::ranges::any_of(options, holds); };
    const auto figureOf = [](const ComparedOption& o) { return selectionName(o.pipeline, o.selection); };
    const bool mixed = any([&](const ComparedOption& o) { return figureOf(o) != figureOf(options.front()); });
    const std::string figure = mixed ? "Value" : capitalised(figureOf(options.front()));

    add("Figure", figureOf, mixed);
    add(figure + " at the end", [](const ComparedOption& o) { return amountText(o.score.published); });
    add(
        "As its consumer holds it", [](const ComparedOption& o) { return amountText(o.held.last()); },
        any([](const ComparedOption& o) { return o.pipeline.consumer != Consumer::Retract || o.pipeline.discards(); }));
    add(
        "Once the repair channel is applied", [](const ComparedOption& o) { return amountText(onceRepaired(o)); },
        any([](const ComparedOption& o) { return o.channel.has_value(); }));
    add("Settled at the end", [](const ComparedOption& o) { return amountText(o.score.settled); });
    add("Events lost", [](const ComparedOption& o) { return lossText(o, o.score.lost); });
    add("Events diverted", [](const ComparedOption& o) { return lossText(o, o.score.diverted); });
    add(
        "Events that missed some windows", [](const ComparedOption& o) { return lossText(o, o.score.partlyLate); },
        any([](const ComparedOption& o) { return o.score.partlyLate.events > 0; }));
    add("Error of the first figure", [](const ComparedOption& o) { return errorText(o.score.firstError); });
    add("Error of the final figure", [](const ComparedOption& o) { return errorText(o.score.finalError); });
    add("Worst window", worstText);
    add("Restatements", [](const ComparedOption& o) { return grouped(o.score.restatements); });
    add("Retractions", [](const ComparedOption& o) { return grouped(o.score.retractions); });
    add(
        "Corrected by the job", [](const ComparedOption& o) { return grouped(o.score.recomputed); },
        any([](const ComparedOption& o) { return o.pipeline.hasRecomputeJob(); }));
    add("To first publication, median / p99", [](const ComparedOption& o) { return waitText(o.score.toFirst); });
    add("To final, median / p99", [](const ComparedOption& o) { return waitText(o.score.toFinal); });
    add("Not final when the log ends", [](const ComparedOption& o) { return grouped(o.score.unfinished); });
    add("Peak open windows", [](const ComparedOption& o) { return grouped(o.score.peakOpen); });
    return table;
}

std::vector<std::string> comparisonRemarks(const OptionComparison& comparison) {
    std::vector<std::string> lines;
    const bool usesGrace = comparison.choice <= ComparisonAxis::Publishing &&
                           std::ranges::none_of(comparison.options,
                                                [](const auto& each) { return each.pipeline.engine == Engine::Batch; });
    if (usesGrace && comparison.graceSource == GraceSource::Percentile) {
        lines.push_back(fmt::format("No grace is set, so {} is used: it covers {}% of the late events.",
                                    inWords(comparison.grace), gracePercentile));
    }
    if (usesGrace && comparison.graceSource == GraceSource::NoLateEvents)
        lines.emplace_back("No event is late, so no grace is needed.");
    for (const auto& [name, reason] : comparison.unavailable)
        lines.push_back(fmt::format("{} is left out: {}.", capitalised(name), reason));
    if (comparison.choice == ComparisonAxis::Engines)
        lines.emplace_back("Each engine runs the nearest settings that it has.");
    if (comparison.options.empty())
        return lines;
    const ComparedOption& first = comparison.options.front();
    lines.push_back(fmt::format("Errors {} each {}'s distance from its settled value, as of {}. Waits run from {}.",
                                first.score.finalError.isMean ? "average" : "add up", windowNoun(first.pipeline),
                                timesFor(*first.log, first.pipeline).time(first.log->arrivalSpan().end),
                                first.pipeline.window.isSession() ? "a session's last event" : "a window's end"));
    if (WindowAssigner(first.pipeline).countsTwice())
        lines.emplace_back("Sliding windows overlap, so totals can count an event more than once.");
    std::ranges::move(readingCaveats(*first.log), std::back_inserter(lines));
    return lines;
}

std::string optionName(const OptionComparison& comparison, const ComparedOption& option) {
    if (comparison.choice == ComparisonAxis::Engines)
        return capitalised(std::string(titleOf(option.pipeline.engine)));
    return comparison.choice == ComparisonAxis::Pipelines ? option.pipeline.name : capitalised(option.pipeline.name);
}

std::string optionText(const OptionComparison& comparison, const ComparedOption& option) {
    const PipelineSettings& pipeline = option.pipeline;
    if (comparison.choice == ComparisonAxis::Publishing && pipeline.emitMode == EmitMode::Dual)
        return "The provisional output, and a second with final results alone";
    if (comparison.choice == ComparisonAxis::Policies || comparison.choice == ComparisonAxis::Publishing)
        return policyText(pipeline);
    return fmt::format("{}; {}", policyText(pipeline), watermarkText(pipeline));
}

std::string comparisonText(const OptionComparison& comparison, const PipelineSettings& pipeline, const Review& review) {
    std::string text;
    for (const ComparedOption& option : comparison.options) {
        text += fmt::format("{}{}: {}\n", optionName(comparison, option), option.chosen ? " (as set)" : "",
                            promiseText(option.pipeline));
    }
    text += fmt::format("\n{}\n{}\n", plainText(comparisonTable(comparison)),
                        absl::StrJoin(comparisonRemarks(comparison), "\n"));
    const AdviceText advice = adviceFor(comparison, pipeline, review);
    if (advice.promise.empty())
        text += "\nFor a recommended promise, answer --bears-change, --record-matters and --repair-read.\n";
    else
        text += fmt::format("\nRecommended: {}. {}\n- {}\n", advice.headline, advice.promise,
                            absl::StrJoin(advice.reasons, "\n- "));
    for (const std::string& warning : advice.warnings)
        text += "Warning: " + warning + "\n";
    return text;
}

std::string comparisonJson(const OptionComparison& comparison, const PipelineSettings& pipeline, const Review& review) {
    const AdviceText advice = adviceFor(comparison, pipeline, review);
    Json json{{"compared", nameOf(comparison.choice)},
              {"grace_seconds", secondsJson(comparison.grace)},
              {"options", Json::array()},
              {"recommendation", Json()},
              {"warnings", advice.warnings},
              {"remarks", comparisonRemarks(comparison)}};
    for (const ComparedOption& option : comparison.options)
        json["options"].push_back(optionJson(option));
    if (const auto advised = recommend(pipeline, review, comparison.grace)) {
        json["recommendation"] = {{"policy", nameOf(advised->pipeline.policy)},
                                  {"emit", nameOf(advised->pipeline.emitMode)},
                                  {"grace_seconds", secondsJson(advised->pipeline.graceInForce())},
                                  {"diverts", advised->pipeline.diverts()},
                                  {"promise", advice.promise},
                                  {"reasons", advice.reasons}};
    }
    return jsonText(json);
}

} // namespace tideline
