#include "ui/state/samples.h"

#include "core/store/scenario_file.h"
#include "ui/state/qt_text.h"

#include <QFile>

namespace tideline::ui {
namespace {

std::string builtIn(const std::string& name) {
    QFile file(":/sample_data/" + qs(name));
    if (!file.open(QIODevice::ReadOnly))
        throw Error("the sample file " + name + " is missing from this build");
    return file.readAll().toStdString();
}

} // namespace

const std::vector<Scenario>& samples() {
    static const std::vector<Scenario> all = [] {
        std::vector<Scenario> loaded;
        for (const std::string name :
             {"session-merge", "clickstream", "hourly-orders", "two-pipelines", "revenue-complaint"}) {
            Scenario& scenario = loaded.emplace_back(parseScenario(builtIn(name + std::string(scenarioSuffix)), ""));
            scenario.source.events = builtIn(scenario.source.paths.front());
            scenario.source.paths.clear();
        }
        return loaded;
    }();
    return all;
}

} // namespace tideline::ui
