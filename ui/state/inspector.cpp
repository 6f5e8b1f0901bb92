#include "ui/state/inspector.h"

#include "ui/state/async_deleter.h"

namespace tideline::ui {

void Inspector::start(const std::shared_ptr<const ReplaySnapshot>& snapshot) {
    if (inspection_ || jobs_.busy())
        return;
    const auto job = [this, snapshot, profile = profile_](const Progress& progress) -> JobRunner::Delivery {
        auto inspection = withAsyncDeleter(std::make_shared<const Inspection>(
            inspect(snapshot->log, snapshot->pipeline, &snapshot->replay, snapshot->settled, progress, profile)));
        return [this, inspection] {
            inspection_ = inspection;
            if (!profile_)
                profile_ = withAsyncDeleter(inspection->profile);
            Q_EMIT finished();
        };
    };
    jobs_.start(job, [this](const QString& message) { Q_EMIT failed(message); });
}

void Inspector::reset(bool sameRows) {
    jobs_.cancel();
    inspection_.reset();
    if (!sameRows)
        profile_.reset();
}

} // namespace tideline::ui
