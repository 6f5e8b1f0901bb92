#include "core/analysis/explain/explain_cache.h"
#include "core/base/text.h"
#include "core/query/complaint.h"
#include "core/report/text/match_text.h"
#include "core/report/text/reply_text.h"
#include "core/store/scenario_file.h"
#include "tests/support/explanations.h"
#include "tests/support/registry.h"
#include "tests/support/tickets.h"

#include <absl/strings/str_join.h>
#include <fmt/format.h>

using namespace tideline;
using namespace tideline::test;

namespace {

Fit fitOf(const Scenario& scenario, const std::vector<PublishedFile>& exports,
          const std::vector<std::string>& columns = {}) {
    const Progress progress;
    return fitExports({openTable(scenario.source, progress), scenario.source, scenario.pipelines.front()}, exports,
                      {.columns = columns}, progress);
}

unsigned ticketCount() {
    const int asked = qEnvironmentVariableIntValue("TIDELINE_TICKETS");
    return asked > 0 ? static_cast<unsigned>(asked) : 60;
}

/// How many rows differ, and with them what the ticket was made with and what was found.
std::pair<std::size_t, std::string> fitted(unsigned seed, Ticket::Flaw flaw) {
    const Scratch scratch;
    const Ticket ticket(seed, scratch, flaw);
    std::string story =
        "seed " + std::to_string(seed) + ": " + absl::StrJoin(ticket.madeWith, " ", absl::PairFormatter("=")) + "\n";
    try {
        const Fit fit = fitOf(overFiles({ticket.log}), ticket.exports);
        story += settingsLine(fit.source, fit.replay->pipeline, "order", &fit.leeway);
        for (const ExportMatch& each : fit.match.exports)
            story += "\n" + exportText(each, *fit.replay);
        return {fit.match.verdict() == Verdict::TooLittleEvidence ? SIZE_MAX : fit.match.differing(), story};
    } catch (const Error& error) {
        return {SIZE_MAX, story + error.what()};
    }
}

struct Asked {
    Asked(const Scenario& scenario, const Complaint& complaint) : run(runOf(scenario)) {
        const Progress progress;
        ExplainCache cache{*run.replay, run.settled};
        inquiry = inquire(cache, AsOfIndex(std::make_shared<const Replay>(*run.replay)),
                          explainRequestOf(complaint, *run.replay), matchScenario(scenario, *run.replay, progress), {},
                          progress);
        reply = ReplyWriter(inquiry, *run.replay, complaint).plainText();
        doubts = absl::StrJoin(doubtsOf(inquiry, *run.replay), "\n");
    }
    Run run;
    Inquiry inquiry;
    std::string reply;
    std::string doubts;
};

const Flags dailyRevenue{{"key", "Country"},
                         {"id", "Order ID"},
                         {"window", "calendar:day"},
                         {"report-zone", "Europe/Berlin"},
                         {"figure", "revenue=sum(Amount)"},
                         {"policy", "restate"},
                         {"grace", "3d"},
                         {"delay", "10m"}};

const std::string threeDays =
    "shop,time,arrival,amount\na,2026-06-01 10:00,2026-06-01 10:00,10.40\nb,2026-06-01 11:00,2026-06-01 11:00,1200.00\n"
    "a,2026-06-02 10:00,2026-06-02 10:00,5.00\na,2026-06-01 12:00,2026-06-02 12:00,2.00\na,2026-06-03 10:00,2026-06-03 "
    "10:00,1.00\n";

Match matched(const std::string& text, const std::string& taken = {}, const std::vector<std::string>& columns = {}) {
    const Scratch scratch;
    Scenario scenario = overText(threeDays, {{"key", "shop"},
                                             {"window", "calendar:day"},
                                             {"figure", "revenue=sum(amount)"},
                                             {"figure", "n=count"},
                                             {"policy", "restate"},
                                             {"grace", "2d"}});
    scenario.published = {{scratch.write("e.csv", text), taken}};
    scenario.complaint.columns = columns;
    return *matchScenario(scenario, *runOf(scenario).replay, Progress());
}

} // namespace

class MatchTest : public QObject {
    Q_OBJECT
private Q_SLOTS:
    void theFitFindsSettingsThatGiveEachTicketsExports() {
        std::string failures;
        for (unsigned seed = 1; seed <= ticketCount(); ++seed) {
            if (const auto [differing, story] = fitted(seed, Ticket::Flaw::None); differing > 0)
                failures += story + "\n\n";
        }
        if (!failures.empty())
            std::fputs(failures.c_str(), stderr);
        QVERIFY(failures.empty());
    }

    void anAlteredRowIsNamedAndNotExplainedAway() {
        for (unsigned seed = 1; seed <= std::min(12U, ticketCount()); ++seed) {
            const auto [differing, story] = fitted(seed, Ticket::Flaw::OneRowAltered);
            QVERIFY2(differing == 1, story.c_str());
        }
    }

    void exportsThatNoPipelineOverThisLogGivesDoNotMatch() {
        for (unsigned seed = 1; seed <= std::min(10U, ticketCount()); ++seed) {
            const auto [differing, story] =
                fitted(seed, seed % 2 == 0 ? Ticket::Flaw::OtherLog : Ticket::Flaw::AllScaled);
            QVERIFY2(differing > 3 && differing != SIZE_MAX, story.c_str());
        }
    }

    void aColumnFromElsewhereDoesNotMisleadTheFit() {
        std::string log = "time,arrival,amount,note\n";
        std::string rows;
        for (int day = 10; day < 22; ++day) {
            log += fmt::format("2026-06-{0} 10:00,2026-06-{0} 10:00,{0}.25,\n", day);
            log += fmt::format("2026-06-{} 11:00,2026-06-{} 11:00,3.00,late\n", day - 1, day);
            log += fmt::format("2026-06-{} 12:00,2026-06-{} 12:00,7.00,lost\n", day - 3, day);
            rows += day < 21 ? fmt::format(",2026-06-{},{}.25,0,{}\n", day, day + 3, 1000 + day * day) : "";
        }
        const Scratch scratch;
        const Scenario scenario = overFiles({scratch.write("log.csv", log)});
        const std::vector<PublishedFile> exports{{scratch.write("e.csv", "key,day,revenue,missed,target\n" + rows)}};
        const Fit doubtful = fitOf(scenario, exports);
        const ExportMatch& match = doubtful.match.exports.front();
        QCOMPARE(match.differing(), 11U);
        QCOMPARE(match.figures.front().column, "revenue"s);
        QVERIFY(std::ranges::all_of(match.rows, [](const MatchedRow& row) { return row.values.front().agrees; }));
        VERIFY_CONTAINS(exportText(match, *doubtful.replay), "no figure gives target");
        QCOMPARE(doubtful.match.strayColumns(), std::vector{"target"s});
        const Fit fit = fitOf(scenario, exports, {"ignore=target"});
        QVERIFY(fit.match.strayColumns().empty());
        QCOMPARE(fit.match.differing(), 0U);
        QVERIFY(fit.source.keys.empty());
    }

    void aPatternIsNamedOnlyIfItStandsOut() {
        const Scratch scratch;
        const Ticket ticket(3, scratch);
        const Scenario daily = overFiles(
            {ticket.log},
            {{"window", "tumbling:1h"}, {"policy", "restate"}, {"grace", "endless"}, {"figure", "revenue=sum(total)"}});
        const Run run = runOf(daily);
        const Position before = run.replay->watermarks().after(Row{run.log->size() * 7 / 10});
        const Explanation why =
            explain(*run.replay, run.settled, {{0}, Consumer::Retract, before, run.replay->end()}, Progress());
        const auto late = std::ranges::find(why.causes, CauseKind::LateEvents, &Cause::kind);
        const std::vector<Row> all = eventsOf(*run.replay, run.settled, {0});
        const Pattern pattern = findPattern(*run.log, late->events, {*run.log, all}, Progress()).value();
        QCOMPARE(pattern.column + " " + pattern.value, "build 7.1"s);
        for (std::size_t step = 7; step < 200; step += 3) {
            std::vector<Row> anyone;
            for (std::size_t i = step; i < all.size(); i += step)
                anyone.push_back(all[i]);
            QVERIFY(!findPattern(*run.log, anyone, {*run.log, all}, Progress()));
        }
    }

    void aSampleIsSpreadEvenlyOverThoseThatAreLeft() {
        std::string log = "time\n";
        for (int i = 0; i < 20; ++i)
            log += std::to_string(1'780'000'000 + i) + "\n";
        const Run run = runOf(overText(log));
        const auto rows = [](std::initializer_list<std::uint32_t> indexes) {
            std::vector<Row> listed;
            for (const std::uint32_t index : indexes)
                listed.push_back(Row{index});
            return listed;
        };
        const Population all(*run.log, rows({12, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 3}));
        const Population others(*run.log, rows({0, 1, 2, 5, 11, 12, 19}));
        QVERIFY(all.sample(100, &others) == rows({3, 4, 6, 7, 8, 9, 10}));
        QVERIFY(all.sample(3, &others) == rows({3, 6, 8}));
        QVERIFY(all.sample(2) == rows({1, 6}));
        QVERIFY(all.sample(5, &all).empty());
    }

    void aSparseJsonFieldCanBeThePattern() {
        std::string log;
        for (int i = 0; i < 600; ++i)
            log += R"({"time":)" + std::to_string(1'780'000'000 + i) +
                   (i >= 590 ? R"(,"sdk":{"retry":"offline"}})" : "}") + "\n";
        const Run run = runOf(overText(log));
        const std::vector<Row> all = eventsOf(*run.replay, run.settled, {0});
        QCOMPARE(findPattern(*run.log, {all.end() - 10, all.end()}, {*run.log, all}, Progress()).value().column,
                 "sdk.retry"s);
    }

    void exportsAreReadAsPeopleSaveThem() {
        for (const char* text :
             {"Day,Shop,Sales\n2026-06-01,a,12.40\n2026-06-01,b,1200.00\n2026-06-01,c,0\nTotal,,1212.40\n",
              "Tag;Filiale;Umsatz\n01.06.2026;A;12 €\n;B;1.200 €\n02.06.2026;A;5 €\n",
              "Sales\n\nDay,Shop,Sales,Status\n1 Jun,a,12.40,final\n1 Jun,b,\"1,200.00\",final\n",
              "Month,Sales\nJune 2026,1218.40\n", "start,end,n\n2026-06-01,2026-06-01,3\n2026-06-02,2026-06-02,1\n",
              "day,shop,revenue\n2026-06-01,a,10.40\n2026-06-01,a,12.40\n",
              "day,revenue\n06/01/2026,1212.40\n06/02/2026,5.00\n"})
            QVERIFY2(matched(text).differing() == 0, text);
        QCOMPARE(isoTime(matched("day,shop,x\n2026-06-01,a,10.40\n").exports.front().at), "2026-06-02T10:00:00Z"s);
        QCOMPARE(matched("day,shop,x\n2026-06-01,a,10.40\n", "2 Jun 13:00").differing(), 1U);
        QCOMPARE(matched("day,shop,x,y\n2026-06-01,a,99,2\n", "", {"revenue=x", "ignore=y"}).differing(), 1U);
    }

    void anExportThatCannotBeUsedGetsItsCause() {
        VERIFY_REFUSED(matched("shop,revenue\na,1\n"), "no column says which period");
        VERIFY_REFUSED(matched("day,shop\n2026-06-01,a\n"), "no column holds only numbers");
        VERIFY_REFUSED(matched("day,revenue\n"), "it has no rows");
        VERIFY_REFUSED(matched("day,revenue\n2025-01-01,1\n2025-01-02,1\n"),
                       "it covers 2025-01-01 to 2025-01-02, and the log's events are from 2026-06-01");
        VERIFY_REFUSED(matched("day,town,revenue\n2026-06-01,Bonn,1\n2026-06-01,Lyon,2\n"),
                       "its column 'town' tells rows apart");
        VERIFY_REFUSED(matched("day,revenue\n2026-06-01,1\n2026-06-02,1\nsoon,2\n"),
                       "line 4: day 'soon' is not a date");
        VERIFY_REFUSED(matched("day,revenue\n2026-06-01,1\n", "1 May 09:00"), "before the log's first event");
        VERIFY_REFUSED(matched("day,revenue\n2026-06-01,1\n", "whenever"), "'whenever' is not one certain time");
        QCOMPARE(matched("day,visits\n2026-06-01,98765\n").strayColumns(), std::vector{"visits"s});
        for (int bad = 1; bad <= 5; ++bad) {
            std::string text = "day,n,revenue\n";
            for (int day = 1; day <= 5; ++day)
                text += fmt::format("2026-06-0{},1,{}\n", day, day == bad ? "#DIV/0!" : "2.50");
            VERIFY_REFUSED(matched(text), fmt::format("line {}: ", bad + 1));
        }
    }

    void onlyAMatchNamesAFigure() {
        Complaint question{
            .figure = "revenue", .key = "DE", .between = {"2026-12-15", "2026-12-16"}, .from = "16 Dec 09:00"};
        const Scenario everyRow = faultFiles({"amended-orders.csv.gz"}, dailyRevenue);
        const Scenario latest = withFlags(everyRow, {{"record", "Order ID"}, {"deleted", "Status=cancelled"}});
        const Asked unchecked(latest, question);
        VERIFY_CONTAINS(unchecked.reply, "was not compared with the report");
        QVERIFY(!contains(unchecked.reply, "Use "));

        question.saw = "48,210";
        const Asked doubted(everyRow, question);
        VERIFY_CONTAINS(doubted.reply, "It is our calculation that is in doubt");
        QVERIFY(!contains(doubted.reply, "Use "));
        VERIFY_CONTAINS(doubted.doubts, "was 48,210.37");
        VERIFY_CONTAINS(doubted.doubts, "Status=cancelled removes it");

        const Asked confirmed(latest, question);
        for (const char* part : {"matches the one number that was seen",
                                 "Revenue of DE for Tuesday 15 December rose from €48,210.37 to €51,030.12.",
                                 "62 orders from Tuesday evening only arrived on Wednesday at about 10:",
                                 "all with App Version 5.3.1", "12 orders were cancelled", "Use €51,030.12."})
            VERIFY_CONTAINS(confirmed.reply, part);
        for (const char* jargon : {"watermark", "consumer", "repeated id", "{", ".csv"})
            QVERIFY2(!contains(confirmed.reply, jargon), jargon);
    }

    void theUsualReasonsAreTried() {
        const Asked summed(
            faultFiles({"uniques-summed.csv"}, {{"window", "calendar:day"}, {"figure", "v=distinct(visitor)"}}),
            {.figure = "v", .between = {"2026-03-01", "2026-04-01"}, .saw = "6"});
        VERIFY_CONTAINS(summed.doubts, "6 is the days' distinct counts added up");
        VERIFY_CONTAINS(summed.doubts, "the whole period has 3");
        const Flags daily{
            {"window", "calendar:day"}, {"figure", "r=sum(amount)"}, {"policy", "restate"}, {"grace", "2d"}};
        const Complaint firstDay{.figure = "r", .between = {"2026-06-01", "2026-06-02"}, .saw = "2422.80"};
        QCOMPARE(Asked(overText(threeDays, daily), firstDay).inquiry.answer.question.consumer, Consumer::Append);
        VERIFY_CONTAINS(
            Asked(overText(threeDays, daily), {.figure = "r", .between = {"2026-06-02", "2026-06-03"}, .saw = "7.00"})
                .doubts,
            "by arrival time");
        VERIFY_CONTAINS(
            Asked(overText(threeDays, daily), {.figure = "r", .between = firstDay.between, .saw = "10.40"}).doubts,
            "Pacific/");
    }

    void aScenarioKeepsItsExportsAndItsQuestion() {
        Scenario scenario = overFiles({"/logs/a.csv"});
        scenario.published = {{"/logs/monday.csv", "16 Dec 09:00"}, {"/logs/later.csv"}};
        scenario.complaint = {
            .figure = "events", .between = {"2026-12-15", "2026-12-16"}, .saw = "48210", .note = "Hello"};
        const Scenario again = parseScenario(scenarioText(scenario, "/logs"), "/logs");
        QVERIFY(again.published == scenario.published && sameSettings(again.complaint, scenario.complaint));
    }
};

REGISTER_TEST(MatchTest)
#include "match_test.moc"
