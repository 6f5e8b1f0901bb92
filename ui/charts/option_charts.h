#pragma once

#include "core/analysis/compare/comparison.h"
#include "ui/state/workspace.h"

#include <QWidget>

class QLabel;

namespace tideline::ui {

class StepChart;

/// The figure under each option of a comparison against the settled value of what is due, or what is missing of it, on
/// one scale.
class OptionCharts : public QWidget {
    Q_OBJECT
public:
    explicit OptionCharts(Workspace& workspace);

    /// It must belong to the workspace's snapshot.
    void setComparison(std::shared_ptr<const OptionComparison> comparison);

Q_SIGNALS:
    void optionWanted(std::size_t index);

private:
    struct Column {
        QWidget* card = nullptr;
        QLabel* value = nullptr;
        QLabel* unit = nullptr;
        QLabel* aside = nullptr;
        StepChart* chart = nullptr;
    };

    Column makeColumn(std::size_t index);
    void showValues();

    Workspace& workspace_;
    std::shared_ptr<const OptionComparison> comparison_;
    std::vector<Column> columns_;
};

} // namespace tideline::ui
