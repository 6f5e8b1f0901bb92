#pragma once

#include "ui/state/workspace.h"

#include <QLabel>

namespace tideline::ui {

/// The chosen figure in large type, as it was before the latest event and as it is now.
class StageFigure : public QLabel {
    Q_OBJECT
public:
    /// What stands under it: the late events so far, the consumer's own table, or the last results that were sent.
    enum class Detail : std::uint8_t { Fates, Table, Sent };

    explicit StageFigure(Workspace& workspace);
    /// Without a consumer it shows what the pipeline's own holds.
    void setDetail(Detail detail, std::optional<Consumer> consumer = {});

private:
    void refresh();
    QString details(Consumer consumer) const;

    Workspace& workspace_;
    Detail detail_ = Detail::Fates;
    std::optional<Consumer> consumer_;
};

} // namespace tideline::ui
