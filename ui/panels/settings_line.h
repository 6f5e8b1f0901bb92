#pragma once

#include "core/report/text/setting_words.h"
#include "core/settings/setting_table.h"
#include "ui/state/workspace.h"

#include <QWidget>

#include <map>

class QFrame;
class QLabel;
class QPushButton;

namespace tideline::ui {

/// The settings as a sentence, whose values are buttons that edit them.
class SettingsLine : public QWidget {
    Q_OBJECT

public:
    explicit SettingsLine(Workspace& workspace);

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    struct Word {
        QLabel* before = nullptr;
        QPushButton* value = nullptr;
    };

    void refresh();
    void place();
    Word& wordFor(const std::string& name);
    void edit(const std::string& name, QWidget& button);
    void offerChoices(const SettingInfo& setting, QWidget& button);
    void offerPipelines(QWidget& button);
    QFrame* makePopup(QWidget* content);

    Workspace& workspace_;
    std::map<std::string, Word> words_;
    std::vector<Word> shown_;
    QFrame* filter_;
};

} // namespace tideline::ui
