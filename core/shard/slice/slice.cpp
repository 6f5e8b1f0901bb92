#include "core/shard/slice/slice.h"

#include "core/base/error_context.h"
#include "core/base/parallel/memory.h"
#include "core/base/text.h"
#include "core/engine/watermark/guards.h"
#include "core/shard/slice/range_watermark_generator.h"
#include "core/shard/slice/watermark_trace_filter.h"
#include "core/source/load/log_reader.h"

#include <absl/container/flat_hash_map.h>

#include "core/engine/watermark/stream_times.h"
#include "core/settings/deploys.h"
#include <algorithm>
#include <bit>

namespace tideline {
namespace {

/// Enough to find the columns, and usually every partition.
constexpr std::size_t previewRows = 20'000;
/// Each costs as much as there are partitions, so beyond this a second pass is cheaper.
constexpr int maxRestarts = 100;
constexpr std::size_t bytesPerCutEvent = 1500;

/// The ids that passed `--dedupe` recently enough to stop a copy.
class RecentIds {
public:
    struct Passing {
        Instant arrival;
        bool inSlice = false;
    };

    explicit RecentIds(Duration within) : within_(within) {}

    /// What the event repeats. If nothing, it is remembered.
    std::optional<Passing> original(const std::string& id, Passing now) {
        if (passed_.size() >= purgeAt_) {
            absl::erase_if(passed_, [&](const auto& entry) { return now.arrival - entry.second.arrival > within_; });
            purgeAt_ = std::max(purgeAt_, 2 * passed_.size());
        }
        const auto [entry, isNew] = passed_.try_emplace(id, now);
        if (!isNew && now.arrival - entry->second.arrival <= within_)
            return entry->second;
        entry->second = now;
        return std::nullopt;
    }

private:
    Duration within_;
    absl::flat_hash_map<std::string, Passing> passed_;
    std::size_t purgeAt_ = 1024;
};

class SlicePass {
public:
    SlicePass(const Table& table, Slice empty, const WatermarkCheckpoint& partitions,
              std::span<const RecordedStep> recorded, const Progress& progress)
        : table_(table), slice_(std::move(empty)), pipeline_(slice_.pipeline),
          scanner_(table, slice_.source, pipeline_, progress), assigner_(pipeline_),
          cutter_(pipeline_, sliceDetail(pipeline_)), ids_(pipeline_.dedupe.value_or(Duration{})), recorded_(recorded) {
        if (pipeline_.watermarks.empty())
            startGenerator(partitions);
        table.scan(scanner_.columns(), progress, [this](SourceOffset sourceOffset, const Record& record) {
            try {
                const RowVerdict verdict = scanner_.parse(record);
                if (verdict == RowVerdict::Event)
                    take(sourceOffset, record);
                slice_.unreadable += verdict == RowVerdict::Unreadable ? 1 : 0;
            } catch (const Error& error) {
                throw table_.errorAt(sourceOffset, record.line, error);
            }
            return true;
        });
    }

    /// Partitions that it did not count from the start. If there are any, the slice is void.
    const std::set<std::string>& missedPartitions() const { return missed_; }
    WatermarkCheckpoint carry() const { return generator_->carry(); }
    bool mostlyOutOfOrder() const { return outOfOrder_ * 2 > slice_.logEvents; }

    Slice finish() {
        if (generator_)
            generator_->finish();
        Instant end = arrival_;
        for (const RecordedStep& step : recorded_) {
            cutter_.step({step.row.value_or(row_), step.at, step.watermark});
            row_ = step.row.value_or(row_);
            end = step.at;
        }
        slice_.steps = cutter_.finish(row_, end);
        slice_.scales = scanner_.scales();
        return std::move(slice_);
    }

private:
    void startGenerator(const WatermarkCheckpoint& carry) {
        generator_.emplace(pipeline_, carry, [this](const RecordedStep& step) { cutter_.step(step); });
    }

    void take(SourceOffset sourceOffset, const Record& record) {
        const ScannedEvent& event = scanner_.event();
        outOfOrder_ += event.time < newest_ ? 1 : 0;
        newest_ = std::max(newest_, event.time);
        const Instant arrival = event.arrival == Instant::min() ? newest_ : event.arrival;
        const std::uint64_t row = scanner_.rowNumber().value_or(row_ + 1);
        if (arrival < arrival_ || row <= row_) {
            throw Error("it arrived before the line above, and a slice is cut in one pass; sort the log by arrival, "
                        "or cut it with --spark, which sorts");
        }
        ++slice_.logEvents;
        if (generator_ && (!generator_->knows(event.partition) || !missed_.empty()) && !admit(event.partition))
            return;
        arrive(row, arrival);

        bool wanted = scanner_.isSelected() && slice_.choice.wants(event, assigner_);
        const Fate verdict = guardVerdict(pipeline_, event.time, arrival, event.notBefore, [&] {
            const auto original = event.id.empty() ? std::nullopt : ids_.original(event.id, {arrival, wanted});
            if (original && wanted && !original->inSlice) {
                wanted = false;
                ++slice_.strayDuplicates;
            }
            return original.has_value();
        });
        if (wanted)
            keep({event, row, table_.lineName(sourceOffset, record.line), table_.json(sourceOffset)});
        if (generator_ && !isGuarded(verdict))
            generator_->observe(event.time, event.partition);
    }

    /// A partition counts from the start of the log, so the watermark has not moved before its first event.
    bool admit(const std::string& partition) {
        if (pipeline_.idleAfter || ++restarts_ > maxRestarts) {
            missed_.insert(partition);
            return false;
        }
        WatermarkCheckpoint carry = generator_->carry();
        carry.clocks[partition] = Instant::min();
        cutter_.forgetSteps();
        startGenerator(carry);
        return true;
    }

    void arrive(std::uint64_t row, Instant arrival) {
        if (generator_)
            generator_->arrive(row, arrival);
        for (; !recorded_.empty(); recorded_ = recorded_.subspan(1)) {
            const RecordedStep& step = recorded_.front();
            if (step.row ? *step.row >= row : step.at >= arrival)
                break;
            cutter_.step({step.row.value_or(row_), step.at, step.watermark});
        }
        row_ = row;
        arrival_ = arrival;
    }

    void keep(SlicedEvent event) {
        if (std::has_single_bit(slice_.events.size()))
            requireMemory(slice_.events.size() * bytesPerCutEvent, "a slice this large");
        event.event.arrival = arrival_;
        cutter_.event(event.event.time);
        slice_.events.push_back(std::move(event));
    }

    const Table& table_;
    Slice slice_;
    const PipelineSettings pipeline_;
    EventScanner scanner_;
    WindowAssigner assigner_;
    WatermarkTraceFilter cutter_;
    RecentIds ids_;
    /// The steps still to come, if the pipeline has recorded watermarks. Otherwise there is a generator.
    std::span<const RecordedStep> recorded_;
    std::optional<RangeWatermarkGenerator> generator_;
    std::set<std::string> missed_;
    int restarts_ = 0;

    std::uint64_t row_ = 0;
    Instant arrival_ = Instant::min();
    Instant newest_ = Instant::min();
    std::uint64_t outOfOrder_ = 0;
};

} // namespace

bool SliceChoice::wants(const ScannedEvent& event, WindowAssigner& assigner) const {
    if (!keys.empty() && !keys.contains(event.key))
        return false;
    bool inPeriod = assigner.merges();
    assigner.forEachWindow(event.time, [&](Span window) { inPeriod = inPeriod || period.contains(window.start); });
    return inPeriod;
}

SliceChoice sliceChoice(const std::vector<std::string>& keys, const std::vector<std::string>& between,
                        const PipelineSettings& pipeline) {
    if (keys.empty() && pipeline.window.isSession())
        throw Error("a session can reach back any distance, so a slice of sessions needs --for-key KEY");
    if (keys.empty() && between.empty())
        throw Error("say what to cut out, with --for-key KEY or --between START END");
    SliceChoice choice{{keys.begin(), keys.end()}};
    inContext("--between", [&] {
        if (!between.empty())
            choice.period = {parseInstant(between.at(0), pipeline.reportZone),
                             parseInstant(between.at(1), pipeline.reportZone)};
    });
    if (choice.period.length() <= Duration::zero())
        throw Error("--between: the start must come before the end");
    return choice;
}

void requireSliceable(const SourceSettings& source, const PipelineSettings& pipeline, std::string_view who) {
    refuseRecords(source);
    refuseHistory(pipeline, who);
    if (pipeline.dedupeBy || !pipeline.having.empty())
        throw Error(std::string(who) + " cannot take --dedupe-by or --having; run the whole log on one machine");
    if (pipeline.early || pipeline.lateFire) {
        throw Error(std::string(who) + " cannot take " + (pipeline.early ? "--early" : "--late-fire") +
                    ", since it keeps only the watermark's steps at which windows end or close; run the whole log on "
                    "one machine");
    }
    const bool keyed = !source.keys.empty() && source.keys.front() != noColumn;
    if (wantsStreamTimes(pipeline, keyed, !source.partition.empty() && source.partition != noColumn)) {
        throw Error(std::string(who) + " cannot take --partition under Kafka Streams, where each partition has its own "
                                       "stream time; keep one partition with --where, and say --partition none");
    }
}

Slice cutSlice(const SourceSettings& source, const PipelineSettings& pipeline, const SliceChoice& choice,
               const Progress& progress) {
    refuseRecords(source);
    refuseHistory(pipeline, "a slice");
    const auto table = openTable(source, progress);
    const EventLog preview = readTable(table, source, pipeline, progress, previewRows);
    if (!choice.keys.empty() && preview.keyColumns.empty())
        throw Error("--for-key: the log has no key; name the key column with --key, or use --select");
    Slice empty{withColumnsFixed(source, preview), pipeline, choice};
    empty.fromJson = contains(table->format(), "JSON");
    requireSliceable(empty.source, pipeline, "a slice");
    std::span<const RecordedStep> recorded;
    if (!pipeline.watermarks.empty())
        recorded = preview.recordingOf(pipeline.watermarks);

    WatermarkCheckpoint partitions;
    for (TextId id = 0; id < preview.partitions.distinct(); ++id)
        partitions.clocks[std::string(preview.partitions.text(id))] = Instant::min();
    for (;; ++empty.passes) {
        SlicePass pass(*table, empty, partitions, recorded, progress);
        if (preview.report.arrivalAssumed && source.arrivalTime != noColumn && pass.mostlyOutOfOrder()) {
            throw Error("no arrival time is named and most rows are out of order, so the file is sorted by something "
                        "else; name --arrival-time, or insist with --arrival-time none");
        }
        if (pass.missedPartitions().empty())
            return pass.finish();
        for (const auto& clock : pass.carry().clocks)
            partitions.clocks[clock.first] = Instant::min();
        for (const std::string& partition : pass.missedPartitions())
            partitions.clocks[partition] = Instant::min();
    }
}

} // namespace tideline
