#pragma once

#include "core/base/progress.h"

#include <QObject>

#include <future>
#include <list>
#include <memory>

namespace tideline::ui {

/// Runs one job at a time off the GUI thread. Starting another cancels it, and a stale result is dropped.
class JobRunner : public QObject {
    Q_OBJECT
public:
    /// Runs on the GUI thread with what the job made.
    using Delivery = std::function<void()>;
    using Job = std::function<Delivery(const Progress&)>;

    JobRunner() = default;
    ~JobRunner() override;

    void start(Job job, std::function<void(const QString& message)> onFailure);
    void cancel();
    bool busy() const { return current_ != nullptr; }

Q_SIGNALS:
    void busyChanged(bool busy);
    /// `fraction` is 0 when the stage's length is unknown.
    void progressed(const QString& stage, double fraction);

private:
    void deliver(int number, Delivery delivery);

    int latest_ = 0;
    std::shared_ptr<Progress> current_;
    std::list<std::future<void>> threads_;
};

} // namespace tideline::ui
