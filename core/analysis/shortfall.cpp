#include "core/analysis/shortfall.h"

#include "core/analysis/holdings.h"
#include "core/analysis/window_state.h"
#include "core/base/radix_sort.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/inlined_vector.h>

#include <algorithm>
#include <map>

namespace tideline {
namespace {

/// The windows that stand at the end of a replay, as refused events are applied to them one by one.
class Repairs {
public:
    Repairs(const Replay& replay, const Subject& subject, Total& total)
        : replay_(replay), subject_(subject), total_(total), rule_(replay.pipeline) {}

    void apply(Row row) {
        const KeyId key = replay_.log->keyOf(row);
        Windows& windows = windowsOf(key);
        rule_.forEachWindow(replay_.log->eventTime[row], [&](Span span) {
            if (!staysMissed(replay_, row, span))
                return;
            Repaired repaired{span};
            repaired.tallies.resize(replay_.figures.size());
            for (std::size_t i = 0; i < replay_.figures.size(); ++i) {
                if (replay_.figures[i].counts(row))
                    repaired.tallies[i] = replay_.figures[i].tallyOf(row);
            }
            // Ordered by end, so the first that reaches the event is the first that can join it.
            auto other = windows.lower_bound(rule_.merges() ? span.start : span.end);
            while (other != windows.end() && other->second.window.start <= (rule_.merges() ? span.end : span.start)) {
                if (rule_.merges() && !rule_.touch(other->second.window, span)) {
                    ++other;
                    continue;
                }
                count(key, other->second, -1);
                absorb(repaired, other->second);
                other = windows.erase(other);
            }
            count(key, repaired, 1);
            if (total_.needsEvents() && subject_.selects(key, repaired.window))
                total_.addEvent(row, 1);
            const Instant end = repaired.window.end;
            windows.emplace(end, std::move(repaired));
        });
    }

private:
    struct Repaired {
        Span window;
        absl::InlinedVector<Tally, 2> tallies;
    };
    using Windows = std::multimap<Instant, Repaired>;

    Windows& windowsOf(KeyId key) {
        const auto [entry, isNew] = byKey_.try_emplace(key);
        for (const RevisionId id : isNew ? servedAtEnd(replay_, key) : std::vector<RevisionId>()) {
            const Edition served = editionOf(replay_, id);
            entry->second.emplace(served.window.end,
                                  Repaired{served.window, {served.tallies.begin(), served.tallies.end()}});
        }
        return entry->second;
    }

    void absorb(Repaired& into, const Repaired& other) const {
        into.window = hullOf(into.window, other.window);
        for (std::size_t i = 0; i < replay_.figures.size(); ++i)
            replay_.figures[i].merge(into.tallies[i], other.tallies[i]);
    }

    void count(KeyId key, const Repaired& repaired, int sign) {
        if (!total_.needsEvents() && subject_.selects(key, repaired.window))
            total_.addWindow(key, repaired.window, {repaired.tallies.data(), repaired.tallies.size()}, sign);
    }

    const Replay& replay_;
    const Subject& subject_;
    Total& total_;
    WindowRule rule_;
    absl::flat_hash_map<KeyId, Windows> byKey_;
};

} // namespace

void addSettled(Total& total, const Settled& settled, std::size_t index) {
    const SettledWindow& window = settled.windows[index];
    if (!total.needsEvents()) {
        total.addWindow(window.key, window.window, settled.talliesOf(index), 1);
        return;
    }
    for (const Row row : settled.rowsOf(window))
        total.addEvent(row, 1);
}

std::size_t settledWindowHolding(const Settled& settled, KeyId key, Span window) {
    const auto past = std::ranges::upper_bound(settled.windows, std::pair(key, window.start), {},
                                               [](const auto& each) { return std::pair(each.key, each.window.start); });
    return static_cast<std::size_t>(past - settled.windows.begin()) - 1;
}

std::optional<Decimal> settledValue(const Settled& settled, const Subject& subject) {
    Total total(settled.figures, subject);
    for (std::size_t i = 0; i < settled.windows.size(); ++i) {
        if (subject.selects(settled.windows[i].key, settled.windows[i].window))
            addSettled(total, settled, i);
    }
    return total.value();
}

Series settledSoFar(const Settled& settled, const Intake& intake, const Subject& subject) {
    std::vector<std::pair<Instant, std::size_t>> byEnd;
    for (std::size_t i = 0; i < settled.windows.size(); ++i) {
        if (subject.selects(settled.windows[i].key, settled.windows[i].window))
            byEnd.emplace_back(settled.windows[i].window.end, i);
    }
    radixSort(byEnd, [](const auto& entry) { return rankOf(entry.first); });
    Total total(settled.figures, subject);
    Series series(total.value());
    for (std::size_t i = 0; i < byEnd.size(); ++i) {
        for (const auto& coming : upcoming(byEnd, i)) {
            touch(settled.windows[coming.second]);
            touchEnds(settled.talliesOf(coming.second));
        }
        const auto [end, index] = byEnd[i];
        const std::optional<Position> due = intake.staircase.reaching(end);
        if (!due)
            break;
        addSettled(total, settled, index);
        series.set(*due, total.value());
    }
    return series;
}

Series recoverable(const Replay& replay, const Subject& subject, const Progress& progress) {
    Holdings holdings(replay, subject, progress);
    holdings.holdWhatStands();
    const std::optional<Decimal> published = holdings.total().value();
    Repairs repairs(replay, subject, holdings.total());
    Series repaired(published);
    for (Row row; row.index < replay.log->size(); ++row.index) {
        progress.tick("Applying repairs", row.index, replay.log->size());
        if (isRefused(replay.fates[row]) && subject.key.value_or(replay.log->keyOf(row)) == replay.log->keyOf(row)) {
            repairs.apply(row);
            repaired.set(replay.staircase().takingOf(row), holdings.total().value());
        }
    }
    return difference(repaired, Series(published));
}

} // namespace tideline
