#include "ui/state/draft.h"

#include "core/settings/setting_table.h"
#include "core/store/scenario_file.h"

#include <algorithm>
#include <utility>

namespace tideline::ui {

Draft Draft::withSettings(const SourceSettings& source, PipelineSettings changed) const {
    Draft next = *this;
    std::vector<PipelineSettings>& pipelines = next.scenario.pipelines;
    next.scenario.source = source;
    if (isShownByAStop(scenario, pipeline) && !sameSettings(changed, pipelines[pipeline])) {
        if (std::exchange(next.trialOf, pipeline))
            pipelines.pop_back();
        changed.name = freePipelineName(next.scenario, scenario.pipelines[pipeline].name);
        next.pipeline = pipelines.size();
        pipelines.emplace_back();
    }
    pipelines[next.pipeline] = std::move(changed);
    return next;
}

Draft Draft::withScenario(const Scenario& changed) const {
    const std::size_t last = changed.pipelines.size() - 1;
    const bool staysTrial = last + 1 == scenario.pipelines.size() && !isShownByAStop(changed, last);
    return {changed, std::min(pipeline, last), staysTrial ? trialOf : std::nullopt};
}

Draft Draft::withoutTrial() const {
    Draft next{scenario, trialOf.value_or(pipeline)};
    if (trialOf)
        next.scenario.pipelines.pop_back();
    return next;
}

std::string Draft::text() const {
    return scenarioText(scenario, "/");
}

} // namespace tideline::ui
