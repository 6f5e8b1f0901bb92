#include "tests/support/helpers.h"

#include <QFile>
#include <QProcess>

using namespace tideline;
using namespace tideline::test;

/// The commands export and slice, and what --spark does before Spark starts.
class LargeLogsTest : public QObject {
    Q_OBJECT

    /// The exit status, then all that it printed. Only the scratch folder is on PATH.
    std::string tideline(const QString& words) {
        QProcess process;
        process.setWorkingDirectory(scratch_->path("").c_str());
        process.setEnvironment({QString::fromStdString("PATH=" + scratch_->path(""))});
        process.setProcessChannelMode(QProcess::MergedChannels);
        process.start(TIDELINE_PROGRAM, QProcess::splitCommand(words));
        process.waitForFinished(60'000);
        return std::to_string(process.exitCode()) + " " + process.readAll().toStdString();
    }

    std::unique_ptr<Scratch> scratch_;

private Q_SLOTS:
    void init() {
        scratch_ = std::make_unique<Scratch>();
        scratch_->write("log.csv", readFile(projectPath("sample_data/session-merge.csv")));
    }

    void aSliceStillRunsWhenTheLogIsGone() {
        const QString flags = " --window session:20m --delay 2m --policy restate --grace 30m";
        VERIFY_CONTAINS(tideline("slice log.csv --for-key u1 --for-key nobody --out s.tideline.json" + flags),
                        "nobody");
        QVERIFY(tideline("run log.csv --out whole" + flags).starts_with("0 "));
        QVERIFY(QFile::remove(scratch_->path("log.csv").c_str()));
        QVERIFY(tideline("run s.tideline.json --out part").starts_with("0 "));
        Rows whole = readRows(scratch_->path("whole/ledger.csv"));
        std::erase_if(whole, [](const auto& row) { return row.at("key") != "u1"; });
        QVERIFY(!whole.empty() && readRows(scratch_->path("part/ledger.csv")) == whole);
    }

    void exportWritesEitherText() {
        VERIFY_CONTAINS(tideline("export log.csv --window session:20m --to settings"), "| Key | user | keyBy |");
        QCOMPARE(tideline("export log.csv --to sql --dialect spark --table shop.clicks --out q.sql"), "0 "s);
        VERIFY_CONTAINS(readFile(scratch_->path("q.sql")), "FROM `shop`.`clicks`");
    }

    void aFaultGetsOneLineAndLeavesNothing() {
        const Flags faults{{"export log.csv", "--to sql or --to settings"},
                           {"export log.csv --to sql --dialect oracle", "duckdb, spark"},
                           {"export log.csv --to settings --table t", "belong to --to sql"},
                           {"slice log.csv --key user --for-key u1 --out s.csv", "NAME.tideline.json"},
                           {"slice log.csv --key user --for-key u1 --out absent/s.tideline.json", "cannot write"},
                           {"run log.csv --out a --shards 2", "needs --spark"},
                           {"run log.csv --out a --spark local", "no key"},
                           {"run log.csv --out a --spark local --key user --shards 0", "--shards"},
                           {"run log.csv --out a --spark local --key user --dedupe 1h", "cannot take --dedupe"},
                           {"run - --out a --spark local --key user", "standard input"},
                           {"run log.csv --out a --spark local --key user", "pyspark and openjdk=17"}};
        for (const auto& [words, advice] : faults) {
            const std::string answer = tideline(words.c_str());
            VERIFY_CONTAINS(answer, advice);
            QVERIFY2(answer.starts_with("2 tideline: ") && std::ranges::count(answer, '\n') == 1, answer.c_str());
            QCOMPARE(scratch_->entries(), QStringList{"log.csv"});
        }
    }

    void anAddressReachesTheDriverAsItWasTyped() {
        const std::string submit = scratch_->write("spark-submit", "#!/bin/sh\necho \"$@\"\n");
        QVERIFY(QFile::setPermissions(submit.c_str(), QFile::ReadOwner | QFile::ExeOwner));
        scratch_->write("s.tideline.json", "{\"format\": 1, \"pipelines\": [{}], "
                                           "\"source\": {\"path\": \"file:///logs/day\", \"key\": \"user\"}}");
        VERIFY_CONTAINS(tideline("run ./s.tideline.json --spark local --out file:///runs/day --settled-only"),
                        " --input=file:///logs/day --out=file:///runs/day --settled-only");
    }
};

REGISTER_TEST(LargeLogsTest)
#include "large_logs_test.moc"
