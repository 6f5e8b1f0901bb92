#pragma once

#include "core/analysis/stats/arrivals.h"
#include "core/settings/scenario.h"
#include "core/settings/simulation.h"
#include "ui/dialogs/dialog.h"

class QCheckBox;
class QLineEdit;

namespace tideline::ui {

class ArrivalsChart;
class Card;
class FaultList;

/// What simulating a log and injecting faults into one share: the faults, and the arrivals that they lead to.
class TrafficDialog : public Dialog {
    Q_OBJECT
protected:
    /// Runs in the background. With no stale limit it chooses one.
    using Count = std::function<Arrivals(std::optional<Duration> staleAfter, const Progress& progress)>;

    TrafficDialog(const QString& title, const std::vector<std::string>& faults, const PipelineSettings& pipeline,
                  QWidget* parent);

    /// Throws Error.
    virtual Count counter() const = 0;

    /// To the left of the faults.
    void addColumn(const QString& title, QWidget* content, int width);
    void preview();

    /// These throw Error.
    std::vector<Fault> faults() const;
    /// The limit for the pipeline's stale guard, if that is asked for.
    std::optional<Duration> guard() const;

private:
    std::optional<Duration> typedLimit() const;
    void showArrivals(const Arrivals& arrivals);

    Zone zone_;
    FaultList* faults_;
    Card* card_;
    ArrivalsChart* chart_;
    QLineEdit* staleAfter_;
    QCheckBox* discard_;
    QLabel* summary_;
    QBoxLayout* columns_;
};

} // namespace tideline::ui
