#pragma once

#include "ui/state/widgets.h"
#include "ui/state/workspace.h"

namespace tideline::ui {

/// A design review's questions. The answers are kept in the scenario.
class ReviewPanel : public Card {
public:
    explicit ReviewPanel(Document& document);
};

} // namespace tideline::ui
