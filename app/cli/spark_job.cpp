#include "app/cli/spark_job.h"

#include "core/base/file.h"
#include "core/base/progress.h"
#include "core/base/text.h"
#include "core/shard/worker/plan.h"
#include "core/store/scenario_file.h"

#include <QDir>
#include <QFileInfo>
#include <QProcess>
#include <QRegularExpression>
#include <QStandardPaths>
#include <QTemporaryDir>

#include <csignal>

namespace tideline::app {
namespace {

QString qt(const std::string& text) {
    return QString::fromStdString(text);
}

/// Beside the program, as in a build folder, or where it is installed.
QString ownFile(const QString& name, const QString& installedIn) {
    const QDir program = QFileInfo(QFileInfo("/proc/self/exe").canonicalFilePath()).dir();
    for (const QString& path : {program.filePath(name), program.filePath(installedIn + "/" + name)}) {
        if (QFileInfo::exists(path))
            return QDir::cleanPath(path);
    }
    throw Error("--spark needs " + name.toStdString() +
                ", which is not installed; it is in the package tideline-worker");
}

QString sparkSubmit() {
    QString found = QStandardPaths::findExecutable("spark-submit");
    if (qEnvironmentVariableIsSet("SPARK_HOME"))
        found = QStandardPaths::findExecutable("spark-submit", {qEnvironmentVariable("SPARK_HOME") + "/bin"});
    if (found.isEmpty()) {
        throw Error("--spark needs spark-submit on PATH or under SPARK_HOME; install Apache Spark 4 with Java 17, "
                    "such as pyspark and openjdk=17 from conda-forge");
    }
    return found;
}

/// A scenario puts its own folder in front of each path, which an address such as hdfs://host/logs does not want.
QString inputOf(const std::string& path) {
    static const QRegularExpression address("[a-z][a-z0-9+.-]*://.*");
    const QRegularExpressionMatch match = address.match(qt(path));
    return match.hasMatch() ? match.captured() : qt(path);
}

QStringList driverFlags(const Request& request, const Scenario& scenario) {
    QStringList flags;
    for (const std::string& path : scenario.source.paths)
        flags << "--input=" + inputOf(path);
    for (const char* name : {"out", "shards", "for-key"}) {
        for (const std::string& value : request.all(name))
            flags << QString("--%1=").arg(name) + qt(value);
    }
    if (const SettingValue between = request.all("between"); !between.empty())
        flags << "--between" << qt(between[0]) << qt(between[1]);
    for (const char* name : {"settled-only", "session-index"}) {
        if (request.has(name))
            flags << QString("--") + name;
    }
    if (request.command == "slice")
        flags << "--slice";
    return flags;
}

} // namespace

bool wantsSpark(const Request& request) {
    if (request.has("shards") && !request.has("spark"))
        throw Error("--shards needs --spark MASTER");
    return request.has("spark");
}

int runOnSpark(const Request& request, const Scenario& scenario) {
    if (request.command == "run" && scenario.pipelines.size() > 1 && !request.has("pipeline"))
        throw Error("Spark takes one pipeline at a time; name one with --pipeline");
    if (request.has("save-watermarks"))
        throw Error(
            "Spark cannot take --save-watermarks; a slice, cut with slice --spark, holds the steps that it needs");
    const PipelineSettings& pipeline = scenario.pipelines[chosenPipeline(request, scenario).value_or(0)];
    refuseWhatCannotBeDistributed(scenario.source, pipeline);
    if (scenario.source.paths.empty() || std::ranges::count(scenario.source.paths, "-") > 0)
        throw Error(
            "Spark cannot take standard input or a scenario's own events: the executors read the log from files");
    if (const std::string shards = request.text("shards", "1");
        !allDigits(shards) || shards.size() > 6 || qt(shards).toInt() < 1)
        throw Error("--shards: " + inQuotes(shards) + " is not a number from 1 to 999999");

    const QTemporaryDir scratch;
    if (!scratch.isValid())
        throw Error("cannot make a temporary folder: " + scratch.errorString().toStdString());
    const QString job = scratch.filePath("job.tideline.json");
    saveScenario({.source = scenario.source, .pipelines = {pipeline}}, job.toStdString());
    saveIfAsked(request, scenario);
    const QString worker = qEnvironmentVariableIsSet("TIDELINE_WORKER") ? qEnvironmentVariable("TIDELINE_WORKER")
                                                                        : ownFile("tideline-worker", ".");

    qputenv("PYTHONDONTWRITEBYTECODE", "1"); // it would litter the installation
    QProcess driver;
    driver.setProcessChannelMode(QProcess::ForwardedChannels);
    driver.start(sparkSubmit(),
                 QStringList{"--master", qt(request.text("spark")), "--deploy-mode", "client", "--name", "tideline",
                             "--conf", "spark.log.level=WARN", ownFile("spark/tideline_spark.py", "../share/tideline"),
                             job, "--worker=" + worker} +
                     driverFlags(request, scenario));
    // Ctrl-C reaches the driver too, so wait for it to end.
    std::signal(SIGINT, SIG_IGN);
    if (!driver.waitForFinished(-1))
        throw Error("cannot start spark-submit: " + driver.errorString().toStdString());
    if (driver.exitStatus() == QProcess::NormalExit && (driver.exitCode() == 0 || driver.exitCode() == 2))
        return driver.exitCode();
    if (driver.exitCode() == 128 + SIGINT)
        throw Cancelled();
    throw Error("the Spark job failed, and nothing was written; Spark's messages above say why");
}

} // namespace tideline::app
