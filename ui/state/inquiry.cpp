#include "ui/state/inquiry.h"

#include "core/report/typed.h"
#include "ui/state/qt_text.h"

namespace tideline::ui {

Inquiry::Inquiry(Workspace& workspace) : workspace_(workspace) {
    rest_.setSingleShot(true);
    rest_.setInterval(80);
    connect(&rest_, &QTimer::timeout, this, &Inquiry::start);
    connect(&workspace.document, &Document::comparisonChanged, this, &Inquiry::start);
    connect(&workspace.document, &Document::studyChanged, this, [this](bool, bool fresh) {
        jobs_.cancel();
        if (fresh)
            asked_ = {};
        finish(nullptr, {}); // its rows may no longer be the workspace's
    });
    connect(&workspace, &Workspace::positionChanged, this, [this] {
        if (active_ && asked_.from.isEmpty() && asked_.saw.isEmpty() && !rest_.isActive())
            rest_.start();
    });
}

void Inquiry::setActive(bool active) {
    active_ = active;
    start();
}

void Inquiry::ask(const Asked& asked) {
    asked_ = asked;
    start();
}

void Inquiry::start() {
    const std::shared_ptr<const Study> study = workspace_.document.sharedStudy();
    if (!active_ || !study)
        return;
    const Complaint blank{{workspace_.document.comparison()->subject, study->pipeline.consumer, workspace_.position()}};
    const auto job = [this, study, blank, asked = asked_,
                      near = workspace_.playhead.time()](const Progress& progress) -> JobRunner::Delivery {
        Complaint complaint = blank;
        if (!asked.saw.isEmpty())
            complaint.saw = typedAmount(asked.saw.toStdString());
        complaint.startsAtSighting = asked.from.isEmpty();
        if (!asked.from.isEmpty())
            setFirstMoment(complaint, asked.from.toStdString(), study->replay, near);
        setSecondMoment(complaint, asked.to.isEmpty() ? "end" : asked.to.toStdString(), study->replay, near);
        auto result = std::make_shared<const Result>(
            Result{study, answer(study->replay, study->settled, study->asOf, complaint, progress)});
        return [this, result] { finish(result, {}); };
    };
    jobs_.start(job, [this](const QString& message) { finish(nullptr, qs(capitalised(message.toStdString())) + "."); });
}

void Inquiry::finish(std::shared_ptr<const Result> result, const QString& problem) {
    result_ = std::move(result);
    problem_ = problem;
    Q_EMIT changed();
}

} // namespace tideline::ui
