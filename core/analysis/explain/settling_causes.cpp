#include "core/analysis/explain/explanation_builder.h"

#include "core/analysis/consumer/emitted_result.h"
#include "core/analysis/consumer/materialized_view.h"
#include "core/analysis/consumer/shortfall.h"
#include "core/engine/window_contents.h"

#include <algorithm>

namespace tideline {
namespace {

struct StageWindow {
    KeyId key = 0;
    Span window;
    std::size_t events = 0;
    /// Zero unless it is selected.
    Decimal value;
};

class SettlingCauses {
public:
    SettlingCauses(const Replay& replay, const FigureSelection& selection, ExplanationBuilder& builder,
                   const Progress& progress)
        : replay_(replay), selection_(selection), builder_(builder), progress_(progress),
          value_(wholeAtEnd(replay, selection, progress)), splitters_(replay.history.splitters) {
        const auto [firstKey, endKey] = selection.keysAmong(replay.history.revisions.groups());
        for (KeyId key = firstKey; key < endKey; ++key) {
            for (const RevisionId id : resultsAtEnd(replay, key)) {
                const EmittedResult served = emittedResultOf(replay, id);
                if (concerns(key, served.window))
                    windows_.push_back(stageWindow(key, served.window, served.events, served.accumulators));
            }
        }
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
            // The fates are declared in the order that they are corrected in.
            const auto included = [upTo = fate](Fate other) { return other <= upTo && !isInvalid(other); };
            const auto later = [&](Fate other) {
                return !included(other) && !isInvalid(other) && other != Fate::Unselected;
            };
            if (std::ranges::none_of(fates, later)) {
                advanceTo(settled, cause, fate);
            } else if (!sessions) {
                advanceTo(narrowed(settled, fate), cause, fate);
            } else {
                const auto counts = [&](Row row) {
                    return isIncluded(row, {}, fate) && selection_.hasKey(replay_.log->keyOf(row));
                };
                advanceTo(settleOnly(*replay_.log, replay_.pipeline, *replay_.watermarked, counts, progress_), cause,
                          fate);
            }
        }
        // A window that restates only new values keeps to itself the events that change none.
        const std::optional<Decimal> value = settledValue(settled, selection_);
        builder_.addAmount(CauseKind::Unpublished, value.value_or(Decimal{}) - value_.value_or(Decimal{}));
        return value;
    }

private:
    /// A session outside the period can still move into it.
    bool concerns(KeyId key, Span window) const {
        return assigner_.merges() ? selection_.hasKey(key)
                                  : selection_.selects(key, window) && assigner_.isFullLength(window);
    }

    /// Whether the window counts the event once all fates up to `corrected` are corrected.
    bool isIncluded(Row row, Span window, Fate corrected) const {
        const Fate fate = replay_.fates[row];
        return !isInvalid(fate) && (fate <= corrected || !staysMissed(replay_, row, window));
    }

    /// The settled windows, each with the events that it counts at that stage. A sliding event may be in some alone.
    Settled narrowed(const Settled& settled, Fate corrected) const {
        Settled stage{settled.figures};
        std::vector<Row>& rows = stage.rowsByTime.items;
        WindowContents contents(*replay_.log, replay_.epochs.back().settings, AddedEvents::Forget);
        for (const SettledWindow& whole : settled.windows) {
            progress_.tick("Settling", static_cast<std::size_t>(&whole - settled.windows.data()),
                           settled.windows.size());
            if (!concerns(whole.key, whole.window))
                continue;
            const auto first = static_cast<std::uint32_t>(rows.size());
            std::ranges::copy_if(settled.rowsOf(whole), std::back_inserter(rows),
                                 [&](Row row) { return isIncluded(row, whole.window, corrected); });
            if (rows.size() > first) {
                const LiveState state = contents.create(std::span(rows).subspan(first));
                stage.windows.push_back({whole.window, whole.key, first, static_cast<std::uint32_t>(rows.size()),
                                         contents.shownEvents(state)});
                contents.finish(state, stage.accumulators);
            }
        }
        return stage;
    }

    StageWindow stageWindow(KeyId key, Span window, std::size_t events,
                            std::span<const Accumulator> accumulators) const {
        return {key, window, events,
                events > 0 && selection_.selects(key, window)
                    ? ownValue(replay_.figures, selection_, key, window, accumulators)
                    : Decimal{}};
    }

    bool isCorrectedBy(CauseKind cause, Fate fate, Row row, const StageWindow& now) const {
        if (cause == CauseKind::SplitSession)
            return std::ranges::binary_search(splitters_, row);
        return replay_.fates[row] == fate && staysMissed(replay_, row, now.window);
    }

    void advanceTo(const Settled& stage, CauseKind cause, Fate fate) {
        const std::optional<Decimal> value = settledValue(stage, selection_);
        builder_.addAmount(cause, value.value_or(Decimal{}) - std::exchange(value_, value).value_or(Decimal{}));

        // Both lists are by key and start, and every earlier window lies within one of the new ones.
        const bool sessions = replay_.pipeline.window.isSession();
        std::vector<StageWindow> windows;
        auto earlier = windows_.begin();
        for (std::size_t i = 0; i < stage.windows.size(); ++i) {
            const SettledWindow& settled = stage.windows[i];
            if (!concerns(settled.key, settled.window))
                continue;
            const StageWindow& now =
                windows.emplace_back(stageWindow(settled.key, settled.window, settled.events, stage.accumulatorsOf(i)));
            WindowShare share{now.key, now.window, now.value};
            bool unchanged = false;
            for (; earlier != windows_.end() && earlier->key == now.key &&
                   (sessions ? earlier->window.end <= now.window.end : earlier->window == now.window);
                 ++earlier) {
                share.amount = share.amount - earlier->value;
                unchanged = earlier->events == now.events && !replay_.log->hasRecords();
            }
            if (unchanged || (share.amount.units == 0 && !selection_.selects(now.key, now.window)))
                continue;
            std::ranges::copy_if(stage.rowsOf(settled), std::back_inserter(share.added),
                                 [&](Row row) { return isCorrectedBy(cause, fate, row, now); });
            builder_.list(cause, std::move(share));
        }
        windows_ = std::move(windows);
    }

    const Replay& replay_;
    const FigureSelection& selection_;
    ExplanationBuilder& builder_;
    const Progress& progress_;
    WindowAssigner assigner_{replay_.pipeline};
    std::optional<Decimal> value_;
    std::vector<Row> splitters_;
    std::vector<StageWindow> windows_;
};

} // namespace

std::optional<Decimal> addSettlingCauses(const Replay& replay, const Settled& settled, const FigureSelection& selection,
                                         ExplanationBuilder& builder, const Progress& progress) {
    return SettlingCauses(replay, selection, builder, progress).run(settled);
}

} // namespace tideline
