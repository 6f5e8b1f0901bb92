#pragma once

#include "core/base/parallel/warm_cache.h"
#include "core/engine/aggregate/figure.h"
#include "core/settings/pipeline_settings.h"

namespace tideline {

/// What each event adds to the completeness of a figure: the size of its amount for a sum, so that a missed refund
/// cannot hide a missed payment, and 1 for any other figure that it has a part in.
class EventWeight {
public:
    /// With no figure every event weighs 1.
    EventWeight(const EventLog& log, const PipelineSettings& pipeline, std::optional<std::size_t> figure)
        : log_(log), selected_(log.filterOf(pipeline.select.text)) {
        if (figure)
            figure_ = bindFigures(pipeline.figures, log).at(*figure);
    }

    bool byValue() const { return figure_ && figure_->traits().sumsAmounts(); }
    /// The decimal places of a weight.
    int scale() const { return byValue() ? figure_->scale() : 0; }

    /// An amendment that leaves its record in the same windows weighs only the difference that it makes.
    Int128 operator()(Row row) const {
        if (staysInPlace(row))
            return 0;
        const Row before{row.index - 1};
        const Int128 amount = amountOf(row) - (row.index > 0 && staysInPlace(before) ? amountOf(before) : 0);
        return amount < 0 ? -amount : amount;
    }
    void warm(Row row) const {
        prefetch(&log_.eventTime[row]);
        if (figure_)
            figure_->prefetchRow(row);
    }

private:
    Int128 amountOf(Row row) const {
        if (figure_ && !figure_->counts(row))
            return 0;
        return byValue() ? figure_->accumulatorOf(row).amount : 1;
    }

    bool staysInPlace(Row first) const {
        const Row second{first.index + 1};
        return log_.isFirstHalf(first) && log_.eventTime[first] == log_.eventTime[second] &&
               log_.keyOf(first) == log_.keyOf(second) &&
               (!figure_ || figure_->traits().totalling == Totalling::ByEvent) &&
               (!selected_ || (*selected_)[first] == (*selected_)[second]);
    }

    const EventLog& log_;
    const PerRow<bool>* selected_;
    std::optional<Figure> figure_;
};

/// An exact part of a whole. Of nothing, all is there.
struct Ratio {
    Int128 part = 0;
    Int128 whole = 0;

    /// Rounded down, so that only a complete share reads as 100.
    Decimal percent(int places) const {
        const Int128 all = 100 * powerOfTen(places);
        return {whole == 0 ? all : productOver(part, all, whole).whole, places};
    }
    /// What the part lacks, rounded up.
    Decimal restPercent(int places) const { return Decimal{100} - percent(places); }
    bool reaches(Decimal wanted) const { return percent(wanted.scale).units >= wanted.units; }
    /// For drawing, and for ranking at the precision that is shown.
    double fraction() const { return whole == 0 ? 1 : static_cast<double>(part) / static_cast<double>(whole); }
};

} // namespace tideline
