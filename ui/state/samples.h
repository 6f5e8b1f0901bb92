#pragma once

#include "core/settings/scenario.h"

namespace tideline::ui {

/// The scenarios of sample_data/, built into the program; the first opens by default. Each carries its events, so it
/// can be saved anywhere.
const std::vector<Scenario>& samples();

} // namespace tideline::ui
