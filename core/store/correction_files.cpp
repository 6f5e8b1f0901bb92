#include "core/store/correction_files.h"

#include "core/analysis/consumer/emitted_result.h"
#include "core/analysis/lookup/window_state.h"
#include "core/base/enum_names.h"
#include "core/base/text.h"
#include "core/base/time/duration_text.h"
#include "core/base/time/time.h"
#include "core/store/csv_writer.h"
#include "core/store/staging.h"

#include <unistd.h>

#include <algorithm>
#include <tuple>

namespace tideline {
namespace {

void endHeader(CsvWriter& out, const Replay& replay, const std::vector<std::string>& suffixes) {
    for (const FigureSpec& figure : replay.pipeline.figures) {
        for (const std::string& suffix : suffixes)
            out.text(figure.name + suffix);
    }
    out.endRow();
}

void endWithFigures(CsvWriter& out, const Replay& replay, std::span<const Accumulator> accumulators) {
    for (std::size_t i = 0; i < replay.figures.size(); ++i)
        out.number(replay.figures[i].value(accumulators[i]));
    out.endRow();
}

void writeCorrections(const Replay& replay, CsvWriter out) {
    endHeader(out.word("row,at,change,key,window_start,window_end,added_events"), replay, {""});
    const auto write = [&](const Correction& cause, std::string_view change, RevisionId id, std::size_t added) {
        const EmittedResult emitted = emittedResultOf(replay, id);
        (replay.watermarks().isFlush(cause.position)
             ? out.word("end")
             : out.count(replay.watermarks().rowNumberAt(cause.position, *replay.log)))
            .time(cause.at);
        out.word(change).text(replay.log->keys.text(emitted.key)).span(emitted.window).count(added);
        endWithFigures(out, replay, emitted.accumulators);
    };
    for (const RevisionId id : replay.recomputation.order) {
        const Correction& correction = replay.recomputation[id];
        for (const RevisionId old : correction.replaced) {
            if (emittedResultOf(replay, old).events > 0)
                write(correction, "retract", old, 0);
        }
        if (correction.events > 0)
            write(correction, "recomputed", id, correction.added.size());
    }
    out.close();
}

void writeCorrected(const Replay& replay, CsvWriter out) {
    std::vector<std::tuple<Instant, KeyId, Instant, RevisionId>> order;
    for (KeyId key = 0; key < replay.history.revisions.groups(); ++key) {
        for (const RevisionId id : resultsAtEnd(replay, key)) {
            const Span window = emittedResultOf(replay, id).window;
            order.emplace_back(window.start, key, window.end, id);
        }
    }
    std::ranges::sort(order);
    endHeader(out.word("key,window_start,window_end,status"), replay, {""});
    for (const auto& [start, key, end, id] : order) {
        out.text(replay.log->keys.text(key)).span({start, end});
        out.word(replay.recomputation.holds(id) ? "recomputed" : nameOf(stateAt(replay, id, replay.end())->status));
        endWithFigures(out, replay, emittedResultOf(replay, id).accumulators);
    }
    out.close();
}

void writeUncorrected(const Replay& replay, CsvWriter out) {
    const EventLog& log = *replay.log;
    std::vector<Miss> misses = replay.history.misses.items;
    std::erase_if(misses, [&replay](const Miss& miss) { return replay.recomputation.correctionOf(miss) != nullptr; });
    std::ranges::stable_sort(misses, {}, &Miss::row);
    out.word("row,line,id,key,event_time,arrival_time,window_start,window_end,fate,outlook").endRow();
    for (const Miss& miss : misses) {
        const Row row = miss.row;
        out.count(log.numberOf(row)).text(log.lineOf(row)).text(log.idOf(row)).text(log.keys.text(log.keyOf(row)));
        out.time(log.eventTime[row]).time(log.arrivalTime[row]).span(miss.window).word(nameOf(replay.fates[row]));
        out.word(replay.recomputation.neverReaches(miss) || !replay.pipeline.recomputeEvery ? "never-corrected"
                                                                                            : "awaits-a-run")
            .endRow();
    }
    out.close();
}

} // namespace

void saveReconciliation(const Replay& replay, std::span<const ReconciledWindow> lines, const std::string& path) {
    replaceFile(path, [&](const File& file) {
        CsvWriter out(File(::dup(file.descriptor()), file.name())); // the writer closes its own
        endHeader(out.word("key,window_start,window_end,held_events,taken_windows"), replay,
                  {"_taken", "_held", "_applied"});
        for (const ReconciledWindow& line : lines) {
            out.text(replay.log->keys.text(line.key)).span(line.window).count(line.heldEvents).count(line.takenWindows);
            for (const auto& [taken, held, applied] : line.values)
                out.number(taken).number(held).number(applied);
            out.endRow();
        }
        out.close();
    });
}

void writeRecomputation(const Replay& replay, const std::function<File(const std::string& name)>& create) {
    writeCorrections(replay, CsvWriter(create("corrections.csv")));
    writeCorrected(replay, CsvWriter(create("corrected.csv")));
    writeUncorrected(replay, CsvWriter(create("uncorrected.csv")));
}

// Written as text, not through a JSON library, so that the source row's numbers keep their digits.
void appendRepairRecord(std::string& out, const Replay& replay, const LateRecord& late, Instant watermark,
                        std::string_view sourceRow) {
    const Span window = late.window.value_or(Span{});
    IsoTimeWriter times;
    const auto putTime = [&](std::string_view before, Instant time) {
        std::array<char, IsoTimeWriter::maxBytes> text{};
        (out.append(before) += '"').append(text.data(), times.put(text.data(), time)) += '"';
    };
    out += R"({"repairChannel":)";
    appendJsonString(out, replay.pipeline.repairChannel);
    out.append(R"(,"record":)").append(sourceRow);
    if (const EventLog& log = *replay.log; log.withdraws(late.row))
        out.append(R"(,"withdraws":)").append(log.source->json(log.sourceOffset[log.versionOf(late.row)]));
    putTime(R"(,"group":{"start":)", window.start);
    putTime(R"(,"end":)", window.end);
    if (late.published)
        putTime(R"(,"publishedAt":)", replay.timeOf(*late.published));
    else
        out += R"(,"publishedAt":null)";
    putTime(R"(},"claimWhenItArrived":)", watermark);
    out.append(R"(,"lateBy":")").append(isoDuration(watermark - replay.log->eventTime[late.row])).append("\"}");
}

} // namespace tideline
