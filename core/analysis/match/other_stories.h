#pragma once

#include "core/engine/replay.h"
#include "core/settings/notes.h"

// Histories that fit the exports as well as the one that was chosen.
namespace tideline {

/// How a complaint keeps one: the settings in which it differs from the chosen job.
std::string storyText(const PipelineSettings& chosen, const PipelineSettings& story);

struct OtherStory {
    PipelineSettings pipeline;
    std::vector<Incident> incidents;
    /// It ends with other figures, so a newer export would tell the two apart.
    bool endsOtherwise = false;
    /// Its settings at the end are others, and so is the figure to use.
    bool settlesOtherwise = false;
};

OtherStory otherStoryOf(const Replay& chosen, const PipelineSettings& story, const Progress& progress);
/// Those that still make sense beside the replay's settings, which the user may have changed since.
std::vector<OtherStory> otherStoriesOf(const Replay& chosen, const Complaint& complaint, const Progress& progress);

} // namespace tideline
