#pragma once

#include "core/base/log/read_report.h"
#include "core/settings/setting_table.h"

#include <QWidget>

class QLabel;

namespace tideline::ui {

class Document;
class SettingEditor;

/// Rows for some source and pipeline settings, made from their table. A bad value stays in its row with the reason.
class SettingsForm : public QWidget {
    Q_OBJECT
public:
    enum class Labels : std::uint8_t { Above, Beside };

    /// Shown: each row has the engine's own name for it, and what the engine lacks is disabled or refused.
    enum class EngineTerms : std::uint8_t { Hidden, Shown };

    SettingsForm(const std::vector<std::string>& names, Labels labels, EngineTerms terms = EngineTerms::Hidden);

    /// Shows the document's settings from now on, and makes its edits there.
    void follow(Document& document);
    /// Leaves alone the rows whose value is the same, so that it does not disturb typing.
    void setSettings(const SourceSettings& source, const PipelineSettings& pipeline);
    void setColumns(const std::vector<std::string>& columns, const std::vector<ColumnRole>& roles);
    void setRowVisible(const std::string& name, bool visible);

Q_SIGNALS:
    void edited(const tideline::SourceSettings& source, const tideline::PipelineSettings& pipeline);

private:
    struct Field {
        const SettingInfo* setting = nullptr;
        QLabel* label = nullptr;
        SettingEditor* editor = nullptr;
        QLabel* error = nullptr;
        /// Null unless the engine's terms are shown.
        QLabel* term = nullptr;
        std::optional<SettingValue> shown;
    };

    void apply(Field& field, const SettingValue& value);
    void showTerm(const Field& field) const;
    static void showError(Field& field, const QString& message);

    std::vector<Field> fields_;
    SourceSettings source_;
    PipelineSettings pipeline_;
};

/// The names of all settings of one table except `those`.
template <typename Settings>
std::vector<std::string> settingsExcept(const std::vector<std::string>& those) {
    std::vector<std::string> names;
    for (const SettingInfo& setting : settingTable<Settings>())
        names.push_back(setting.name);
    for (const std::string& name : those)
        std::erase(names, name);
    return names;
}

} // namespace tideline::ui
