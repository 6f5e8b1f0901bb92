#pragma once

#include "core/settings/scenario.h"

namespace tideline::ui {

/// A scenario as it is being edited. A pipeline that a lesson's stop shows stays as it is: a change to it goes to a
/// trial copy, which is the last pipeline.
struct Draft {
    Scenario scenario;
    /// The one that is shown.
    std::size_t pipeline = 0;
    /// The pipeline that the trial is a copy of.
    std::optional<std::size_t> trialOf;

    Draft withSettings(const SourceSettings& source, PipelineSettings changed) const;
    Draft withScenario(const Scenario& changed) const;
    Draft withoutTrial() const;
    /// Two drafts with the same text would be saved alike.
    std::string text() const;
};

} // namespace tideline::ui
