#include "core/base/text.h"
#include "tests/support/helpers.h"

#include <QDirIterator>
#include <QJsonDocument>
#include <QJsonObject>
#include <QProcess>
#include <QRegularExpression>
#include <QXmlStreamReader>

#include <QStandardPaths>
#include <sys/resource.h>

using namespace tideline;
using namespace tideline::test;

namespace {

/// Each key has an event that is on time, and two have one that is restated or diverted.
const std::string oddLog = "id,user,note,amount,event_time,arrival_time\n"
                           "ord-a,<script>alert(1)</script>,private,10.50,2026-06-01T10:00:10Z,2026-06-01T10:00:11Z\n"
                           "ord-b,=1+1,private,20.00,2026-06-01T10:00:20Z,2026-06-01T10:00:21Z\n"
                           "ord-c,Дарья 東京,private,30.00,2026-06-01T10:00:30Z,2026-06-01T10:00:31Z\n"
                           "ord-d,a|*b* [c](d) %1,private,1.00,2026-06-01T10:01:10Z,2026-06-01T10:01:11Z\n"
                           "<b>ord-e,=1+1,private,2.25,2026-06-01T10:00:40Z,2026-06-01T10:01:15Z\n"
                           "ord-f,Дарья 東京,private,4.00,2026-06-01T10:03:00Z,2026-06-01T10:03:01Z\n"
                           "ord-g,<script>alert(1)</script>,private,8.00,2026-06-01T10:00:50Z,2026-06-01T10:03:05Z\n"
                           "ord-h,broken,private,1.00,never,2026-06-01T10:03:06Z\n";
const QString odd = " odd.csv --id id --key user --figure revenue=sum(amount) --policy restate --grace 1m ";

std::string firstMatch(const std::string& text, const QString& pattern) {
    return QRegularExpression(pattern).match(QString::fromStdString(text)).captured(1).toStdString();
}

/// The command that a report prints, as QProcess splits it.
QString commandIn(const std::string& report) {
    return QString::fromStdString(firstMatch(report, "(?:<pre>|```\n)tideline ([^<`]*)"))
        .remove("\\\n")
        .replace('\'', '"');
}

std::string attachment(const std::string& html, const QString& name) {
    const std::string encoded = firstMatch(html, "download=\"" + name + "\" href=\"[^,]*,([^\"]*)");
    return QByteArray::fromBase64(QByteArray::fromStdString(encoded)).toStdString();
}

/// Empty unless it is well formed.
std::string textOfSvg(const std::string& svg) {
    QXmlStreamReader reader(QByteArray::fromStdString(svg));
    QString text;
    while (!reader.atEnd()) {
        if (reader.readNext() == QXmlStreamReader::Characters)
            text += reader.text();
    }
    return reader.hasError() ? "" : text.toStdString();
}

} // namespace

/// The commands that tune and report, with no display.
class ReportTest : public QObject {
    Q_OBJECT

    /// Gives the status and the error, or else the output.
    std::string tideline(const QString& words, rlim_t fileSize = RLIM_INFINITY) {
        QProcess process;
        process.setWorkingDirectory(scratch_->path("").c_str());
        process.setEnvironment({"PATH=/nonexistent"});
        if (fileSize != RLIM_INFINITY)
            process.setChildProcessModifier([limit = rlimit{fileSize, fileSize}] { setrlimit(RLIMIT_FSIZE, &limit); });
        process.start(TIDELINE_PROGRAM, QProcess::splitCommand(words));
        process.waitForFinished(120'000);
        if (process.exitStatus() != QProcess::NormalExit || process.exitCode() != 0)
            return std::to_string(process.exitCode()) + " " + process.readAllStandardError().toStdString();
        return process.readAllStandardOutput().toStdString();
    }

    std::string report(const QString& words, const std::string& file) {
        if (const std::string problem = tideline("report " + words + " --out " + file.c_str()); !problem.empty())
            throw Error(problem);
        return readFile(scratch_->path(file));
    }

    std::map<std::string, std::string> allFiles() const {
        std::map<std::string, std::string> files;
        for (QDirIterator next(scratch_->path("").c_str(), QDir::Files | QDir::Hidden, QDirIterator::Subdirectories);
             next.hasNext();) {
            const std::string path = next.next().toStdString();
            files[path] = readFile(path);
        }
        return files;
    }

    std::unique_ptr<Scratch> scratch_;

private Q_SLOTS:
    void init() {
        scratch_ = std::make_unique<Scratch>();
        scratch_->write("odd.csv", oddLog);
    }

    void theHtmlHoldsTheRunFoldersNumbersAndItsCommandGivesThem() {
        const std::string html = report(odd, "r.html");
        QCOMPARE(tideline(commandIn(html)).substr(0, 4), "Read"s);
        QCOMPARE(attachment(html, "figures.csv"), readFile(scratch_->path("run/figures.csv")));
        QCOMPARE(attachment(html, "late.csv"), readFile(scratch_->path("run/late.csv")));
        VERIFY_CONTAINS(readFile(scratch_->path("run/manifest.json")),
                        firstMatch(html, "SHA-256</dt><dd>(\\w{64})") + "\"");
        VERIFY_CONTAINS(html, "revenue: 67.75 published, 75.75 settled");
        VERIFY_CONTAINS(html,
                        "<td>=1+1 10:00–10:01</td><td>final</td><td class=\"n\">0</td><td class=\"n\">22.25</td>");
        VERIFY_CONTAINS(html, "The first restatement, at 10:01:15");
        QVERIFY(!contains(html, "<image"));
        QCOMPARE(firstMatch(html, "(?:src|href)=\"(?!data:|#stop-)(.)"), ""s);
    }

    void textFromALogStaysText() {
        const std::string html = report(odd + "--from start --appendix", "r.html") + report(odd, "s.html");
        const std::string player = "<script>" + readFile(projectPath("resources/player.js")) + "</script>";
        QVERIFY(html.find("<script") == html.find(player) && html.rfind("<script") == html.find(player));
        QVERIFY(!contains(html, "<b>ord"));
        VERIFY_CONTAINS(html, "&lt;script&gt;alert(1)&lt;/script&gt;");
        VERIFY_CONTAINS(html, "Дарья 東京");
        VERIFY_CONTAINS(attachment(html, "figures.csv"), "'=1+1");

        const std::string markdown = report(odd, "r.md");
        QVERIFY(!contains(markdown, "<script"));
        VERIFY_CONTAINS(markdown, "| a\\|\\*b\\* \\[c\\](d) %1 10:01–10:02 |");
        QCOMPARE(readFile(scratch_->path(firstMatch(markdown, "\\]\\((r-files/[^)]*png)"))).substr(1, 3), "PNG"s);

        const std::string shown = textOfSvg(report(odd + "--at #5", "r.svg"));
        VERIFY_CONTAINS(shown, "<b>ord-e");
        VERIFY_CONTAINS(shown, "=1+1");
    }

    void aReplyFindsThePeriodOfANumberAsExplainDoes() {
        const QString sample = QString::fromStdString(projectPath("sample_data/revenue-complaint.tideline.json"));
        const std::string html = report(" " + sample + " --saw 55,986.16 ", "r.html");
        VERIFY_CONTAINS(firstMatch(html, "class=\"lead\">([^<]*)"), "1 June");
    }

    void aLessonComesFirstAndNoSectionIsEmpty() {
        const std::string html = report(
            " " + QString::fromStdString(projectPath("sample_data/lesson-02-sessions-merge.tideline.json")) + " ",
            "r.html");
        QCOMPARE(firstMatch(html, "class=\"kind\">(.*?)<"), "Lesson"s);
        QVERIFY(html.find("id=\"stop-1\"") < html.find("<h2>") && html.find("<h2>") < html.find("production"));
        VERIFY_CONTAINS(html, "e14’s gap");
        scratch_->write("clean.csv", "id,event_time,arrival_time\na,2026-06-01T10:00:10Z,2026-06-01T10:00:11Z\n");
        const std::string clean = report(" clean.csv ", "c.html");
        QVERIFY(!contains(clean, "<h2>Findings") && !contains(clean, "<h2>Late events"));
    }

    void aLessonOfOnesOwnIsNamedAndItsStopsShowTheirOwnPipelines() {
        Scenario lesson = sample("lesson-04-counts-twice");
        lesson.title = "New scenario";
        lesson.stops = {{.at = "#13", .pipeline = "appending", .page = Page::Explain, .figure = "events", .key = "u1"},
                        {.at = "end", .page = Page::Periods, .topic = "day", .caption = "By day."},
                        {.at = "#99"}};
        saveScenario(lesson, scratch_->path("s.tideline.json"));
        const std::string html = report("s.tideline.json", "r.html");
        VERIFY_CONTAINS(html, "<h1>A lesson on sessions with a gap of 20 min</h1>");
        VERIFY_CONTAINS(html.substr(0, html.find("id=\"stop-2\"")), "kept old values");
        VERIFY_CONTAINS(html, "3. This stop cannot be shown");
        VERIFY_CONTAINS(report("s.tideline.json", "r.md"), "By day.\n\n| Period |");
    }

    void aWorksheetKeepsItsAnswersForTheEnd() {
        const QString lesson =
            QString::fromStdString(projectPath("sample_data/lesson-02-sessions-merge.tideline.json"));
        for (const auto& [input, question, answer] :
             {std::tuple(" " + lesson + " ", "How many sessions will u1 have", "3 events"),
              {odd, "Next comes ord-g", "diverted"}}) {
            report(input + "--kind worksheet", "w.pdf");
            QProcess reader;
            reader.start("pdftotext", {QString::fromStdString(scratch_->path("w.pdf")), "-"});
            QVERIFY(reader.waitForFinished());
            const std::string text = reader.readAllStandardOutput().toStdString();
            const std::size_t answers = text.find("\fAnswers");
            QVERIFY(answers != std::string::npos && text.find(question) < answers);
            QVERIFY(text.find(answer) > answers && contains(text, answer));
        }
    }

    void aMaskedReportNamesNobody() {
        tideline("inspect" + odd + "--select user!=bot-7 --partition user --save-scenario s.tideline.json");
        Scenario scenario = loadScenario(scratch_->path("s.tideline.json"));
        scenario.title = "The order ord-g";
        scenario.stops = {{.at = "#5", .key = "=1+1", .caption = "Дарья 東京 paid 30, and <b>ord-e is late."}};
        saveScenario(scenario, scratch_->path("s.tideline.json"));
        const QString masked = "s.tideline.json --mask-keys ";
        const std::string html = report(masked, "r.html");
        VERIFY_CONTAINS(html, "<h1>A log with masked keys</h1>");
        QVERIFY(!contains(html, "paid 30"));
        VERIFY_CONTAINS(html, "75.75 settled");
        VERIFY_CONTAINS(attachment(html, "figures.csv"), "key-2,2026-06-01T10:00:00Z");
        const std::string answer = report(masked + "--from start --for-key =1+1 --appendix", "c.html");
        VERIFY_CONTAINS(answer, "Revenue of key-2: 0.00 before the first event, 22.25");
        const std::string all = html + answer + attachment(html, "figures.csv") + attachment(html, "late.csv") +
                                report(masked + "--kind design", "d.html") + report(masked + "--at #5", "m.svg");
        for (const std::string& secret : {"alert("s, "=1+1"s, "Дарья"s, "ord-a"s, "ord-e"s, "ord-g"s, "private"s,
                                          "bot-7"s, "'never'"s, scratch_->path("")})
            QVERIFY2(!contains(all, secret), secret.c_str());
    }

    void aMaskHidesKeysThatWereFilteredOutOrSpelledOtherwise() {
        scratch_->write("acme.csv", "shop,time\nacme,2026-06-01T10:00:00Z\nzenith,2026-06-01T10:00:01Z\n");
        const std::string html =
            report("acme.csv --key shop --where shop!=acme --figure ACME_orders=count --mask-keys", "r.html");
        QVERIFY(!contains(lowered(html), "acme") && !contains(html, "zenith"));
    }

    void thePdfsTextKeepsItsMinusSignsAndHyphens() {
        if (QStandardPaths::findExecutable("pdftotext").isEmpty())
            QSKIP("pdftotext is not on PATH");
        scratch_->write("refund.csv", "id,time,amount\nord-a,2026-06-01T10:00:00Z,-12.50\n");
        report("refund.csv --figure revenue=sum(amount) --from start --appendix --currency € --between 2026-06-01 "
               "2026-06-02",
               "a.pdf");
        QProcess reader;
        reader.start("pdftotext", {scratch_->path("a.pdf").c_str(), "-"});
        QVERIFY(reader.waitForFinished());
        const std::string text = reader.readAllStandardOutput().toStdString();
        VERIFY_CONTAINS(text, "-12.50");
        VERIFY_CONTAINS(text, "ord-a");
        VERIFY_CONTAINS(text, "1 June came to -€12.50");
    }

    void aComplaintAnswerSaysWhichFigureIsRight() {
        const QString explainRequest = projectPath("sample_data/revenue-complaint.tideline.json").c_str() +
                                       QString(" --between 2026-06-01 2026-06-02 --saw 55,986.16 --group-by region");
        const std::string markdown = report(explainRequest, "a.md");
        VERIFY_CONTAINS(markdown, "Use 61,565.23.");
        VERIFY_CONTAINS(markdown, "| asia | 115 | 3,978.96 |");
        VERIFY_CONTAINS(markdown, "… and 103 more rows.");
        const std::string again = tideline(commandIn(markdown));
        VERIFY_CONTAINS(again, "(+3,978.96)");
        const std::string pdf = report(explainRequest, "a.pdf");
        QVERIFY(pdf.starts_with("%PDF") && !contains(pdf, "/Subtype /Image"));
    }

    void theAppendixIsAChoiceAndOffersTheEvents() {
        const QString asked = projectPath("sample_data/revenue-complaint.tideline.json").c_str() +
                              QString(" --saw 55,986.16 --rename \"late-events=were stuck in a queue\" ");
        const std::string page = report(asked, "page.html");
        VERIFY_CONTAINS(page, "115 payments were stuck in a queue");
        for (const char* hidden : {"p11330", "c685", "payments.csv", "Appendix", "download"})
            QVERIFY2(!contains(page, hidden), hidden);
        const std::string events = attachment(report(asked + "--appendix", "whole.html"), "late-events.csv");
        QCOMPARE(std::ranges::count(events, '\n'), 116);
        VERIFY_CONTAINS(events, "p11330,c685");
        VERIFY_CONTAINS(tideline("report " + asked + "--rename refunds --out r.html"), "--rename: write a cause");
    }

    void aDesignRecordHasTheReviewTheSweepAndTheGap() {
        Scenario scenario = sample("session-merge");
        scenario.review = {Reply::Yes,        Reply::Yes, Reply::Yes,
                           Consumer::Retract, "Billing",  "An invoice is sent again."};
        saveScenario(scenario, scratch_->path("s.tideline.json"));
        const std::string record = report("s.tideline.json --target 100", "d.html");
        for (const char* part :
             {"is owned by Billing", "An invoice is sent again.", "Recommended: Restate", "too few intervals"})
            VERIFY_CONTAINS(record, part);
        const QJsonDocument swept =
            QJsonDocument::fromJson(tideline("sweep s.tideline.json --target 100 --json").c_str());
        VERIFY_CONTAINS(record, swept["text"].toString().toStdString());
        VERIFY_CONTAINS(tideline("gap s.tideline.json --json"), "\"suggested_seconds\": null");
    }

    void aDesignRecordOpensWithTheSavedLimitsAndHasNoEmptySection() {
        saveScenario(sample("revenue-complaint"), scratch_->path("s.tideline.json"));
        const auto json = [this](const QString& words) { return QJsonDocument::fromJson(tideline(words).c_str()); };
        const QJsonDocument swept =
            json("sweep s.tideline.json --max-wait 30m --max-changed 1% --json --save-scenario t.tideline.json");
        QVERIFY(swept["cheapest"].isNull());
        QCOMPARE(swept["cells"][0]["fails"][0].toString(), "target");
        QCOMPARE(json("sweep t.tideline.json --json"), swept);
        QVERIFY(json("sweep t.tideline.json --max-changed none --json")["cheapest"].isObject());

        const QJsonValue way = swept["relax"][2]["limits"][0];
        QCOMPARE(way["limit"].toString(), "max-changed");
        const std::string record = report("t.tideline.json --max-changed " + way["to"].toString(), "d.html");
        const std::string opening = record.substr(0, record.find("The settings in force"));
        for (const char* part : {"99.9% complete", "first published within 30 min", "alarm\">✗ FAIL: it breaks 1 limit",
                                 "✗ FAIL 98.46%", "What is not modelled", "2026-06-01 ", "Signed by"})
            VERIFY_CONTAINS(opening, part);
        VERIFY_CONTAINS(record, "--max-wait 30m");
        for (const char* part : {"The session gap", "What a correction means", "The review", "If readers can wait"})
            QVERIFY2(!contains(record, part), part);
    }

    void gapFindsTheBreakThatASimulationPlants() {
        tideline("simulate --out visits.csv --events 5000 --away 2h");
        const QJsonDocument found = QJsonDocument::fromJson(tideline("gap visits.csv --json").c_str());
        const int seconds = found["suggested_seconds"].toInt();
        QVERIFY(found["valley_from_seconds"].toInt() < seconds && seconds < found["valley_to_seconds"].toInt());
        QVERIFY2(seconds >= 20 * 60 && seconds <= 150 * 60, std::to_string(seconds).c_str());
    }

    void aFailedExportLeavesEarlierFilesIntact() {
        for (const char* file : {"r.html", "r.pdf", "r.md"})
            report(odd + "--from start", file);
        const auto before = allFiles();
        for (const char* file : {"r.html", "r.pdf", "r.md", "new.md", "new.png"})
            VERIFY_CONTAINS(tideline("report" + odd + "--delay 5s --out " + file, 8000), "2 tideline: cannot write");
        VERIFY_CONTAINS(tideline("report" + odd + "--from #6 --out absent/r.gif"),
                        "2 tideline: cannot write 'absent/r.gif'");
        QVERIFY(allFiles() == before);
        QVERIFY(!scratch_->entries().contains("new-files"));

        report(odd + "--from #3", "r.md");
        QCOMPARE(allFiles().size(), before.size());
    }

    void badFlagsAreRefused() {
        const Flags faults{{"", "needs --out"},
                           {"--out r.docx", "must end in .html"},
                           {"--out r.pdf --kind essay", "is not one of scenario"},
                           {"--out r.pdf --kind complaint", "needs --from"},
                           {"--out r.pdf --at end", "--at is only for .png and .svg"},
                           {"--out r.gif --from end --to start", "would be empty"},
                           {"--out r.md --from start --group-by note --mask-keys", "leaves out"}};
        for (const auto& [flags, message] : faults)
            VERIFY_CONTAINS(tideline("report" + odd + flags.c_str()), message);
        QCOMPARE(scratch_->entries(), QStringList{"odd.csv"});
    }

    void aLogWithoutEventsStillGivesEveryReport() {
        for (const char* flags : {"", "--from start --appendix", "--kind design --window session:1m"})
            VERIFY_CONTAINS(report(odd + "--where user=nobody " + flags, "r.html"), "0 events from");
    }
};

REGISTER_TEST(ReportTest)
#include "report_test.moc"
