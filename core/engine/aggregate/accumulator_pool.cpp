#include "core/engine/aggregate/accumulator_pool.h"

#include <absl/container/btree_map.h>
#include <absl/container/flat_hash_set.h>

namespace tideline {

struct AccumulatorPool::DistinctSet {
    absl::flat_hash_set<TextId> values;
};

/// How often each amount, time or text is in a window. Only so can the next take the place of one that is withdrawn.
struct AccumulatorPool::ValueUses {
    absl::btree_map<Int128, std::uint32_t> counts;
};

AccumulatorPool::AccumulatorPool(std::vector<Figure> figures)
    : figures_(std::move(figures)), published_(figures_.size()),
      withdraws_(!figures_.empty() && figures_.front().hasWithdrawals()) {
    for (std::size_t i = 0; i < published_; ++i) {
        if (figures_[i].kind() != FigureKind::Ratio)
            continue;
        ratios_.push_back(i);
        const Figure ratio = figures_[i];
        std::ranges::copy_if(ratio.sides(), std::back_inserter(figures_),
                             [this](const Figure& side) { return side.place() >= published_; });
    }
    roundsSums_ = std::ranges::any_of(figures_, &Figure::roundsSum);
    addsPlainly_ =
        !withdraws_ && ratios_.empty() && std::ranges::count(figures_, FigureKind::Distinct, &Figure::kind) == 0;
}
AccumulatorPool::~AccumulatorPool() = default;

AccumulatorPool::Slot AccumulatorPool::acquire() {
    if (free_.empty()) {
        accumulators_.resize(accumulators_.size() + figures_.size());
        sets_.resize(accumulators_.size());
        uses_.resize(withdraws_ ? accumulators_.size() : 0);
        return Slot{slots_++};
    }
    const Slot slot = free_.back();
    free_.pop_back();
    return slot;
}

void AccumulatorPool::release(Slot slot) {
    for (std::size_t at = firstOf(slot); at < firstOf(slot) + figures_.size(); ++at) {
        accumulators_[at] = {};
        sets_[at].reset();
        if (withdraws_)
            uses_[at].counts.clear();
    }
    free_.push_back(slot);
}

void AccumulatorPool::addOrWithdraw(Slot slot, EventRef event) {
    const Row row = event.row;
    for (std::size_t i = 0, at = firstOf(slot); i < figures_.size(); ++i, ++at) {
        const Figure& figure = figures_[i];
        if (figure.kind() == FigureKind::Ratio || !figure.counts(row))
            continue;
        Accumulator& state = accumulators_[at];
        const Accumulator own = figure.accumulatorOf(event);
        const int sign = figure.signOf(row);
        if (const Totalling totalling = figure.traits().totalling;
            totalling == Totalling::ByEvent || totalling == Totalling::Ratio) {
            state = {checkedSum(state.amount, own.amount * sign), {}, state.count + sign};
            continue;
        }
        const FigureKind kind = figure.kind();
        if (kind == FigureKind::Windows) {
            state = {figure.windowCount(state.count + sign), {}, state.count + sign};
            continue;
        }
        const Int128 value = kind == FigureKind::Distinct   ? figure.textOf(row)
                             : kind == FigureKind::Duration ? own.first.time_since_epoch().count()
                                                            : own.amount;
        auto& counts = uses_[at].counts;
        if (sign > 0)
            ++counts[value];
        else if (const auto found = counts.find(value); found == counts.end())
            continue; // the repair channel can hold a withdrawal without its version
        else if (--found->second == 0)
            counts.erase(found);
        state = {0, {}, state.count + sign};
        if (counts.empty())
            continue;
        const Int128 least = counts.begin()->first;
        const Int128 greatest = counts.rbegin()->first;
        if (kind == FigureKind::Duration)
            state = {greatest - least, Instant(Duration(static_cast<Duration::rep>(least))), state.count};
        else
            state.amount = kind == FigureKind::Distinct ? counts.size() : kind == FigureKind::Min ? least : greatest;
    }
}

void AccumulatorPool::addToAnyKind(Slot slot, EventRef event) {
    const Row row = event.row;
    for (std::size_t i = 0, at = firstOf(slot); i < figures_.size(); ++i, ++at) {
        const Figure& figure = figures_[i];
        if (figure.kind() != FigureKind::Distinct && figure.kind() != FigureKind::Ratio)
            figure.add(accumulators_[at], event);
        if (figure.kind() != FigureKind::Distinct || !figure.counts(row))
            continue;
        if (!sets_[at])
            sets_[at] = std::make_unique<DistinctSet>();
        sets_[at]->values.insert(figure.textOf(row));
        accumulators_[at].amount = sets_[at]->values.size();
        ++accumulators_[at].count;
    }
}

void AccumulatorPool::include(Slot into, Slot from) {
    for (std::size_t i = 0; i < figures_.size(); ++i) {
        Accumulator& accumulator = accumulators_[firstOf(into) + i];
        figures_[i].merge(accumulator, accumulators_[firstOf(from) + i]);
        auto& kept = sets_[firstOf(into) + i];
        if (const auto& other = sets_[firstOf(from) + i]; other && kept) {
            kept->values.insert(other->values.begin(), other->values.end());
            accumulator.amount = kept->values.size();
        } else if (other) {
            kept = std::make_unique<DistinctSet>(*other);
        }
    }
}

void AccumulatorPool::merge(Slot into, Slot from) {
    for (std::size_t i = 0; i < figures_.size(); ++i) {
        auto& kept = sets_[firstOf(into) + i];
        auto& other = sets_[firstOf(from) + i];
        if (other && (!kept || other->values.size() > kept->values.size()))
            std::swap(kept, other);
    }
    include(into, from);
    release(from);
}

std::span<const Accumulator> AccumulatorPool::finished(std::span<const Accumulator> running) const {
    finished_.assign(running.begin(), running.end());
    const std::span<Accumulator> own = finished_;
    for (std::size_t i = 0; roundsSums_ && i < own.size(); ++i)
        own[i].amount = figures_[i].roundedSum(own[i].amount);
    const auto valueOf = [own](const Figure& side) { return side.value(own[side.place()]); };
    for (const std::size_t i : ratios_) {
        const Figure& ratio = figures_[i];
        const std::optional<Decimal> value = ratio.quotient(valueOf(ratio.sides()[0]), valueOf(ratio.sides()[1]));
        own[i] = value ? Accumulator{value->units, {}, 1} : Accumulator{};
    }
    return own;
}

void AccumulatorPool::accumulate(std::span<const Row> rows, std::vector<Accumulator>& out) {
    const Slot slot = acquire();
    for (const Row row : rows)
        add(slot, row);
    const std::span<const Accumulator> own = accumulators(slot);
    out.insert(out.end(), own.begin(), own.end());
    release(slot);
}

bool AccumulatorPool::hasValuesOf(Slot slot, std::span<const Accumulator> others) const {
    const std::span<const Accumulator> own = accumulators(slot);
    for (std::size_t i = 0; i < published_; ++i) {
        if (figures_[i].value(own[i]) != figures_[i].value(others[i]))
            return false;
    }
    return true;
}

} // namespace tideline
