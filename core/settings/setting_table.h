#pragma once

#include "core/settings/notes.h"
#include "core/settings/source_settings.h"
#include "core/settings/target.h"

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

// Each setting is described once, here. Its flag, its JSON field and its form row all come from that description.
namespace tideline {

/// A setting's value as text: none when it is unset, several when it repeats.
using SettingValue = std::vector<std::string>;

enum class SettingType : std::uint8_t { Text, Column, Duration, Choice, Switch, Window };

/// What a pipeline's setting bears on.
enum class SettingGroup : std::uint8_t { Windows, Figures, Filters, Watermark, Lateness, History, Output };
SettingGroup groupOf(std::string_view setting);

struct SettingInfo {
    /// The flag without its dashes, and the JSON field.
    std::string name;
    std::string label;
    std::string help;
    /// What help shows in place of the value, such as "COL".
    std::string placeholder;
    SettingType type = SettingType::Text;
    std::vector<std::string> choices;
    bool repeats = false;
    SettingValue byDefault;
};

template <typename Settings>
struct Setting : SettingInfo {
    std::function<SettingValue(const Settings&)> get;
    /// An empty value restores the default. Throws Error, leaving it to the caller to name the flag or field.
    std::function<void(Settings&, const SettingValue&)> set;
};

template <typename Settings>
const std::vector<Setting<Settings>>& settingTable();
template <>
const std::vector<Setting<SourceSettings>>& settingTable();
template <>
const std::vector<Setting<PipelineSettings>>& settingTable();
template <>
const std::vector<Setting<Review>>& settingTable();
template <>
const std::vector<Setting<Target>>& settingTable();
template <>
const std::vector<Setting<Stop>>& settingTable();
template <>
const std::vector<Setting<Complaint>>& settingTable();

template <typename Settings>
const Setting<Settings>* findSetting(std::string_view name) {
    for (const Setting<Settings>& setting : settingTable<Settings>()) {
        if (setting.name == name)
            return &setting;
    }
    return nullptr;
}

/// Sets the source or pipeline setting of that name. Throws Error.
void setByName(std::string_view name, const SettingValue& value, SourceSettings& source, PipelineSettings& pipeline);

template <typename Settings>
bool sameSettings(const Settings& a, const Settings& b) {
    bool same = true;
    for (const Setting<Settings>& setting : settingTable<Settings>())
        same = same && setting.get(a) == setting.get(b);
    return same;
}

/// Whether the two agree in all settings of these groups.
bool sameSettings(const PipelineSettings& a, const PipelineSettings& b, std::initializer_list<SettingGroup> groups);

} // namespace tideline
