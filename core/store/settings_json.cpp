#include "core/store/settings_json.h"

#include "core/base/text.h"
#include <nlohmann/json.hpp>

namespace tideline {

template <typename Settings>
void addSettings(Json& object, const Settings& settings, Defaults defaults) {
    for (const Setting<Settings>& setting : settingTable<Settings>()) {
        const SettingValue value = setting.get(settings);
        // These two say what a pipeline is, so a reader should never have to know their defaults.
        bool essential = setting.name == "window" || setting.name == "policy";
        if constexpr (std::is_same_v<Settings, PipelineSettings>)
            essential = essential || (setting.name == "consumer" && settings.discards()); // its default is then another
        if (defaults == Defaults::Omit && value == setting.byDefault && !essential)
            continue;
        Json& field = object[setting.name];
        // An id is a list only if it has several columns, since format 1 began with one text.
        if (setting.repeats && (setting.name != "id" || value.size() > 1))
            field = value;
        else if (setting.type == SettingType::Switch)
            field = value.front() == "true";
        else if (!value.empty())
            field = value.front();
    }
}

template void addSettings(Json&, const SourceSettings&, Defaults);
template void addSettings(Json&, const PipelineSettings&, Defaults);
template void addSettings(Json&, const Review&, Defaults);
template void addSettings(Json&, const Target&, Defaults);
template void addSettings(Json&, const Stop&, Defaults);
template void addSettings(Json&, const Complaint&, Defaults);

Json toJson(const ReadReport& report) {
    Json files = Json::array();
    for (const InputFile& file : report.files)
        files.push_back({{"name", file.name}, {"bytes", file.bytes}, {"sha256", file.sha256()}});
    Json roles = Json::array();
    for (const ColumnRole& role : report.roles)
        roles.push_back(
            {{"setting", role.setting}, {"column", role.column}, {"guessed", role.guessed}, {"read_as", role.detail}});
    return {{"files", files},
            {"format", report.format},
            {"roles", roles},
            {"notes", report.notes},
            {"rounded_columns", report.roundedColumns}};
}

Json amountJson(const std::optional<Decimal>& amount) {
    return amount ? Json(toString(*amount)) : Json();
}

std::string jsonText(const Json& json) {
    return withControlsEscaped(json.dump(2, ' ', false, Json::error_handler_t::replace), "\n") + "\n";
}

} // namespace tideline
