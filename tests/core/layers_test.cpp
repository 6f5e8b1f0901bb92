#include "core/settings/setting_table.h"
#include "tests/support/helpers.h"

#include <QDirIterator>
#include <QRegularExpression>

using namespace tideline;
using namespace tideline::test;

/// The project's own structure.
class LayersTest : public QObject {
    Q_OBJECT
private Q_SLOTS:
    void includesPointDownOnly() {
        const QStringList layers{"app/worker",  "app",           "ui/window",  "ui/report",     "ui/panels",
                                 "ui/timeline", "ui/charts",     "ui/state",   "core",          "core/shard",
                                 "core/report", "core/sql",      "core/store", "core/analysis", "core/engine",
                                 "core/source", "core/settings", "core/base"};
        const QRegularExpression include("#include ([<\"])([^>\"]+)");
        const QRegularExpression ofCharts("^Q(tCharts|Chart|.*Series$|.*Axis$)");
        const QDir root(projectPath("").c_str());
        int checked = 0;
        for (const char* top : {"app/worker", "app", "ui", "core"}) {
            for (QDirIterator files(root.filePath(top), {"*.h", "*.cpp"}, QDir::Files, QDirIterator::Subdirectories);
                 files.hasNext();) {
                const QString file = root.relativeFilePath(files.next());
                const QString layer = file.section('/', 0, -2);
                QVERIFY2(layers.contains(layer), qPrintable(file));
                for (const auto& match :
                     include.globalMatch(QString::fromStdString(readFile(files.filePath().toStdString())))) {
                    const QString header = match.captured(2);
                    const QByteArray fault = (file + " includes " + header).toUtf8();
                    QVERIFY2(match.captured(1) == "<" ||
                                 layers.indexOf(header.section('/', 0, -2)) >= layers.indexOf(layer),
                             fault);
                    QVERIFY2(!layer.startsWith("core") || !header.startsWith('Q'), fault);
                    QVERIFY2(layer == "ui/charts" || !header.contains(ofCharts), fault);
                    ++checked;
                }
            }
        }
        QVERIFY(checked > 500);
    }

    void everyFlagIsInTheManual() {
        const std::string manual = readFile(projectPath("docs/command-line.md"));
        for (const SettingInfo& setting : settingTable<SourceSettings>())
            QVERIFY2(manual.find("`--" + setting.name) != std::string::npos, setting.name.c_str());
        for (const SettingInfo& setting : settingTable<PipelineSettings>())
            QVERIFY2(manual.find("`--" + setting.name) != std::string::npos, setting.name.c_str());
    }
};

REGISTER_TEST(LayersTest)
#include "layers_test.moc"
