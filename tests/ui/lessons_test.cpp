#include "core/analysis/compare/comparison.h"
#include "core/analysis/compare/scorecard.h"
#include "core/analysis/consumer/materialized_view.h"
#include "core/analysis/consumer/shortfall.h"
#include "core/analysis/explain/explanation.h"
#include "core/analysis/lookup/as_of.h"
#include "core/analysis/lookup/window_details.h"
#include "core/analysis/periods/rollup.h"
#include "core/analysis/tune/gap_analysis.h"
#include "core/base/enum_names.h"
#include "core/base/text.h"
#include "core/base/time/duration_text.h"
#include "core/query/user_input.h"
#include "core/report/format/words.h"
#include "core/report/text/replay_tables.h"
#include "core/settings/setting_table.h"
#include "core/source/table/table.h"
#include "tests/support/explanations.h"
#include "tests/ui/driver.h"

#include <QDir>
#include <QRegularExpression>

using namespace tideline;
using namespace tideline::test;

namespace {

/// Amounts and times, but not the digits of a name such as e3 or evt-0009.
std::string numbersIn(const std::string& text) {
    static const QRegularExpression number(R"((?<![\w:.,-])\d([\d:,.]*\d)?)");
    QStringList found;
    for (const QRegularExpressionMatch& match : number.globalMatch(QString::fromStdString(text)))
        found.append(match.captured());
    return found.join(' ').toStdString();
}

/// What the replay in the app's window says, at its playhead and about the figure and key that it shows.
class Facts {
public:
    explicit Facts(const ui::Workspace& shown)
        : lesson_(shown.document.scenario()), shown_(*shown.snapshot()), replay_(shown_.replay),
          selection_(shown.document.comparison()->selection), position_(shown.position()), now_(shown.playhead.time()) {
    }

    /// A word names a fact, and what follows its colon says of what.
    std::string of(const std::string& word) const {
        const std::string fact = word.substr(0, word.find(':'));
        const std::string what = word.substr(std::min(fact.size() + 1, word.size()));
        if (const Setting<PipelineSettings>* setting = findSetting<PipelineSettings>(fact)) {
            const std::string value = setting->get(shown_.pipeline).front();
            return inWords(fact == "window" ? shown_.pipeline.window.size : parseDuration(value));
        }
        const std::map<std::string, std::function<std::string()>> facts{
            {"now", [&] { return clock(now_); }},
            {"watermark", [&] { return clock(replay_.watermarks().valueAt(position_)); }},
            {"happened", [&] { return clock(shown_.log.eventTime[rowOf(what)]); }},
            {"arrived", [&] { return clock(shown_.log.arrivalTime[rowOf(what)]); }},
            {"alone-ends", [&] { return clock(shown_.log.eventTime[rowOf(what)] + shown_.pipeline.window.size); }},
            {"window-starts", [&] { return clock(windowOf(what).window.start); }},
            {"window-has", [&] { return windowValue(what); }},
            {"replaced", [&] { return earlierValueText(replay_, windowOf(what), 0); }},
            {"read-twice", [&] { return std::to_string(replay_.secondReadings.size()); }},
            {"worth", [&] { return amountText(worthOf(replay_, selection_, rowOf(what))); }},
            {"held", [&] { return held(selection_, what.empty() ? "retract" : what, position_); }},
            {"held-at-end", [&] { return held(selection_, nameOf(shown_.pipeline.consumer), replay_.end()); }},
            {"sessions",
             [&] {
                 return held({std::nullopt, selection_.key}, "retract", position_);
             }},
            {"settled", [&] { return amountText(settledValue(shown_.settled, selection_)); }},
            {"events", [&] { return std::to_string(shown_.log.size()); }},
            {"arriving", [&] { return std::to_string(std::ranges::count(shown_.log.arrivalTime.values, now_)); }},
            {"fate", [&] { return fates(what); }},
            {"cause", [&] { return cause(what); }},
            {"corrected", [&] { return std::to_string(replay_.recomputation.between({}, position_).size()); }},
            {"never-corrected", [&] { return std::to_string(replay_.recomputation.neverCorrected.size()); }},
            {"fast",
             [&] {
                 return amountText(
                     Rollup(replay_, shown_.settled, selection_, PeriodUnit::Day, Progress()).at(0, position_).fast);
             }},
            {"pipeline",
             [&] { return amountText(option(what).held.at(option(what).matching(replay_, position_, now_))); }},
            {"finals", [&] { return amountText(compared(ComparisonAxis::Publishing).back().finals->at(position_)); }},
            {"behind",
             [&] { return inWords(replay_.watermarks().metBy(rowOf(what)) - shown_.log.eventTime[rowOf(what)]); }},
            {"apart",
             [&] { return inWords(timeOf(what.substr(what.find(':') + 1)) - timeOf(what.substr(0, what.find(':')))); }},
            {"delay-of", [&] { return inWords(option(what).pipeline.delay); }},
            {"grace-of", [&] { return inWords(option(what).pipeline.graceInForce()); }},
            {"first-sent", [&] { return firstSent(what); }},
            {"deadline", [&] { return clock(*causesOf(replay_, asOf(), rowOf(what), position_).deadline->closes); }},
            {"amount", [&] { return shown_.log.source->cell(shown_.log.sourceOffset[rowOf(what)], "amount"); }},
            {"sql-sessions", [&] { return sqlSessions(); }},
            {"early-after", [&] { return inWords(shown_.pipeline.early->interval); }},
            {"open", [&] { return open(what); }},
            {"suggested-gap",
             [&] { return inWords(*analyseGap(shown_.log, shown_.pipeline, Progress()).natural.gap); }},
        };
        return facts.at(fact)();
    }

private:
    static Run runFor(Scenario lesson, const Stop& stop) {
        std::erase_if(lesson.pipelines,
                      [&](const auto& each) { return !stop.pipeline.empty() && each.name != stop.pipeline; });
        return runOf(lesson);
    }

    std::string clock(Instant time) const { return timesFor(shown_.log, shown_.pipeline).clock(time); }

    AsOfIndex asOf() const { return AsOfIndex(std::make_shared<const Replay>(replay_)); }

    std::string sqlSessions() const {
        return ReplayTables{replay_,    shown_.settled, asOf(), timesFor(shown_.log, shown_.pipeline),
                            selection_, position_}
            .sessionSql(*selection_.key)
            .text.rows.back()
            .back();
    }

    std::string open(const std::string& pipeline) const {
        const Run run = runFor(lesson_, {.pipeline = pipeline});
        return amountText(openWindowSeries(*run.replay, Progress()).at(run.replay->watermarks().at(now_, *run.log)));
    }

    /// "o1#7" is the version that is the seventh event.
    Row rowOf(const std::string& id) const {
        if (const std::size_t hash = id.find('#'); hash != std::string::npos)
            return *parseMoment(id.substr(hash), replay_, {}).first.lastRow();
        Row row;
        while (row.index + 1 < shown_.log.size() && shown_.log.idOf(row) != id)
            ++row.index;
        return row;
    }

    WindowState windowOf(const std::string& id) const {
        const Instant time = shown_.log.eventTime[rowOf(id)];
        return asOf().windows(shown_.log.keyOf(rowOf(id)), {time, time + 1us}, position_).at(0);
    }

    std::string windowValue(const std::string& id) const {
        return amountText(replay_.figures[0].value(replay_.history.accumulatorsOf(windowOf(id).revision.value())[0]));
    }

    std::string held(const FigureSelection& selection, std::string_view consumer, Position position) const {
        return amountText(heldSeries(replay_, selection, *enumNamed<Consumer>(consumer), Progress()).at(position));
    }

    std::string fates(const std::string& name) const {
        return std::to_string(
            std::ranges::count(std::span(replay_.fates.values).first(position_.rows), *enumNamed<Fate>(name)));
    }

    std::string cause(const std::string& name) const {
        const Question question{selection_, shown_.pipeline.consumer, position_, replay_.end()};
        for (const Cause& each : explain(replay_, shown_.settled, question, Progress()).causes) {
            if (nameOf(each.kind) == name)
                return amountText(each.amount);
        }
        return "0";
    }

    std::vector<ComparedOption> compared(ComparisonAxis axis) const {
        return compareOptions(axis, {lesson_, shown_.origin.table, replay_, shown_.settled}, selection_, Progress())
            .options;
    }

    /// The first pipeline whose name starts so.
    ComparedOption option(const std::string& name) const {
        for (const ComparedOption& each : compared(ComparisonAxis::Pipelines)) {
            if (each.pipeline.name.starts_with(name))
                return each;
        }
        throw Error("no pipeline is named " + name);
    }

    std::string firstSent(const std::string& name) const {
        const ComparedOption compared = option(name);
        return clock(compared.watermarked->watermarks.timeOf(compared.held.position(1), *compared.log));
    }

    Instant timeOf(const std::string& id) const { return shown_.log.eventTime[rowOf(id)]; }

    const Scenario& lesson_;
    const ui::ReplaySnapshot& shown_;
    const Replay& replay_;
    FigureSelection selection_;
    Position position_;
    Instant now_;
};

/// For each stop, the facts that its question and its caption state, in their order.
const std::map<std::string, std::vector<std::string>> claims{
    {"lesson-01-two-clocks",
     {"window", "happened:e3 arrived:e3", "happened:e4 delay watermark", "watermark window-has:e1",
      "happened:e7 window-has:e1", "held settled"}},
    {"lesson-02-sessions-merge",
     {"window happened:e6 happened:e9", "watermark held grace", "happened:e14 behind:e14 deadline:e14 held",
      "alone-ends:e12 deadline:e12 watermark", "grace held held-at-end"}},
    {"lesson-03-three-promises",
     {"window-has:p1", "pipeline:restate pipeline:drop worth:p4", "", "grace window-has:p1", "happened:p7 arrived:p7",
      "settled pipeline:divert held"}},
    {"lesson-04-counts-twice",
     {"held sessions", "held:upsert held", "held:append",
      "held:append held-at-end cause:late-events cause:double-counted", ""}},
    {"lesson-05-provisional-or-final",
     {"now held", "held pipeline:final window delay grace", "pipeline:final", "held finals"}},
    {"lesson-06-clickstream",
     {"held", "delay-of:delay grace-of:grace", "pipeline:delay first-sent:delay first-sent:grace",
      "pipeline:delay pipeline:neither"}},
    {"lesson-07-offline-phones",
     {"happened:r2 held", "now arriving fate:diverted", "grace open:patient open:fast", "lookback now corrected",
      "fast held settled never-corrected", "stale-after fate:stale"}},
    {"lesson-08-wrong-clock",
     {"watermark", "arrived:e4 happened:e4 watermark", "fate:dropped held events", "max-ahead fate:future held"}},
    {"lesson-09-silent-partition", {"watermark", "now held watermark", "idle-after watermark held", "happened:w2"}},
    {"lesson-10-session-gap",
     {"happened:v1", "window happened:v1 happened:v20 held", "held pipeline:joins", "suggested-gap"}},
    {"lesson-11-three-engines",
     {"alone-ends:e3", "", "window-starts:e5", "pipeline:spark pipeline:flink alone-ends:e5",
      "events pipeline:flink pipeline:kafka_streams pipeline:spark"}},
    {"lesson-12-panes", {"window early-after held", "held", "happened:s5 held", "worth:s6 happened:s6 held grace"}},
    {"lesson-13-accumulating-or-discarding", {"held:upsert", "held:append", "held:append", "held:upsert"}},
    {"lesson-14-amended-order",
     {"held", "amount:o1#7 amount:o1 window-has:o1", "window-has:o1", "window-has:o3", "window-has:o3", ""}},
    {"lesson-15-sessions-in-sql", {"", "happened:e9 apart:e6:e9 window sql-sessions", "happened:e14 sql-sessions", ""}},
    {"lesson-16-your-own-events", {"held", "held", "", ""}},
    {"lesson-17-restart-reopens",
     {"held watermark", "", "happened:e7", "replaced:e7 window-has:e7 watermark", "read-twice watermark held"}},
    {"lesson-18-nightly-run",
     {"now held lookback", "window-has:o1", "window-has:o1", "window-has:o1 worth:o8", "window-has:o1"}},
};

} // namespace

class LessonsTest : public QObject {
    Q_OBJECT
private Q_SLOTS:
    void everyNumberInACaptionIsThatOfTheReplayOnScreen() {
        const QStringList files = QDir(projectPath("sample_data").c_str()).entryList({"lesson-*.tideline.json"});
        QCOMPARE(static_cast<std::size_t>(files.size()), claims.size());
        Driver driver(sample("session-merge"));
        for (const auto& [name, ofStops] : claims) {
            const Scenario lesson = sample(name);
            QCOMPARE(lesson.stops.size(), ofStops.size());
            QVERIFY(std::ranges::any_of(lesson.stops, [](const Stop& stop) { return !stop.predict.empty(); }));
            driver.workspace.document.open({lesson});
            driver.settle();
            for (std::size_t i = 0; i < ofStops.size(); ++i) {
                const Stop& stop = lesson.stops[i];
                driver.window.lesson().goTo(i);
                driver.settle();
                QCOMPARE(driver.caption(), stop.caption);
                const Facts facts(driver.workspace);
                std::string stated;
                for (const std::string& word : splitTrimmed(ofStops[i], ' '))
                    stated += word.empty() ? "" : facts.of(word) + " ";
                const std::string where = name + " stop " + std::to_string(i + 1) + ": ";
                QCOMPARE(where + numbersIn(stop.predict + " " + stop.caption), where + numbersIn(stated));
            }
        }
    }
};

REGISTER_TEST(LessonsTest)
#include "lessons_test.moc"
