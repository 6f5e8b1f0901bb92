#include "core/engine/epoch.h"

#include "core/settings/deploys.h"
#include "core/settings/setting_table.h"

#include <algorithm>

namespace tideline {

std::vector<Epoch> epochsOf(const PipelineSettings& pipeline) {
    using enum SettingGroup;
    std::vector<Epoch> epochs;
    for (PipelineSettings& settings : settingsOverTime(pipeline)) {
        Epoch next(std::move(settings));
        const auto holdsAlike = [&next](const Epoch& earlier) {
            return earlier.trigger.firing() == next.trigger.firing() &&
                   sameSettings(earlier.settings, next.settings, {Figures});
        };
        next.layout = static_cast<std::size_t>(std::ranges::find_if(epochs, holdsAlike) - epochs.begin());
        const bool goesOn =
            !epochs.empty() && sameSettings(epochs.back().settings, next.settings, {Windows, Figures, Filters});
        next.definition = goesOn ? epochs.back().definition : epochs.size();
        epochs.push_back(std::move(next));
    }
    return epochs;
}

} // namespace tideline
