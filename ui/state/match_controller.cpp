#include "ui/state/match_controller.h"

#include "core/report/text/control_names.h"

namespace tideline::ui {

namespace {

/// The one that the charts follow if someone chose it, and otherwise the first amount.
FigureSelection figureToList(const Document& document) {
    const std::vector<Figure>& figures = document.snapshot()->replay.figures;
    const auto amount =
        std::ranges::find_if(figures, [](const Figure& figure) { return figure.traits().sumsAmounts(); });
    if (amount == figures.end() || !document.viewFilter().figure.empty())
        return document.comparison()->selection;
    return {static_cast<std::size_t>(amount - figures.begin())};
}

} // namespace

MatchController::MatchController(Workspace& workspace) : workspace_(workspace) {
    connect(&workspace.document, &Document::snapshotChanged, this, [this] {
        jobs_.cancel();
        snapshot_ = nullptr;
        result_.reset();
        Q_EMIT changed();
    });
    connect(&workspace.document, &Document::comparisonChanged, this, &MatchController::refresh);
}

void MatchController::setActive(bool active) {
    active_ = active;
    refresh();
}

void MatchController::refresh() {
    const Document& document = workspace_.document;
    // Two exports list all their figures.
    const std::string listed = document.scenario().published.size() > 1 ? "" : document.viewFilter().figure;
    if (!active_ || !document.snapshot() ||
        (snapshot_ == document.snapshot() && files_ == document.scenario().published &&
         columns_ == document.scenario().complaint.columns &&
         encoding_ == document.scenario().complaint.exportEncoding && figure_ == listed))
        return;
    snapshot_ = document.snapshot();
    files_ = document.scenario().published;
    columns_ = document.scenario().complaint.columns;
    encoding_ = document.scenario().complaint.exportEncoding;
    figure_ = listed;
    const auto job = [this, snapshot = document.sharedSnapshot(), scenario = document.scenario(),
                      figure = figureToList(document)](const Progress& progress) -> JobRunner::Delivery {
        auto result = std::make_shared<Result>(Result{.snapshot = snapshot, .figure = figure});
        try {
            result->match = matchScenario(scenario, snapshot->replay, progress);
        } catch (const Error& error) {
            result->problem = withControlNames(error.what());
        }
        result->betweenExports = result->match && result->match->exports.size() > 1;
        if (result->betweenExports)
            result->changes = changesBetween(*result->match, snapshot->replay, snapshot->settled, progress);
        else
            result->changes.changes = biggestChanges(snapshot->replay, snapshot->settled, figure, progress);
        return [this, result] {
            result_ = result;
            Q_EMIT changed();
        };
    };
    result_.reset();
    jobs_.start(job, [this](const QString& message) {
        result_ = std::make_shared<const Result>(
            Result{workspace_.document.sharedSnapshot(), nullptr, message.toStdString()});
        Q_EMIT changed();
    });
}

} // namespace tideline::ui
