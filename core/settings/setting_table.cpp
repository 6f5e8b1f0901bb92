#include "core/settings/setting_table.h"

#include "core/base/duration_text.h"
#include "core/base/enum_names.h"
#include "core/base/error.h"
#include "core/base/text.h"

#include <type_traits>

namespace tideline {
namespace {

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
struct Codec<FigureSpec> {
    static FigureSpec read(const std::string& text) { return parseFigure(text); }
    static std::string write(const FigureSpec& value) { return toString(value); }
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
        throw Error(inQuotes(text) + " is not one of: " + joined(choices()));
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
        info.placeholder = joined(info.choices, "|");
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
        settings.*member = items.empty() ? Settings{}.*member : Holder<Member>::from(items);
    };
    setting.byDefault = setting.get(Settings{});
    return setting;
}

/// Lets one value hold several, as in "p0,p1".
template <typename Settings>
Setting<Settings> commaSeparated(Setting<Settings> setting) {
    setting.set = [setList = setting.set](Settings& settings, const SettingValue& value) {
        SettingValue parts = splitTrimmed(joined(value, ","), ',');
        std::erase(parts, "");
        setList(settings, parts);
    };
    return setting;
}

} // namespace

template <>
const std::vector<Setting<SourceSettings>>& settingTable() {
    using S = SourceSettings;
    static const std::vector<Setting<S>> table{
        describe(&S::eventTime, "event-time", "Event time", "When each event happened", "COL"),
        describe(&S::arrivalTime, "arrival-time", "Arrival time",
                 "When it reached the pipeline; none takes the file's order", "COL|none"),
        describe(&S::id, "id", "Id", "What names an event; none takes its line number", "COL|none"),
        describe(&S::keys, "key", "Key", "What each window belongs to, such as the user", "COL|none"),
        describe(&S::partition, "partition", "Partition", "Each partition holds the watermark back", "COL"),
        describe(&S::sentTime, "sent-time", "Sent time",
                 "The client's clock at sending; corrects event time by arrival minus sent", "COL"),
        describe(&S::timeUnit, "time-unit", "Epoch unit", "The unit of times written as numbers"),
        describe(&S::zone, "zone", "Time zone", "The zone of times written without an offset", "ZONE"),
        describe(&S::dateOrder, "date-order", "Date order", "Whether 02/06/2026 has the day or the month first"),
        describe(&S::clockChange, "clock-change", "Clock change",
                 "Which instant a local time means when the clocks repeat or skip it"),
        describe(&S::decimalMark, "decimal-mark", "Decimal mark", "Whether 1,234 is a fraction (comma) or not (point)"),
        describe(&S::separator, "separator", "Separator", "What divides the cells of a CSV file"),
        describe(&S::header, "header", "Header", "Whether a CSV file names its columns"),
        describe(&S::encoding, "encoding", "Encoding", "The file's character set, such as windows-1251", "NAME"),
        commaSeparated(describe(&S::emptyCells, "empty-cells", "Empty cells",
                                "Text that stands for an empty cell in every column, such as NA", "A,B")),
        describe(&S::rows, "rows", "Rows at", "The array of events inside one JSON document", "PATH"),
        describe(&S::strict, "strict", "Strict", "Stop at a row that cannot be read instead of setting it aside"),
    };
    return table;
}

template <>
const std::vector<Setting<PipelineSettings>>& settingTable() {
    using P = PipelineSettings;
    static const std::vector<Setting<P>> table{
        describe(&P::window, "window", "Window",
                 "tumbling:60s, sliding:60s/20s, calendar:day|week|month or session:20m", "WINDOW"),
        describe(&P::delay, "delay", "Watermark delay", "How far the watermark stays behind the newest event"),
        describe(&P::policy, "policy", "Late events", "What happens to an event whose window has closed"),
        describe(&P::grace, "grace", "Grace", "How long after its end a window may still be restated"),
        describe(&P::afterGrace, "after-grace", "After grace", "What restate does with events beyond the grace"),
        describe(&P::figures, "figure", "Figures",
                 "count, sum(COL), distinct(COL), min(COL), max(COL), mean(COL) or duration; "
                 "each may end in ' where CONDITION'",
                 "NAME=EXPR"),
        describe(&P::where, "where", "Keep only", "Removes other events before anything sees them", "CONDITION"),
        describe(&P::select, "select", "Study only", "Other events still move the watermark but join no window",
                 "CONDITION"),
        describe(&P::lateWhen, "late-when", "Late when", "What makes a window refuse an event"),
        describe(&P::emitMode, "emit", "Publish", "When a window publishes"),
        describe(&P::atEnd, "at-end", "At the end", "Whether the end of the log closes every window"),
        describe(&P::gapBoundary, "gap-boundary", "Exactly one gap apart", "Whether such events share a session"),
        describe(&P::idleAfter, "idle-after", "Idle after", "A partition silent this long stops holding the watermark"),
        commaSeparated(describe(&P::partitions, "partitions", "Partitions",
                                "Partitions that count even if the log has no event of theirs", "A,B")),
        describe(&P::maxAhead, "max-ahead", "Max ahead", "Guard: stops events dated this far after their arrival"),
        describe(&P::notBefore, "not-before", "Not before", "Guard: stops events dated before this time or column",
                 "TIME|COL"),
        describe(&P::dedupe, "dedupe", "Dedupe within", "Guard: stops an id that passed at most this long ago"),
        describe(&P::staleAfter, "stale-after", "Stale after",
                 "Guard: stops events that took longer than this to arrive"),
        describe(&P::reportZone, "report-zone", "Report zone", "The zone of calendar windows and of times on screen",
                 "ZONE"),
        describe(&P::consumer, "consumer", "Consumer", "How the report reads the ledger"),
        describe(&P::engine, "engine", "Engine", "Whose rules the replay follows"),
        describe(&P::repairChannel, "repair-channel", "Repair channel", "The name in each repair record", "NAME"),
    };
    return table;
}

void setByName(std::string_view name, const SettingValue& value, SourceSettings& source, PipelineSettings& pipeline) {
    if (const auto* ofSource = findSetting<SourceSettings>(name))
        ofSource->set(source, value);
    else if (const auto* ofPipeline = findSetting<PipelineSettings>(name))
        ofPipeline->set(pipeline, value);
    else
        throw Error("there is no setting " + inQuotes(name));
}

} // namespace tideline
