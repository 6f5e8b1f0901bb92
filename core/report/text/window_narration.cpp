// What the Narrator says about a window: its name, its status and its figures.

#include "core/report/text/narration.h"

#include "core/analysis/lookup/job_history.h"
#include "core/base/text.h"

#include <fmt/format.h>

namespace tideline {

std::string Narrator::ofKey(KeyId key) const {
    return log_.keyColumns.empty() ? "" : " of " + keyText(log_, key);
}

std::string Narrator::nameOf(KeyId key, Span window) const {
    return fmt::format("the {} {}{}", noun_, times_.span(window), ofKey(key));
}

std::string Narrator::statusOf(const WindowState& state, Position position) const {
    const auto& trigger = replay_.epochAt(position).trigger;
    const Instant end = state.window.end;
    const auto reaches = [&](Instant watermark) {
        return watermark - end == endless ? "the log ends" : "the watermark reaches " + times_.time(watermark);
    };
    const std::optional<Duration> lookback = replay_.epochAt(position).settings.lookback;
    const auto reach = [&] { return lookback == endless ? "for ever" : "until " + times_.time(end + *lookback); };
    if (replay_.isBatch() && state.status <= Status::Final) {
        return state.status == Status::Open          ? "Open: no run has published it yet."
               : state.status == Status::Provisional ? "Provisional: a run can rewrite it " + reach() + "."
                                                     : "Final: only a backfill can change it.";
    }
    switch (state.status) {
    case Status::Open:
        if (trigger.firing() == Firing::ByPanes)
            return "Open: it has not fired a pane yet.";
        return "Open: it publishes when " +
               (trigger.firing() == Firing::EveryBatch ? "the micro-batch ends" : reaches(trigger.firesAt(end))) + ".";
    case Status::Provisional: return "Provisional: it can change until " + reaches(trigger.closesAt(end)) + ".";
    case Status::Flushed: return "Flushed by the end of the log; in production it could still change.";
    case Status::NeverPublished: return "Never published: all its events came too late.";
    case Status::Retracted:
        return "Retracted at " + times_.time(replay_.timeOf(state.changed)) +
               (log_.hasRecords() ? ", because it lost its last record." : ", because its bounds changed.");
    default: break;
    }
    if (lookback)
        return "Final for the stream; the recompute job can correct it " + reach() + ".";
    return replay_.incidents().empty() ? "Final: it will never change again."
                                       : "Final: only a restart or a backfill can change it.";
}

std::vector<std::string> Narrator::window(const WindowState& state, Position position) const {
    std::vector<std::string> lines{capitalised(nameOf(state.key, state.window).substr(4)), statusOf(state, position)};
    if (state.revision) {
        const auto accumulators = replay_.history.accumulatorsOf(*state.revision);
        const auto pane = replay_.history.paneOf(*state.revision);
        if (replay_.pipeline.hasTimings())
            lines.push_back(
                fmt::format("Its last pane was {}.", tideline::nameOf(replay_.history[*state.revision].timing)));
        for (std::size_t i = 0; i < replay_.figures.size(); ++i) {
            const std::string own = replay_.pipeline.discards()
                                        ? " (" + amountText(replay_.figures[i].value(pane[i])) + " in that pane)"
                                        : "";
            lines.push_back(fmt::format("{}: {}{}", replay_.pipeline.figures[i].name,
                                        amountText(replay_.figures[i].value(accumulators[i])), own));
        }
        if (isCountedAfresh(replay_, state))
            lines.emplace_back("Reopened: a restart made the job forget it, so it lacks its first events.");
        if (replay_.history[*state.revision].split)
            lines.emplace_back("Split session: it touches one that was already final.");
    } else if (state.events > 0) {
        lines.push_back(counted(state.events, "event") + " so far");
    }
    if (state.missed > 0)
        lines.push_back("Missed " + counted(state.missed, "event"));
    return lines;
}

} // namespace tideline
