#include "ui/dialogs/dialog.h"

#include "ui/panels/progress_row.h"
#include "ui/widgets/qt_text.h"
#include "ui/widgets/widgets.h"

#include <QBoxLayout>
#include <QProgressBar>
#include <QPushButton>

namespace tideline::ui {

Dialog::Dialog(const QString& title, const char* problemName, QWidget* parent)
    : QDialog(parent), problem_(makeParagraph({}, "error", problemName)), progress_(makeProgressBar(jobs_)),
      buttons_(new QHBoxLayout) {
    setAttribute(Qt::WA_DeleteOnClose);
    setWindowTitle(title);
    problem_->setTextInteractionFlags(Qt::TextSelectableByMouse);
    problem_->hide();
    progress_->hide();
    connect(this, &QDialog::rejected, &jobs_, &JobRunner::cancel);
}

void Dialog::layOut(QLayout* content, const QString& cancel) {
    auto* layout = new QVBoxLayout(this);
    layout->addLayout(content, 1);
    if (!problem_->parent())
        layout->addWidget(problem_);
    layout->addLayout(buttons_);
    buttons_->addWidget(progress_, 1);
    buttons_->addStretch(2);
    addButton("cancel", cancel, [this] { reject(); });
}

QPushButton* Dialog::addButton(const char* name, const QString& text, const std::function<void()>& run) {
    auto* button = new QPushButton(text);
    button->setObjectName(name);
    button->setAutoDefault(false);
    buttons_->addWidget(button);
    connect(button, &QPushButton::clicked, this, [this, run] { attempt(run); });
    return button;
}

void Dialog::attempt(const std::function<void()>& run) {
    try {
        run();
    } catch (const Error& error) {
        jobs_.cancel();
        showProblem(messageOf(error));
    }
}

void Dialog::startJob(JobRunner::Job job) {
    jobs_.start(std::move(job), [this](const QString& message) { showProblem(message); });
}

void Dialog::showProblem(const QString& problem) {
    problem_->setText(qs(capitalised(problem.toStdString())) + (problem.endsWith('.') ? "" : "."));
    problem_->setVisible(!problem.isEmpty());
}

} // namespace tideline::ui
