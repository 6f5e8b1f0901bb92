#pragma once

#include "core/analysis/compare/comparison.h"
#include "ui/state/workspace.h"

#include <QScrollArea>

namespace tideline::ui {

/// The lanes of each option of a comparison, one above the other. Each has a workspace of its own, which follows the
/// main one's playhead and shares its stretch of event time.
class OptionLanes : public QScrollArea {
    Q_OBJECT
public:
    /// Makes what stands beside an option's lanes, which then make do with less height.
    using MakeSide = QWidget* (*)(Workspace& option);

    explicit OptionLanes(Workspace& workspace, MakeSide makeSide = nullptr);
    ~OptionLanes() override;

    /// It must belong to the workspace's snapshot. Null lets the replays go.
    void setComparison(std::shared_ptr<const OptionComparison> comparison);
    bool busy() const;

private:
    void follow();
    void shareSpan(Span span);

    Workspace& workspace_;
    MakeSide makeSide_;
    std::shared_ptr<const OptionComparison> comparison_;
    std::vector<std::unique_ptr<Workspace>> followers_;
    bool sharing_ = false;
};

} // namespace tideline::ui
