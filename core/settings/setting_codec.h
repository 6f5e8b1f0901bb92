#pragma once

#include "core/base/enum_names.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/base/time/duration_text.h"
#include "core/settings/pane_firing.h"
#include "core/settings/setting_table.h"

#include <charconv>
#include <type_traits>

// What the tables of settings are written with.
namespace tideline {

/// How one C++ type is written as a setting's text.
template <typename T>
struct Codec;

template <>
struct Codec<std::string> {
    static std::string read(const std::string& text) { return text; }
    static std::string write(const std::string& value) { return value; }
};

template <>
struct Codec<bool> {
    static bool read(const std::string& text) {
        if (text != "true" && text != "false")
            throw Error(inQuotes(text) + " is not true or false");
        return text == "true";
    }
    static std::string write(bool value) { return value ? "true" : "false"; }
};

template <>
struct Codec<std::uint32_t> {
    static std::uint32_t read(const std::string& text) {
        std::uint32_t value = 0;
        const auto [end, fault] = std::from_chars(text.data(), text.data() + text.size(), value);
        if (fault != std::errc() || end != text.data() + text.size())
            throw Error(inQuotes(text) + " is not a whole number below four billion");
        return value;
    }
    static std::string write(std::uint32_t value) { return std::to_string(value); }
};

template <>
struct Codec<Duration> {
    static Duration read(const std::string& text) { return parseDuration(text); }
    static std::string write(Duration value) { return durationText(value); }
};

template <>
struct Codec<Zone> {
    static Zone read(const std::string& text) { return Zone(text); }
    static std::string write(const Zone& value) { return value.name(); }
};

template <>
struct Codec<Condition> {
    static Condition read(const std::string& text) { return parseCondition(text); }
    static std::string write(const Condition& value) { return value.text; }
};

template <>
struct Codec<WindowSpec> {
    static WindowSpec read(const std::string& text) { return parseWindow(text); }
    static std::string write(const WindowSpec& value) { return toString(value); }
};

template <>
struct Codec<PaneFiring> {
    static PaneFiring read(const std::string& text) { return parsePaneFiring(text); }
    static std::string write(const PaneFiring& value) { return toString(value); }
};

template <>
struct Codec<FigureSpec> {
    static FigureSpec read(const std::string& text) { return parseFigure(text); }
    static std::string write(const FigureSpec& value) { return toString(value); }
};

template <>
struct Codec<Restart> {
    static Restart read(const std::string& text) { return parseRestart(text); }
    static std::string write(const Restart& value) { return toString(value); }
};
template <>
struct Codec<Backfill> {
    static Backfill read(const std::string& text) { return parseBackfill(text); }
    static std::string write(const Backfill& value) { return toString(value); }
};
template <typename Enum>
    requires std::is_enum_v<Enum>
struct Codec<Enum> {
    static std::vector<std::string> choices() {
        const auto names = namesOf(Enum{});
        return {names.begin(), names.end()};
    }
    static Enum read(const std::string& text) {
        if (const auto value = enumNamed<Enum>(lowered(text)))
            return *value;
        throw Error(inQuotes(text) + " is not one of: " + absl::StrJoin(choices(), ", "));
    }
    static std::string write(Enum value) { return std::string(nameOf(value)); }
};

/// How a member holds its values: exactly one, at most one, or a list.
template <typename T>
struct Holder {
    using Item = T;
    static std::vector<T> items(const T& member) { return {member}; }
    static T from(const std::vector<T>& items) { return items.back(); }
};

template <typename T>
struct Holder<std::optional<T>> : Holder<T> {
    static std::vector<T> items(const std::optional<T>& member) {
        return member ? std::vector<T>{*member} : std::vector<T>{};
    }
};

template <typename T>
struct Holder<std::vector<T>> {
    using Item = T;
    static std::vector<T> items(const std::vector<T>& member) { return member; }
    static std::vector<T> from(const std::vector<T>& items) { return items; }
};

template <typename Item>
void describeType(SettingInfo& info) {
    if constexpr (std::is_enum_v<Item>) {
        info.type = SettingType::Choice;
        info.choices = Codec<Item>::choices();
        info.placeholder = absl::StrJoin(info.choices, "|");
    } else if constexpr (std::is_same_v<Item, Duration>) {
        info.type = SettingType::Duration;
        info.placeholder = "DURATION";
    } else if constexpr (std::is_same_v<Item, bool>) {
        info.type = SettingType::Switch;
    } else if constexpr (std::is_same_v<Item, WindowSpec>) {
        info.type = SettingType::Window;
    } else if (info.placeholder.starts_with("COL")) {
        info.type = SettingType::Column;
    }
}

template <typename Settings, typename Member>
Setting<Settings> describe(Member Settings::*member, const char* name, const char* label, const char* help,
                           const char* placeholder = "") {
    using Item = typename Holder<Member>::Item;
    Setting<Settings> setting;
    setting.name = name;
    setting.label = label;
    setting.help = help;
    setting.placeholder = placeholder;
    setting.repeats = std::is_same_v<Member, std::vector<Item>>;
    describeType<Item>(setting);
    setting.get = [member](const Settings& settings) {
        SettingValue value;
        for (const auto& item : Holder<Member>::items(settings.*member))
            value.push_back(Codec<Item>::write(item));
        std::erase(value, "");
        return value;
    };
    setting.set = [member](Settings& settings, const SettingValue& value) {
        std::vector<Item> items;
        for (const std::string& text : value)
            items.push_back(Codec<Item>::read(text));
        if (items.empty())
            settings.*member = Settings{}.*member;
        else
            settings.*member = Holder<Member>::from(items);
    };
    setting.byDefault = setting.get(Settings{});
    return setting;
}

/// Lets one value hold several, as in "p0,p1".
template <typename Settings>
Setting<Settings> commaSeparated(Setting<Settings> setting) {
    setting.set = [setList = setting.set](Settings& settings, const SettingValue& value) {
        SettingValue parts = splitTrimmed(absl::StrJoin(value, ","), ',');
        std::erase(parts, "");
        setList(settings, parts);
    };
    return setting;
}

} // namespace tideline
