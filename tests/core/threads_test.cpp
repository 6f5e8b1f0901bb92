#include "core/base/parallel/radix_sort.h"
#include "core/base/text.h"
#include "core/engine/other_grace.h"
#include "core/source/cells/time_reader.h"
#include "core/source/csv/csv_scanner.h"
#include "core/source/json/flat_json.h"
#include "core/source/json/json_picker.h"
#include "tests/core/oracle.h"

#include <QDir>

#include <absl/strings/str_cat.h>
#include <random>
#include <set>
#include <sys/resource.h>

using namespace tideline;
using namespace tideline::test;

namespace {

/// Every file of the run folder, or the error.
std::string outcomeOf(const Scenario& scenario, unsigned threads, std::size_t shrink) {
    setThreadCount(threads);
    shrinkTasks(shrink);
    const Scratch scratch;
    std::string all = errorOf([&] { writeRunFolder(runOf(scenario), scenario.source, scratch.path("run")); });
    for (const QFileInfo& file : QDir(scratch.path("run").c_str()).entryInfoList(QDir::Files))
        all += "\n" + file.fileName().toStdString() + "\n" + readFile(file.filePath().toStdString());
    return all;
}

/// Against one thread that cuts nothing. The pieces are then of about 20 and 250 bytes.
void verifySameHoweverCut(const Scenario& scenario, const std::string& expectedPart = "no error") {
    const std::string whole = outcomeOf(scenario, 1, 1);
    VERIFY_CONTAINS(whole, expectedPart);
    QCOMPARE(outcomeOf(scenario, 3, 50'000), whole);
    QCOMPARE(outcomeOf(scenario, 2, 4000), whole);
}

/// Sixty plain rows, with `odd` in place of some.
Scenario withRows(const std::map<int, std::string>& odd, Flags flags = {}) {
    std::string csv = "id,key,time,arrival,value,note\n";
    for (int row = 0; row < 60; ++row) {
        const std::string time = isoTime(at("09:00") + 7s * row);
        csv += odd.contains(row)
                   ? odd.at(row)
                   : absl::StrJoin(std::vector<std::string>{"e" + std::to_string(row % 55), row % 3 == 0 ? "a" : "b",
                                                            time, time, std::to_string(row), "plain\n"},
                                   ",");
    }
    flags.insert(flags.end(), {{"event-time", "time"},
                               {"arrival-time", "arrival"},
                               {"id", "id"},
                               {"key", "key"},
                               {"figure", "total=sum(value)"},
                               {"figure", "notes=distinct(note)"}});
    return overText(csv, flags);
}

std::string rowWith(const std::string& value, const std::string& note = "n",
                    const std::string& time = "2026-06-02T09:00:01Z") {
    return "x,a," + time + ",2026-06-02T09:05:00Z," + value + "," + note + "\n";
}

/// All that a replay says of events and windows.
std::string historyOf(const Replay& replay) {
    std::string text;
    for (const Fate fate : replay.fates.values)
        absl::StrAppend(&text, static_cast<int>(fate), " ");
    for (const auto& [position, id, change] : replay.ledger) {
        const Revision& revision = replay.history[id];
        absl::StrAppend(&text, "\n", position.rows, " ", position.steps, " ", id, " ", static_cast<int>(change), " ",
                        revision.key, isoTime(revision.window.start), isoTime(revision.window.end), revision.events,
                        " ", revision.firstRow.index, " ", revision.split);
        for (const Accumulator& figure : replay.history.accumulatorsOf(id))
            text += " " + toString(Decimal{figure.amount});
    }
    for (const Miss& miss : replay.history.misses.items)
        absl::StrAppend(&text, "\n", miss.row.index, " ", isoTime(miss.window.end));
    return text;
}

} // namespace

/// Nothing may depend on how many threads there are, on where the work is cut, or on which fast path is taken.
class ThreadsTest : public QObject {
    Q_OBJECT
private Q_SLOTS:
    void cleanup() {
        setThreadCount(0);
        shrinkTasks(1);
    }

    void randomRunsWriteTheSameBytes() {
        for (unsigned seed = 1; seed <= 24 && !QTest::currentTestFailed(); ++seed)
            verifySameHoweverCut(RandomCase(seed, static_cast<RandomCase::Rules>(seed % 2)).scenario);
    }

    void aQuotedCellMaySpanCuts() {
        const std::string rowsInside = "\"" + rowWith("1") + rowWith("bad") + "\n\n" + rowWith("2") + "\"";
        verifySameHoweverCut(
            withRows({{9, rowWith("5", rowsInside)}, {40, rowWith("6", rowsInside)}, {50, rowWith("?")}}),
            "\n62,value '?' is not a number");
        verifySameHoweverCut(withRows({{9, rowWith("5", "\"open")}, {30, "\n\r\n,,,\n"}, {44, rowWith("7", "\"é\"")}}),
                             "\n11,a quote is not closed");
    }

    void whatARowTeachesHoldsForTheRowsAfterIt() {
        verifySameHoweverCut(withRows({{20, rowWith("$5")}, {45, rowWith("€5")}}), "is not in $");
        verifySameHoweverCut(withRows({{20, rowWith("\"1,5\"")}, {45, rowWith("1.234")}}), "decimal comma");
        verifySameHoweverCut(withRows({{25, rowWith("1", "n", "1780390801")}, {50, rowWith("1", "n", "1780390802")}}),
                             "epoch seconds");
        verifySameHoweverCut(withRows({{10, rowWith("")}, {35, rowWith("0.0001")}, {50, rowWith("1e25")}}), ".0001");
    }

    /// Only the pieces after the first are parsed by column, and the whole log is less than one.
    void rowsParsedByColumnEqualRowsParsedOneByOne() {
        const std::string time = "2026-06-02T09:00:01Z";
        const std::vector<std::string> odd{rowWith("?"),
                                           rowWith(""),
                                           rowWith("NULL"),
                                           rowWith("-0.125"),
                                           rowWith("1e25"),
                                           rowWith("$7"),
                                           rowWith("1", "\"a\nb\""),
                                           rowWith("1", "n,spare"),
                                           rowWith("1", "n\r"),
                                           rowWith("$5", "n", "2026-13-01T09:00:00Z"),
                                           rowWith("1", "n", "2026-06-02 11:00:01"),
                                           rowWith("1", "n", "2026-06-02T11:00:01+02:00"),
                                           rowWith("1", "n", ""),
                                           ",," + time + "," + time + ",1,n\n",
                                           "x,NULL," + time + "," + time + ",1,n\n",
                                           "x,a," + time + "," + time + "\n",
                                           "\n",
                                           ",,,,,\n",
                                           "id,key,time,arrival,value,note\n",
                                           "key,id,arrival,time,value,note\n"};
        const std::vector<Flags> variants{{{"key", "key"}},
                                          {{"key", "key"}, {"empty-cells", "NULL"}, {"zone", "Europe/Berlin"}},
                                          {{"key", "key"}, {"partition", "note"}, {"dedupe", "1h"}},
                                          {{"key", "none"}}};
        std::mt19937 random(9);
        for (std::size_t round = 0; round < 2 * odd.size() && !QTest::currentTestFailed(); ++round) {
            std::string csv = "id,key,time,arrival,value,note\n";
            for (int row = 0; row < 1500; ++row) {
                const Instant arrival = at("09:00") + 250ms * row;
                csv += random() % 200 == 0
                           ? odd[random() % 2 == 0 ? round % odd.size() : random() % odd.size()]
                           : absl::StrCat("e", row % 1400, ",k", random() % 12, ",",
                                          isoTime(arrival - 1s * (random() % 40)), ",", isoTime(arrival), ",",
                                          random() % 300, ".", random() % 100, ",p", row % 2, "\n");
            }
            Flags flags = variants[round % variants.size()];
            flags.insert(flags.end(), {{"event-time", "time"},
                                       {"arrival-time", "arrival"},
                                       {"id", "id"},
                                       {"window", "tumbling:30s"},
                                       {"figure", "total=sum(value)"}});
            const std::string whole = outcomeOf(overText(csv, flags), 1, 1);
            VERIFY_CONTAINS(whole, "no error");
            QCOMPARE(outcomeOf(overText(csv, flags), 2, 64), whole);
        }
    }

    void anErrorNamesTheFirstLineAtFault() {
        verifySameHoweverCut(withRows({{30, rowWith("?")}, {50, rowWith("!")}}, {{"strict", "true"}}),
                             "line 32: value");
    }

    void aShortLastRowIsJudgedByTheWholeFile() {
        const std::string shortRow = "x,a,2026-06-02T09:00:01Z,2026-06-02T09:08:00Z,1";
        verifySameHoweverCut(withRows({{59, shortRow}}), "ends in the middle");
        verifySameHoweverCut(withRows({{5, shortRow + "\n"}, {59, shortRow}}), "2 short rows");
    }

    void editsJsonLinesAndSeveralFilesAreCutToo() {
        verifySameHoweverCut(withRows({}, {{"edit", "delete 20"}, {"fault", "retries"}}));
        verifySameHoweverCut(sample("hourly-orders"));
        const Scratch scratch;
        Scenario twoFiles = withRows({{40, rowWith("?")}});
        twoFiles.source.paths = {scratch.write("a.csv", twoFiles.source.events),
                                 scratch.write("b.csv", twoFiles.source.events)};
        twoFiles.source.events.clear();
        verifySameHoweverCut(twoFiles, "b.csv:42,");
    }

    void radixSortEqualsTheStandardSort() {
        std::mt19937_64 random(3);
        setThreadCount(3);
        shrinkTasks(100);
        for (const unsigned shift : {0U, 40U, 61U, 63U}) {
            std::vector<std::pair<std::uint64_t, int>> items{{0, 0}, {~0ULL, 0}};
            for (int i = 1; i < 3000; ++i)
                items.emplace_back(random() >> shift, -i);
            auto expected = items;
            std::ranges::sort(expected);
            radixSort(items, [](const auto& item) { return item.first; });
            QVERIFY(items == expected);
        }
    }

    void textsThatDifferInOneByteStayApart() {
        JaggedArray<char> texts;
        std::vector<std::string> all;
        for (std::size_t size = 0; size <= 20; ++size) {
            for (std::size_t odd = 0; odd <= 2 * size + 1; ++odd) {
                std::string& text = all.emplace_back(size, '\0');
                if (odd < 2 * size)
                    text[odd / 2] = odd % 2 == 0 ? 'a' : '\xFF';
                texts.items.insert(texts.items.end(), text.begin(), text.end());
                texts.closeGroup();
            }
        }
        TextColumnBuilder builder;
        builder.append(texts);
        for (const std::string& text : all)
            builder.append(text);
        const TextColumn column = builder.finish();
        QCOMPARE(column.distinct(), std::set(all.begin(), all.end()).size());
        for (Row row; row.index < 2 * all.size(); ++row.index)
            QCOMPARE(column.text(column.ids[row]), all[row.index % all.size()]);
    }

    void aShiftedWatermarkEqualsOneMadeAnew() {
        for (unsigned seed = 1; seed <= 300 && !QTest::currentTestFailed(); ++seed) {
            const auto run = runOf(RandomCase(seed, static_cast<RandomCase::Rules>(seed % 2)).scenario);
            PipelineSettings pipeline = run.pipeline;
            if (pipeline.engine == Engine::KafkaStreams)
                continue; // it has no delay
            pipeline.delay = seed % 3 == 0 ? 0s : pipeline.delay + 7s;
            const auto shifted = watermarksUnder(*run.replay, pipeline, Progress());
            const WatermarkTrace anew = assignWatermarks(*run.log, pipeline, Progress()).watermarks;
            QVERIFY(shifted->watermarks.end() == anew.end());
            for (std::uint32_t step = 1; step <= anew.steps(); ++step) {
                QVERIFY(shifted->watermarks.ofStep(step) == anew.ofStep(step));
                QVERIFY(shifted->watermarks.valueAfter(step) == anew.valueAfter(step));
                QVERIFY(shifted->watermarks.reaching(anew.valueAfter(step)) == anew.reaching(anew.valueAfter(step)));
            }
        }
    }

    void aReplayThatTakesKeysOverEqualsOneMadeAnew() {
        std::size_t takenOver = 0;
        for (unsigned seed = 1; seed <= 600 && !QTest::currentTestFailed(); ++seed) {
            const Run run = runOf(RandomCase(seed, static_cast<RandomCase::Rules>(seed % 4 == 3)).scenario);
            for (const auto& [policy, grace] :
                 {std::pair(Policy::Drop, 0s), {Policy::Divert, 0s}, {Policy::Restate, 4s}, {Policy::Restate, 90s}}) {
                const Replay other = replayUnder(*run.replay, policy, grace, Progress());
                const Replay anew =
                    replayKeys(run.log, other.pipeline, other.watermarked, AddedEvents::Forget, Progress());
                QCOMPARE(historyOf(other), historyOf(anew));
                const bool shares = graceOnlyAdmitsLateEvents(other) && graceOnlyAdmitsLateEvents(*run.replay);
                for (KeyId key = 0; shares && key < run.log->keys.distinct(); ++key)
                    takenOver += isAlikeUnder(other, *run.replay, key) ? 1 : 0;
            }
        }
        QVERIFY(takenOver > 500);
    }

    void anOutlineSaysOfEventsWhatTheWholeReplayDoes() {
        std::size_t shortened = 0;
        for (unsigned seed = 1; seed <= 300; ++seed) {
            const Scenario scenario = RandomCase(seed, static_cast<RandomCase::Rules>(seed % 2)).scenario;
            const Replay whole = replay(logOf(scenario), scenario.pipelines.front(), Progress());
            const Replay outline = replayOutline(whole.log, whole.pipeline, whole.watermarked, Progress());
            QVERIFY2(outline.fates.values == whole.fates.values &&
                         outline.history.misses.items == whole.history.misses.items &&
                         outline.history.splitters == whole.history.splitters &&
                         outline.history.open.starts == whole.history.open.starts,
                     std::to_string(seed).c_str());
            shortened += outline.history.revisions.items.size() < whole.history.revisions.items.size() ? 1 : 0;
        }
        QVERIFY(shortened > 10);
    }

    void eventsInKeyOrderHaveTheCellsOfTheirRows() {
        for (const std::size_t shrink : {1U, 40U, 50'000U}) {
            shrinkTasks(shrink);
            const Run run = runOf(withRows({}, {{"key", "id"}, {"select", "value>2"}}));
            const EventLog& log = *run.log;
            const EventsByKey& events = *run.replay->watermarked->byKey;
            std::size_t next = 0;
            for (KeyId key = 0; key < log.keys.distinct(); ++key) {
                QCOMPARE(events.rows().starts[key], next);
                for (Row row; row.index < log.size(); ++row.index) {
                    if (log.keyOf(row) != key || !log.matchesOf("value>2")[row])
                        continue;
                    const EventRef event = events[next++];
                    QVERIFY(event.row == row && log.timeOf(event) == log.eventTime[row]);
                    QVERIFY(event.cells[1] == log.numbersOf("value").units(row));
                }
            }
            QVERIFY(next > 0 && next == events.rows().items.size());
        }
    }

    void everyLineSplitterGivesWhatThePlainScannerDoes() {
        const auto recordsOf = [](const std::string& text, LineSplitter splitter) {
            CsvScanner scanner(text, {}, splitter);
            std::string all;
            for (Record record; scanner.next(record);) {
                all += std::to_string(record.line) + " " + std::to_string(record.offset) + std::string(record.text) +
                       record.problem +
                       absl::StrJoin(std::vector<std::string>(record.cells.begin(), record.cells.end()), "|") + "\n";
            }
            return all;
        };
        const LineSplitter none = [](auto, char, char, std::span<std::string_view>) { return std::string::npos; };
        std::mt19937 random(4);
        for (int round = 0; round < 300; ++round) {
            std::string text;
            const std::string letters = "\"\n\r\x1A\xE9,,,, " + std::string(random() % 90, 'a');
            while (text.size() < 300)
                text += letters[random() % letters.size()];
            for (const LineSplitter splitter : lineSplitters())
                QCOMPARE(recordsOf(text, splitter), recordsOf(text, none));
        }
    }

    void whatTheFlatPickerAcceptsTheFullOneReadsAlike() {
        const std::vector<std::string> paths{"id", "n", "a.b", "flag", "", "n"};
        FlatJsonPicker flat(paths);
        JsonPicker full(paths);
        std::mt19937 random(6);
        int accepted = 0;
        for (int round = 0; round < 4000; ++round) {
            std::string row = "{\"id\":\"a longer text\", \"n\":-12.50,\"b\":\"[1]\",\"flag\":true,\"n\":null}";
            for (auto changes = random() % 3; changes > 0; --changes)
                row.replace(1 + random() % (row.size() - 1), random() % 2, random() % 2,
                            "\"\\,:{}[ \t.-0ea"[random() % 14]);
            std::vector<std::string_view> quickly(paths.size());
            std::vector<std::string_view> slowly(paths.size());
            if (flat.pick(row, quickly)) {
                ++accepted;
                QVERIFY2(full.pick(row, slowly).empty() && quickly == slowly, row.c_str());
            }
        }
        QVERIFY(accepted > 1000 && accepted < 3800);
    }

    void aReaderThatKnowsTheFormReadsAsAFreshOneDoes() {
        const auto reading = [](TimeReader& reader, const std::string& cell) {
            try {
                const auto time = reader.read(cell);
                return time ? isoTime(time->earlier) + isoTime(time->later) : "missing";
            } catch (const std::runtime_error& fault) {
                return std::string(fault.what());
            }
        };
        SourceSettings source;
        source.zone = Zone("Europe/Berlin");
        source.dateOrder = DateOrder::DayFirst;
        const CellScan noCells = [](std::size_t, const auto&) {};
        std::mt19937 random(5);
        for (const std::string usual : {"2024-02-29T23:59:59.123456Z", "2026-10-25 02:30:00.5", "0001-01-01T00:00:00Z",
                                        "1780390801", "253402300799999", "1780390801123456789"}) {
            source.timeUnit = usual.size() == 19 ? TimeUnit::Nanos : static_cast<TimeUnit>(usual.size() / 15);
            TimeReader practised("t", source, noCells, noCells);
            practised.read(usual);
            for (int round = 0; round < 1500; ++round) {
                std::string cell = usual;
                cell.replace(random() % cell.size(), random() % 4 == 0 ? 0 : 1, 1,
                             "0123456789:-.TZ /\xB0"[random() % 18]);
                TimeReader fresh("t", source, noCells, noCells);
                QCOMPARE(cell + reading(practised, cell), cell + reading(fresh, cell));
            }
        }
    }

    void workThatWillNotFitIsRefusedWithAWayForward() {
        rlimit before{};
        QCOMPARE(::getrlimit(RLIMIT_RSS, &before), 0);
        const rlimit little{1U << 20U, before.rlim_max};
        QCOMPARE(::setrlimit(RLIMIT_RSS, &little), 0);
        Scenario manyWindows = withRows({});
        manyWindows = withFlags(manyWindows, {{"window", "sliding:10s/1ms"}});
        const std::string error = errorOf([&] { runOf(manyWindows); });
        QCOMPARE(::setrlimit(RLIMIT_RSS, &before), 0);
        VERIFY_CONTAINS(error, "keeping this many windows needs about");
        VERIFY_CONTAINS(error, "tideline slice");
    }
};

REGISTER_TEST(ThreadsTest)
#include "threads_test.moc"
