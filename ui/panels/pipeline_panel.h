#pragma once

#include "ui/state/workspace.h"
#include "ui/widgets/widgets.h"

class QComboBox;
class QPushButton;

namespace tideline::ui {

class SettingsForm;

/// The main settings and the promise that they make.
class PipelinePanel : public Card {
    Q_OBJECT

public:
    explicit PipelinePanel(Workspace& workspace);

    static const std::vector<std::string>& settings();

private:
    void refresh();

    Workspace& workspace_;
    QComboBox* pipelines_;
    SettingsForm* form_;
    QLabel* promise_;
};

/// The settings that are changed and have no place in `shown`, for a link to the others. A filter or a guard changes
/// the numbers, so it must not be forgotten behind that.
void describeOtherSettings(QPushButton& link, const QString& text, const PipelineSettings& pipeline,
                           const std::vector<std::string>& shown);

} // namespace tideline::ui
