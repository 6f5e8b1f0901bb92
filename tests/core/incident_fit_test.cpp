#include "core/analysis/explain/explain_cache.h"
#include "core/analysis/match/inquiry.h"
#include "core/analysis/match/match_exports.h"
#include "core/analysis/match/misfit.h"
#include "core/analysis/match/two_reports.h"
#include "core/base/text.h"
#include "core/query/complaint.h"
#include "core/report/text/match_text.h"
#include "core/report/text/reply_text.h"
#include "core/source/load/log_reader.h"
#include "tests/support/tickets.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <absl/strings/str_join.h>
#include <fmt/format.h>

using namespace tideline;
using namespace tideline::test;

namespace {

Known knownFrom(const Scenario& scenario) {
    return {openTable(scenario.source, Progress()), scenario.source, scenario.pipelines.front()};
}

unsigned incidentTickets() {
    const int asked = qEnvironmentVariableIntValue("TIDELINE_TICKETS");
    return asked > 0 ? static_cast<unsigned>(asked) : 40;
}

std::string storyOf(unsigned seed, const Ticket& ticket, const Fit& fit) {
    return fmt::format("seed {}: {}\n  {} of {} rows differ: {}\n  {}\n", seed,
                       absl::StrJoin(ticket.madeWith, " ", absl::PairFormatter("=")), fit.match.differing(),
                       fit.match.rows(), settingsLine(fit.source, fit.replay->pipeline, "order", &fit.leeway),
                       absl::StrJoin(historyLines(fit.match, *fit.replay), "\n  "));
}

/// It names more incidents than there were, or none at a time when there was one, and no other story has the true
/// engine and kinds. Reading rows again shows as a restart at the checkpoint.
bool isFalse(const Ticket& ticket, const Fit& fit) {
    const Run run = runOf(overFiles({ticket.log}, ticket.madeWith));
    const Replay& truth = *run.replay;
    const std::vector<Incident>& found = fit.replay->incidents();
    const auto isPlaced = [&truth](const Incident& incident) {
        return std::ranges::any_of(truth.incidents(), [&](const Incident& real) {
            return incident.possible->start <= real.at.time && real.checkpoint.time <= incident.possible->end;
        });
    };
    const auto isTrue = [&truth](const OtherStory& story) {
        return story.pipeline.engine == truth.pipeline.engine &&
               std::ranges::all_of(story.incidents, [&](const Incident& own) {
                   return std::ranges::count(truth.incidents(), own.kind, &Incident::kind) > 0;
               });
    };
    return found.size() > truth.incidents().size() || (!found.empty() && std::ranges::none_of(found, isPlaced) &&
                                                       std::ranges::none_of(fit.match.otherStories, isTrue));
}

/// One of its incidents changes the exports, but by less than it would have to earn, so no honest fit gives every row.
bool hasFaintIncident(const Ticket& ticket) {
    constexpr double bitsToEarn = 30;
    Scenario scenario = overFiles({ticket.log}, ticket.madeWith);
    scenario.published = ticket.exports;
    const Run run = runOf(scenario);
    for (std::size_t i = 0; i < run.replay->incidents().size(); ++i) {
        std::vector<Incident> others = run.replay->incidents();
        others.erase(others.begin() + static_cast<std::ptrdiff_t>(i));
        const Replay without =
            replay(run.replay->log, withOnly(others, run.replay->pipeline), Progress(), AddedEvents::Keep);
        if (const Misfit misfit(*matchScenario(scenario, without, Progress()));
            !misfit.empty() && misfit.bits() < bitsToEarn)
            return true;
    }
    return false;
}

/// The rows of a day that a run's settled answer has, as an export.
std::string dailyExport(const Scenario& scenario, const std::string& figure) {
    std::map<std::string, Decimal> days;
    const TimeWriter times(scenario.pipelines.front().reportZone, {});
    for (const auto& row : rowsOf(scenario, "settled.csv")) {
        Decimal& total = days[times.isoDate(at(row.at("window_start")))];
        total = total + (row.contains(figure) ? *parseDecimal(row.at(figure)) : Decimal{1});
    }
    std::string text = "day," + figure + "\n";
    for (const auto& [day, total] : days)
        text += day + "," + toString(total) + "\n";
    return text;
}

struct SolvedTicket {
    explicit SolvedTicket(const std::string& name, const Flags& given = {}) {
        const std::string folder = projectPath("tests/tickets/" + name);
        const QJsonObject ticket =
            QJsonDocument::fromJson(QByteArray::fromStdString(readFile(folder + "/ticket.json"))).object();
        scenario = overFiles({folder + "/log.csv.gz"}, given);
        for (const QJsonValue each : ticket["exports"].toArray())
            scenario.published.push_back(
                {folder + "/" + each[0].toString().toStdString(), each[1].toString().toStdString()});
        for (const QJsonValue time : ticket["history"].toArray())
            history.push_back(at(time.toString().toStdString()));
        fit = fitExports(knownFrom(scenario), scenario.published, {}, Progress());
        fit.storeIn(scenario, 0);
        const QJsonArray asked = ticket["asked"].toArray();
        const auto edge = [&asked](int i) { return isoTime(Instant(1ms * asked[i].toInteger())); };
        const MatchedFigure& last = fit.match.exports.front().figures.back();
        const Complaint complaint{
            .figure = last.selection.figure ? fit.replay->pipeline.figures[*last.selection.figure].name : "sessions",
            .key = asked[0].toString().toStdString(),
            .between = {edge(1), edge(2)},
            .from = scenario.published.front().taken,
            .to = scenario.published.back().taken};
        right = asked[3].toString().toStdString();
        const Run run = runOf(scenario);
        ExplainCache cache{*run.replay, run.settled};
        const Inquiry inquiry = inquire(cache, AsOfIndex(std::make_shared<const Replay>(*run.replay)),
                                        explainRequestOf(complaint, *run.replay),
                                        matchScenario(scenario, *run.replay, Progress()), {}, Progress());
        figureToUse = inquiry.figureToUse() ? toString(*inquiry.figureToUse()) : "none";
        reply = ReplyWriter(inquiry, *run.replay, complaint).plainText();
    }

    Scenario scenario;
    std::vector<Instant> history;
    Fit fit;
    std::string right;
    std::string figureToUse;
    std::string reply;
};

} // namespace

/// The fit, where something happened to the job.
class IncidentFitTest : public QObject {
    Q_OBJECT
private Q_SLOTS:
    void ticketsAreSolved_data() {
        QTest::addColumn<QString>("kinds");
        QTest::addColumn<QString>("said");
        QTest::newRow("restart-lost-the-morning") << "restart"
                                                  << "it needs a backfill";
        QTest::newRow("restart-reopens-a-day") << "restart"
                                               << "The job restarted on Friday 31 July between";
        QTest::newRow("outage") << "outage"
                                << "The job went down on Tuesday 21 July between";
        QTest::newRow("filter-deployed") << "deploy"
                                         << "by its earlier one it is";
        QTest::newRow("bots-removed-from-history") << "deploy backfill"
                                                   << "The report was rebuilt";
        QTest::newRow("skipped-runs") << "skipped-run backfill"
                                      << "Before that, the scheduled updates stopped";
        QTest::newRow("nightly-lookback") << ""
                                          << "Use 2,364.59";
        QTest::newRow("sessions-cut-at-midnight") << ""
                                                  << "Use 50";
    }

    void ticketsAreSolved() {
        QFETCH(QString, kinds);
        QFETCH(QString, said);
        const SolvedTicket solved(QTest::currentDataTag());
        QCOMPARE(solved.fit.match.verdict(), Verdict::Matches);
        std::vector<std::string> found;
        for (const Incident& incident : solved.fit.replay->incidents()) {
            const Instant truth = solved.history.at(found.size());
            QVERIFY2(incident.possible->start <= truth && truth <= incident.possible->end, isoTime(truth).c_str());
            found.emplace_back(nameOf(incident.kind));
        }
        QCOMPARE(absl::StrJoin(found, " "), kinds.toStdString());
        QCOMPARE(solved.figureToUse, solved.right);
        VERIFY_CONTAINS(solved.reply, said.toStdString());
    }

    void aRestartThatIsGivenStaysAndTheSearchGoesOn() {
        const SolvedTicket solved("restart-lost-the-morning", {{"restart", "at=2026-07-26T23:19:57Z,state=lost"}});
        QCOMPARE(solved.fit.match.verdict(), Verdict::Matches);
        QCOMPARE(solved.fit.replay->incidents().size(), 1U);
        QVERIFY(!solved.fit.replay->incidents().front().possible);
    }

    void aRunAfterTheEarliestFittingTimeOfAnExportIsFound() {
        const Scenario given = overFiles({projectPath("tests/tickets/skipped-runs/log.csv.gz")});
        const Rows ledger =
            rowsOf(withFlags(given, {{"key", "market"},
                                     {"window", "calendar:day"},
                                     {"figure", "revenue=sum(total)"},
                                     {"engine", "batch"},
                                     {"recompute-every", "1d"},
                                     {"recompute-at", "2h"},
                                     {"lookback", "2d"},
                                     {"restart", "at=2026-06-09T10:00:00Z,skip-to=2026-06-12T10:00:00Z"}}),
                   "ledger.csv");
        const Scratch scratch;
        std::vector<PublishedFile> exports;
        for (const std::string day : {"2026-06-13", "2026-06-16"}) {
            std::map<std::string, std::string> shown;
            for (const auto& line : ledger) {
                if (line.at("row") != "end" && line.at("at") < day + "T05")
                    shown[line.at("window_start").substr(0, day.size()) + "," + line.at("key")] = line.at("revenue");
            }
            exports.push_back({scratch.write(day + ".csv", "Day,Market,Revenue\n" +
                                                               absl::StrJoin(shown, "\n", absl::PairFormatter(",")))});
        }
        const Fit fit = fitExports(knownFrom(given), exports, {}, Progress());
        QCOMPARE(fit.match.verdict(), Verdict::Matches);
        QCOMPARE(fit.replay->incidents().size(), 1U);
        QVERIFY(fit.replay->incidents().front().possible->contains(at("2026-06-09T10:00:00Z")));
    }

    void theTimeOfAnExportTellsAZoneThatItsDaysDoNot() {
        const Fit fit = fitExports(knownFrom(overFiles({projectPath("sample_data/shop-orders.csv")})),
                                   {{projectPath("sample_data/shop-report-monday.csv"), "2026-06-08 18:00"},
                                    {projectPath("sample_data/shop-report-thursday.csv"), "2026-06-11 18:00"}},
                                   {}, Progress());
        QCOMPARE(fit.match.verdict(), Verdict::Matches);
        QCOMPARE(fit.replay->pipeline.reportZone.name(), "Europe/Berlin"s);
        QCOMPARE(fit.replay->incidents().size(), 1U);
    }

    void drawnIncidentsAreFoundAndNoneFalsely() {
        std::string unsolved;
        std::string wrong;
        unsigned solved = 0;
        unsigned tooFaint = 0;
        for (unsigned seed = 1; seed <= incidentTickets(); ++seed) {
            const Scratch scratch;
            const Ticket ticket(seed, scratch, 2);
            const Fit fit = fitExports(knownFrom(overFiles({ticket.log})), ticket.exports, {}, Progress());
            const bool matches = fit.match.verdict() == Verdict::Matches;
            solved += matches ? 1 : 0;
            tooFaint += !matches && hasFaintIncident(ticket) ? 1 : 0;
            (matches ? wrong : unsolved) += !matches || isFalse(ticket, fit) ? storyOf(seed, ticket, fit) : "";
        }
        fmt::print(stderr, "{} of {} solved, and {} too faint.\n{}False:\n{}", solved, incidentTickets(), tooFaint,
                   unsolved, wrong);
        QVERIFY(wrong.empty());
        QVERIFY(solved * 100 >= incidentTickets() * 95);
    }

    void aTrueStoryWinsOverOneThatIsPatchedUp_data() {
        QTest::addColumn<unsigned>("seed");
        const std::vector<std::pair<const char*, unsigned>> cases{
            {"a batch job that looks like a stream", 147},
            {"two filters of a batch job", 76},
            {"a deploy while no run happened", 139},
            {"a filter that looks like the figure's own", 297},
            {"a deploy that reopens a window", 360},
            {"a burst within the range of a deploy", 128},
            {"the clocks change among the spoilt rows", 222},
            {"a wait that is a little off", 437},
            {"pauses under a schedule that the rows leave open", 634}};
        for (std::size_t i = 0; i < std::min<std::size_t>(cases.size(), incidentTickets()); ++i)
            QTest::newRow(cases[i].first) << cases[i].second;
    }

    void aTrueStoryWinsOverOneThatIsPatchedUp() {
        QFETCH(unsigned, seed);
        const Scratch scratch;
        const Ticket ticket(seed, scratch, 2);
        const Fit fit = fitExports(knownFrom(overFiles({ticket.log})), ticket.exports, {}, Progress());
        QVERIFY2(fit.match.verdict() == Verdict::Matches && !isFalse(ticket, fit), storyOf(seed, ticket, fit).c_str());
    }

    void noIncidentIsInvented() {
        std::string wrong;
        unsigned solved = 0;
        for (unsigned seed = 1001; seed <= 1000 + incidentTickets(); ++seed) {
            const Scratch scratch;
            const Ticket ticket(seed, scratch, 0);
            const Fit fit = fitExports(knownFrom(overFiles({ticket.log})), ticket.exports, {}, Progress());
            solved += fit.match.verdict() == Verdict::Matches ? 1 : 0;
            wrong += fit.replay->incidents().empty() ? "" : storyOf(seed, ticket, fit);
        }
        fmt::print(stderr, "{} of {} solved.\n{}", solved, incidentTickets(), wrong);
        QVERIFY(wrong.empty());
    }

    void aRunsOwnOutputFitsUnderEveryKindOfWatermark() {
        const Scratch scratch;
        const Ticket ticket(1, scratch, 0);
        for (const Flags& told : {Flags{{"partition", "channel"}}, Flags{{"engine", "spark"}, {"batch-every", "20m"}},
                                  Flags{{"watermark-every", "30m"}}}) {
            const Scenario given = overFiles({ticket.log}, told);
            const Scenario job = withFlags(
                given,
                {{"window", "tumbling:1h"}, {"key", "country"}, {"figure", "revenue=sum(total)"}, {"delay", "2h"}});
            const Fit fit = fitExports(knownFrom(given), {{scratch.write("figures.csv", outputOf(job, "figures.csv"))}},
                                       {}, Progress());
            QVERIFY2(fit.match.differing() == 0 && fit.replay->incidents().empty(), storyOf(1, ticket, fit).c_str());
        }
    }

    void theLatestRowStandsAlsoWhereMostRowsAreAmendments() {
        std::string log = "order_id,placed_at,received_at,total\n";
        for (int step = 0; step < 2000; ++step) {
            const int order = step / 4 - (step % 4) * 3;
            const auto hour = [](int hours) { return isoTime(at("2026-06-01T00:00:00Z") + 1min * hours); };
            if (order >= 0)
                log += fmt::format("o{},{},{},{}.{:02}\n", order, hour(order * 28), hour(step * 7 + 1),
                                   10 + step * 37 % 80, step * 13 % 100);
        }
        const Scratch scratch;
        const Scenario given = overFiles({scratch.write("log.csv", log)});
        const Scenario job =
            withFlags(given, {{"window", "calendar:day"}, {"record", "order_id"}, {"figure", "revenue=sum(total)"}});
        const Fit fit =
            fitExports(knownFrom(given), {{scratch.write("e.csv", dailyExport(job, "revenue"))}}, {}, Progress());
        QCOMPARE(fit.match.verdict(), Verdict::Matches);
        QCOMPARE(fit.source.record, std::vector{"order_id"s});
    }

    void twoReportsDifferByTheirSettings() {
        constexpr unsigned seedOfTenDays = 6;
        const Scratch scratch;
        // Only the report that counts repeats can tell that it was taken after the last one.
        const std::string log = readFile(Ticket(seedOfTenDays, scratch, 0).log);
        std::vector<std::string> retry = splitTrimmed(log.substr(log.rfind('\n', log.size() - 2)), ',');
        retry[2] = isoTime(at(retry[2]) + 1min);
        const Scenario given = overFiles({scratch.write("retried.csv", log + absl::StrJoin(retry, ",") + "\n")});
        const auto split = [&](const Flags& first, const Flags& second, const std::string& figure) {
            const TwoReports reports =
                compareReports(knownFrom(given),
                               {{scratch.write("a.csv", dailyExport(withFlags(given, first), figure))},
                                {scratch.write("b.csv", dailyExport(withFlags(given, second), figure))}},
                               {}, Progress());
            std::set<std::string> moving;
            for (const TwoReports::Difference& own : reports.differences) {
                for (std::size_t step = 0; step < own.amounts.size(); ++step) {
                    if (own.amounts[step].units != 0)
                        moving.insert(reports.steps[step].name);
                }
                if (own.remainder.units != 0)
                    moving.insert("unexplained");
            }
            return absl::StrJoin(moving, " ");
        };
        const Flags days{{"window", "calendar:day"}, {"figure", "revenue=sum(total)"}, {"id", "order_id"}};
        Flags other = days;
        other.insert(other.end(), {{"report-zone", "America/New_York"}, {"dedupe", "endless"}});
        QCOMPARE(split(days, other, "revenue"), "repeats zone"s);
        QCOMPARE(split(other, days, "revenue"), "repeats zone"s);
        QCOMPARE(split({{"window", "session:20m"}, {"key", "buyer"}}, {{"window", "session:30m"}, {"key", "buyer"}},
                       "sessions"),
                 "windows"s);
    }
};

REGISTER_TEST(IncidentFitTest)
#include "incident_fit_test.moc"
