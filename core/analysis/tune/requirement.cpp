#include "core/analysis/tune/requirement.h"

#include "core/analysis/stats/round_durations.h"

#include <algorithm>
#include <tuple>

namespace tideline {
namespace {

std::optional<Decimal> onScale(std::optional<Duration> wait) {
    return wait ? std::optional(Decimal{wait->count()}) : std::nullopt;
}

Duration typable(Duration wait) {
    return ceilTo(Instant(wait), fineStepAt(wait)).time_since_epoch();
}

} // namespace

PipelineSettings withWaits(PipelineSettings pipeline, Duration delay, Duration grace) {
    const bool diverts = pipeline.diverts();
    pipeline.delay = delay;
    if (grace == Duration::zero()) {
        pipeline.policy = diverts ? Policy::Divert : Policy::Drop;
        return pipeline;
    }
    pipeline.policy = Policy::Restate;
    pipeline.grace = grace;
    pipeline.afterGrace = diverts ? AfterGrace::Divert : AfterGrace::Drop;
    return pipeline;
}

PipelineSettings withSetting(const PipelineSettings& pipeline, const SweepCell& cell) {
    PipelineSettings changed = withWaits(pipeline, cell.delay, cell.grace);
    changed.idleAfter = cell.idleAfter;
    return changed;
}

std::vector<Limit> limitsOf(const Target& target) {
    std::vector set{Limit::Completeness, Limit::Wait, Limit::Final, Limit::Changed, Limit::Open};
    std::erase_if(set, [&target](Limit limit) { return !allowedBy(target, limit); });
    return set;
}

const Completeness& completenessOf(const Target& target, const SweepCell& cell) {
    return target.firstFigure ? cell.first : cell.final;
}

Ratio shareOf(const Target& target, const SweepCell& cell) {
    const Completeness& completeness = completenessOf(target, cell);
    return target.everyWindow ? cell.worstWindow : target.everyDay ? completeness.worstDay : completeness.overall;
}

std::optional<Decimal> allowedBy(const Target& target, Limit limit) {
    switch (limit) {
    case Limit::Completeness: return Decimal{100} - target.percent;
    case Limit::Wait: return onScale(target.maxWait);
    case Limit::Final: return onScale(target.maxFinal);
    case Limit::Changed: return target.maxChanged;
    case Limit::Open: break;
    }
    return target.maxOpen ? std::optional(Decimal{*target.maxOpen}) : std::nullopt;
}

std::optional<Decimal> measureOf(const Target& target, Limit limit, const SweepCell& cell) {
    switch (limit) {
    case Limit::Completeness: return shareOf(target, cell).restPercent(placesOf(target));
    case Limit::Wait: return onScale(cell.firstWait);
    case Limit::Final: return onScale(cell.finalWait);
    case Limit::Changed: return cell.changedPercent(placesOf(target));
    case Limit::Open: break;
    }
    return cell.peakOpen ? std::optional(Decimal{*cell.peakOpen}) : std::nullopt;
}

bool meets(const Target& target, Limit limit, const SweepCell& cell) {
    const std::optional<Decimal> allowed = allowedBy(target, limit);
    return !allowed || measureOf(target, limit, cell) <= allowed;
}

bool lacksVerdict(const Target& target, const SweepCell& cell) {
    return (target.maxWait || target.maxFinal) && !cell.firstWait;
}

std::vector<Limit> failedLimits(const Target& target, const SweepCell& cell) {
    std::vector<Limit> failed = limitsOf(target);
    std::erase_if(failed, [&](Limit limit) { return meets(target, limit, cell); });
    return failed;
}

bool meetsAll(const Target& target, const SweepCell& cell) {
    return failedLimits(target, cell).empty();
}

int placesOf(const Target& target) {
    return std::max({target.percent.scale, target.maxChanged.value_or(Decimal{}).scale, 2});
}

Target relaxedFor(Target target, const SweepCell& cell) {
    const int places = placesOf(target);
    for (const Limit limit : failedLimits(target, cell)) {
        switch (limit) {
        case Limit::Completeness: target.percent = withoutTrailingZeros(shareOf(target, cell).percent(places)); break;
        case Limit::Wait: target.maxWait = typable(*cell.firstWait); break;
        case Limit::Final: target.maxFinal = typable(*cell.finalWait); break;
        case Limit::Changed: target.maxChanged = withoutTrailingZeros(cell.changedPercent(places)); break;
        case Limit::Open: target.maxOpen = static_cast<std::uint32_t>(cell.peakOpen.value()); break;
        }
    }
    return target;
}

std::optional<std::size_t> tunedFigure(const PipelineSettings& pipeline, const Target& target) {
    const auto named = std::ranges::find(pipeline.figures, target.figure, &FigureSpec::name);
    if (named != pipeline.figures.end())
        return static_cast<std::size_t>(named - pipeline.figures.begin());
    const auto sum =
        std::ranges::find_if(pipeline.figures, [](const FigureSpec& each) { return each.traits().sumsAmounts(); });
    return target.figure == windowsFigure
               ? std::nullopt
               : std::optional(sum == pipeline.figures.end() ? 0 : sum - pipeline.figures.begin());
}

bool waitsForGrace(const PipelineSettings& pipeline, const Target& target) {
    return !target.firstFigure || pipeline.emitMode == EmitMode::Final;
}

Duration waitOf(const PipelineSettings& pipeline, const Target& target, const SweepCell& cell) {
    return std::min(waitsForGrace(pipeline, target) ? cell.delay + cell.grace : cell.delay, endless);
}

bool isCheaper(const PipelineSettings& pipeline, const Target& target, const SweepCell& a, const SweepCell& b) {
    const auto cost = [&](const SweepCell& cell) {
        return std::tuple(waitOf(pipeline, target, cell), -shareOf(target, cell).percent(12).units, cell.delay,
                          cell.grace);
    };
    return cost(a) < cost(b);
}

} // namespace tideline
