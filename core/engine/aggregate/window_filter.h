#pragma once

#include "core/engine/aggregate/accumulator_pool.h"
#include "core/settings/pipeline_settings.h"

namespace tideline {

class Evaluator;

/// A pipeline's `having`. A window that fails it counts as one without events.
class WindowFilter {
public:
    /// Null for a pipeline that has none.
    static std::unique_ptr<WindowFilter> of(const PipelineSettings& pipeline, const EventLog& log);
    WindowFilter(const Condition& having, const EventLog& log);
    ~WindowFilter();

    bool passes(AccumulatorPool::Slot slot) const;

private:
    std::vector<FigureSpec> specs_;
    std::vector<Figure> figures_;
    std::unique_ptr<const Evaluator> test_;

public:
    /// Of the aggregates that it tests.
    AccumulatorPool pool;
};

} // namespace tideline
