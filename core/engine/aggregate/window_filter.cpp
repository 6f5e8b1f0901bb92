#include "core/engine/aggregate/window_filter.h"

#include "core/language/evaluator.h"
#include "core/settings/having.h"

#include <algorithm>

namespace tideline {
namespace {

class WindowValues : public Leaves {
public:
    WindowValues(std::span<const Figure> figures, std::span<const Accumulator> accumulators)
        : figures_(figures), accumulators_(accumulators) {}

    std::optional<Decimal> number(std::size_t leaf) override { return figures_[leaf].value(accumulators_[leaf]); }

private:
    std::span<const Figure> figures_;
    std::span<const Accumulator> accumulators_;
};

} // namespace

std::unique_ptr<WindowFilter> WindowFilter::of(const PipelineSettings& pipeline, const EventLog& log) {
    return pipeline.having.empty() ? nullptr : std::make_unique<WindowFilter>(pipeline.having, log);
}

WindowFilter::WindowFilter(const Condition& having, const EventLog& log)
    : specs_(aggregatesIn(having)), figures_(bindFigures(specs_, log)),
      test_(std::make_unique<const Evaluator>(
          parseHaving(having),
          [this](const Syntax& name) {
              return static_cast<std::size_t>(std::ranges::find(specs_, name.text, &FigureSpec::name) - specs_.begin());
          })),
      pool(figures_) {}

WindowFilter::~WindowFilter() = default;

bool WindowFilter::passes(AccumulatorPool::Slot slot) const {
    WindowValues values(figures_, pool.accumulators(slot));
    return test_->holds(values);
}

} // namespace tideline
