#pragma once

#include "ui/state/tune_controller.h"
#include "ui/widgets/widgets.h"

namespace tideline::ui {

/// The requirement as a sentence with blanks, and on request the rarer limits and the delays and graces to try.
Card* makeTargetPanel(Document& document, TuneController& controller);
/// The chosen setting's verdicts, as recorded and on each bad day.
Card* makeRehearsalPanel(TuneController& controller);

} // namespace tideline::ui
