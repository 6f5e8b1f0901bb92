#include "core/analysis/match/other_stories.h"

#include "core/analysis/consumer/materialized_view.h"
#include "core/base/error.h"
#include "core/settings/deploys.h"
#include "core/settings/setting_table.h"
#include "core/source/load/log_reader.h"

namespace tideline {

std::string storyText(const PipelineSettings& chosen, const PipelineSettings& story) {
    Assignments fields;
    for (const Setting<PipelineSettings>& setting : settingTable<PipelineSettings>()) {
        SettingValue values = setting.get(story);
        if (values == setting.get(chosen))
            continue;
        values.resize(std::max<std::size_t>(values.size(), 1));
        // A name stands once, so the values of one that repeats are numbered.
        for (std::size_t i = 0; i < values.size(); ++i)
            fields.emplace_back(setting.name + (i == 0 ? "" : "#" + std::to_string(i + 1)), values[i]);
    }
    return toString(fields);
}

OtherStory otherStoryOf(const Replay& chosen, const PipelineSettings& story, const Progress& progress) {
    using enum SettingGroup;
    std::shared_ptr<const EventLog> log = chosen.log;
    if (!readsSameLog(chosen.pipeline, story) && log->origin)
        log = std::make_shared<const EventLog>(readTable(log->origin->table, log->origin->source, story, progress));
    const Replay other = replay(log, story, progress);
    return {story, other.incidents(), wholeAtEnd(other, {0}, progress) != wholeAtEnd(chosen, {0}, progress),
            settingsAtEnd(story).select.text != chosen.epochs.back().settings.select.text ||
                !sameSettings(settingsAtEnd(story), chosen.epochs.back().settings, {Windows, Figures})};
}

std::vector<OtherStory> otherStoriesOf(const Replay& chosen, const Complaint& complaint, const Progress& progress) {
    std::vector<OtherStory> stories;
    for (const std::string& text : chosen.incidents().empty() ? std::vector<std::string>() : complaint.otherStories) {
        try {
            std::vector<std::pair<std::string, SettingValue>> values;
            for (const auto& [name, value] : parseAssignments(text)) {
                if (values.empty() || name.find('#') == std::string::npos)
                    values.emplace_back(name, SettingValue());
                if (!value.empty())
                    values.back().second.push_back(value);
            }
            PipelineSettings story = chosen.pipeline;
            SourceSettings source;
            for (const auto& [name, value] : values)
                setByName(name, value, source, story);
            stories.push_back(otherStoryOf(chosen, story, progress));
        } catch (const Error&) { // it was a story about other settings, which have been edited since
        }
    }
    return stories;
}

} // namespace tideline
