#include "ui/state/samples.h"

#include "core/store/scenario_file.h"
#include "ui/widgets/qt_text.h"

#include <QDir>
#include <QFile>
#include <QStandardPaths>

namespace tideline::ui {
namespace {

std::string builtIn(const std::string& name) {
    QFile file(":/sample_data/" + qs(name));
    if (!file.open(QIODevice::ReadOnly))
        throw Error("the sample file " + name + " is missing from this build");
    return file.readAll().toStdString();
}

std::vector<Scenario> loaded(const QStringList& names) {
    std::vector<Scenario> scenarios;
    for (const QString& name : names) {
        Scenario& scenario = scenarios.emplace_back(parseScenario(builtIn(name.toStdString()), ""));
        if (!scenario.source.paths.empty())
            scenario.source.events = builtIn(std::exchange(scenario.source.paths, {}).front());
    }
    return scenarios;
}

} // namespace

const std::vector<Scenario>& lessons() {
    static const std::vector<Scenario> all =
        loaded(QDir(":/sample_data").entryList({"lesson-*" + qs(scenarioSuffix)}, QDir::Files, QDir::Name));
    return all;
}

const std::vector<Scenario>& samples() {
    static const std::vector<Scenario> all =
        loaded({"session-merge.tideline.json", "clickstream.tideline.json", "hourly-orders.tideline.json",
                "two-pipelines.tideline.json", "revenue-complaint.tideline.json", "restart-complaint.tideline.json",
                "amended-orders.tideline.json", "early-panes.tideline.json"});
    return all;
}

Scenario withExportsOnDisk(Scenario sample) {
    const QDir folder(QStandardPaths::writableLocation(QStandardPaths::AppDataLocation) + "/samples");
    for (PublishedFile& file : sample.published) {
        const QString copy = folder.filePath(qs(file.path));
        folder.mkpath("."); // if any of this fails, the Explain page says that it cannot read the file
        QFile::remove(copy);
        QFile::copy(":/sample_data/" + qs(file.path), copy);
        file.path = copy.toStdString();
    }
    return sample;
}

} // namespace tideline::ui
