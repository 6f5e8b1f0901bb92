#pragma once

#include "core/analysis/findings/findings.h"
#include "ui/state/job_runner.h"
#include "ui/state/replay_snapshot.h"

namespace tideline::ui {

/// Looks for a snapshot's findings in the background.
class Inspector : public QObject {
    Q_OBJECT
public:
    /// Null while it is being made.
    const Inspection* inspection() const { return inspection_.get(); }
    /// Does nothing if it has started already.
    void start(const std::shared_ptr<const ReplaySnapshot>& snapshot);
    /// For another snapshot, which may be of the same log.
    void reset(bool sameRows);

Q_SIGNALS:
    void finished();
    void failed(const QString& message);

private:
    std::shared_ptr<const Inspection> inspection_;
    /// It outlasts the inspection while the log stays the same.
    std::shared_ptr<const DelayProfile> profile_;
    JobRunner jobs_;
};

} // namespace tideline::ui
