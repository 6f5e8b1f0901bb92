#include "core/settings/target.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/settings/setting_codec.h"
#include "core/settings/setting_table.h"
#include "core/settings/simulation.h"

namespace tideline {

/// The only decimals among the settings are percentages.
template <>
struct Codec<Decimal> {
    static Decimal read(const std::string& text) {
        std::string_view number = trimmed(text);
        if (number.ends_with('%'))
            number = trimmed(number.substr(0, number.size() - 1));
        const std::optional<Decimal> percent = parseDecimal(number);
        if (!percent || percent->scale > 6 || percent->units < 0 || *percent > Decimal{100})
            throw Error(inQuotes(text) + " is not a share; write a percentage up to 100, like 99.9% or 1%");
        return withoutTrailingZeros(*percent);
    }
    static std::string write(Decimal percent) { return toString(percent) + "%"; }
};

namespace {

Setting<Target> completenessSetting() {
    auto setting = describe(&Target::percent, "target", "Keep", "How much of the figure must be there", "PERCENT");
    setting.set = [setPercent = setting.set](Target& target, const SettingValue& value) {
        if (!value.empty() && Codec<Decimal>::read(value.back()).units == 0)
            throw Error(inQuotes(value.back()) + " is not a share to keep; write a percentage above 0, like 99.9%");
        setPercent(target, value);
    };
    return setting;
}

Setting<Target> rehearsalSetting() {
    auto setting = describe(&Target::rehearsals, "rehearsal", "Rehearsals",
                            "A bad day to rehearse in place of the usual ones, such as outage:at=2d,for=3h, "
                            "restart:at=MOMENT,state=lost or backfill:at=MOMENT",
                            "TROUBLE");
    setting.set = [](Target& target, const SettingValue& troubles) {
        SourceSettings source;
        PipelineSettings pipeline;
        for (const std::string& trouble : troubles)
            addTrouble(trouble, source, pipeline);
        target.rehearsals = troubles;
    };
    return setting;
}

/// Lets a flag lift a limit that the scenario has saved.
Setting<Target> liftedByNone(Setting<Target> setting) {
    setting.set = [setLimit = setting.set](Target& target, const SettingValue& value) {
        setLimit(target, !value.empty() && lowered(value.back()) == "none" ? SettingValue{} : value);
    };
    return setting;
}

} // namespace

void addTrouble(const std::string& trouble, SourceSettings& source, PipelineSettings& pipeline) {
    const std::string kind = trouble.substr(0, trouble.find(':'));
    const Setting<PipelineSettings>* history =
        kind == "restart" || kind == "backfill" ? findSetting<PipelineSettings>(kind) : nullptr;
    SettingValue all = history ? history->get(pipeline) : source.faults;
    all.push_back(history ? trouble.substr(trouble.find(':') + 1) : trouble);
    if (!trouble.empty())
        setByName(history ? kind : "fault", all, source, pipeline);
}

template <>
const std::vector<Setting<Target>>& settingTable() {
    using T = Target;
    static const std::vector<Setting<T>> table{
        completenessSetting(),
        liftedByNone(describe(&T::maxWait, "max-wait", "Longest wait",
                              "The longest wait from a window's end to its first figure, on the arrival clock")),
        liftedByNone(describe(&T::maxFinal, "max-final", "Final within",
                              "The longest wait from a window's end until it is final, on the arrival clock")),
        liftedByNone(describe(&T::maxChanged, "max-changed", "Changed windows",
                              "The largest share of windows that may ever be restated or retracted", "PERCENT")),
        liftedByNone(
            describe(&T::maxOpen, "max-open", "Open windows", "The most windows that may be open at once", "N")),
        describe(&T::everyDay, "every-day", "Every day", "The target must hold on every single day"),
        describe(&T::everyWindow, "every-window", "Every window", "The target must hold in every single window"),
        describe(&T::firstFigure, "first-figure", "First figure", "The target must hold when a window first publishes"),
        describe(&T::figure, "of", "Figure", "The figure whose completeness counts", "FIGURE"),
        rehearsalSetting(),
    };
    return table;
}

} // namespace tideline
