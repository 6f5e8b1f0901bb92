#include "core/analysis/explain/explanation_builder.h"

#include "core/analysis/consumer/total.h"
#include "core/base/parallel/radix_sort.h"
#include "core/engine/window/window_assigner.h"

#include <algorithm>
#include <functional>
#include <ranges>

namespace tideline {
namespace {

/// Puts the shares that `isRanked` first, by `rank`. Equals and the others keep their order.
template <typename Rank, typename IsRanked>
void sortShares(std::vector<WindowShare>& shares, Rank rank, IsRanked isRanked) {
    // Shares are too heavy to be moved about by a sort.
    std::vector<std::pair<decltype(rank(shares.front())), std::uint32_t>> order;
    for (std::uint32_t i = 0; i < shares.size(); ++i) {
        if (isRanked(shares[i]))
            order.emplace_back(rank(shares[i]), i);
    }
    std::ranges::sort(order);
    std::vector<WindowShare> sorted;
    reserveLarge(sorted, order.size());
    for (const auto& [own, index] : order)
        sorted.push_back(std::move(shares[index]));
    const auto othersBegin = std::remove_if(shares.rbegin(), shares.rend(), isRanked).base();
    std::ranges::move_backward(sorted, othersBegin);
}

void joinByWindow(std::vector<WindowShare>& shares) {
    const auto identity = [](const WindowShare& share) { return std::pair(share.key, share.window); };
    if (std::ranges::adjacent_find(shares, std::greater_equal(), identity) == shares.end())
        return;
    if (!std::ranges::is_sorted(shares, {}, identity))
        sortShares(shares, identity, [](const WindowShare&) { return true; });
    const auto joins = [&](WindowShare& same, WindowShare& later) {
        if (identity(same) != identity(later))
            return false;
        same.amount = same.amount + later.amount;
        same.revision = later.revision;
        for (const auto rows : {std::exchange(same.published, {}), later.published, std::span<const Row>(later.added)})
            same.added.insert(same.added.end(), rows.begin(), rows.end());
        return true;
    };
    std::size_t kept = 0;
    for (std::size_t i = 1; i < shares.size(); ++i) {
        if (!joins(shares[kept], shares[i]) && ++kept != i)
            shares[kept] = std::move(shares[i]);
    }
    shares.resize(std::min(shares.size(), kept + 1));
}

/// Keeps those of these distinct events that have a part in the selection, the largest first and then by row.
void rankEvents(std::vector<Row>& rows, const Replay& replay, const FigureSelection& selection) {
    radixSort(rows, [](Row row) { return std::uint64_t{row.index}; });
    // One figure's amounts have one scale, so their units order them. Most fit into one number with the row.
    std::vector<std::pair<Int128, Row>> large;
    std::vector<std::uint64_t> usual;
    reserveLarge(usual, rows.size());
    for (const Row row : rows) {
        const std::optional<Decimal> worth = worthOf(replay, selection, row);
        if (const Int128 size = worth ? magnitudeOf(*worth).units : 0; size > UINT32_MAX)
            large.emplace_back(-size, row);
        else if (worth)
            usual.push_back(static_cast<std::uint64_t>(UINT32_MAX - size) << 32U | row.index);
    }
    std::ranges::sort(large);
    radixSort(usual, std::identity());
    rows.resize(large.size() + usual.size());
    std::ranges::transform(usual, std::ranges::copy(std::views::values(large), rows.begin()).out,
                           [](std::uint64_t rank) { return Row{static_cast<std::uint32_t>(rank)}; });
}

/// Lists the cause's events, and counts each window's.
void listEvents(Cause& cause, const Replay& replay, const FigureSelection& selection) {
    std::vector<bool> met(cause.windows.empty() ? 0 : replay.log->size());
    const Figure* figure = figureOf(replay.figures, selection);
    const auto hasPart = [&](Row row) {
        if (figure && !figure->counts(row))
            return false;
        if (!met[row.index])
            met[cause.events.emplace_back(row).index] = true;
        return true;
    };
    // The events of a cumulating window begin with those of the step before.
    std::span<const Row> earlier;
    std::size_t counted = 0;
    for (WindowShare& share : cause.windows) {
        std::ranges::sort(share.added);
        share.added.erase(std::ranges::unique(share.added).begin(), share.added.end());
        std::erase_if(share.added, std::not_fn(hasPart));
        if (share.published.data() != earlier.data() || share.published.size() < earlier.size())
            std::tie(earlier, counted) = std::pair(std::span<const Row>(), 0);
        counted += static_cast<std::size_t>(std::ranges::count_if(share.published.subspan(earlier.size()), hasPart));
        earlier = share.published;
        share.events = share.added.size() + counted;
    }
    rankEvents(cause.events, replay, selection);
}

/// An amendment is one event, and is worth the difference that it makes.
void joinHalves(Cause& cause, const Replay& replay, const FigureSelection& selection) {
    std::vector<Row> rows = cause.events;
    std::ranges::sort(rows);
    for (std::size_t i = 1; i < rows.size(); ++i) {
        if (replay.log->isFirstHalf(rows[i - 1]) && rows[i].index == rows[i - 1].index + 1)
            cause.firstHalves.push_back(rows[i - 1]);
    }
    const auto isJoined = [&cause](Row row) { return std::ranges::binary_search(cause.firstHalves, row); };
    const auto sizeOf = [&](Row row) { return magnitudeOf(*worthOf(replay, selection, row, cause)); };
    // One that leaves a count or a sum as it was has no part in its change.
    const bool adds = addsUpByEvent(replay.figures, selection);
    std::erase_if(cause.events, [&](Row row) {
        return isJoined(row) || (adds && isJoined(Row{row.index - 1}) && sizeOf(row).units == 0);
    });
    std::ranges::stable_sort(cause.events, std::greater(), sizeOf);
    for (WindowShare& share : cause.windows) {
        rows = share.added;
        share.events -= std::erase_if(share.added, [&](Row row) {
            return isJoined(row) && std::ranges::binary_search(rows, Row{row.index + 1});
        });
    }
}

} // namespace

void ExplanationBuilder::addAmount(CauseKind kind, Decimal amount) {
    Decimal& total = causes_[static_cast<std::size_t>(kind)].amount;
    total = total + amount;
}

void ExplanationBuilder::list(CauseKind kind, WindowShare share, const std::shared_ptr<const AddedRows>& published) {
    Cause& cause = causes_[static_cast<std::size_t>(kind)];
    cause.windows.push_back(std::move(share));
    if (!cause.published)
        cause.published = published;
}

void ExplanationBuilder::joinShares() {
    for (Cause& cause : causes_)
        joinByWindow(cause.windows);
}

void ExplanationBuilder::append(const ExplanationBuilder& later, double done) {
    for (std::size_t kind = 0; kind < causes_.size(); ++kind) {
        Cause& cause = causes_[kind];
        const Cause& more = later.causes_[kind];
        cause.amount = cause.amount + more.amount;
        cause.published = cause.published ? cause.published : more.published;
        if (depth_ == Depth::Evidence)
            appendAll(cause.windows, more.windows, done);
    }
}

std::vector<Cause> ExplanationBuilder::finish(const Replay& replay, const FigureSelection& selection) {
    const auto changes = [](const WindowShare& share) { return share.amount.units != 0; };
    const auto largestFirst = [](const WindowShare& share) { return Decimal{} - magnitudeOf(share.amount); };
    joinShares();
    std::vector<Cause> found;
    for (std::size_t kind = 0; kind < causes_.size(); ++kind) {
        Cause& cause = causes_[kind];
        cause.kind = static_cast<CauseKind>(kind);
        listEvents(cause, replay, selection);
        if (replay.log->hasRecords())
            joinHalves(cause, replay, selection);
        std::erase_if(cause.windows, [&](const WindowShare& share) { return !changes(share) && share.events == 0; });
        // Most steps of a cumulating window change nothing.
        sortShares(cause.windows, largestFirst, changes);
        // Events that cancel out are worth showing for a sum; for other figures, those that change nothing are not.
        if (cause.amount.units != 0 || (!cause.events.empty() && addsUpByEvent(replay.figures, selection)))
            found.push_back(std::move(cause));
    }
    if (!found.empty() && found.back().kind == CauseKind::Recomputed) {
        const auto later = std::ranges::lower_bound(found, CauseKind::DoubleCounted, {}, &Cause::kind);
        std::rotate(later, found.end() - 1, found.end());
    }
    return found;
}

std::vector<Row> eventsOf(const Replay& replay, const FigureSelection& selection, const WindowShare& share) {
    std::vector<Row> rows = share.added;
    rows.insert(rows.end(), share.published.begin(), share.published.end());
    rankEvents(rows, replay, selection);
    return rows;
}

bool addsUpByEvent(const std::vector<Figure>& figures, const FigureSelection& selection) {
    const Figure* figure = figureOf(figures, selection);
    return figure && figure->traits().totalling == Totalling::ByEvent;
}

Decimal ownValue(const std::vector<Figure>& figures, const FigureSelection& selection, KeyId key, Span window,
                 std::span<const Accumulator> accumulators) {
    RunningTotal alone(figures, selection);
    alone.addOnlyWindow(key, window, accumulators);
    return alone.value().value_or(Decimal{});
}

bool countsEventsTwice(const Replay& replay, const FigureSelection& selection) {
    return WindowAssigner(replay.pipeline).countsTwice() && selection.figure &&
           RunningTotal(replay.figures, selection).addsUpInPart();
}

} // namespace tideline
