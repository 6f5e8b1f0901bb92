#include "core/analysis/explain/evidence.h"

#include "core/analysis/consumer/materialized_view.h"
#include "core/base/parallel/parallel.h"

#include <algorithm>
#include <map>

namespace tideline {

std::vector<Sighting> findSightings(const Replay& replay, const FigureSelection& selection, Decimal value,
                                    Consumer preferred, const Progress& progress) {
    std::vector<Consumer> consumers{Consumer::Retract, Consumer::Upsert, Consumer::Append};
    std::ranges::stable_partition(consumers, [preferred](Consumer consumer) { return consumer == preferred; });
    std::vector<Sighting> exact;
    std::vector<Sighting> rounded;
    std::vector<Sighting> nearest;
    for (const Consumer consumer : consumers) {
        const StepSeries held = heldSeries(replay, selection, consumer, progress);
        for (std::size_t i = 0; i < held.size(); ++i) {
            const std::optional<Decimal> shown = held.value(i);
            if (!shown)
                continue;
            const Sighting sighting{consumer, *shown, held.position(i),
                                    i + 1 < held.size() ? std::optional(held.position(i + 1)) : std::nullopt};
            if (*shown == value)
                exact.push_back(sighting);
            else if (roundsTo(*shown, value, value.scale))
                rounded.push_back(sighting);
            else if (nearest.empty() || magnitudeOf(*shown - value) < magnitudeOf(nearest.front().value - value))
                nearest = {sighting};
        }
    }
    if (!exact.empty())
        return exact;
    return rounded.empty() ? nearest : rounded;
}

ChangeOutlook outlookOf(const Replay& replay, const AsOfIndex& asOf, const FigureSelection& selection,
                        Position position, const Progress& progress) {
    if (replay.watermarks().isFlush(position))
        position = replay.watermarks().previous(position);
    const auto& trigger = replay.epochAt(position).trigger;
    const Instant watermark = replay.watermarks().valueAt(position, selection.key);
    const PipelineSettings& pipeline = replay.epochAt(position).settings;
    const bool bounded = selection.period.end != allTime.end && pipeline.graceInForce() != endless;

    // A window that has no event yet can still appear, so the last one that could start in the period counts too.
    Instant lastEnd = bounded ? WindowAssigner(pipeline).lastEnd(selection.period.end - Duration(1)) : allTime.start;
    ChangeOutlook outlook;
    // A session that starts in the period can live on long after it.
    const Instant oldestLive = std::max(selection.period.start, replay.closedUpTo(position, selection.key));
    const Span live{oldestLive, std::max(selection.period.end, oldestLive + Duration(1))};
    constexpr KeyId keysPerTask = 4096;
    const std::pair<KeyId, KeyId> keys = selection.keysAmong(replay.watermarked->rowsByKey().groups());
    const std::size_t tasks = (keys.second - keys.first + keysPerTask - 1) / keysPerTask;
    parallelInOrder(tasks, progress, "Looking ahead", [&](std::size_t task) -> OrderedStep {
        const auto first = static_cast<KeyId>(keys.first + task * keysPerTask);
        return [&, found = asOf.unfinished(first, std::min(first + keysPerTask, keys.second), live, position)] {
            for (const WindowState& state : found) {
                if (!selection.selects(state.key, state.window))
                    continue;
                ++outlook.unfinished;
                lastEnd = std::max(lastEnd, state.window.end);
            }
        };
    });
    if (bounded) {
        outlook.finalAt = trigger.closesAt(lastEnd);
        outlook.canChange = outlook.unfinished > 0 || (replay.isBatch() ? replay.closedUpTo(position, {}) < lastEnd
                                                                        : trigger.isOpen(lastEnd, watermark));
        if (const std::optional<Duration> lookback = pipeline.lookback;
            lookback && replay.log->size() > 0 && (outlook.canChange || !replay.isBatch())) {
            // A final session can end later than any that is still open.
            for (const Revision& revision : replay.history.revisions.items) {
                if (revision.published <= position && selection.selects(revision.key, revision.window))
                    lastEnd = std::max(lastEnd, revision.window.end);
            }
            if (replay.isBatch() || replay.timeOf(position) < lastEnd + *lookback) {
                outlook.recomputedUntil = lastEnd + *lookback;
                outlook.canChange = true;
            }
        }
    }
    return outlook;
}

std::vector<EventGroup> groupEvents(const Replay& replay, const FigureSelection& selection, const Cause& cause,
                                    std::span<const Row> rows, const std::string& column, const Progress& progress) {
    std::map<std::string, EventGroup> byValue;
    std::size_t done = 0;
    for (const Row row : rows) {
        progress.tick("Grouping", done++, rows.size());
        EventGroup& group =
            byValue[replay.log->source->cell(replay.log->sourceOffset[replay.log->versionOf(row)], column)];
        ++group.events;
        group.worth = group.worth + worthOf(replay, selection, row, cause).value_or(Decimal{});
    }
    std::vector<EventGroup> groups;
    groups.reserve(byValue.size());
    for (const auto& [value, group] : byValue)
        groups.push_back({value, group.events, group.worth});
    std::ranges::stable_sort(groups, std::greater(), [](const EventGroup& group) { return magnitudeOf(group.worth); });
    return groups;
}

bool repeatsId(const EventLog& log, Row row) {
    return std::ranges::binary_search(log.repeatedIds, row, {}, &RepeatedId::row);
}

std::vector<RevisionId> lineageOf(const RevisionHistory& history, RevisionId id) {
    while (history[id].outcome == Outcome::Restated || history[id].outcome == Outcome::Retracted ||
           history[id].reopened)
        id = history[id].successor;
    std::vector<RevisionId> lineage{id};
    for (std::size_t i = 0; i < lineage.size(); ++i) {
        const std::span<const RevisionId> replaced = history.replaced[lineage[i]];
        lineage.insert(lineage.end(), replaced.begin(), replaced.end());
    }
    std::erase_if(lineage, [&history](RevisionId each) { return history[each].outcome == Outcome::Empty; });
    std::ranges::sort(lineage, {}, [&history](RevisionId each) {
        return std::tuple(history[each].published, history[each].window, each);
    });
    return lineage;
}

} // namespace tideline
