#pragma once

#include "core/analysis/explain/explanation.h"

namespace tideline {

/// Collects the amounts and the evidence of an explanation's causes.
class ExplanationBuilder {
public:
    explicit ExplanationBuilder(Depth depth = Depth::Evidence) : depth_(depth) {}

    Depth depth() const { return depth_; }
    /// A cause's amount need not be the sum of its windows', so these two keep them apart.
    void addAmount(CauseKind kind, Decimal amount);
    /// `published` is what the share points into, if anything.
    void list(CauseKind kind, WindowShare share, const std::shared_ptr<const AddedRows>& published = nullptr);
    /// Orders each cause's shares by key and window, and joins those of one window.
    void joinShares();
    /// `done` is how much of the whole work is then done.
    void append(const ExplanationBuilder& later, double done);

    /// Sorts, and leaves out the causes that neither change the figure nor add an event to it.
    std::vector<Cause> finish(const Replay& replay, const FigureSelection& selection);

private:
    Depth depth_;
    std::array<Cause, namesOf(CauseKind{}).size()> causes_;
};

/// Whether each event has its own share of the selection's value, as with a count or a sum.
bool addsUpByEvent(const std::vector<Figure>& figures, const FigureSelection& selection);
/// The selection's figure for one window alone; zero for a blank.
Decimal ownValue(const std::vector<Figure>& figures, const FigureSelection& selection, KeyId key, Span window,
                 std::span<const Accumulator> accumulators);
/// Whether the selection adds up sliding windows that overlap.
bool countsEventsTwice(const Replay& replay, const FigureSelection& selection);

} // namespace tideline
