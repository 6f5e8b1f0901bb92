#include "core/analysis/match/seen_number.h"
#include "core/base/text.h"
#include "core/query/complaint.h"
#include "core/report/text/match_text.h"
#include "core/store/scenario_file.h"
#include "tests/support/explanations.h"
#include "tests/support/helpers.h"

#include <QDir>
#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <fmt/format.h>
#include <random>

using namespace tideline;
using namespace tideline::test;

namespace {

const Flags shopDays{{"key", "shop"},
                     {"window", "calendar:day"},
                     {"figure", "orders=count"},
                     {"figure", "revenue=sum(amount)"},
                     {"policy", "restate"},
                     {"grace", "3d"}};

/// Twelve days of three shops, with about 25 orders a day in each. One in ten comes a day late.
std::string shopOrders() {
    std::mt19937 random(7);
    std::multimap<Instant, std::string> rows;
    for (int order = 0; order < 900; ++order) {
        const Instant time = at("2026-06-01") + 1s * (random() % (12 * 86'400));
        const Instant arrival = time + (random() % 10 == 0 ? 24h : 0h);
        const char* shop = std::array{"north", "south", "west"}.at(random() % 3);
        const char* channel = random() % 3 == 0 ? "app" : "web";
        const auto buyer = random() % 40;
        const auto cents = 1000 + random() % 9000;
        rows.emplace(arrival, fmt::format("{},{},{},{},b{},{},{}\n", isoTime(time), isoTime(arrival), shop, channel,
                                          buyer, toString(Decimal{cents, 2}), 500'000 + order));
    }
    std::string text = "time,arrival,shop,channel,buyer,amount,receipt_no\n";
    for (const auto& [arrival, row] : rows)
        text += row;
    return text;
}

/// A log, its true pipeline, and exports of it that a test may spoil.
class Shops {
public:
    explicit Shops(const Flags& flags = shopDays)
        : scenario(overFiles({scratch.write("log.csv", shopOrders())}, flags)), run(runOf(scenario)) {}

    /// The windows' latest rows as of a moment, by day and then by shop.
    std::vector<std::string> rowsAt(const std::string& moment,
                                    const std::vector<std::string>& figures = {"orders", "revenue"}) const {
        std::map<std::string, std::string> standing;
        for (const auto& line : ledger_) {
            if (line.at("row") != "end" && at(line.at("at")) <= at(moment))
                standing[line.at("window_start").substr(0, 10) + "," + line.at("key")] = columnsOf({line}, figures);
        }
        std::vector<std::string> rows;
        for (auto [place, values] : standing) {
            std::ranges::replace(values, ' ', ',');
            rows.push_back(fmt::format("{},{}", place, values));
        }
        return rows;
    }

    PublishedFile write(const std::string& name, const std::vector<std::string>& rows, const std::string& taken = "",
                        const std::string& header = "day,shop,orders,revenue") const {
        return {scratch.write(name, header + "\n" + absl::StrJoin(rows, "\n") + "\n"), taken};
    }

    Match match(const std::vector<PublishedFile>& exports) const {
        Scenario own = scenario;
        own.published = exports;
        return *matchScenario(own, *run.replay, Progress());
    }

    Fit fit(const std::vector<PublishedFile>& exports, const Flags& flags = {}) const {
        const Scenario known = overFiles(scenario.source.paths, flags);
        return fitExports({openTable(known.source, Progress()), known.source, known.pipelines.front()}, exports, {},
                          Progress());
    }

    Agreement agreementOn(const Complaint& complaint) const {
        ExplainRequest request = explainRequestOf(complaint, *run.replay);
        const SeenNumberSearch search = placeSeenNumber(request, *run.replay, run.settled, nullptr, Progress());
        ExplainResult result = answer(*run.replay, run.settled, asOf_, request, Progress());
        result.sawMayBeChance = search.mayBeChance;
        return search.isAdrift ? Agreement::NumberNeverShown : agreementOf(nullptr, &result);
    }

    /// For a row's revenue in the earliest export.
    std::string reasonIn(const Match& match, std::size_t row) const {
        const ExportMatch& first = match.earliest();
        return reasonsText(reasonsFor(first, first.rows[row], 1, *run.replay, run.settled, Progress()), *run.replay);
    }

    FigureSelection revenueOf(const std::string& shop, const std::string& day) const {
        return {1, run.log->keys.find(shop), {at(day), at(day) + 24h}};
    }

    Scratch scratch;
    Scenario scenario;
    Run run;

private:
    Rows ledger_ = rowsOf(scenario, "ledger.csv");
    AsOfIndex asOf_{std::make_shared<const Replay>(*run.replay)};
};

const std::string monday = "2026-06-08T06:00:00Z";
const std::string friday = "2026-06-12T06:00:00Z";

std::string textOfValue(const QJsonValue& value) {
    return value.isNull() ? "none"
                          : toString(withoutTrailingZeros(parseDecimal(value.toString().toStdString()).value()));
}

std::string placeOfChange(const std::string& key, std::int64_t startMillis) {
    return fmt::format("{} {} ", key, startMillis);
}

} // namespace

class VerdictTest : public QObject {
    Q_OBJECT
private Q_SLOTS:
    void eachTicketIsSolvedOrAdmitted_data() {
        QTest::addColumn<QString>("folder");
        const QFileInfoList folders =
            QDir(QString::fromStdString(projectPath("tests/tickets"))).entryInfoList(QDir::Dirs | QDir::NoDotAndDotDot);
        QVERIFY(folders.size() >= 11);
        for (const QFileInfo& folder : folders)
            QTest::newRow(qPrintable(folder.fileName())) << folder.filePath() + "/";
    }

    void eachTicketIsSolvedOrAdmitted() {
        QFETCH(QString, folder);
        const QJsonObject ticket =
            QJsonDocument::fromJson(QByteArray::fromStdString(readFile(folder.toStdString() + "ticket.json"))).object();
        Scenario scenario = overFiles({folder.toStdString() + "log.csv.gz"});
        for (const QJsonValue file : ticket["exports"].toArray())
            scenario.published.push_back(
                {(folder + file[0].toString()).toStdString(), file[1].toString().toStdString()});
        fitExports({openTable(scenario.source, Progress()), scenario.source}, scenario.published, {}, Progress())
            .storeIn(scenario, 0);
        const Run run = runOf(parseScenario(scenarioText(scenario, "/"), "/"));
        const std::shared_ptr<const Match> match = matchScenario(scenario, *run.replay, Progress());
        QCOMPARE(match->verdict(), ticket["matches"].toBool() ? Verdict::Matches : Verdict::Differs);

        std::string changes;
        std::string remainders;
        for (const FigureChange& change : changesBetween(*match, *run.replay, run.settled, Progress()).changes) {
            const auto shown = [](const std::optional<Decimal>& value) {
                return value ? toString(withoutTrailingZeros(*value)) : "none";
            };
            const std::string place = placeOfChange(change.key, change.period.start.time_since_epoch() / 1ms);
            changes += place + shown(change.shown->before) + " " + shown(change.shown->after) + "\n";
            remainders += change.shown->unexplained.units == 0 ? "" : place + shown(change.shown->unexplained) + "\n";
        }
        for (const QJsonValue row : ticket["changed"].toArray())
            VERIFY_CONTAINS(changes, placeOfChange(row[0].toString().toStdString(), row[1].toInteger()) +
                                         textOfValue(row[2]) + " " + textOfValue(row[3]) + "\n");
        for (const QJsonValue row : ticket["unexplained"].toArray())
            VERIFY_CONTAINS(remainders, placeOfChange(row[0].toString().toStdString(), row[1].toInteger()) +
                                            textOfValue(row[2]) + "\n");
        QVERIFY(remainders.empty() || !ticket["matches"].toBool());
    }

    void unrelatedNumbersAreNotConfirmed() {
        const Shops shops;
        std::mt19937 random(1);
        int confirmed = 0;
        constexpr int draws = 3000;
        for (int draw = 0; draw < draws; ++draw) {
            // Counts, whole amounts and amounts to the cent, each of the size that the report has.
            const std::array sizes{Decimal{10 + random() % 80}, Decimal{800 + random() % 4000},
                                   Decimal{80'000 + random() % 400'000, 2}};
            Complaint complaint{.saw = toString(sizes.at(draw % 3))};
            if (draw % 20 > 0)
                complaint = {
                    draw % 3 == 0 ? "orders" : "revenue", "north", {"2026-06-03", "2026-06-04"}, "", "", complaint.saw};
            ExplainRequest request = explainRequestOf(complaint, *shops.run.replay);
            const SeenNumberSearch search =
                placeSeenNumber(request, *shops.run.replay, shops.run.settled, nullptr, Progress());
            confirmed +=
                !search.isAdrift && !search.mayBeChance && shops.agreementOn(complaint) == Agreement::OnOneNumber ? 1
                                                                                                                  : 0;
        }
        QVERIFY2(confirmed * 1000 <= draws, std::to_string(confirmed).c_str());
    }

    void aTrueSumOfSixDigitsIsConfirmedAndATrueCountIsNot() {
        const Shops shops;
        const std::string row = shops.rowsAt(friday).at(6);
        const std::vector<std::string> cells = splitTrimmed(row, ',');
        QCOMPARE(cells[3].size(), 7U);
        const std::vector<std::string> day{"2026-06-03", "2026-06-04"};
        QCOMPARE(shops.agreementOn({.saw = cells[3]}), Agreement::OnOneNumber);
        QCOMPARE(shops.agreementOn({.figure = "revenue", .saw = cells[3]}), Agreement::OnOneNumber);
        QCOMPARE(shops.agreementOn({.figure = "revenue", .key = "north", .between = day, .saw = cells[3]}),
                 Agreement::OnOneNumber);
        QCOMPARE(shops.agreementOn({.figure = "orders", .key = "north", .between = day, .saw = cells[2]}),
                 Agreement::TooLittleEvidence);
        QCOMPARE(shops.agreementOn({.saw = cells[3], .searchBits = 12}), Agreement::TooLittleEvidence);

        const PublishedFile sum = shops.write("sum.csv", {"2026-06-03,north," + cells[3]}, "", "day,shop,revenue");
        QCOMPARE(shops.match({sum}).verdict(), Verdict::Matches);
        QCOMPARE(shops.fit({sum}, shopDays).match.verdict(), Verdict::Matches);
        const Match count =
            shops.match({shops.write("count.csv", {"2026-06-03,north," + cells[2]}, "", "day,shop,orders")});
        QCOMPARE(count.verdict(), Verdict::TooLittleEvidence);
        QVERIFY(!count.confirms({0, shops.run.log->keys.find("north"), {at(day[0]), at(day[1])}}));
        VERIFY_CONTAINS(agreementText(Agreement::TooLittleEvidence, &count, {}), "Send an export with more rows");
    }

    void smallUnrelatedExportsAreNotConfirmed() {
        const Shops shops;
        std::mt19937 random(2);
        const int draws = qEnvironmentVariableIsSet("TIDELINE_TICKETS")
                              ? 20 * qEnvironmentVariableIntValue("TIDELINE_TICKETS")
                              : 1000;
        int confirmed = 0;
        int fitted = 0;
        for (int draw = 0; draw < draws; ++draw) {
            std::vector<std::string> rows;
            const auto first = 2 + random() % 6;
            for (int row = 0; row <= draw % 3; ++row)
                rows.push_back(fmt::format(
                    "2026-06-0{},north,{}", first + row,
                    toString(draw % 4 == 0 ? Decimal{90'000 + random() % 90'000, 2} : Decimal{15 + random() % 20})));
            // A search of everything is slow, and is also charged most, so most draws are told the zone and the clock.
            const Flags told{{"report-zone", "Etc/UTC"}, {"event-time", "time"}, {"window", "calendar:day"}};
            const PublishedFile file = shops.write("e.csv", rows, draw % 2 == 0 ? friday : "", "day,shop,value");
            const Verdict verdict = shops.fit({file}, draw % 13 == 0 ? Flags() : told).match.verdict();
            confirmed += verdict == Verdict::Matches ? 1 : 0;
            fitted += verdict == Verdict::TooLittleEvidence ? 1 : 0;
        }
        QVERIFY2(confirmed * 1000 <= draws, std::to_string(confirmed).c_str());
        // The search does find settings that give many of them, so it is the weighing that refuses.
        QVERIFY(fitted * 10 > draws);
    }

    void everySamplesOwnFiguresMatch() {
        int matched = 0;
        for (const QFileInfo& file :
             QDir(QString::fromStdString(projectPath("sample_data"))).entryInfoList({"*.tideline.json"})) {
            const Scenario all = loadScenario(file.filePath().toStdString());
            for (const PipelineSettings& pipeline : all.pipelines) {
                const Scratch scratch;
                Scenario one = all;
                one.pipelines = {pipeline};
                one.complaint = {};
                one.published = {{scratch.write("figures.csv", outputOf(one, "figures.csv"))}};
                const Run run = runOf(one);
                const std::shared_ptr<const Match> match = matchScenario(one, *run.replay, Progress());
                QVERIFY2(match->verdict() == Verdict::Matches, (file.fileName().toStdString() + " " + pipeline.name +
                                                                " " + exportText(match->latest(), *run.replay))
                                                                   .c_str());
                ++matched;
            }
        }
        QVERIFY(matched >= 23);
    }

    void aColumnThatNoFigureGivesIsNoMatchAndItsChangesAreUnexplained() {
        const Shops shops;
        std::vector<std::string> earlier = shops.rowsAt(monday);
        std::vector<std::string> later = shops.rowsAt(friday);
        for (std::vector<std::string>* rows : {&earlier, &later}) {
            for (std::string& row : *rows)
                row += rows == &later && &row == rows->data() ? ",7345,1" : ",7000,1";
        }
        const std::string header = "day,shop,orders,revenue,visitors,is_final";
        const std::vector exports{shops.write("a.csv", earlier, monday, header),
                                  shops.write("b.csv", later, friday, header)};
        const Fit fit = shops.fit(exports);
        for (const Match& match : {shops.match(exports), fit.match}) {
            QCOMPARE(match.verdict(), Verdict::Differs);
            QCOMPARE(match.strayColumns(), std::vector{"visitors"s});
            QVERIFY(std::ranges::all_of(match.latest().rows,
                                        [&](const MatchedRow& row) { return match.latest().givesRow(row); }));
        }
        const FigureChange last =
            changesBetween(shops.match(exports), *shops.run.replay, shops.run.settled, Progress()).changes.back();
        QVERIFY(!last.isReplayed && last.explanation.causes.empty());
        QCOMPARE(last.column + " " + toString(last.shown->unexplained), "visitors 345"s);
    }

    void aRowThatIsLackingDiffersUnlessOnlyTheLargestAreListed() {
        const Shops shops;
        std::vector<std::string> rows = shops.rowsAt(friday);
        rows.erase(rows.begin() + 6);
        const Match gap = shops.match({shops.write("gap.csv", rows, friday)});
        QCOMPARE(gap.differing(), 1U);
        QVERIFY(gap.latest().rows.back().isLacking());
        QVERIFY(!gap.confirms(shops.revenueOf("north", "2026-06-03")) &&
                gap.confirms(shops.revenueOf("south", "2026-06-03")));
        QVERIFY(!gap.confirms(shops.revenueOf("south", "2026-06-12")));

        rows = shops.rowsAt(friday);
        std::ranges::sort(rows, std::greater(),
                          [](const std::string& row) { return parseDecimal(splitTrimmed(row, ',').back()); });
        rows.resize(10);
        const Match top = shops.match({shops.write("top.csv", rows, friday)});
        QCOMPARE(top.verdict(), Verdict::Matches);
        VERIFY_CONTAINS(exportText(top.latest(), *shops.run.replay), "It holds only its largest rows");
    }

    void lastRowsThatDifferLeaveTheDefinitionInDoubt() {
        const Shops shops;
        std::vector<std::string> rows = shops.rowsAt(friday);
        rows.back() += "1";
        QVERIFY(!shops.match({shops.write("e.csv", rows, friday)}).confirms(shops.revenueOf("south", "2026-06-03")));
    }

    void aWindowsEndMustAgree() {
        for (const char* window : {"tumbling:6h", "session:3h", "sliding:12h/6h"}) {
            const Shops shops({{"key", "shop"},
                               {"window", window},
                               {"figure", "revenue=sum(amount)"},
                               {"policy", "restate"},
                               {"grace", "3d"}});
            for (const Duration shift : std::initializer_list<Duration>{0h, 1h, -1h}) {
                std::vector<std::string> rows;
                for (const auto& row : rowsOf(shops.scenario, "figures.csv"))
                    rows.push_back(fmt::format("{},{},{},{}", row.at("key"), row.at("window_start"),
                                               isoTime(at(row.at("window_end")) + (rows.size() == 9 ? shift : 0h)),
                                               row.at("revenue")));
                const Match match =
                    shops.match({shops.write("e.csv", rows, "", "shop,window_start,window_end,revenue")});
                QVERIFY2(match.differing() == (shift == 0h ? 0 : 1),
                         exportText(match.latest(), *shops.run.replay).c_str());
            }
        }
    }

    void exportsWithoutTimesStayInTheOrderGiven() {
        const Shops shops;
        const PublishedFile earlier = shops.write("a.csv", shops.rowsAt(monday));
        const PublishedFile later = shops.write("b.csv", shops.rowsAt(friday));
        const Match inOrder = shops.match({earlier, later});
        QCOMPARE(inOrder.verdict(), Verdict::Matches);
        QVERIFY(inOrder.earliest().fittingTimes->contains(at(monday)));
        const Match reversed = shops.match({later, earlier});
        QCOMPARE(reversed.earliest().name, "b.csv"s);
        QVERIFY(reversed.verdict() == Verdict::Differs && reversed.fitsInOtherOrder);
    }

    void anExportThatFitsAtNoMomentIsHeldWhereItComesNearest() {
        const Shops shops;
        std::vector<std::string> rows = shops.rowsAt(monday, {"revenue"});
        for (std::string& row : rows)
            row += "5";
        const Match match = shops.match({shops.write("a.csv", rows, "", "day,shop,revenue")});
        QVERIFY(!match.latest().isPlaced && abs(match.latest().at - at(monday)) < 6h);
        VERIFY_CONTAINS(exportText(match.latest(), *shops.run.replay), "fits at no moment");
    }

    void anExportsOwnTotalIsFound() {
        const Shops shops;
        const Match match = shops.match({shops.write("a.csv", shops.rowsAt(monday), monday)});
        Decimal total;
        for (const MatchedRow& row : match.latest().rows)
            total = total + row.values.back().published.value();
        ExplainRequest request = explainRequestOf({.saw = toString(total)}, *shops.run.replay);
        QVERIFY(!placeSeenNumber(request, *shops.run.replay, shops.run.settled, &match, Progress()).isAdrift);
        QVERIFY((request.question.selection == FigureSelection{1, std::nullopt, {at("2026-06-01"), at("2026-06-08")}}));
    }

    void anAnswerAboutAnEarlierNumberEndsAtTheOneExport() {
        const Shops shops;
        const Match match = shops.match({shops.write("a.csv", shops.rowsAt(friday), friday)});
        const std::string seen = splitTrimmed(shops.rowsAt(monday).back(), ',').back();
        ExplainRequest request =
            explainRequestOf({"revenue", "west", {"2026-06-07", "2026-06-08"}, "", "", seen}, *shops.run.replay);
        takeExportsMoments(request, true, match, *shops.run.replay);
        QVERIFY(request.toTime == at(friday));
    }

    void aChangedDefinitionAndADoubledRowAreNamed() {
        const Shops shops;
        const Shops webOnly({{"key", "shop"},
                             {"window", "calendar:day"},
                             {"figure", "orders=count"},
                             {"figure", "revenue=sum(amount)"},
                             {"select", "channel=web"}});
        std::vector<std::string> rows = shops.rowsAt(friday);
        VERIFY_CONTAINS(shops.reasonIn(shops.match({shops.write("a.csv", webOnly.rowsAt(monday), monday),
                                                    shops.write("b.csv", rows, friday)}),
                                       0),
                        "definition may have changed");
        const std::vector<std::string> cells = splitTrimmed(rows[6], ',');
        const Decimal revenue = parseDecimal(cells[3]).value();
        rows[6] = fmt::format("{},{},{},{}", cells[0], cells[1], cells[2], toString(revenue + revenue));
        VERIFY_CONTAINS(shops.reasonIn(shops.match({shops.write("b.csv", rows, friday)}), 6), "exactly twice");
    }

    void theRemainderGetsItsLikeliestReason() {
        const Shops shops;
        std::vector<std::string> rows = shops.rowsAt(friday);
        const std::vector<std::string> cells = splitTrimmed(rows[6], ',');
        rows[6] = fmt::format("{},{},{},{}", cells[0], cells[1], cells[2],
                              toString(parseDecimal(cells[3]).value() + Decimal{150}));
        const Match match =
            shops.match({shops.write("a.csv", shops.rowsAt(monday), monday), shops.write("b.csv", rows, friday)});
        const Replay& replay = *shops.run.replay;
        VERIFY_CONTAINS(
            reasonsText(reasonsFor(match.latest(), match.latest().rows[6], 1, replay, shops.run.settled, Progress()),
                        replay),
            "a round 150.00");

        // All shops over two days add up several rows.
        const Question question{{1, std::nullopt, {at("2026-06-03"), at("2026-06-05")}},
                                Consumer::Retract,
                                match.earliest().position,
                                match.latest().position};
        const Explanation explanation = explain(replay, shops.run.settled, question, Progress());
        const ExplainResult answer{.question = question,
                                   .fromTime = match.earliest().at,
                                   .toTime = match.latest().at,
                                   .explanation = explanation};
        const ShownChange shown =
            shownFigureOf(match, answer, "", replay, shops.run.settled, Progress()).value().change;
        QCOMPARE(toString(shown.unexplained), "150.00"s);
        QCOMPARE(toString(shown.after.value()), toString(explanation.after.value() + Decimal{150}));
    }

    void theFitFindsRatiosAlone_data() {
        QTest::addColumn<QString>("ratio");
        for (const char* ratio : {"100*(count where channel=app)/(count)", "(sum(amount))/(distinct(buyer))",
                                  "(distinct(buyer) where channel=app)/(distinct(buyer))"})
            QTest::newRow(ratio) << ratio;
    }

    void theFitFindsRatiosAlone() {
        QFETCH(QString, ratio);
        const Shops shops({{"key", "shop"},
                           {"window", "calendar:day"},
                           {"report-zone", "America/Chicago"},
                           {"figure", "rate=" + ratio.toStdString()},
                           {"policy", "restate"},
                           {"grace", "3d"}});
        const Fit fit = shops.fit({shops.write("e.csv", shops.rowsAt(friday, {"rate"}), friday, "day,shop,rate")});
        QCOMPARE(fit.match.verdict(), Verdict::Matches);
        QCOMPARE(toString(fit.replay->pipeline.figures.front()),
                 toString(shops.scenario.pipelines.front().figures.front()));
    }

    void theFitFindsABounceRate() {
        const Shops shops({{"key", "buyer"}, {"window", "session:2h"}, {"policy", "restate"}, {"grace", "endless"}});
        std::map<std::string, std::array<int, 2>> days;
        for (const auto& session : rowsOf(shops.scenario, "settled.csv")) {
            std::array<int, 2>& day = days[session.at("window_start").substr(0, 10)];
            day = {day[0] + 1, day[1] + (session.at("events") == "1" ? 1 : 0)};
        }
        for (const bool withSessions : {true, false}) {
            std::vector<std::string> rows;
            rows.reserve(days.size());
            for (const auto& [day, counts] : days)
                rows.push_back(fmt::format("{},{:.2f}%{}", day, 100.0 * counts[1] / counts[0],
                                           withSessions ? "," + std::to_string(counts[0]) : ""));
            const Fit fit = shops.fit(
                {shops.write("e.csv", rows, "", withSessions ? "Date,Bounce rate,Sessions" : "Date,Bounce rate")});
            QVERIFY2(fit.match.verdict() == Verdict::Matches, exportText(fit.match.latest(), *fit.replay).c_str());
            QCOMPARE(toString(fit.replay->pipeline.figures.front()),
                     toString(parseFigure("bounce_rate=100*(windows with 1 event)/windows")));
        }
    }

    void noIdentifierIsSummed() {
        const Shops shops({{"key", "shop"}, {"window", "calendar:day"}, {"figure", "x=sum(receipt_no)"}});
        QCOMPARE(shops.fit({shops.write("e.csv", shops.rowsAt(friday, {"x"}), friday, "day,shop,x")}).match.verdict(),
                 Verdict::Differs);
    }

    void givenSettingsFollowAnExportIntoMajorUnits() {
        const Shops shops;
        Scenario cents = overFiles(shops.scenario.source.paths, {{"key", "shop"},
                                                                 {"window", "calendar:day"},
                                                                 {"figure", "orders=count"},
                                                                 {"figure", "revenue=sum(amount * 100)"},
                                                                 {"policy", "restate"},
                                                                 {"grace", "3d"}});
        cents.published = {shops.write("e.csv", shops.rowsAt(friday), friday)};
        const Fit fit = matchAsGiven({openTable(cents.source, Progress()), cents.source, cents.pipelines.front()},
                                     cents, Progress());
        QCOMPARE(fit.match.verdict(), Verdict::Matches);
        VERIFY_CONTAINS(toString(fit.replay->pipeline.figures.back()), "* 0.01");
    }
};

REGISTER_TEST(VerdictTest)
#include "verdict_test.moc"
