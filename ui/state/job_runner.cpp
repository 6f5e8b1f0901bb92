#include "ui/state/job_runner.h"

#include "ui/widgets/qt_text.h"

#include <unistd.h>

namespace tideline::ui {

using namespace std::chrono_literals;

JobRunner::~JobRunner() {
    if (current_)
        current_->cancel();
    threads_.clear();
}

void JobRunner::start(Job job, std::function<void(const QString&)> onFailure) {
    if (current_)
        current_->cancel();
    threads_.remove_if(
        [](const std::future<void>& thread) { return thread.wait_for(0s) == std::future_status::ready; });
    const int number = ++latest_;
    current_ = std::make_shared<Progress>([this, number, next = std::chrono::steady_clock::time_point()](
                                              std::string_view stage, double fraction) mutable {
        if (std::chrono::steady_clock::now() < next)
            return;
        next = std::chrono::steady_clock::now() + 50ms;
        deliver(number, [this, text = qs(stage), fraction] { Q_EMIT progressed(text, fraction); });
    });
    threads_.push_back(std::async(std::launch::async, [this, number, progress = current_, job = std::move(job),
                                                       onFailure = std::move(onFailure)]() mutable {
        // On Linux this holds for the one thread and those that it starts, which then give way to the GUI thread.
        [[maybe_unused]] const int niceness = ::nice(10);
        Delivery delivery;
        try {
            delivery = std::exchange(job, nullptr)(*progress);
        } catch (const Cancelled&) { // whoever cancelled it wants no result
            return;
        } catch (const std::bad_alloc&) {
            delivery = [onFailure] { onFailure(tr("there is not enough memory for this log")); };
        } catch (const std::exception& error) {
            delivery = [onFailure, message = messageOf(error)] { onFailure(message); };
        }
        deliver(number, [this, delivery] {
            current_.reset();
            Q_EMIT busyChanged(false);
            delivery();
        });
    }));
    Q_EMIT busyChanged(true);
}

void JobRunner::cancel() {
    if (!current_)
        return;
    std::exchange(current_, nullptr)->cancel();
    ++latest_;
    Q_EMIT busyChanged(false);
}

void JobRunner::deliver(int number, Delivery delivery) {
    const auto unlessStale = [this, number, delivery = std::move(delivery)] {
        if (number == latest_)
            delivery();
    };
    QMetaObject::invokeMethod(this, unlessStale, Qt::QueuedConnection);
}

} // namespace tideline::ui
