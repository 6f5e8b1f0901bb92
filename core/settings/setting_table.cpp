#include "core/settings/setting_table.h"

#include "core/base/error.h"
#include "core/base/text.h"

namespace tideline {

void setByName(std::string_view name, const SettingValue& value, SourceSettings& source, PipelineSettings& pipeline) {
    if (const auto* ofSource = findSetting<SourceSettings>(name))
        ofSource->set(source, value);
    else if (const auto* ofPipeline = findSetting<PipelineSettings>(name))
        ofPipeline->set(pipeline, value);
    else
        throw Error("there is no setting " + inQuotes(name));
}

} // namespace tideline
