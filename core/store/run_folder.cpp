#include "core/store/run_folder.h"

#include "core/base/enum_names.h"
#include "core/base/parallel/radix_sort.h"
#include "core/base/parallel/warm_cache.h"
#include "core/base/time/duration_text.h"
#include "core/source/table/row_fetcher.h"
#include "core/store/correction_files.h"
#include "core/store/csv_writer.h"
#include "core/store/manifest.h"

#include <algorithm>

#include <unistd.h>

namespace tideline {
namespace {

std::optional<Instant> shown(Instant watermark) {
    return watermark == noWatermark || watermark == flushedWatermark ? std::nullopt : std::optional(watermark);
}

/// The tables are in order of time and the results in order of key, so each row would wait for memory. This takes a
/// block of indexes through each stage in turn. The last writes, and each before it asks for what the next one reads.
template <typename... Stages>
void inStages(std::size_t first, std::size_t end, Stages... stages) {
    for (; first < end; first += itemsPerBlock) {
        const auto pass = [first, last = std::min(first + itemsPerBlock, end)](auto& stage) {
            for (std::size_t i = first; i < last; ++i)
                stage(i);
        };
        (pass(stages), ...);
    }
}

using FileMaker = std::function<File(const std::string& name)>;

class RunWriter {
public:
    RunWriter(const Run& run, FileMaker create, const Progress& progress)
        : run_(run), log_(*run.log), create_(std::move(create)), progress_(progress) {}

    void writeLedger(const Replay& replay) {
        const Ledger& ledger = replay.ledger;
        const bool hasTimings = replay.pipeline.hasTimings();
        CsvWriter table =
            tableWithFigures("ledger.csv", hasTimings ? "row,at,watermark,change,timing,key,window_start,window_end"
                                                      : "row,at,watermark,change,key,window_start,window_end");
        const RevisionHistory& history = replay.history;
        const auto fetch = [&](std::size_t i) {
            prefetchEnds(std::span(&history[ledger[i].revision], 1));
            prefetchEnds(history.paneOf(ledger[i].revision));
            prefetchTime(ledger[i].position);
        };
        const auto keyAt = [&](std::size_t i) { return history[ledger[i].revision].key; };
        writeRows(table, ledger.size(), "Writing the ledger", fetch, keyAt, [&](CsvWriter& out, std::size_t i) {
            const auto& [position, id, change] = ledger[i];
            writePosition(out, replay, position, history[id].key).word(nameOf(change));
            if (hasTimings)
                out.word(change == Change::Publish || change == Change::Restate ? nameOf(history[id].timing) : "");
            writeWindow(out, history[id].key, history[id].window);
            endWithFigures(out, history.paneOf(id));
        });
        table.close();
    }

    /// The second output of `--emit dual`.
    void writeFinals(const Replay& replay) {
        const Ledger& ledger = replay.ledger;
        CsvWriter table = tableWithFigures("final.csv", "row,at,watermark,key,window_start,window_end,status");
        table.rows(ledger.size(), progress_, "Writing the finals", [&](CsvWriter& out, std::size_t i, std::size_t end) {
            for (const auto& [position, id, change] : std::span(ledger).subspan(i, end - i)) {
                if (change != Change::Final)
                    continue;
                writeWindow(writePosition(out, replay, position, replay.history[id].key), replay.history[id].key,
                            replay.history[id].window);
                out.word(nameOf(replay.watermarks().isFlush(position) ? Status::Flushed : Status::Final));
                endWithFigures(out, replay.history.accumulatorsOf(id));
            }
        });
        table.close();
    }

    void writeFigures(const Replay& replay) {
        const std::vector<WindowState>& all = run_.finalState.windows;
        CsvWriter table = tableWithFigures("figures.csv", "key,window_start,window_end,status,missed");
        const auto accumulatorsAt = [&](std::size_t i) {
            return all[i].revision ? replay.history.accumulatorsOf(*all[i].revision) : std::span<const Accumulator>();
        };
        const auto fetch = [&](std::size_t i) { prefetchEnds(accumulatorsAt(i)); };
        const auto keyAt = [&](std::size_t i) { return all[i].key; };
        writeRows(table, all.size(), "Writing the figures", fetch, keyAt, [&](CsvWriter& out, std::size_t i) {
            writeWindow(out, all[i].key, all[i].window).word(nameOf(all[i].status)).count(all[i].missed);
            endWithFigures(out, accumulatorsAt(i));
        });
        table.close();
    }

    void writeSettled() {
        const Settled& settled = run_.settled;
        // The windows are in order of key already, so their index breaks ties.
        std::vector<std::pair<Instant, std::size_t>> order;
        reserveLarge(order, settled.windows.size());
        for (std::size_t i = 0; i < settled.windows.size(); ++i) {
            if (settled.windows[i].events > 0)
                order.emplace_back(settled.windows[i].window.start, i);
        }
        radixSort(order, [](const auto& entry) { return rankOf(entry.first); });

        CsvWriter table = tableWithFigures("settled.csv", "key,window_start,window_end,status");
        const auto windowAt = [&](std::size_t i) -> const SettledWindow& { return settled.windows[order[i].second]; };
        const auto fetch = [&](std::size_t i) {
            prefetchEnds(std::span(&windowAt(i), 1));
            prefetchEnds(settled.accumulatorsOf(order[i].second));
        };
        const auto keyAt = [&](std::size_t i) { return windowAt(i).key; };
        writeRows(table, order.size(), "Writing the settled answer", fetch, keyAt, [&](CsvWriter& out, std::size_t i) {
            writeWindow(out, windowAt(i).key, windowAt(i).window).word(nameOf(Status::Settled));
            endWithFigures(out, settled.accumulatorsOf(order[i].second));
        });
        table.close();
    }

    void writeLate(const Replay& replay) {
        const std::vector<LateRecord>& late = run_.finalState.late;
        CsvWriter table(create_("late.csv"));
        table.word("row,line,id,key,event_time,arrival_time,window_start,window_end,watermark,late_by,fate");
        if (log_.hasRecords())
            table.word("half");
        table.endRow();
        writeLateRows(table, replay, "Writing late events", [&](CsvWriter& out, RowFetcher& source, std::size_t i) {
            const auto& [row, window, published] = late[i];
            const Instant time = log_.eventTime[row];
            const Instant watermark = replay.judgementOf(row).watermark;
            out.count(log_.numberOf(row)).text(log_.lineOf(row)).text(source.idOf(row));
            out.text(log_.keys.text(log_.keyOf(row))).time(time).time(log_.arrivalTime[row]);
            (window ? out.span(*window) : out.word("").word("")).time(shown(watermark));
            out.word(time < watermark ? isoDuration(watermark - time) : "").word(nameOf(replay.fates[row]));
            if (log_.hasRecords())
                out.word(log_.withdraws(row) ? "withdraws" : "adds");
            out.endRow();
        });
        table.close();
    }

    void writeRepairs(const Replay& replay) {
        const std::vector<LateRecord>& late = run_.finalState.late;
        // Each record is a row of one cell.
        CsvWriter lines(create_("repair.jsonl"));
        const auto writeRow = [&replay, &late, record = std::string()](CsvWriter& out, RowFetcher& source,
                                                                       std::size_t i) mutable {
            // Of a sliding event's windows the record names the last, whose closing left it nowhere to go.
            if (i + 1 < late.size() && late[i + 1].row == late[i].row)
                return;
            const auto write = [&](Instant watermark) {
                record.clear();
                appendRepairRecord(record, replay, late[i], watermark, source.json(late[i].row));
                out.word(record).endRow();
            };
            if (replay.fates[late[i].row] == Fate::Diverted)
                write(replay.judgementOf(late[i].row).watermark);
            for (const SecondReading& again : replay.secondReadingsOf(late[i].row)) {
                if (again.fate == Fate::Diverted && !again.decides)
                    write(replay.watermarks().valueAt(again.position));
            }
        };
        writeLateRows(lines, replay, "Writing the repair channel", writeRow);
        lines.close();
    }

    void writeUnreadable() {
        CsvWriter out(create_("unreadable.csv"));
        out.word("line,reason,text").endRow();
        for (const UnreadableRow& row : log_.report.unreadable)
            out.text(row.line).text(row.reason).text(row.text).endRow();
        out.close();
    }

    void writeManifest(const SourceSettings& source) {
        File out = create_("manifest.json");
        out.write(manifestText(run_, source));
        out.close();
    }

private:
    CsvWriter tableWithFigures(const std::string& name, std::string_view columns) {
        CsvWriter out(create_(name));
        out.word(columns);
        for (const FigureSpec& figure : run_.pipeline.figures)
            out.text(figure.name);
        out.endRow();
        return out;
    }

    static CsvWriter& writePosition(CsvWriter& out, const Replay& replay, Position position, KeyId key) {
        const WatermarkTrace& watermarks = replay.watermarks();
        (watermarks.isFlush(position) ? out.word("end") : out.count(watermarks.rowNumberAt(position, *replay.log)))
            .time(replay.timeOf(position));
        return out.time(shown(replay.watermarks().valueAt(position, key)));
    }

    void prefetchTime(Position position) const {
        prefetch(log_.arrivalTime.values.data() + std::max(position.rows, 1U) - 1);
    }

    /// `fetch` asks for what `keyAt` and `write` read. A key's text is two more look-ups away.
    template <typename Fetch, typename KeyAt, typename Write>
    void writeRows(CsvWriter& table, std::size_t count, std::string_view stage, Fetch fetch, KeyAt keyAt, Write write) {
        const JaggedArray<char>& texts = log_.keys.texts;
        table.rows(count, progress_, stage, [&](CsvWriter& out, std::size_t first, std::size_t end) {
            inStages(
                first, end, fetch, [&](std::size_t i) { prefetch(&texts.starts[keyAt(i)]); },
                [&](std::size_t i) { prefetchEnds(texts[keyAt(i)]); }, [&](std::size_t i) { write(out, i); });
        });
    }

    /// Each task has a copy of `write`.
    template <typename Write>
    void writeLateRows(CsvWriter& table, const Replay& replay, std::string_view stage, const Write& write) {
        const std::vector<LateRecord>& late = run_.finalState.late;
        const auto fetchColumns = [&](std::size_t i) {
            const Row row = late[i].row;
            for (const void* cell :
                 std::initializer_list<const void*>{&log_.eventTime[row], &log_.arrivalTime[row], &log_.keys.ids[row],
                                                    &log_.sourceOffset[row], &log_.line[row], &replay.fates[row]})
                prefetch(cell);
            replay.watermarks().prefetchTaking(row);
            if (late[i].published)
                prefetchTime(*late[i].published);
        };
        table.rows(late.size(), progress_, stage, [&](CsvWriter& out, std::size_t first, std::size_t end) {
            RowFetcher source(log_);
            const auto fetchTexts = [&](std::size_t i) {
                source.prefetch(late[i].row);
                replay.watermarks().prefetchMet(late[i].row);
                prefetchEnds(log_.keys.texts[log_.keyOf(late[i].row)]);
            };
            inStages(first, end, fetchColumns, fetchTexts,
                     [&, own = write](std::size_t i) mutable { own(out, source, i); });
        });
    }

    CsvWriter& writeWindow(CsvWriter& out, KeyId key, Span window) const {
        return out.text(log_.keys.text(key)).span(window);
    }

    /// With no accumulators the figures are blank.
    void endWithFigures(CsvWriter& out, std::span<const Accumulator> accumulators) const {
        const std::vector<Figure>& figures = run_.settled.figures;
        for (std::size_t i = 0; i < figures.size(); ++i)
            out.number(accumulators.empty() ? std::nullopt : figures[i].value(accumulators[i]));
        out.endRow();
    }

    const Run& run_;
    const EventLog& log_;
    FileMaker create_;
    const Progress& progress_;
};

FileMaker filesIn(StagedFolder& folder, const std::string& prefix) {
    return [&folder, prefix](const std::string& name) { return folder.create(prefix + name); };
}

} // namespace

void stageRun(const Run& run, const SourceSettings& source, StagedFolder& folder, const std::string& prefix,
              const Progress& progress) {
    stageSettled(run, folder, prefix, progress);
    stageRest(run, source, folder, prefix, progress);
}

void stageSettled(const Run& run, StagedFolder& folder, const std::string& prefix, const Progress& progress) {
    RunWriter(run, filesIn(folder, prefix), progress).writeSettled();
}

void stageRest(const Run& run, const SourceSettings& source, StagedFolder& folder, const std::string& prefix,
               const Progress& progress) {
    RunWriter writer(run, filesIn(folder, prefix), progress);
    if (run.replay) {
        const Replay& replay = *run.replay;
        writer.writeLedger(replay);
        if (run.pipeline.emitMode == EmitMode::Dual)
            writer.writeFinals(replay);
        writer.writeFigures(replay);
        writer.writeLate(replay);
        writer.writeRepairs(replay);
        if (!run.finalState.late.empty())
            run.log->source->verifyUnchanged();
        if (run.pipeline.hasRecomputeJob())
            writeRecomputation(replay, filesIn(folder, prefix));
    }
    if (!run.log->report.unreadable.empty())
        writer.writeUnreadable();
    writer.writeManifest(source);
}

std::string runTableText(const Run& run, RunTable table, const Progress& progress) {
    File file = File::temporary();
    RunWriter writer(
        run, [&file](const std::string&) { return File(::dup(file.descriptor()), file.name()); }, progress);
    if (table == RunTable::Figures)
        writer.writeFigures(*run.replay);
    else
        writer.writeLate(*run.replay);
    ::lseek(file.descriptor(), 0, SEEK_SET);
    return file.readAll();
}

void writeRunFolder(const Run& run, const SourceSettings& source, const std::string& path, const Progress& progress) {
    StagedFolder folder(path);
    stageRun(run, source, folder, "", progress);
    folder.commit();
}

} // namespace tideline
