#include "core/store/run_folder.h"

#include "core/base/duration_text.h"
#include "core/base/enum_names.h"
#include "core/store/correction_files.h"
#include "core/store/csv_writer.h"
#include "core/store/manifest.h"
#include "core/store/repair_record.h"

#include <algorithm>
#include <tuple>

namespace tideline {
namespace {

std::optional<Instant> shown(Instant watermark) {
    return watermark == noWatermark || watermark == flushedWatermark ? std::nullopt : std::optional(watermark);
}

class RunWriter {
public:
    RunWriter(const Run& run, StagedFolder& folder, std::string prefix, const Progress& progress)
        : run_(run), log_(*run.log), folder_(folder), prefix_(std::move(prefix)), progress_(progress) {}

    void writeLedger(const Replay& replay) {
        CsvWriter out = tableWithFigures("ledger.csv", "row,at,watermark,change,key,window_start,window_end");
        std::size_t done = 0;
        for (const auto& [position, id, change] : replay.ledger) {
            progress_.tick("Writing the ledger", done++, replay.ledger.size());
            writePosition(out, replay, position).word(nameOf(change));
            writeWindow(out, replay.history[id].key, replay.history[id].window);
            endWithFigures(out, replay.history.talliesOf(id));
        }
        out.close();
    }

    /// The second output of `--emit dual`.
    void writeFinals(const Replay& replay) {
        CsvWriter out = tableWithFigures("final.csv", "row,at,watermark,key,window_start,window_end,status");
        for (const auto& [position, id, change] : replay.ledger) {
            if (change != Change::Final)
                continue;
            writeWindow(writePosition(out, replay, position), replay.history[id].key, replay.history[id].window);
            out.word(nameOf(replay.staircase().isFlush(position) ? Status::Flushed : Status::Final));
            endWithFigures(out, replay.history.talliesOf(id));
        }
        out.close();
    }

    void writeFigures(const Replay& replay) {
        CsvWriter out = tableWithFigures("figures.csv", "key,window_start,window_end,status,missed");
        std::size_t done = 0;
        for (const WindowState& state : run_.ending.windows) {
            progress_.tick("Writing the figures", done++, run_.ending.windows.size());
            writeWindow(out, state.key, state.window).word(nameOf(state.status)).count(state.missed);
            endWithFigures(out, state.revision ? replay.history.talliesOf(*state.revision) : std::span<const Tally>());
        }
        out.close();
    }

    void writeSettled() {
        const Settled& settled = run_.settled;
        // The windows are in order of key already, so their index breaks ties.
        std::vector<std::pair<Instant, std::size_t>> order;
        order.reserve(settled.windows.size());
        for (const SettledWindow& window : settled.windows)
            order.emplace_back(window.window.start, order.size());
        std::ranges::sort(order);

        CsvWriter out = tableWithFigures("settled.csv", "key,window_start,window_end,status");
        std::size_t done = 0;
        for (const auto& [start, index] : order) {
            progress_.tick("Writing the settled answer", done++, order.size());
            writeWindow(out, settled.windows[index].key, settled.windows[index].window).word(nameOf(Status::Settled));
            endWithFigures(out, settled.talliesOf(index));
        }
        out.close();
    }

    void writeLate(const Replay& replay) {
        CsvWriter out(create("late.csv"));
        out.word("row,line,id,key,event_time,arrival_time,window_start,window_end,watermark,late_by,fate").endRow();
        std::size_t done = 0;
        for (const auto& [row, window, published] : run_.ending.late) {
            progress_.tick("Writing late events", done++, run_.ending.late.size());
            const Instant time = log_.eventTime[row];
            const Instant watermark = replay.staircase().metBy(row);
            out.count(log_.numberOf(row))
                .text(log_.lineOf(row))
                .text(log_.idOf(row))
                .text(log_.keys.text(log_.keyOf(row)));
            out.time(time).time(log_.arrivalTime[row]);
            (window ? out.span(*window) : out.word("").word("")).time(shown(watermark));
            out.word(time < watermark ? isoDuration(watermark - time) : "").word(nameOf(replay.fates[row])).endRow();
        }
        out.close();
    }

    void writeRepairs(const Replay& replay) {
        File out = create("repair.jsonl");
        std::string lines;
        const std::vector<LateRecord>& late = run_.ending.late;
        for (std::size_t i = 0; i < late.size(); ++i) {
            progress_.tick("Writing the repair channel", i, late.size());
            // Of a sliding event's windows the record names the last, whose closing left it nowhere to go.
            const bool lastOfRow = i + 1 == late.size() || late[i + 1].row != late[i].row;
            if (lastOfRow && replay.fates[late[i].row] == Fate::Diverted)
                lines += repairRecord(replay, late[i]) + '\n';
            if (lines.size() >= std::size_t{1} << 20U) {
                out.write(lines);
                lines.clear();
            }
        }
        out.write(lines);
        out.close();
    }

    void writeUnreadable() {
        CsvWriter out(create("unreadable.csv"));
        out.word("line,reason,text").endRow();
        for (const UnreadableRow& row : log_.report.unreadable)
            out.text(row.line).text(row.reason).text(row.text).endRow();
        out.close();
    }

    void writeManifest(const SourceSettings& source) {
        File out = create("manifest.json");
        out.write(manifestText(run_, source));
        out.close();
    }

private:
    File create(const std::string& name) { return folder_.create(prefix_ + name); }

    CsvWriter tableWithFigures(const std::string& name, std::string_view columns) {
        CsvWriter out(create(name));
        out.word(columns);
        for (const FigureSpec& figure : run_.pipeline.figures)
            out.text(figure.name);
        out.endRow();
        return out;
    }

    static CsvWriter& writePosition(CsvWriter& out, const Replay& replay, Position position) {
        const Staircase& staircase = replay.staircase();
        (staircase.isFlush(position) ? out.word("end") : out.count(staircase.rowNumberAt(position, *replay.log)))
            .time(replay.timeOf(position));
        return out.time(shown(replay.staircase().valueAt(position)));
    }

    CsvWriter& writeWindow(CsvWriter& out, KeyId key, Span window) const {
        return out.text(log_.keys.text(key)).span(window);
    }

    /// With no tallies the figures are blank.
    void endWithFigures(CsvWriter& out, std::span<const Tally> tallies) const {
        const std::vector<Figure>& figures = run_.settled.figures;
        for (std::size_t i = 0; i < figures.size(); ++i)
            out.number(tallies.empty() ? std::nullopt : figures[i].value(tallies[i]));
        out.endRow();
    }

    const Run& run_;
    const EventLog& log_;
    StagedFolder& folder_;
    std::string prefix_;
    const Progress& progress_;
};

} // namespace

void stageRun(const Run& run, const SourceSettings& source, StagedFolder& folder, const std::string& prefix,
              const Progress& progress) {
    RunWriter writer(run, folder, prefix, progress);
    if (run.replay) {
        const Replay& replay = *run.replay;
        writer.writeLedger(replay);
        if (run.pipeline.emitMode == EmitMode::Dual)
            writer.writeFinals(replay);
        writer.writeFigures(replay);
        writer.writeLate(replay);
        writer.writeRepairs(replay);
        if (run.pipeline.recomputeEvery)
            writeRecomputation(replay, [&](const std::string& name) { return folder.create(prefix + name); });
    }
    writer.writeSettled();
    if (!run.log->report.unreadable.empty())
        writer.writeUnreadable();
    writer.writeManifest(source);
}

void writeRunFolder(const Run& run, const SourceSettings& source, const std::string& path, const Progress& progress) {
    StagedFolder folder(path);
    stageRun(run, source, folder, "", progress);
    folder.commit();
}

} // namespace tideline
