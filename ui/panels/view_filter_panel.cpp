#include "ui/panels/view_filter_panel.h"

#include "core/analysis/explain/explanation_builder.h"
#include "core/analysis/periods/rollup.h"
#include "core/engine/window/window_assigner.h"
#include "core/query/user_input.h"
#include "ui/widgets/qt_text.h"

#include <QComboBox>
#include <QGridLayout>
#include <QLineEdit>

namespace tideline::ui {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t maxListed = 200;

/// The days or months of a log that spans several; then each window if they are few, or else the hours of a short log.
std::vector<Span> periodsOf(const ReplaySnapshot& snapshot) {
    const Span times = snapshot.navigation.eventTimes;
    const WindowSpec& window = snapshot.pipeline.window;
    const bool byWindow = window.kind == WindowKind::Tumbling && times.length() < 60 * window.size;
    const auto finePeriodOf = [&](Instant time) -> Span {
        if (!byWindow)
            return periodOf(time, PeriodUnit::Hour, snapshot.pipeline);
        Span own;
        WindowAssigner(snapshot.pipeline).forEachWindow(time, [&own](Span span) { own = span; });
        return own;
    };
    const auto coarsePeriodOf = [&](Instant time) {
        return snapshot.times.zone().periodOf(time, times.length() < std::chrono::days(100) ? CalendarUnit::Day
                                                                                            : CalendarUnit::Month);
    };
    std::vector<Span> periods;
    const auto list = [&](const auto& periodAt) {
        for (Instant time = times.start; time <= times.end && periods.size() < maxListed; time = periods.back().end)
            periods.push_back(periodAt(time));
    };
    if (coarsePeriodOf(times.start) != coarsePeriodOf(times.end))
        list(coarsePeriodOf);
    if (byWindow || times.length() < 48h)
        list(finePeriodOf);
    return periods;
}

} // namespace

ViewFilterPanel::ViewFilterPanel(Workspace& workspace)
    : Card(tr("Showing")), workspace_(workspace), figure_(new QComboBox), key_(new QComboBox), period_(new QComboBox),
      warning_(makeParagraph(tr("Sliding windows overlap, so this total counts an event more than once."), "muted")) {
    auto* grid = new QGridLayout;
    grid->setVerticalSpacing(4);
    grid->setColumnStretch(1, 1);
    const auto addRow = [grid](const QString& text, const char* name, QComboBox* box) {
        QLabel* label = makeLabel(text, "muted");
        box->setObjectName(name);
        box->setAccessibleName(text);
        box->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
        grid->addWidget(label, grid->rowCount(), 0);
        grid->addWidget(box, grid->rowCount() - 1, 1);
        return label;
    };
    addRow(tr("Figure"), "shownFigure", figure_);
    keyLabel_ = addRow(tr("Key"), "shownKey", key_);
    addRow(tr("Period"), "shownPeriod", period_);
    body()->addLayout(grid);
    body()->addWidget(warning_);
    warning_->hide();
    for (QComboBox* box : {key_, period_}) {
        box->setEditable(true);
        box->setInsertPolicy(QComboBox::NoInsert);
        box->setCompleter(nullptr);
        const auto choose = box == key_ ? &ViewFilterPanel::chooseKey : &ViewFilterPanel::choosePeriod;
        connect(box, &QComboBox::activated, this, choose);
        connect(box->lineEdit(), &QLineEdit::returnPressed, this, choose);
    }
    key_->setToolTip(tr("Choose a key, or type one"));
    period_->setToolTip(
        tr("<p>The windows that start in this period. Choose one, or type it like 09:00 to 10:30.</p>"));

    connect(figure_, &QComboBox::activated, this, [this] {
        ViewFilter viewFilter = workspace_.document.viewFilter();
        viewFilter.figure = figure_->currentData().toString().toStdString();
        workspace_.document.show(viewFilter);
    });
    connect(&workspace, &Workspace::snapshotChanged, this, &ViewFilterPanel::listChoices);
    connect(&workspace.document, &Document::comparisonChanged, this, &ViewFilterPanel::showChoices);
}

void ViewFilterPanel::listChoices() {
    const ReplaySnapshot& snapshot = *workspace_.snapshot();
    figure_->clear();
    for (const std::string& name : selectableNames(snapshot.pipeline)) {
        const FigureSelection selection = parseSelection(name, snapshot.pipeline);
        const std::string label = selectionName(snapshot.pipeline, selection);
        figure_->insertItem(name == windowsFigure ? 0 : figure_->count(),
                            qs(selection.figure ? label : capitalised(label)), qs(name));
    }

    key_->clear();
    key_->addItem(tr("All keys"));
    for (std::size_t i = 0; i < std::min(snapshot.navigation.keyOrder.size(), maxListed); ++i)
        key_->addItem(qs(keyText(snapshot.log, snapshot.navigation.keyOrder[i])), snapshot.navigation.keyOrder[i]);
    key_->setVisible(!snapshot.log.keyColumns.empty());
    keyLabel_->setVisible(!snapshot.log.keyColumns.empty());

    periods_ = periodsOf(snapshot);
    periods_.insert(periods_.begin(), allTime);
    period_->clear();
    for (const Span& period : periods_)
        period_->addItem(period == allTime ? tr("Whole log") : qs(snapshot.times.span(period)));
}

void ViewFilterPanel::showChoices() {
    const ReplaySnapshot& snapshot = *workspace_.snapshot();
    const FigureSelection& selection = workspace_.document.comparison()->selection;
    figure_->setCurrentIndex(figure_->findData(qs(selectableName(selection, snapshot.pipeline))));
    const auto showText = [](QComboBox* box, const QString& text) {
        box->setCurrentIndex(box->findText(text));
        box->setEditText(text);
        box->lineEdit()->setCursorPosition(0);
    };
    showText(key_, selection.key ? qs(keyText(snapshot.log, *selection.key)) : key_->itemText(0));
    showText(period_, selection.period == allTime ? period_->itemText(0) : qs(snapshot.times.span(selection.period)));
    warning_->setVisible(countsEventsTwice(snapshot.replay, selection));
}

void ViewFilterPanel::chooseKey() {
    const ReplaySnapshot* snapshot = workspace_.snapshot();
    if (!snapshot)
        return;
    const QString text = key_->currentText();
    const int listed = text.isEmpty() ? 0 : key_->findText(text);
    const std::optional<KeyId> key =
        listed > 0 ? key_->itemData(listed).toUInt() : snapshot->log.keys.find(text.toStdString());
    ViewFilter viewFilter = workspace_.document.viewFilter();
    if (listed == 0) {
        viewFilter.key.reset();
    } else if (key) {
        viewFilter.key = snapshot->log.keys.text(*key);
        Q_EMIT workspace_.keyWanted(*key);
    } else {
        Q_EMIT workspace_.remark(tr("The log has no key “%1”.").arg(text));
    }
    workspace_.document.show(viewFilter);
}

void ViewFilterPanel::choosePeriod() {
    if (!workspace_.snapshot())
        return;
    ViewFilter viewFilter = workspace_.document.viewFilter();
    const QString text = period_->currentText();
    const QStringList ends = QString(text).replace("–", " to ").split(" to ");
    try {
        if (const int listed = text.isEmpty() ? 0 : period_->findText(text); listed >= 0) {
            viewFilter.period = periods_[static_cast<std::size_t>(listed)];
        } else {
            Span typed{workspace_.playhead.parse(ends.front().toStdString()),
                       workspace_.playhead.parse(ends.back().toStdString())};
            // A range of days includes its last, as it does where it is shown.
            const Span lastDay = workspace_.snapshot()->pipeline.reportZone.periodOf(typed.end, CalendarUnit::Day);
            typed.end = typed.end == lastDay.start && !ends.back().contains(':') ? lastDay.end : typed.end;
            if (typed.length() <= 0s)
                throw Error("write a period like 09:00 to 10:30, the earlier time first");
            viewFilter.period = typed;
        }
        viewFilter.zone = workspace_.snapshot()->pipeline.reportZone;
    } catch (const Error& error) {
        Q_EMIT workspace_.remark(sentenceOf(error));
    }
    workspace_.document.show(viewFilter);
}

} // namespace tideline::ui
