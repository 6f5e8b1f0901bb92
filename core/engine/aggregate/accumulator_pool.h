#pragma once

#include "core/engine/aggregate/figure.h"

#include <memory>
#include <span>

namespace tideline {

/// The running figures of the windows that are alive. Slots are reused, and a distinct set lives only while its window
/// does.
class AccumulatorPool {
public:
    enum class Slot : std::uint32_t {};

    explicit AccumulatorPool(std::vector<Figure> figures);
    ~AccumulatorPool();

    Slot acquire();
    void release(Slot slot);
    /// A withdrawal makes the slot forget its version.
    void add(Slot slot, EventRef event) {
        if (!addsPlainly_) {
            withdraws_ ? addOrWithdraw(slot, event) : addToAnyKind(slot, event);
            return;
        }
        Accumulator* next = accumulators_.data() + firstOf(slot);
        for (const Figure& figure : figures_)
            figure.add(*next++, event);
    }
    /// The same for eventAt(i), from `first` up to `end`.
    template <typename EventAt>
    void add(Slot slot, std::size_t first, std::size_t end, const EventAt& eventAt) {
        if (!addsPlainly_) {
            for (std::size_t i = first; i < end; ++i)
                add(slot, eventAt(i));
            return;
        }
        Accumulator* next = accumulators_.data() + firstOf(slot);
        for (const Figure& figure : figures_)
            figure.add(*next++, first, end, eventAt);
    }
    /// Adds what `from` holds. Not for a log with records.
    void include(Slot into, Slot from);
    /// The same, and releases `from`.
    void merge(Slot into, Slot from);
    /// Appends each figure's accumulator over these events to `out`.
    void accumulate(std::span<const Row> rows, std::vector<Accumulator>& out);

    std::size_t accumulatorsPerSlot() const { return figures_.size(); }
    bool hasValuesOf(Slot slot, std::span<const Accumulator> others) const;
    /// They last until the next call.
    std::span<const Accumulator> accumulators(Slot slot) const {
        const std::span<const Accumulator> own = std::span(accumulators_).subspan(firstOf(slot), figures_.size());
        return ratios_.empty() && !roundsSums_ ? own : finished(own);
    }

private:
    struct DistinctSet;
    struct ValueUses;

    void addToAnyKind(Slot slot, EventRef event);
    void addOrWithdraw(Slot slot, EventRef event);
    std::span<const Accumulator> finished(std::span<const Accumulator> running) const;

    std::size_t firstOf(Slot slot) const { return static_cast<std::size_t>(slot) * figures_.size(); }

    /// The pipeline's, and then the sides that its ratios define in place.
    std::vector<Figure> figures_;
    std::size_t published_;
    std::vector<std::size_t> ratios_;
    bool roundsSums_ = false;
    std::vector<Accumulator> accumulators_;
    /// Sums are rounded and ratios divided only when they are read.
    mutable std::vector<Accumulator> finished_;
    std::vector<std::unique_ptr<DistinctSet>> sets_;
    /// In place of the sets, for a log with records.
    std::vector<ValueUses> uses_;
    bool withdraws_;
    /// No figure needs more than its accumulator.
    bool addsPlainly_ = false;
    std::vector<Slot> free_;
    std::uint32_t slots_ = 0;
};

} // namespace tideline
