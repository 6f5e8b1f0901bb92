#include "ui/dialogs/simulate_dialog.h"

#include "core/source/load/log_reader.h"
#include "core/source/write/simulator.h"
#include "core/store/staging.h"
#include "ui/widgets/save_path.h"
#include "ui/widgets/tab_order.h"

#include <QPushButton>

namespace tideline::ui {
namespace {

/// Beyond this a scenario that carries its events gets slow to edit.
constexpr std::uint64_t maxCarried = 20'000;

} // namespace

SimulateDialog::SimulateDialog(Document& document, std::function<bool()> confirmLeaving, QWidget* parent)
    : TrafficDialog(tr("Simulate a log"), {}, {}, parent), document_(document),
      confirmLeaving_(std::move(confirmLeaving)) {
    std::vector<std::pair<std::string, std::string>> rows;
    for (const SettingInfo& setting : settingTable<Simulation>())
        rows.emplace_back(setting.name, setting.byDefault.empty() ? "1 for 25 events" : setting.byDefault.front());
    form_ = new ValueForm<Simulation>({}, rows, "simulation.", [this] { preview(); });
    addColumn(tr("Traffic"), form_, 37);
    addButton("simulateSave", tr("Save as a file…"), [this] { chooseFile(); });
    addButton("simulateOpen", tr("Open"), [this] {
        if (simulation().events > maxCarried)
            chooseFile();
        else
            openLog({});
    })->setProperty("primary", true);
    orderTabs(*this);
    preview();
}

Simulation SimulateDialog::simulation() const {
    if (!form_->valid())
        throw Error("a setting under 'Traffic' cannot be read");
    Simulation simulation = form_->value();
    simulation.faults = faults();
    validate(simulation);
    return simulation;
}

TrafficDialog::Count SimulateDialog::counter() const {
    return [simulation = simulation()](std::optional<Duration> staleAfter, const Progress& progress) {
        return arrivalsOf(SimulatedLog(simulation, progress).deliveries(), staleAfter);
    };
}

void SimulateDialog::chooseFile() {
    const QString name = QString("simulated-%1.csv").arg(simulation().seed);
    const QString path =
        askSavePath(this, tr("Save the simulated log"), name, {{tr("CSV"), ".csv"}, {tr("JSON Lines"), ".jsonl"}});
    if (!path.isEmpty())
        openLog(path);
}

void SimulateDialog::openLog(const QString& path) {
    const Simulation chosen = simulation();
    Scenario scenario = scenarioOver(chosen);
    scenario.pipelines.front().staleAfter = guard();
    if (!confirmLeaving_())
        return;
    startJob([this, chosen, scenario, file = path.toStdString()](const Progress& progress) -> JobRunner::Delivery {
        const SimulatedLog log(chosen, progress);
        OpenRequest opening{scenario};
        SourceSettings& source = opening.scenario.source;
        if (file.empty()) {
            log.write(
                LogFormat::Csv, [&source](std::string_view text) { source.events += text; }, progress);
        } else {
            const LogFormat format = file.ends_with(".jsonl") ? LogFormat::JsonLines : LogFormat::Csv;
            replaceFile(file, [&](File& out) {
                log.write(
                    format, [&out](std::string_view text) { out.write(text); }, progress);
            });
            source.paths = {file};
        }
        return [this, opening] {
            document_.open(opening);
            accept();
        };
    });
}

FaultsDialog::FaultsDialog(Document& document, QWidget* parent)
    : TrafficDialog(tr("Faults and arrivals"), document.scenario().source.faults, document.pipeline(), parent),
      document_(document) {
    addButton("faultsApply", tr("Apply"), [this] {
        PipelineSettings pipeline = document_.pipeline();
        pipeline.staleAfter = guard();
        document_.edit(source(), pipeline);
        accept();
    })->setProperty("primary", true);
    orderTabs(*this);
    preview();
}

SourceSettings FaultsDialog::source() const {
    SourceSettings source = document_.scenario().source;
    source.faults.clear();
    for (const Fault& fault : faults())
        source.faults.push_back(toString(fault));
    return source;
}

TrafficDialog::Count FaultsDialog::counter() const {
    return [snapshot = document_.sharedSnapshot(), source = source()](std::optional<Duration> staleAfter,
                                                                      const Progress& progress) {
        if (sameSettings(source, snapshot->origin.source))
            return arrivalsOf(snapshot->log, staleAfter);
        const OpenTable opened = snapshot->origin.reopenedFor(source, progress);
        return arrivalsOf(readTable(opened.table, source, snapshot->pipeline, progress), staleAfter);
    };
}

} // namespace tideline::ui
