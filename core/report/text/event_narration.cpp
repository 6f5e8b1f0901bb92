// What the Narrator says about an event: where it went, and why.

#include "core/report/text/narration.h"

#include "core/base/text.h"
#include "core/engine/window/window_assigner.h"
#include "core/settings/engines.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace tideline {

Narration Narrator::event(Row row) const {
    if (log_.isFirstHalf(row))
        return event(Row{row.index + 1});
    const std::string name = log_.idColumns.empty() ? capitalised(eventName(log_, row)) : eventName(log_, row);
    const Position after = replay_.watermarks().after(row);
    const std::string moved = after == replay_.watermarks().takingOf(row) ? "" : consequences(after);
    if (log_.changeOf(row) != RecordChange::Insert)
        return {name, versionChange(row) + moved, replay_.fates[row]};
    std::string text = " happened at " + times_.time(log_.eventTime[row]);
    if (!log_.clientTime.empty() && log_.clientTime[row] != log_.eventTime[row])
        text += fmt::format(" ({} by the client's clock)", times_.time(log_.clientTime[row]));
    if (log_.delayOf(row) != Duration::zero())
        text += fmt::format(" and {} at {}", log_.report.arrivalAssumed ? "is assumed to arrive" : "arrived",
                            times_.time(log_.arrivalTime[row]));
    text += ". " + fateOf(row);
    const std::vector<Miss>& lost = replay_.recomputation.neverCorrected;
    if (!lost.empty()) {
        WindowAssigner(replay_.pipeline).forEachWindow(log_.eventTime[row], [&, said = false](Span window) mutable {
            if (replay_.recomputation.neverReaches({window, row}) && !std::exchange(said, true))
                text += " It is beyond the job's lookback, and is never corrected.";
        });
    }
    return {name, text + moved, replay_.fates[row]};
}

std::string Narrator::reason(Row row) const {
    const auto [epoch, position, watermark] = replay_.judgementOf(row);
    const PipelineSettings& pipeline = epoch.settings;
    const auto limit = [](std::optional<Duration> setting) { return inWords(setting.value_or(Duration{})); };
    switch (replay_.fates[row]) {
    case Fate::Future:
        return fmt::format("it is dated {} after its arrival, and the limit is {}", inWords(-log_.delayOf(row)),
                           limit(pipeline.maxAhead));
    case Fate::TooOld: return "it is dated before " + times_.time(log_.notBefore[row]);
    case Fate::Duplicate:
        if (log_.hasRecords())
            return "it is a retry or an outdated version, or deletes nothing";
        return "its id had already passed" + (pipeline.dedupe == endless ? "" : " within " + limit(pipeline.dedupe));
    case Fate::Stale:
        return fmt::format("it took {} to arrive, and the limit is {}", inWords(log_.delayOf(row)),
                           limit(pipeline.staleAfter));
    case Fate::Skipped: return "it arrived while the job was down";
    default: break;
    }
    if (replay_.isBatch())
        return isRefused(replay_.fates[row]) || replay_.fates[row] == Fate::PartlyLate
                   ? fmt::format("no run after its arrival looks back as far as its {}", noun_)
                   : "";
    const std::optional<WindowState> missed = asOf_.missedBy(row);
    if (!missed)
        return {};
    switch (epoch.trigger.whyRefused(missed->window.end, watermark)) {
    case Refusal::GapBehindWatermark:
        return fmt::format("its own session had closed by the watermark {}, which {} tests before it joins sessions",
                           times_.time(watermark), titleOf(pipeline.engine));
    case Refusal::BehindWatermark:
        return fmt::format("it is {} behind the watermark", inWords(watermark - log_.eventTime[row]));
    case Refusal::WindowClosed: break;
    }
    if (missed->status == Status::NeverPublished)
        return fmt::format("its {} would have closed before the watermark {}", noun_, times_.time(watermark));
    return nameOf(missed->key, missed->window) + " was already final";
}

std::string Narrator::fateOf(Row row) const {
    const Fate fate = replay_.fates[row];
    const auto deciding = std::ranges::find_if(replay_.secondReadingsOf(row), &SecondReading::decides);
    if (deciding != replay_.secondReadingsOf(row).end())
        return fmt::format("It is read again after a restart at {}, and only then {}.",
                           times_.time(replay_.timeOf(deciding->position)),
                           isRefused(fate) ? "is it too late"
                           : isTaken(fate) ? "is it taken"
                                           : "is it judged");
    if (fate == Fate::Skipped)
        return "The job is down, and never reads it.";
    if (std::ranges::count(replay_.history.failures, row) > 0)
        return "It would merge a restored session into one that is already too late. Flink fails here; the replay "
               "refuses the event and goes on.";
    if (replay_.isBatch() && isTaken(fate))
        return "It waits for a run of the job to count it.";
    if (fate == Fate::Unselected)
        return "It is not selected, so it joins no " + noun_ + ".";
    if (isGuarded(fate))
        return fmt::format("A guard rejects it: {}.", reason(row));
    if (isRefused(fate))
        return fmt::format("{}, so it {}.", capitalised(reason(row)),
                           fate == Fate::Diverted ? "goes to the repair channel" : "is dropped and counted");
    if (fate == Fate::PartlyLate)
        return fmt::format("{}, but later windows take it, so it reaches no repair channel.", capitalised(reason(row)));
    const bool splits = std::ranges::count(replay_.history.splitters, row) > 0;
    return takingOf(row) + (splits ? " That touches a session that is final and forgotten: a split session." : "");
}

std::string Narrator::takingOf(Row row) const {
    const Fate fate = replay_.fates[row];
    const KeyId key = log_.keyOf(row);
    const Instant time = log_.eventTime[row];
    const Position now = replay_.watermarks().takingOf(row);
    const auto& trigger = replay_.epochAt(now).trigger;
    const auto entries = entriesAt(replay_.ledger, now);
    if (replay_.pipeline.hasTimings() && (!entries.empty() || trigger.firing() == Firing::ByPanes))
        return joiningOfPane(row);
    if (countOf(entries, Change::Final) > 0)
        return fmt::format("The watermark has reached its end but not passed it, so Kafka Streams still opens {}, "
                           "which publishes and is final at once.",
                           nameOf(key, replay_.history[entries.back().revision].window));
    if (trigger.firing() == Firing::EveryBatch) {
        std::vector<Span> spans;
        WindowAssigner(replay_.pipeline).forEachWindow(time, [&spans](Span span) { spans.push_back(span); });
        return fmt::format("It joins {}, to be published when the micro-batch ends.",
                           spans.size() == 1 ? nameOf(key, spans.front()) : counted(spans.size(), noun_));
    }
    const std::size_t published = entries.size() - countOf(entries, Change::Retract);
    if (published > 1)
        return fmt::format("It joins {}, which publish at once.", counted(published, noun_));
    if (published == 1)
        return correction(replay_.history[entries.back().revision]);

    std::vector<WindowState> around = asOf_.windows(key, {time, time + Duration(1)}, now);
    const bool reopens = std::ranges::count(around, Status::Provisional, &WindowState::status) > 0;
    std::erase_if(around, [](const WindowState& state) { return state.status != Status::Open; });
    const std::string start = fate == Fate::OnTime ? "It" : "It is behind the watermark, but";
    if (around.size() != 1)
        return fmt::format("{} joins {}.", start, counted(around.size(), "open " + noun_));
    const std::string name = nameOf(key, around.front().window);
    if (reopens || (fate == Fate::InGrace && !trigger.waitsForClose()))
        return fmt::format("It reopens a published session, which will be retracted when {} replaces it.", name);
    if (around.front().events == 1)
        return fmt::format("{} opens {}.", start, name);
    return fmt::format("{} joins {}{}.", start, name, fate == Fate::OnTime ? "" : ", which is still open");
}

std::string Narrator::joiningOfPane(Row row) const {
    const Position now = replay_.watermarks().takingOf(row);
    const char* start = replay_.fates[row] == Fate::OnTime ? "It" : "It is behind the watermark, but";
    if (const std::string effects = effectsAt(now); !effects.empty())
        return fmt::format("{} is taken, which {}.", start, effects);
    const Instant time = log_.eventTime[row];
    std::set<Span> windows;
    for (const WindowState& state : asOf_.windows(log_.keyOf(row), {time, time + Duration(1)}, now)) {
        if (state.status == Status::Open || state.status == Status::Provisional)
            windows.insert(state.window);
    }
    const bool one = windows.size() == 1 || (!windows.empty() && WindowAssigner(replay_.pipeline).merges());
    return fmt::format("{} joins {}, and waits for the next pane.", start,
                       one ? nameOf(log_.keyOf(row), std::ranges::max(windows, {}, &Span::length))
                           : counted(windows.size(), noun_));
}

std::string Narrator::correction(const Revision& revision) const {
    const std::size_t replaced = replay_.history.replaced[replay_.history.idOf(revision)].size();
    const std::string name = nameOf(revision.key, revision.window);
    if (revision.restates && !revision.startsOver)
        return fmt::format("It falls in {}, which was published and is now restated with {}.", name,
                           counted(revision.events, "event"));
    if (const auto old = replay_.history.replaced[replay_.history.idOf(revision)]; replay_.history.continues(revision))
        return fmt::format("It opens {} afresh, since the job has forgotten it. Consumers get {} in place of {}.", name,
                           counted(revision.events, "event"), grouped(replay_.history[old.front()].events));
    if (replaced == 0) {
        const bool overdue = revision.window.end <= replay_.watermarks().valueAt(revision.published, revision.key);
        return fmt::format("It opens {}, which {}publishes at once.", name, overdue ? "is overdue and " : "");
    }
    if (replaced == 1)
        return fmt::format("It stretches a published session, which is retracted and replaced by {}.", name);
    if (replaced == 2)
        return fmt::format("It falls between two published sessions{}: both are retracted and replaced by one.",
                           ofKey(revision.key));
    return fmt::format("It joins {} published sessions{}: all are retracted and replaced by one.", replaced,
                       ofKey(revision.key));
}

std::string fateLabel(Fate fate) {
    constexpr std::array<const char*, fateCount> labels{"On time",
                                                        "Behind, still taken",
                                                        "Late, within grace",
                                                        "Partly late",
                                                        "Late, dropped",
                                                        "Late, diverted",
                                                        "From the future",
                                                        "Too old",
                                                        "Duplicate",
                                                        "Stale",
                                                        "Not selected",
                                                        "Never read"};
    return labels[static_cast<std::size_t>(fate)];
}

} // namespace tideline
