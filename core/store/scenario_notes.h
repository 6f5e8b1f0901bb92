#pragma once

#include "core/settings/scenario.h"
#include "core/store/settings_json.h"

// The parts of a scenario file that change no result: the design review and a lesson's stops.
namespace tideline {

/// Throws Error.
void readNotes(const Json& root, Scenario& scenario);
void addNotes(Json& root, const Scenario& scenario);

} // namespace tideline
