#pragma once

#include "tests/support/helpers.h"
#include "ui/shell/main_window.h"
#include "ui/timeline/lanes_view.h"

#include <QMessageBox>

namespace tideline::test {

/// A sample with its first pipeline alone, and no lesson.
Scenario withoutStops(const std::string& name);

/// The real window, used through its widgets as a person would.
class Driver {
public:
    /// On the start page.
    Driver();
    explicit Driver(const Scenario& scenario);

    template <typename Widget = QWidget>
    Widget* find(const char* name = nullptr) const {
        const QList<Widget*> found = window.findChildren<Widget*>(name);
        if (found.isEmpty())
            throw Error("no widget is named "s + (name ? name : "so"));
        // Both pages have some of the same controls.
        const auto shown = std::ranges::find_if(found, &QWidget::isVisible);
        return shown == found.end() ? found.front() : *shown;
    }

    /// Until the background work is done and the views have painted.
    void settle();
    void press(Qt::Key key, Qt::KeyboardModifiers modifiers = {});
    void type(const char* field, const QString& text);
    void choose(const char* box, const QString& item) const;
    void click(const char* button);
    /// Answers the next message box, once there is one.
    void answerWith(QMessageBox::StandardButton button);

    std::string textOf(const char* label) const;
    /// "a b|c d": the rows of a table.
    std::string cellsOf(const char* table, const std::vector<int>& columns) const;
    /// What the three consumers hold.
    std::string held();
    /// The text above the views.
    std::string caption() const;
    /// Beside those that are shown, without being remembered.
    void show(View view);
    /// From the menu of a word in the line of settings.
    void chooseWord(const char* word, const QString& item);
    const ui::Lane& laneOf(const std::string& key) const;
    std::uint32_t rows() const { return workspace.position().rows; }

    ui::MainWindow window;
    ui::Workspace& workspace = window.workspace();
    int questionsAsked = 0;

private:
    void showWindow();
};

} // namespace tideline::test
