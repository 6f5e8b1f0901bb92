#include "core/analysis/explain/explain_cache.h"
#include "core/base/text.h"
#include "core/query/complaint.h"
#include "core/report/text/reply_text.h"
#include "tests/support/helpers.h"

#include <QRegularExpression>

using namespace tideline;
using namespace tideline::test;

namespace {

/// On 1 June DE sells 1,234.56 in time and 100.11 late, and FR 2,718.28.
const std::string shopOrders = "order_id,shop,time,arrived,amount\n"
                               "a,DE,2026-06-01 10:00,2026-06-01 10:00,1234.56\n"
                               "b,FR,2026-06-01 11:00,2026-06-01 11:00,2718.28\n"
                               "c,DE,2026-06-02 08:00,2026-06-02 08:00,3141.59\n"
                               "d,DE,2026-06-01 23:00,2026-06-02 12:00,100.11\n"
                               "e,FR,2026-06-03 08:00,2026-06-03 08:00,1618.03\n";
const std::string mondaysRows = "day,shop,Revenue\n2026-06-01,DE,1234.56\n2026-06-01,FR,2718.28\n";

std::string laterRows(const std::string& ofGermany) {
    return "day,shop,Revenue\n2026-06-01,DE," + ofGermany + "\n2026-06-01,FR,2718.28\n";
}

const Complaint germanMonday{.figure = "revenue", .key = "DE", .between = {"2026-06-01", "2026-06-02"}};

class Replied {
public:
    /// `moreOrders` follow the shops' own.
    Replied(const std::string& moreOrders, const std::vector<std::string>& exports, const Complaint& complaint,
            const Flags& flags = {})
        : complaint_(complaint) {
        Scenario scenario =
            overFiles({scratch_.write("log.csv", shopOrders + moreOrders)}, {{"event-time", "time"},
                                                                             {"arrival-time", "arrived"},
                                                                             {"id", "order_id"},
                                                                             {"key", "shop"},
                                                                             {"window", "calendar:day"},
                                                                             {"policy", "restate"},
                                                                             {"grace", "5d"},
                                                                             {"figure", "revenue=sum(amount)"},
                                                                             {"figure", "orders=count"},
                                                                             {"figure", "basket=revenue/orders"}});
        scenario = withFlags(scenario, flags);
        for (const std::string& rows : exports) {
            const bool isFirst = scenario.published.empty();
            scenario.published.push_back(
                {scratch_.write(isFirst ? "a.csv" : "b.csv", rows), isFirst ? "2026-06-02 09:00" : "2026-06-04 09:00"});
        }
        run_.emplace(runOf(scenario));
        const Replay& replay = *run_->replay;
        ExplainCache cache{replay, run_->settled};
        inquiry = inquire(cache, AsOfIndex(std::make_shared<const Replay>(replay)), explainRequestOf(complaint, replay),
                          matchScenario(scenario, replay, Progress()), {}, Progress());
    }

    ReplyWriter writer(const std::string& now = "2026-06-04") const {
        return {inquiry, *run_->replay, complaint_, at(now)};
    }
    std::string text() const { return writer().plainText(); }
    std::string figureToUse() const { return inquiry.figureToUse() ? toString(*inquiry.figureToUse()) : "none"; }
    std::string steps() const {
        std::string amounts;
        for (const WaterfallStep& step : writer().steps())
            amounts += (amounts.empty() ? "" : " ") + step.amount;
        return amounts;
    }

    Inquiry inquiry;

private:
    Scratch scratch_;
    Complaint complaint_;
    std::optional<Run> run_;
};

} // namespace

class ReplyTest : public QObject {
    Q_OBJECT
private Q_SLOTS:
    void itQuotesWhatWasShownAndNamesTheRemainder() {
        const Replied matched("", {mondaysRows, laterRows("1334.67")}, germanMonday);
        QCOMPARE(matched.steps(), "1,234.56 +100.11 1,334.67"s);
        QCOMPARE(matched.figureToUse(), "1334.67"s);

        const Replied adjusted("", {mondaysRows, laterRows("1534.67")}, germanMonday);
        QCOMPARE(adjusted.steps(), "1,234.56 +100.11 +200.00 1,534.67"s);
        QCOMPARE(adjusted.figureToUse(), "none"s);
        for (const char* part :
             {"rose from 1,234.56 to 1,534.67", "do not explain the rest, a rise of 200.00", "an entry by hand"})
            VERIFY_CONTAINS(adjusted.text(), part);

        const Replied vanished("", {mondaysRows, "day,shop,Revenue\n2026-06-01,FR,2718.28\n"}, germanMonday);
        QCOMPARE(vanished.steps(), "1,234.56 +100.11 -1,334.67 –"s);
        VERIFY_CONTAINS(vanished.text(), "has vanished from the report");

        static const QRegularExpression engineWords(
            "watermark|window|replay|consumer|grace|pipeline|settled|production|\\blog\\b|\\.csv|\\bids?\\b");
        for (const Replied* each : {&matched, &adjusted, &vanished})
            QVERIFY2(!QString::fromStdString(each->text()).contains(engineWords), each->text().c_str());
    }

    void severalRowsAreAddedUpAndRoundingIsAStep() {
        Complaint allShops = germanMonday;
        allShops.key.clear();
        QCOMPARE(Replied("", {mondaysRows, laterRows("1534.67")}, allShops).steps(),
                 "3,952.84 +100.11 +200.00 4,252.95"s);
        const Replied rounded("", {"day,shop,Revenue\n2026-06-01,DE,1235\n", "day,shop,Revenue\n2026-06-01,DE,1335\n"},
                              germanMonday);
        QCOMPARE(rounded.steps(), "1,235 +100.11 -0.11 1,335"s);
    }

    void aNumberOfEitherExportLeadsToTheChangeBetweenThem() {
        for (const char* saw : {"1,234.56", "1,534.67"})
            QCOMPARE(Replied("", {mondaysRows, laterRows("1534.67")}, {.saw = saw}).steps(),
                     "1,234.56 +100.11 +200.00 1,534.67"s);
    }

    void aNumberOfAFigureFindsItsPeriod() {
        const Replied replied("", {}, {.figure = "revenue", .saw = "3,952.84"});
        QCOMPARE(replied.steps(), "3,952.84 +100.11 4,052.95"s);
    }

    void aRetryCountsOnceWhateverProductionDoes() {
        const std::string retry = "a,DE,2026-06-01 10:00,2026-06-03 10:00,1234.56\n";
        const Replied twice(retry, {mondaysRows, laterRows("2569.23")}, germanMonday);
        QCOMPARE(twice.figureToUse(), "1334.67"s);
        VERIFY_CONTAINS(twice.text(), "1 order sent twice counts once (−1,234.56)");
        QCOMPARE(Replied(retry, {mondaysRows, laterRows("1334.67")}, germanMonday, {{"dedupe", "5d"}}).figureToUse(),
                 "1334.67"s);
    }

    void rowsOfOneIdThatDifferAreNoRetries() {
        const std::string amended = "a,DE,2026-06-01 10:00,2026-06-03 10:00,1000.00\n";
        const Replied counted(amended, {mondaysRows, laterRows("2334.67")}, germanMonday);
        const Replied dropped(amended, {mondaysRows, laterRows("1334.67")}, germanMonday, {{"dedupe", "5d"}});
        for (const Replied* each : {&counted, &dropped}) {
            QVERIFY(each->inquiry.isBorneOut);
            QCOMPARE(each->figureToUse(), "none"s);
            VERIFY_CONTAINS(
                each->text(),
                "2,334.67 if every entry counts, 1,334.67 if only the first does, and 1,100.11 if only the last");
        }
        const std::string elsewhere = "c,DE,2026-06-02 08:00,2026-06-03 10:00,1.00\n";
        QCOMPARE(Replied(elsewhere, {mondaysRows, laterRows("1334.67")}, germanMonday).figureToUse(), "1334.67"s);
    }

    void rowsThatWereDeliveredAgainWithoutAnIdWithholdTheFigure() {
        const std::string again = "a,DE,2026-06-01 10:00,2026-06-03 10:00,1234.56\n"
                                  "b,FR,2026-06-01 11:00,2026-06-03 10:01,2718.28\n"
                                  "c,DE,2026-06-02 08:00,2026-06-03 10:02,3141.59\n";
        const Replied replied(again, {mondaysRows, "day,shop,Revenue\n2026-06-01,DE,2569.23\n2026-06-01,FR,5436.56\n"},
                              germanMonday, {{"id", "none"}});
        QVERIFY(replied.inquiry.isBorneOut);
        QCOMPARE(replied.figureToUse(), "none"s);
        VERIFY_CONTAINS(replied.text(), "1 event may have been sent twice");
    }

    void onlyAnUnreadableRowThatCouldBelongWithholdsTheFigure() {
        for (const auto& [row, figure] : {std::pair("x,DE,2026-06-01 12:00,2026-06-03 09:00,12.3.4\n", "none"),
                                          {"x,DE,soon,2026-06-03 09:00,5.00\n", "none"},
                                          {"x,DE,2026-06-03 08:30,2026-06-03 09:00,12.3.4\n", "1334.67"},
                                          {"x,FR,soon,2026-06-03 09:00,5.00\n", "1334.67"}})
            QCOMPARE(Replied(row, {mondaysRows, laterRows("1334.67")}, germanMonday).figureToUse(),
                     std::string(figure));
    }

    void aMatchOnOtherFiguresNamesNone() {
        Complaint orders = germanMonday;
        orders.figure = "orders";
        const Replied replied("", {mondaysRows, laterRows("1334.67")}, orders);
        QCOMPARE(replied.inquiry.agreement(), Agreement::OnExports);
        QCOMPARE(replied.figureToUse(), "none"s);
        VERIFY_CONTAINS(replied.text(), "show only other figures");
    }

    void aRatioIsToldThroughItsPartsWithTheCurrencysPlaces() {
        Complaint basket = germanMonday;
        basket.figure = "basket";
        for (const auto& [currency, headline] : {std::pair("$", "fell from $1,234.56 to $667.34."),
                                                 {"JPY", "fell from 1,235 JPY to 667 JPY."},
                                                 {"KWD", "fell from 1,234.560 KWD to 667.335 KWD."}}) {
            basket.currency = currency;
            const std::string text = Replied("", {mondaysRows, laterRows("1334.67")}, basket).text();
            VERIFY_CONTAINS(text, headline);
            VERIFY_CONTAINS(text, "by orders, which went from 1 to 2.");
        }
    }

    void theOutlookNamesNoTimeThatHasPassed() {
        const Replied replied("", {mondaysRows, laterRows("1334.67")}, germanMonday);
        VERIFY_CONTAINS(replied.writer("2026-06-05").plainText(),
                        "may still change until about Sunday 7 June at 00:00");
        const std::string later = replied.writer("2026-06-08").plainText();
        QVERIFY2(!contains(later, "may still change") && contains(later, "should be final by now"), later.c_str());
    }

    void noZoneIsClaimedForTimesThatNameNone() {
        VERIFY_CONTAINS(Replied("", {}, germanMonday).text(), "Times are as our records give them.");
        VERIFY_CONTAINS(Replied("", {}, germanMonday, {{"zone", "Europe/Berlin"}}).text(), "Times are in UTC.");
    }

    void ownWordsLastOnlyAsLongAsTheirSentence() {
        Complaint complaint = germanMonday;
        const ReplyText plain = Replied("", {mondaysRows, laterRows("1334.67")}, complaint).writer().text();
        reword(complaint, {plain.headline.front().original, "It is 1,334.67 now."});
        reword(complaint, {plain.check.back().original, ""});
        renameCause(complaint, CauseKind::LateEvents, "were stuck in a till");
        const std::string own = Replied("", {mondaysRows, laterRows("1334.67")}, complaint).text();
        VERIFY_CONTAINS(own, "It is 1,334.67 now.");
        VERIFY_CONTAINS(own, "1 order was stuck in a till.");
        QVERIFY(!contains(own, "Times are"));
        QVERIFY(!contains(Replied("", {mondaysRows, laterRows("1534.67")}, complaint).text(), "It is 1,334.67 now."));
    }

    void aPatternNamesNoUser() {
        std::string orders = "order_id,buyer,time,arrived,amount\n";
        for (int i = 0; i < 200; ++i)
            orders += "o" + std::to_string(i) + ",u" + std::to_string(i) + ",2026-06-01 10:00,2026-06-01 10:00,7.13\n";
        orders += "p,u1,2026-06-02 08:00,2026-06-02 08:00,1.00\n";
        for (int i = 0; i < 12; ++i)
            orders += "l" + std::to_string(i) + ",u4711,2026-06-01 20:00,2026-06-02 12:00,3.00\n";
        const Run run = runOf(overText(orders, {{"event-time", "time"},
                                                {"arrival-time", "arrived"},
                                                {"window", "calendar:day"},
                                                {"policy", "restate"},
                                                {"grace", "1d"}}));
        ExplainCache cache{*run.replay, run.settled};
        const Complaint asked{.between = germanMonday.between, .from = "2026-06-02 09:00"};
        const Inquiry inquiry = inquire(cache, AsOfIndex(std::make_shared<const Replay>(*run.replay)),
                                        explainRequestOf(asked, *run.replay), nullptr, {}, Progress());
        QCOMPARE(inquiry.profiles.at(0).pattern.value().value, "u4711"s);
        const std::string text = ReplyWriter(inquiry, *run.replay, {}).plainText();
        QVERIFY2(contains(text, "all with the same buyer") && !contains(text, "u4711"), text.c_str());
    }
};

REGISTER_TEST(ReplyTest)
#include "reply_test.moc"
