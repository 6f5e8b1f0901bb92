#pragma once

#include "ui/state/job_runner.h"

#include <QDialog>

class QBoxLayout;
class QLabel;
class QProgressBar;

namespace tideline::ui {

/// A dialog that is deleted when it closes. It has a line for a problem, a job with its progress, and Cancel.
class Dialog : public QDialog {
    Q_OBJECT
public:
    bool busy() const { return jobs_.busy(); }

protected:
    Dialog(const QString& title, const char* problemName, QWidget* parent);

    /// Puts the buttons below it, and the problem too unless `content` has it.
    void layOut(QLayout* content, const QString& cancel = tr("Cancel"));
    /// After layOut(). An Error from `run` is shown.
    QPushButton* addButton(const char* name, const QString& text, const std::function<void()>& run);
    void attempt(const std::function<void()>& run);
    /// Its failure is shown.
    void startJob(JobRunner::Job job);
    /// As a sentence. Empty hides the line.
    virtual void showProblem(const QString& problem);

    JobRunner& jobs() { return jobs_; }
    QLabel* problemLine() const { return problem_; }
    QProgressBar* progressBar() const { return progress_; }

private:
    JobRunner jobs_;
    QLabel* problem_;
    QProgressBar* progress_;
    QBoxLayout* buttons_;
};

} // namespace tideline::ui
