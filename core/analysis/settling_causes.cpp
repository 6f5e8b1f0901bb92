#include "core/analysis/settling_causes.h"

#include "core/analysis/holdings.h"
#include "core/analysis/shortfall.h"

#include <algorithm>
#include <tuple>

namespace tideline {
namespace {

struct StageWindow {
    KeyId key = 0;
    Span window;
    std::size_t events = 0;
    /// Zero unless it is selected.
    Decimal value;
};

class Settling {
public:
    Settling(const Replay& replay, const Subject& subject, CauseBook& book, const Progress& progress)
        : replay_(replay), subject_(subject), book_(book), progress_(progress),
          value_(heldSeries(replay, subject, Consumer::Retract, progress).last()),
          splitters_(replay.history.splitters) {
        for (const Revision& revision : replay.history.revisions.items) {
            const bool stands = revision.outcome == Outcome::Standing || revision.outcome == Outcome::Final;
            if (stands && hasKey(revision.key))
                windows_.push_back(stageWindow(revision.key, revision.window, revision.events,
                                               replay.history.talliesOf(replay.history.idOf(revision))));
        }
        std::ranges::sort(windows_, {}, [](const StageWindow& each) { return std::tuple(each.key, each.window); });
        std::ranges::sort(splitters_);
    }

    std::optional<Decimal> run(const Settled& settled) {
        const bool sessions = replay_.pipeline.window.isSession();
        const std::array stages{std::pair(sessions ? CauseKind::SplitSession : CauseKind::PartlyLate, Fate::PartlyLate),
                                std::pair(CauseKind::Dropped, Fate::Dropped),
                                std::pair(CauseKind::Diverted, Fate::Diverted),
                                std::pair(CauseKind::Stale, Fate::Stale)};
        const std::vector<Fate>& fates = replay_.fates.values;
        for (const auto& [cause, fate] : stages) {
            if (cause == CauseKind::SplitSession ? splitters_.empty() : std::ranges::find(fates, fate) == fates.end())
                continue;
            // The fates are declared in the order that they are mended in.
            const auto included = [upTo = fate](Fate other) { return other <= upTo && !isInvalid(other); };
            const auto later = [&](Fate other) {
                return !included(other) && !isInvalid(other) && other != Fate::Unselected;
            };
            if (std::ranges::none_of(fates, later)) {
                advanceTo(settled, cause, fate);
            } else {
                const auto counts = [&](Row row) {
                    return included(replay_.fates[row]) && hasKey(replay_.log->keyOf(row));
                };
                advanceTo(settleOnly(*replay_.log, replay_.pipeline, *replay_.intake, counts, progress_), cause, fate);
            }
        }
        return settledValue(settled, subject_);
    }

private:
    bool hasKey(KeyId key) const { return subject_.key.value_or(key) == key; }

    StageWindow stageWindow(KeyId key, Span window, std::size_t events, std::span<const Tally> tallies) const {
        return {key, window, events,
                subject_.selects(key, window) ? ownValue(replay_.figures, subject_, tallies) : Decimal{}};
    }

    bool isMendedBy(CauseKind cause, Fate fate, Row row, const StageWindow& now) const {
        if (cause == CauseKind::SplitSession)
            return std::ranges::binary_search(splitters_, row);
        return replay_.fates[row] == fate &&
               (cause != CauseKind::PartlyLate ||
                std::ranges::binary_search(replay_.history.misses[now.key], Miss{now.window, row}));
    }

    void advanceTo(const Settled& stage, CauseKind cause, Fate fate) {
        const std::optional<Decimal> value = settledValue(stage, subject_);
        book_.addAmount(cause, value.value_or(Decimal{}) - std::exchange(value_, value).value_or(Decimal{}));

        // Both lists are by key and start, and every earlier window lies within one of the new ones.
        const bool sessions = replay_.pipeline.window.isSession();
        std::vector<StageWindow> windows;
        auto earlier = windows_.begin();
        for (std::size_t i = 0; i < stage.windows.size(); ++i) {
            const SettledWindow& settled = stage.windows[i];
            if (!hasKey(settled.key))
                continue;
            const StageWindow& now = windows.emplace_back(
                stageWindow(settled.key, settled.window, stage.rowsOf(settled).size(), stage.talliesOf(i)));
            WindowShare share{now.key, now.window, now.value};
            bool unchanged = false;
            for (; earlier != windows_.end() && earlier->key == now.key &&
                   (sessions ? earlier->window.end <= now.window.end : earlier->window == now.window);
                 ++earlier) {
                share.amount = share.amount - earlier->value;
                unchanged = earlier->events == now.events;
            }
            if (unchanged || (share.amount.units == 0 && !subject_.selects(now.key, now.window)))
                continue;
            std::ranges::copy_if(stage.rowsOf(settled), std::back_inserter(share.added),
                                 [&](Row row) { return isMendedBy(cause, fate, row, now); });
            book_.list(cause, std::move(share));
        }
        windows_ = std::move(windows);
    }

    const Replay& replay_;
    const Subject& subject_;
    CauseBook& book_;
    const Progress& progress_;
    std::optional<Decimal> value_;
    std::vector<Row> splitters_;
    std::vector<StageWindow> windows_;
};

} // namespace

std::optional<Decimal> addSettlingCauses(const Replay& replay, const Settled& settled, const Subject& subject,
                                         CauseBook& book, const Progress& progress) {
    return Settling(replay, subject, book, progress).run(settled);
}

} // namespace tideline
