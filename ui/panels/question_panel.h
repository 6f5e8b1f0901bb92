#pragma once

#include "ui/state/inquiry.h"
#include "ui/state/widgets.h"

namespace tideline::ui {

/// The two moments, the value that someone saw, and the consumer.
class QuestionPanel : public Card {
    Q_OBJECT
public:
    QuestionPanel(Workspace& workspace, Inquiry& inquiry);
};

} // namespace tideline::ui
