// What the Narrator says about a step of the replay: the watermark, a timer or the flush.

#include "core/report/text/narration.h"

#include "core/base/text.h"
#include "core/report/text/incident_text.h"

#include <fmt/format.h>

#include <algorithm>

namespace tideline {
namespace {

/// What moves the watermark between two rows.
Narration timerOf(const PipelineSettings& pipeline) {
    if (!pipeline.watermarks.empty())
        return {"The recording", " goes on."};
    if (pipeline.batchEvery)
        return {"Spark's trigger", fmt::format(" fires, as it does every {}.", inWords(*pipeline.batchEvery))};
    if (pipeline.watermarkEvery)
        return {"The watermark's timer",
                fmt::format(" fires, as it does every {}.", inWords(*pipeline.watermarkEvery))};
    if (pipeline.watermarkFrom == WatermarkFrom::Clock)
        return {"The clock", " moves on."};
    return {"A partition goes idle", fmt::format(" after {} of silence and stops holding the watermark back.",
                                                 inWords(pipeline.idleAfter.value_or(Duration{})))};
}

/// Empty if the job corrects nothing there.
std::string jobOutcome(const Replay& replay, Position position) {
    const auto made = replay.recomputation.between(replay.watermarks().previous(position), position);
    std::size_t added = 0;
    for (const RevisionId id : made)
        added += replay.recomputation[id].added.size();
    return made.empty() ? ""
                        : fmt::format(" corrects {}, adding {}.", counted(made.size(), windowNoun(replay.pipeline)),
                                      counted(added, "missed event"));
}

} // namespace

Narrator::Narrator(const Replay& replay, const AsOfIndex& asOf, TimeWriter times)
    : replay_(replay), log_(*replay.log), asOf_(asOf), times_(std::move(times)), noun_(windowNoun(replay.pipeline)) {}

std::string Narrator::runOutcome(Position position) const {
    const JobRun& run = *replay_.lastRunBy(position);
    const std::string effects = effectsAt(position);
    const bool looksBack = !run.backfill && replay_.epochs[run.epoch].settings.lookback != endless;
    return fmt::format(
        " It {}{}.",
        looksBack ? fmt::format("looks at the {}s that end after {}, and ", noun_, times_.time(run.endsAfter)) : "",
        effects.empty() ? "finds nothing new" : effects);
}

std::string Narrator::aftermathOf(const Incident& incident) const {
    if (replay_.isBatch())
        return incident.restarts() ? "" : runOutcome(incident.position);
    if (incident.restarts())
        return " The watermark is never restored, so for now no event is late.";
    const std::string job = jobOutcome(replay_, incident.position);
    return job.empty() ? " It finds nothing to correct." : " It" + job;
}

Narration Narrator::secondReading(Rereading again, Position position) const {
    const Position taking = replay_.watermarks().ofStep(again.step);
    const Fate fate = std::ranges::find(replay_.secondReadingsOf(again.row), taking, &SecondReading::position)->fate;
    const std::string name = eventName(log_, again.row);
    std::string text = fmt::format(" is read again. It happened at {}, and ", times_.time(log_.eventTime[again.row]));
    if (const std::string effects = effectsAt(taking); isTaken(fate))
        text += effects.empty() ? "is taken." : "is taken, which " + effects + ".";
    else if (isRefused(fate))
        text += fate == Fate::Diverted ? "goes to the repair channel." : "is dropped.";
    else
        text += fate == Fate::Unselected ? "is not selected." : "a guard rejects it.";
    return {log_.idColumns.empty() ? capitalised(name) : name,
            text + (position == taking ? "" : consequences(position)), fate};
}

Narration Narrator::at(Position position) const {
    const WatermarkTrace& watermarks = replay_.watermarks();
    const std::optional<Row> row = position.lastRow();
    if (position == Position{})
        return {"", log_.size() == 0    ? "The log has no events."
                    : replay_.isBatch() ? "Nothing has arrived yet."
                                        : "Nothing has arrived yet, so there is no watermark."};
    if (watermarks.isFlush(position)) {
        const auto entries = entriesAt(replay_.ledger, position);
        const std::string job = jobOutcome(replay_, position);
        return {"The log ends.", fmt::format(" The {} closes {} that could still change in production.{}",
                                             replay_.isBatch() ? "next run comes with the flush, which" : "flush",
                                             counted(countOf(entries, Change::Final), noun_),
                                             job.empty() ? "" : " The recompute job's next run" + job)};
    }
    const std::vector<Incident>& incidents = replay_.incidents();
    if (const auto incident = std::ranges::find(incidents, position, &Incident::position); incident != incidents.end())
        return {"The job", IncidentWriter{replay_.pipeline, log_, times_}.deeds(*incident) + aftermathOf(*incident)};
    if (const std::optional<Rereading> again = watermarks.rereadingAt(position))
        return secondReading(*again, position);
    if (watermarks.isJobRun(position) && replay_.isBatch())
        return {"The job", " runs." + runOutcome(position)};
    if (watermarks.isJobRun(position)) {
        const std::string job = jobOutcome(replay_, position);
        return {"The recompute job", job.empty() ? " runs, and finds nothing to correct." : " runs and" + job};
    }
    if (watermarks.isPaneTimer(position)) {
        const std::string effects = effectsAt(position);
        return {"A trigger's timer",
                effects.empty() ? " would be due, but none is running." : " is due, which " + effects + "."};
    }
    if (watermarks.isTimer(position)) {
        Narration timer = timerOf(replay_.epochAt(position).settings);
        timer.rest += consequences(position);
        return timer;
    }
    return event(*row);
}

void Narrator::addPanes(std::span<const LedgerEntry> entries, std::vector<std::string>& effects) const {
    for (const Timing timing : {Timing::Early, Timing::OnTime, Timing::Late}) {
        std::vector<const Revision*> panes;
        for (const auto& [at, id, change] : entries) {
            if ((change == Change::Publish || change == Change::Restate) && replay_.history[id].timing == timing)
                panes.push_back(&replay_.history[id]);
        }
        const std::string noun = std::string(tideline::nameOf(timing)) + " pane";
        if (panes.size() > 1)
            effects.push_back("fires " + counted(panes.size(), noun));
        else if (!panes.empty())
            effects.push_back(fmt::format("fires {} {} of {}{}", timing == Timing::Late ? "a" : "an", noun,
                                          times_.span(panes.front()->window), ofKey(panes.front()->key)));
    }
}

std::string Narrator::effectsAt(Position position) const {
    const auto entries = entriesAt(replay_.ledger, position);
    const auto what = [&](Change change) {
        if (countOf(entries, change) > 1)
            return counted(countOf(entries, change), noun_);
        const Revision& revision = replay_.history[std::ranges::find(entries, change, &LedgerEntry::change)->revision];
        return times_.span(revision.window) + ofKey(revision.key);
    };
    std::vector<std::string> effects;
    if (countOf(entries, Change::Retract) > 0)
        effects.push_back("retracts " + what(Change::Retract));
    if (replay_.pipeline.hasTimings()) {
        addPanes(entries, effects);
    } else {
        if (countOf(entries, Change::Publish) > 0)
            effects.push_back("publishes " + what(Change::Publish));
        if (countOf(entries, Change::Restate) > 0)
            effects.push_back("restates " + what(Change::Restate));
    }
    // With no grace every publication is final at once, which the promise already says.
    const auto& trigger = replay_.epochAt(position).trigger;
    const bool sameBreath = !trigger.hasProvisionalPhase() && trigger.firing() != Firing::EveryBatch &&
                            !replay_.isBatch() && !effects.empty();
    if (countOf(entries, Change::Final) > 0 && !sameBreath)
        effects.push_back("makes " + what(Change::Final) + " final");
    return absl::StrJoin(effects, " and ");
}

std::string Narrator::consequences(Position step) const {
    const std::string effects = effectsAt(step);
    const Instant watermark = replay_.watermarks().valueAt(step);
    std::vector<std::string> causes;
    if (replay_.epochAt(step).trigger.hasMicroBatches())
        causes.emplace_back(replay_.pipeline.batchEvery ? "a micro-batch runs" : "the micro-batch ends");
    if (const std::optional<Row> row = step.lastRow(); row && replay_.watermarks().streamTimes())
        causes.push_back(fmt::format("the stream time of partition {} moves to {}",
                                     printable(log_.partitions.text(log_.partitions.ids[*row])),
                                     times_.time(log_.eventTime[*row])));
    else if (watermark != replay_.watermarks().valueAfter(step.steps - 1))
        causes.push_back("the watermark moves to " + times_.time(watermark));
    if (causes.empty())
        return " The watermark stays where it is.";
    return fmt::format(" {}{}.", capitalised(absl::StrJoin(causes, " and ")),
                       effects.empty() ? "" : ", which " + effects);
}

Narration Narrator::at(Position position, std::size_t figure) const {
    constexpr std::size_t maxNamed = 2;
    const RevisionHistory& history = replay_.history;
    Narration said = at(position);
    std::vector<RevisionId> published;
    for (const LedgerEntry& entry : entriesBetween(replay_.ledger, replay_.watermarks().previous(position), position)) {
        if (entry.change == Change::Publish || entry.change == Change::Restate)
            published.push_back(entry.revision);
        if (published.size() > maxNamed)
            return said;
    }
    const auto valueOf = [&](RevisionId id) {
        return amountText(replay_.figures[figure].value(history.accumulatorsOf(id)[figure]));
    };
    for (const RevisionId id : published) {
        std::vector<std::string> before;
        std::ranges::transform(history.replaced[id], std::back_inserter(before), valueOf);
        said.rest += fmt::format(
            " The {} figure{} is {}{}.", replay_.pipeline.figures[figure].name,
            published.size() > 1 ? " in " + times_.span(history[id].window) + ofKey(history[id].key) : "", valueOf(id),
            before.empty()
                ? ""
                : ", in place of " + (before.size() == 2 ? absl::StrJoin(before, " and ") : listed(before, 4)));
    }
    return said;
}

} // namespace tideline
