#pragma once

#include "core/store/settings_json.h"

// Reads the fields of a scenario file. Each throws an Error that names the field.
namespace tideline {

[[noreturn]] void refuseField(const std::string& field, const std::string& why);
[[noreturn]] void refuseUnknown(const std::string& field, const std::string& name,
                                const std::vector<std::string>& known);

std::string textOf(const Json& value, const std::string& field);
/// One text, or a list of them.
SettingValue listOf(const Json& value, const std::string& field);
const Json& objectAt(const Json& value, const std::string& field);

/// `own` lists the fields beside the settings, which the caller reads.
template <typename Settings>
void readSettings(const Json& object, const std::string& where, std::vector<std::string> own, Settings& settings);

} // namespace tideline
