#pragma once

#include "core/analysis/consumer/figure_selection.h"
#include "core/analysis/lookup/window_state.h"

#include <map>

namespace tideline {

class WindowOperator;

/// Answers what the windows looked like at any position, without replaying the log.
class AsOfIndex {
public:
    explicit AsOfIndex(std::shared_ptr<const Replay> replay);

    /// The windows of `key` that overlap `range`, retracted ones included, by start.
    std::vector<WindowState> windows(KeyId key, Span range, Position position) const;

    /// The open and provisional windows of the keys from `first` up to `end` that overlap `range`, in no order and
    /// without their missed events.
    std::vector<WindowState> unfinished(KeyId first, KeyId end, Span range, Position position) const;

    /// The `maximum` windows of the selection that changed last, newest first: those that stand published, those that
    /// were retracted, and those that missed events without publishing.
    std::vector<WindowState> latest(const FigureSelection& selection, Position position, std::size_t maximum) const;

    /// The window that counts a refused event as missed when it arrives; the last, if it has several.
    std::optional<WindowState> missedBy(Row row) const;

private:
    /// Which of the windows that have published nothing a look-up needs.
    enum class Unpublished : std::uint8_t { All, WithMisses };

    /// A revision, or a window that is still open at the end. Each key's are in order of their ends.
    struct Item {
        Instant end;
        /// The least start and first row of this item and all later ones, so that a search knows when to stop.
        Instant minStart;
        Row minRow;
        std::optional<RevisionId> revision;
    };

    /// For each key, a span that covers its share of the `maximum` latest changes and of the `maximum` latest misses.
    std::map<KeyId, Span> recentSpans(const FigureSelection& selection, Position position, std::size_t maximum) const;
    std::span<const Item> itemsFrom(KeyId key, Instant end) const;
    std::vector<Miss> missesAround(KeyId key, Span range, Position position) const;
    void addPublished(KeyId key, Span range, Position position, std::vector<WindowState>& windows) const;
    /// `engine` is made on demand, and can serve many keys at one position.
    void addOpenWindows(KeyId key, Span range, Position position, std::unique_ptr<WindowOperator>& engine,
                        std::vector<WindowState>& windows) const;
    std::vector<WindowState> lookUp(KeyId key, Span range, Position position, Unpublished unpublished) const;

    std::shared_ptr<const Replay> replay_;
    /// The epochs without their figures, which the bounds of open windows do not depend on.
    std::vector<Epoch> withoutFigures_;
    JaggedArray<Item> items_;
    /// The rows that some window missed, ascending.
    std::vector<Row> missedRows_;
};

} // namespace tideline
