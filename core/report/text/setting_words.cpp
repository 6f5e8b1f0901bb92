#include "core/report/text/setting_words.h"

#include "core/base/text.h"
#include "core/base/time/duration_text.h"
#include "core/report/format/words.h"
#include "core/report/text/command_text.h"
#include "core/report/text/incident_text.h"
#include "core/settings/engines.h"

#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>
#include <algorithm>

namespace tideline {
namespace {

SettingWords windowWords(const WindowSpec& window) {
    switch (window.kind) {
    case WindowKind::Session: return {"window", "Sessions with a gap of", shortWords(window.size)};
    case WindowKind::Sliding:
        return {"window", "Windows of", shortWords(window.size) + " every " + shortWords(window.slide)};
    case WindowKind::Cumulate:
        return {"window", "Windows of", shortWords(window.size) + " in steps of " + shortWords(window.slide)};
    case WindowKind::Calendar: return {"window", "Windows of one", std::string(nameOf(window.unit))};
    case WindowKind::Tumbling: break;
    }
    return {"window", "Windows of", shortWords(window.size)};
}

std::string valueWords(const SettingInfo& setting, const SettingValue& value) {
    if (value.empty())
        return "never";
    if (setting.type == SettingType::Duration)
        return shortWords(parseDuration(value.front()));
    return setting.type == SettingType::Choice ? choiceWords(setting.name, value.front())
                                               : printable(absl::StrJoin(value, ", "), 28);
}

} // namespace

std::string choiceWords(std::string_view setting, const std::string& choice) {
    if (const auto engine = enumNamed<Engine>(choice); engine && setting == "engine")
        return std::string(titleOf(*engine));
    return absl::StrReplaceAll(choice, {{"-", " "}});
}

std::vector<SettingWords> settingWords(const PipelineSettings& pipeline, bool hasPartitions) {
    std::vector<SettingWords> words{windowWords(pipeline.window)};
    if (termOf(pipeline.engine, "delay").lack.empty() && pipeline.watermarks.empty())
        words.push_back({"delay", pipeline.engine == Engine::Batch ? "A run waits" : "The watermark trails by",
                         shortWords(pipeline.delay)});
    if (const std::optional<PaneFiring>& early = pipeline.early)
        words.push_back(
            {"early", early->kind == PaneFiring::Kind::Arrival ? "Early panes after" : "Early panes every",
             early->kind == PaneFiring::Kind::Count ? counted(early->count, "event") : shortWords(early->interval)});
    if (pipeline.hasTimings())
        words.push_back({"panes", "Panes", std::string(nameOf(pipeline.panes.value_or(PaneMode::Accumulating)))});
    if (pipeline.engine != Engine::Batch)
        words.push_back({"policy", "Late events", std::string(nameOf(pipeline.policy))});
    if (pipeline.policy == Policy::Restate)
        words.push_back({"grace", "for", shortWords(pipeline.graceInForce())});
    const PipelineSettings usual = defaultsFor(pipeline);
    for (const std::string_view name :
         {"engine",       "emit",      "late-when",  "gap-boundary", "watermark-from", "watermark-every",
          "idle-after",   "max-ahead", "not-before", "dedupe",       "dedupe-by",      "stale-after",
          "where",        "select",    "having",     "window-zone",  "cut-sessions",   "recompute-every",
          "recompute-at", "lookback",  "consumer"}) {
        const Setting<PipelineSettings>& setting = *findSetting<PipelineSettings>(name);
        const bool matters = name == "idle-after" ? hasPartitions && pipeline.waitsForPartitions()
                                                  : name == "engine" && pipeline.engine != Engine::Flink;
        if (matters || setting.get(pipeline) != setting.get(usual))
            words.push_back(
                {setting.name, name == "engine" ? "in" : setting.label, valueWords(setting, setting.get(pipeline))});
    }
    if (const std::string history = historyText(pipeline); !history.empty())
        words.push_back({"restart", "History", history});
    return words;
}

std::vector<std::string> differingSettings(const PipelineSettings& a, const PipelineSettings& b) {
    std::vector<std::string> labels;
    for (const Setting<PipelineSettings>& setting : settingTable<PipelineSettings>()) {
        if (setting.get(a) != setting.get(b))
            labels.push_back(setting.label);
    }
    return labels;
}

} // namespace tideline
