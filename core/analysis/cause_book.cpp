#include "core/analysis/cause_book.h"

#include "core/analysis/total.h"

#include <algorithm>
#include <tuple>

namespace tideline {
namespace {

std::vector<WindowShare> joinedByWindow(std::vector<WindowShare> shares) {
    const auto identity = [](const WindowShare& share) { return std::tuple(share.key, share.window); };
    std::ranges::stable_sort(shares, {}, identity);
    std::vector<WindowShare> joined;
    for (WindowShare& share : shares) {
        if (joined.empty() || identity(joined.back()) != identity(share)) {
            joined.push_back(std::move(share));
            continue;
        }
        WindowShare& same = joined.back();
        same.amount = same.amount + share.amount;
        same.revision = share.revision;
        same.added.insert(same.added.end(), share.added.begin(), share.added.end());
    }
    return joined;
}

} // namespace

void CauseBook::add(CauseKind kind, WindowShare share) {
    addAmount(kind, share.amount);
    list(kind, std::move(share));
}

void CauseBook::addAmount(CauseKind kind, Decimal amount) {
    Decimal& total = causes_[static_cast<std::size_t>(kind)].amount;
    total = total + amount;
}

void CauseBook::list(CauseKind kind, WindowShare share) {
    causes_[static_cast<std::size_t>(kind)].windows.push_back(std::move(share));
}

std::vector<Cause> CauseBook::finish(const Replay& replay, const Subject& subject) {
    // One figure's amounts have one scale, so their units order them.
    const auto largestFirst = [&](std::vector<Row>& rows) {
        std::erase_if(rows, [&](Row row) { return !worthOf(replay, subject, row); });
        std::ranges::sort(rows, {},
                          [&](Row row) { return std::pair(-magnitudeOf(*worthOf(replay, subject, row)).units, row); });
        rows.erase(std::ranges::unique(rows).begin(), rows.end());
    };
    std::vector<Cause> found;
    for (std::size_t kind = 0; kind < causes_.size(); ++kind) {
        Cause& cause = causes_[kind];
        cause.kind = static_cast<CauseKind>(kind);
        cause.windows = joinedByWindow(std::move(cause.windows));
        for (WindowShare& share : cause.windows) {
            largestFirst(share.added);
            cause.events.insert(cause.events.end(), share.added.begin(), share.added.end());
        }
        largestFirst(cause.events);
        std::erase_if(cause.windows,
                      [](const WindowShare& share) { return share.amount.units == 0 && share.added.empty(); });
        std::ranges::stable_sort(cause.windows, std::greater(),
                                 [](const WindowShare& share) { return magnitudeOf(share.amount); });
        // Events that cancel out are worth showing for a sum; for other figures, those that change nothing are not.
        if (cause.amount.units != 0 || (!cause.events.empty() && addsUpByEvent(replay.figures, subject)))
            found.push_back(std::move(cause));
    }
    if (!found.empty() && found.back().kind == CauseKind::Recomputed) {
        const auto later = std::ranges::lower_bound(found, CauseKind::DoubleCounted, {}, &Cause::kind);
        std::rotate(later, found.end() - 1, found.end());
    }
    return found;
}

bool addsUpByEvent(const std::vector<Figure>& figures, const Subject& subject) {
    if (!subject.figure)
        return false;
    const FigureKind kind = figures[*subject.figure].kind();
    return kind == FigureKind::Count || kind == FigureKind::Sum || subject.part != Part::Whole;
}

Decimal ownValue(const std::vector<Figure>& figures, const Subject& subject, KeyId key, Span window,
                 std::span<const Tally> tallies) {
    Total alone(figures, subject);
    alone.addWindow(key, window, tallies, 1);
    return alone.value().value_or(Decimal{});
}

bool countsEventsTwice(const Replay& replay, const Subject& subject) {
    return replay.pipeline.window.slide < replay.pipeline.window.size && subject.figure &&
           !Total(replay.figures, subject).needsEvents();
}

} // namespace tideline
