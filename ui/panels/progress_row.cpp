#include "ui/panels/progress_row.h"

#include "ui/widgets/qt_text.h"
#include "ui/widgets/widgets.h"

#include <QBoxLayout>
#include <QProgressBar>
#include <QPushButton>
#include <QTimer>

namespace tideline::ui {

QProgressBar* makeProgressBar(JobRunner& jobs) {
    auto* bar = new QProgressBar;
    bar->setTextVisible(false);
    QObject::connect(&jobs, &JobRunner::busyChanged, bar, &QWidget::setVisible);
    QObject::connect(&jobs, &JobRunner::progressed, bar,
                     [bar](const QString&, double done) { bar->setValue(qRound(100 * done)); });
    return bar;
}

QWidget* makeProgressRow(JobRunner& jobs, const std::function<void()>& cancel) {
    auto* row = new QWidget;
    auto* layout = new QHBoxLayout(row);
    QLabel* stage = makeLabel({}, "muted");
    auto* button = new QPushButton(tr("Cancel"));
    button->setObjectName("cancelWork");
    layout->setContentsMargins(0, 0, 0, 0);
    layout->addWidget(stage);
    layout->addWidget(makeProgressBar(jobs), 1);
    layout->addWidget(button);
    row->hide();
    // Most work ends before anyone could read a progress bar.
    auto* delay = new QTimer(row);
    delay->setSingleShot(true);
    QObject::connect(delay, &QTimer::timeout, row, &QWidget::show);
    QObject::connect(&jobs, &JobRunner::busyChanged, row, [row, delay](bool busy) {
        if (!busy) {
            delay->stop();
            row->hide();
        } else if (!delay->isActive()) {
            delay->start(300);
        }
    });
    QObject::connect(&jobs, &JobRunner::progressed, row, [stage](const QString& text) { stage->setText(text + "…"); });
    QObject::connect(button, &QPushButton::clicked, row, cancel);
    return row;
}

} // namespace tideline::ui
