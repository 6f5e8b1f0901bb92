#pragma once

#include "ui/dialogs/dialog.h"
#include "ui/state/document.h"
#include "ui/widgets/text_table.h"

class QComboBox;

namespace tideline::ui {

class SettingsForm;
struct ImportPreview;

/// Shows a log's first rows with their times as parsed, and lets the user change the columns' parts and the figures.
class ImportDialog : public Dialog {
    Q_OBJECT
public:
    /// `problem` is why an attempt to open the whole log failed, if one did.
    ImportDialog(OpenRequest opening, const QString& problem, QWidget* parent);

    /// With the user's choices.
    const OpenRequest& opening() const { return opening_; }

private:
    void edit(const SourceSettings& source, const PipelineSettings& pipeline);
    /// In the order of the question's answers.
    enum class RepeatMeaning : std::uint8_t { Event, Retry, Version };
    QWidget* makeRepeatQuestion();
    void answerRepeats(RepeatMeaning meaning);
    void startPreview();
    void showPreview(const std::shared_ptr<const ImportPreview>& preview);

    OpenRequest opening_;
    QString earlierProblem_;
    std::vector<SettingsForm*> forms_;
    QComboBox* repeats_ = nullptr;
    /// The columns of the id that is set, guessed or likely.
    std::vector<std::string> ids_;
    TextTableView* table_;
    QLabel* summary_;
};

} // namespace tideline::ui
