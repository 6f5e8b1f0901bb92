#include "core/analysis/match/export_rows.h"

#include "core/engine/window/window_assigner.h"

#include <fmt/format.h>
#include <numeric>

namespace tideline {

using namespace std::chrono_literals;

std::vector<KeyValues> keyValuesOf(const EventLog& log) {
    std::vector<KeyValues> columns(log.keyColumns.begin(), log.keyColumns.end());
    for (KeyId key = 0; key < log.keys.distinct(); ++key)
        addKey(columns, log.keys.text(key));
    return columns;
}

ExportRows::ExportRows(const Replay& replay, const PublishedTable& table, const ColumnParts& parts,
                       std::span<const KeyValues> keys, Grid grid, const Progress& progress)
    : replay_(replay), table_(table), parts_(parts), grid_(grid),
      byEnd_(grid == Grid{} && WindowAssigner(replay.pipeline).cumulates()) {
    addListed(keys);
    const auto add = [&](RevisionId of, const Publication& publication) {
        const std::optional<std::size_t> row = rowOf(emittedResultOf(replay, of));
        if (!row)
            leavesWindowsOut = leavesWindowsOut || replay.recomputation.holds(of) ||
                               (stands(replay.history[of].outcome) && !replay.history[of].reopened);
        else if (std::vector<Publication>& list = publications[*row]; list.empty() || list.back().id != publication.id)
            list.push_back(publication);
    };
    forEachPublication(replay, replay.end(), progress, [&](const Publication& publication) {
        // A run folder keeps the job's corrections in a file of their own.
        if (table.isRunOutput && replay.recomputation.holds(publication.id))
            return;
        add(publication.id, publication);
        for (const RevisionId old : replay.pipeline.window.isSession()
                                        ? emittedResultOf(replay, publication.id).replaced
                                        : std::span<const RevisionId>())
            add(old, publication);
    });
}

void ExportRows::addListed(std::span<const KeyValues> keys) {
    const EventLog& log = *replay_.log;
    const std::vector<Span> periods = periodsOf(table_, grid_, replay_.pipeline.reportZone);
    requireOverlap(table_, periods, eventTimesOf(log));
    const auto isShort = [this](Span period) { return period.length() <= replay_.pipeline.window.size; };
    rowsOverlap_ = WindowAssigner(replay_.pipeline).overlaps() && !grid_.unit &&
                   2 * std::ranges::count_if(periods, isShort) >= std::ssize(periods);
    std::map<std::vector<std::string>, std::shared_ptr<KeyGroup>> groups;
    rows.reserve(parts_.rows.size());
    for (const std::size_t row : parts_.rows) {
        const std::vector<std::string> key = parts_.keyOf(table_, row, keys);
        std::shared_ptr<KeyGroup>& group = groups[key];
        if (!group && !key.empty())
            group = std::make_shared<KeyGroup>(KeyGroup{joinedCells(key)});
        addRow(table_.lines[row], group, periods[row]);
        periods_.push_back(periods[row]);
    }
    covered = std::accumulate(rows.begin(), rows.end(), rows.front().starts,
                              [](Span hull, const MatchedRow& row) { return hullOf(hull, row.starts); });
    std::ranges::sort(periods_);
    periods_.erase(std::unique(periods_.begin(), periods_.end()), periods_.end());
    lastStart = periods_.back().start;
    groupOfKey_.resize(log.keys.distinct());
    for (KeyId id = 0; id < groupOfKey_.size() && !parts_.keys.empty(); ++id) {
        const std::vector<std::string> cells = cellsOfKey(log.keys.text(id), keys.size());
        std::vector<std::string> key(parts_.keys.size());
        std::ranges::transform(parts_.keys, key.begin(), [&cells](const auto& pair) { return cells[pair.second]; });
        if (const auto found = groups.find(key); found != groups.end()) {
            found->second->keys.push_back(id);
            groupOfKey_[id] = found->second;
        }
    }
}

void ExportRows::addRow(std::uint32_t line, std::shared_ptr<const KeyGroup> group, Span period) {
    const Span starts = rowsOverlap_ ? Span{period.start, period.start + 1us} : period;
    places_.insert_or_assign(places_.end(), placeOf(group.get(), starts, period.end), rows.size());
    rows.push_back({line, std::move(group), period, starts});
}

ExportRows::Place ExportRows::placeOf(const KeyGroup* group, Span starts, Instant end) const {
    return {group, starts.start, byEnd_ ? end : allTime.end};
}

std::optional<std::size_t> ExportRows::rowOf(const EmittedResult& emitted) {
    const std::shared_ptr<const KeyGroup>& group = groupOfKey_[emitted.key];
    if (!covered.contains(emitted.window.start) || (!group && !parts_.keys.empty()))
        return std::nullopt;
    const auto later = places_.upper_bound(placeOf(group.get(), emitted.window, emitted.window.end));
    const std::size_t before = (later == places_.begin() ? later : std::prev(later))->second;
    if (const MatchedRow& row = rows[before];
        row.group == group && row.starts.contains(emitted.window.start) && (!byEnd_ || row.period == emitted.window))
        return before;
    addRow(0, group, periodHolding(emitted.window));
    return rows.size() - 1;
}

/// The period that the export would have had for a window.
Span ExportRows::periodHolding(Span window) const {
    const Zone& zone = replay_.pipeline.reportZone;
    const Span first = periods_.front();
    if (grid_.irregular)
        return {floorTo(window.start, grid_.length), floorTo(window.start, grid_.length) + grid_.length};
    if (rowsOverlap_)
        return window;
    if (const Span before = *std::prev(std::ranges::upper_bound(periods_, window.start, {}, &Span::start));
        before.contains(window.start))
        return before;
    const auto weekday = static_cast<Weekday>(
        std::chrono::weekday(std::chrono::floor<std::chrono::days>(zone.toLocal(first.start))).c_encoding());
    for (const CalendarUnit unit : {CalendarUnit::Day, CalendarUnit::Week, CalendarUnit::Month}) {
        if (zone.periodOf(first.start, unit, weekday) == first)
            return zone.periodOf(window.start, unit, weekday);
    }
    const Instant start = window.start - (window.start - first.start) % first.length();
    return {start, start + first.length()};
}

std::optional<Instant> ExportRows::otherEndOf(std::size_t row, Position position) const {
    const auto listed = publications.find(row);
    const std::optional<std::size_t> source = sourceOf(row);
    if (!source || table_.starts.empty() || table_.ends.empty() || listed == publications.end())
        return std::nullopt;
    const MatchedRow& own = rows[row];
    const WindowAssigner assigner(replay_.pipeline);
    std::optional<Span> last;
    for (const Publication& publication : listed->second) {
        const Span window = emittedResultOf(replay_, publication.id).window;
        if (publication.position <= position && own.starts.contains(window.start) &&
            (assigner.merges() || !last || window > last))
            last = window;
    }
    if (!last || (assigner.merges() && !grid_.irregular) || (assigner.countsTwice() && !rowsOverlap_))
        return std::nullopt;
    bool fits = last->end == own.period.end;
    if (grid_.irregular) {
        // A table may end a session at its last event, or at the last moment that it holds.
        const Instant shown = table_.instantOf(table_.ends[*source], replay_.pipeline.reportZone);
        fits = abs(last->end - shown) <= std::max<Duration>(grid_.length - 1us, 1ms) ||
               (!table_.isRunOutput && abs(assigner.endOfEvents(*last) - shown) < grid_.length);
    } else if (last->end < own.period.end && !table_.isRunOutput && !rowsOverlap_) {
        // A period of several windows may end with empty ones, but it is then as long as the others.
        const Duration usual = periods_[periods_.size() / 2].length();
        const auto next = std::ranges::upper_bound(periods_, own.period.start, {}, &Span::start);
        fits = (usual > last->length() || periods_.size() == 1) && own.period.length() >= 2 * last->length() &&
               (next == periods_.end() || next->start >= own.period.end);
    }
    return fits ? std::nullopt : std::optional(last->end);
}

void requireOverlap(const PublishedTable& table, std::span<const Span> periods, Span times) {
    // The zone may be wrong still.
    const Span covered = std::accumulate(periods.begin(), periods.end(), periods.front(), hullOf);
    if (covered.end + 15h < times.start || covered.start - 15h > times.end)
        table.refuse(fmt::format("it covers {} to {}, and the log's events are from {} to {}",
                                 isoTime(covered.start).substr(0, 10), isoTime(covered.end - 1us).substr(0, 10),
                                 isoTime(times.start).substr(0, 10), isoTime(times.end).substr(0, 10)));
}

} // namespace tideline
