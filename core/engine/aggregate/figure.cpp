#include "core/engine/aggregate/figure.h"

namespace tideline {

Figure::Figure(const FigureSpec& spec, const EventLog& log, std::size_t place)
    : kind_(spec.kind), blankIfEmpty_(spec.blankIfEmpty), places_(spec.places),
      cuts_(spec.places == 0 && !spec.roundsToWhole), eventsPerWindow_(spec.eventsPerWindow), factor_(spec.factor),
      place_(place), log_(&log), matches_(log.filterOf(spec.where.text)) {
    if (spec.readsNumbers()) {
        numbers_ = &log.numbersOf(spec.column);
        narrow_ = numbers_->narrowUnits();
        cell_ = 1 + static_cast<std::size_t>(std::distance(log.numbers.begin(), log.numbers.find(spec.column)));
    } else if (traits().input == FigureInput::Text) {
        texts_ = &log.textsOf(spec.column);
        emptyText_ = texts_->find("");
    }
    countsAll_ = !matches_ && !texts_ && (!numbers_ || numbers_->isComplete());
    sumsNarrow_ = narrow_ && (kind_ == FigureKind::Sum || kind_ == FigureKind::Mean);
    if (kind_ == FigureKind::Mean) {
        sides_ = {*this, *this};
        sides_[0].kind_ = FigureKind::Sum;
        sides_[0].places_.reset();
        sides_[1].kind_ = FigureKind::Count;
    }
}

Accumulator Figure::accumulatorOf(EventRef event) const {
    switch (kind_) {
    case FigureKind::Count:
    case FigureKind::Distinct: return {1, {}, 1};
    case FigureKind::Duration: return {0, log_->timeOf(event), 1};
    case FigureKind::Windows: return {windowCount(1), {}, 1};
    case FigureKind::Ratio: return {};
    case FigureKind::Sum:
    case FigureKind::Min:
    case FigureKind::Max:
    case FigureKind::Mean: break;
    }
    return {narrow_ ? narrowUnitsOf(event) : numbers_->units(event.row), {}, 1};
}

void Figure::merge(Accumulator& into, const Accumulator& other) const {
    if (into.count == 0 || other.count == 0) {
        into = into.count == 0 ? other : into;
        return;
    }
    switch (kind_) {
    case FigureKind::Count:
    case FigureKind::Sum:
    case FigureKind::Distinct:
    case FigureKind::Mean: into.amount = checkedSum(into.amount, other.amount); break;
    case FigureKind::Min: into.amount = std::min(into.amount, other.amount); break;
    case FigureKind::Max: into.amount = std::max(into.amount, other.amount); break;
    case FigureKind::Windows: into.amount = windowCount(into.count + other.count); break;
    case FigureKind::Ratio: break;
    case FigureKind::Duration: {
        const Int128 end = std::max(into.first.time_since_epoch().count() + into.amount,
                                    other.first.time_since_epoch().count() + other.amount);
        into.first = std::min(into.first, other.first);
        into.amount = end - into.first.time_since_epoch().count();
    }
    }
    into.count += other.count;
}

std::optional<Decimal> Figure::quotient(const std::optional<Decimal>& above,
                                        const std::optional<Decimal>& below) const {
    // A count is negative where the repair channel holds withdrawals alone.
    if (!above || !below || below->units == 0 || (below->units < 0 && sides_[1].kind_ == FigureKind::Count))
        return std::nullopt;
    const auto sizeOf = [](Decimal value) { return value.units < 0 ? -value.units : value.units; };
    const int places = quotientPlaces();
    const int shift = places + below->scale - above->scale;
    const Int128 divisor = checkedProduct(sizeOf(*below), powerOfTen(std::max(-shift, 0)));
    auto [units, left] = productOver(sizeOf(*above), checkedProduct(factor_, powerOfTen(std::max(shift, 0))), divisor);
    const bool halfGoesUp = places_ || units % 2 == 1;
    if (!cuts_ && (left > divisor - left || (left == divisor - left && halfGoesUp)))
        ++units;
    return Decimal{(above->units < 0) != (below->units < 0) ? -units : units, places};
}

Int128 Figure::roundedSum(Int128 amount) const {
    if (!roundsSum())
        return amount;
    const Int128 unit = powerOfTen(scale() - places_.value_or(0));
    const Int128 half = cuts_ ? 0 : unit / 2;
    return checkedSum(amount, amount < 0 ? -half : half) / unit * unit;
}

std::optional<Decimal> Figure::valueOfOtherKind(Int128 amount, std::int64_t count) const {
    const Decimal plain{amount, scale()};
    switch (kind_) {
    case FigureKind::Sum:
    case FigureKind::Count:
    case FigureKind::Distinct:
    case FigureKind::Windows: break;
    case FigureKind::Min:
    case FigureKind::Max: return count == 0 ? std::nullopt : std::optional(plain);
    case FigureKind::Mean: return quotient(plain, Decimal{count});
    case FigureKind::Ratio: return count == 0 ? std::nullopt : std::optional(Decimal{amount, quotientPlaces()});
    case FigureKind::Duration: return withoutTrailingZeros({amount, 6});
    }
    return plain;
}

std::vector<Figure> bindFigures(const std::vector<FigureSpec>& specs, const EventLog& log) {
    std::vector<Figure> figures;
    figures.reserve(specs.size());
    std::size_t places = specs.size();
    for (const FigureSpec& spec : specs) {
        Figure& figure = figures.emplace_back(spec, log, figures.size());
        for (const FigureSpec& written : spec.sides) {
            const FigureSpec side = resolveSide(written, specs);
            const auto named = std::ranges::find(specs, side.name, &FigureSpec::name);
            figure.sides_.emplace_back(side, log,
                                       side.name.empty() ? places++ : static_cast<std::size_t>(named - specs.begin()));
            figure.addsUp_ = figure.addsUp_ && figure.sides_.back().addsUp_;
            figure.needsEvents_ = figure.needsEvents_ || figure.sides_.back().needsEvents_;
        }
    }
    for (Figure& figure : figures)
        figure.accumulatorsPerWindow_ = places;
    return figures;
}

} // namespace tideline
