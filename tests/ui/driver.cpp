#include "tests/ui/driver.h"

#include "ui/dialogs/diff_dialog.h"
#include "ui/pages/explain_page.h"
#include "ui/pages/option_lanes.h"
#include "ui/pages/tune_page.h"
#include "ui/panels/caption_bar.h"
#include "ui/shell/run_commands.h"
#include "ui/state/background_refresher.h"

#include <QAbstractItemModelTester>
#include <QAbstractItemView>
#include <QComboBox>
#include <QLabel>
#include <QLineEdit>
#include <QMenu>
#include <QPushButton>
#include <QSettings>
#include <QTableView>

namespace tideline::test {

Scenario withoutStops(const std::string& name) {
    Scenario scenario = sample(name);
    scenario.stops.clear();
    scenario.pipelines.resize(1);
    return scenario;
}

Driver::Driver() {
    showWindow();
    window.showStartPage();
    settle();
}

Driver::Driver(const Scenario& scenario) {
    showWindow();
    workspace.document.open({scenario});
    settle();
}

void Driver::showWindow() {
    QSettings().remove("views");
    for (const QTableView* table : window.findChildren<QTableView*>())
        new QAbstractItemModelTester(table->model(), table->model());
    window.setWindowState({});
    window.resize(1366, 740);
    window.show();
    if (!QTest::qWaitForWindowActive(&window))
        throw Error("the window did not come up");
}

void Driver::settle() {
    const ui::Document& document = workspace.document;
    const auto done = [&] {
        return !workspace.document.jobs().busy() && (!document.snapshot() || document.inspection()) &&
               !find<ui::TunePage>()->controller().jobs().busy() && !find<ui::ExplainPage>()->busy() &&
               !find<ui::OptionLanes>()->busy() && !window.findChild<ui::RunCommands*>()->busy() &&
               !find<ui::DiffDialog>()->busy() && !window.files().busy() &&
               std::ranges::none_of(window.findChildren<ui::BackgroundRefresher*>(), &ui::BackgroundRefresher::busy);
    };
    if (!QTest::qWaitFor(done, 60'000))
        throw Error("the background work did not end");
    QCoreApplication::processEvents();
    window.repaint();
}

void Driver::press(Qt::Key key, Qt::KeyboardModifiers modifiers) {
    QTest::keyClick(window.focusWidget(), key, modifiers);
    settle();
}

void Driver::type(const char* field, const QString& text) {
    QWidget* widget = find(field);
    auto* box = qobject_cast<QComboBox*>(widget);
    QLineEdit* line = box ? box->lineEdit() : qobject_cast<QLineEdit*>(widget);
    line->selectAll();
    QTest::keyClicks(line, text);
    QTest::keyClick(line, Qt::Key_Return);
    settle();
}

void Driver::choose(const char* box, const QString& item) const {
    auto* combo = find<QComboBox>(box);
    combo->showPopup();
    combo->view()->setCurrentIndex(combo->model()->index(combo->findText(item), 0));
    QTest::keyClick(combo->view(), Qt::Key_Return);
}

void Driver::click(const char* button) {
    QTest::mouseClick(find(button), Qt::LeftButton);
    QCoreApplication::processEvents();
    settle();
}

void Driver::answerWith(QMessageBox::StandardButton button) {
    auto* poll = new QTimer(&window);
    QObject::connect(poll, &QTimer::timeout, poll, [this, poll, button] {
        if (auto* box = qobject_cast<QMessageBox*>(QApplication::activeModalWidget())) {
            ++questionsAsked;
            poll->stop();
            box->button(button)->click();
        }
    });
    poll->start(5);
}

std::string Driver::textOf(const char* label) const {
    return find(label)->property("text").toString().toStdString();
}

std::string Driver::cellsOf(const char* table, const std::vector<int>& columns) const {
    const QAbstractItemModel& model = *find<QTableView>(table)->model();
    QStringList lines;
    for (int row = 0; row < model.rowCount(); ++row) {
        QStringList cells;
        for (const int column : columns)
            cells.append(model.index(row, column).data().toString());
        lines.append(cells.join(' '));
    }
    return lines.join('|').toStdString();
}

const ui::Lane& Driver::laneOf(const std::string& key) const {
    for (const ui::Lane& lane : find<ui::LanesView>()->lanes()) {
        if (workspace.snapshot()->log.keys.text(lane.key) == key)
            return lane;
    }
    throw Error("no lane shows " + key);
}

void Driver::show(View view) {
    std::vector<View> views = workspace.layout.shown();
    views.push_back(view);
    workspace.layout.showExactly(views);
    settle();
}

std::string Driver::held() {
    if (!workspace.layout.shows(View::Consumers))
        show(View::Consumers);
    QStringList values;
    for (const char* name : {"retractHolds", "upsertHolds", "appendHolds"})
        values.append(QString::fromStdString(textOf(name)).section(' ', -1));
    return values.join(' ').toStdString();
}

std::string Driver::caption() const {
    return find<ui::CaptionBar>()->text().toStdString();
}

void Driver::chooseWord(const char* word, const QString& item) {
    click(word);
    auto* menu = find<QMenu>("wordMenu");
    const QList<QAction*> actions = menu->actions();
    const auto action = std::ranges::find(actions, item, &QAction::text);
    if (action == actions.end())
        throw Error("the menu lacks " + item.toStdString());
    QTest::mouseClick(menu, Qt::LeftButton, {}, menu->actionGeometry(*action).center());
    settle();
}

} // namespace tideline::test
