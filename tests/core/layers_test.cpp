#include "core/settings/setting_table.h"
#include "tests/support/helpers.h"

#include <QDirIterator>
#include <QRegularExpression>

using namespace tideline;
using namespace tideline::test;

namespace {

/// The text of each source file, by its path in the project.
QMap<QString, QString> projectSources() {
    QMap<QString, QString> sources;
    const QDir root(projectPath("").c_str());
    for (const char* top : {"app", "ui", "core"}) {
        for (QDirIterator files(root.filePath(top), {"*.h", "*.cpp"}, QDir::Files, QDirIterator::Subdirectories);
             files.hasNext();) {
            const QString path = files.next();
            sources[root.relativeFilePath(path)] = QString::fromStdString(readFile(path.toStdString()));
        }
    }
    return sources;
}

/// The folders in the first column of the table in docs/architecture.md, from the top.
QStringList documentedLayers() {
    const QString manual = QString::fromStdString(readFile(projectPath("docs/architecture.md")));
    QStringList layers;
    for (const auto& row :
         QRegularExpression("^\\| (`(app|ui|core)[^|]*)", QRegularExpression::MultilineOption).globalMatch(manual))
        layers += row.captured(1).remove('`').remove(' ').split(',');
    return layers;
}

} // namespace

/// The project's own structure.
class LayersTest : public QObject {
    Q_OBJECT
private Q_SLOTS:
    void includesPointDownOnly() {
        const QStringList layers = documentedLayers();
        const QRegularExpression include("#include ([<\"])([^>\"]+)");
        const QRegularExpression ofCharts("^Q(tCharts|Chart|.*Series$|.*Axis$)");
        const QMap<QString, QString> sources = projectSources();
        int checked = 0;
        for (const QString& file : sources.keys()) {
            const QString layer = file.section('/', 0, -2);
            QVERIFY2(layers.contains(layer), qPrintable(file));
            for (const auto& match : include.globalMatch(sources[file])) {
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
        QVERIFY(checked > 500);
    }

    void onlyProgramsHandleSignals() {
        const QRegularExpression handler("\\b(sigaction|signal)\\(");
        const QMap<QString, QString> sources = projectSources();
        QVERIFY(sources["app/bus_errors.h"].contains(handler));
        for (const QString& file : sources.keys())
            QVERIFY2(file.startsWith("app/") || !sources[file].contains(handler), qPrintable(file));
    }

    void eachRuleStaysWithItsOwner_data() {
        QTest::addColumn<QString>("pattern");
        QTest::addColumn<QString>("example");
        QTest::addColumn<QString>("owners");
        const auto rule = [](const char* name, const char* pattern, const char* example, const char* owners) {
            QTest::newRow(name) << pattern << example << owners;
        };
        rule("when a window fires or closes", "([eE]nd|[wW]atermark)(\\(\\))? [-+] [\\w.>*-]*(grace|wait\\(\\))",
             "window.end + pipeline.graceInForce()", "core/(engine/window|sql)/");
        rule("whether a window refuses", "LateWhen::|(pipeline_?|settings)(\\.|->)refuses",
             "lateWhen == LateWhen::WindowClosed", "core/(engine/window|settings)/");
        rule("whether windows overlap", "slide\\b *([<>=!*/%]|[-+] )|([<>*/%+-]|[=!<>]=) [\\w.>-]*slide\\b",
             "window.slide < window.size", "core/(engine/window|settings|sql)/");
        rule("when sessions touch", "GapBoundary::|gapBoundary", "boundary == GapBoundary::Joins",
             "core/(engine/window|settings|sql)/");
        rule("what an aggregate does", "[=!]= FigureKind::|case FigureKind::", "kind == FigureKind::Sum",
             "core/(engine/aggregate|settings|sql)/");
        rule("how cells become an event", "\\.(time|number)Reader\\(", "columns.timeReader(cell)",
             "core/source/(load/row_parser|load/version_parser|load/watermark_file|table/condition_)|core/sql/"
             "|core/store/"
             "stored_diff");
    }

    void eachRuleStaysWithItsOwner() {
        QFETCH(QString, pattern);
        QFETCH(QString, example);
        QFETCH(QString, owners);
        const QRegularExpression rule(pattern);
        QVERIFY(example.contains(rule));
        const QMap<QString, QString> sources = projectSources();
        for (const QString& file : sources.keys()) {
            const QString code = sources.value(file).remove(QRegularExpression("//.*"));
            if (const QRegularExpressionMatch found = rule.match(code); found.hasMatch())
                QVERIFY2(file.contains(QRegularExpression("^(" + owners + ")")),
                         qPrintable(file + ": " + found.captured()));
        }
    }

    void everyPromisedNameIsUsedByTheReleasedProgram() {
        const QString manual = QString::fromStdString(readFile(projectPath("docs/library.md")));
        const QString program =
            QString::fromStdString(readFile(projectPath("tests/install/library/released_names.cpp")));
        const QString table = manual.mid(manual.indexOf("| Name |"));
        int names = 0;
        for (const auto& name : QRegularExpression("`(\\w+::)?(\\w+)`").globalMatch(table)) {
            QVERIFY2(program.contains(QRegularExpression("\\b" + name.captured(2) + "\\b")),
                     qPrintable(name.captured()));
            ++names;
        }
        QVERIFY(names >= 23);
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
