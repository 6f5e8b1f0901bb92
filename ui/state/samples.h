#pragma once

#include "core/settings/scenario.h"

namespace tideline::ui {

// The scenarios of sample_data/, built into the program. Each carries its events, so it can be saved anywhere.

/// Those with stops, in teaching order. The first opens by default.
const std::vector<Scenario>& lessons();
const std::vector<Scenario>& samples();
/// A sample's exports have to be files, so this copies them into the user's data folder.
Scenario withExportsOnDisk(Scenario sample);

} // namespace tideline::ui
