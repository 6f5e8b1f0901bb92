#include "core/engine/watermark/restarts.h"

#include "core/base/error.h"
#include "core/engine/watermark/guards.h"
#include "core/engine/watermark/watermark_generator.h"
#include "core/engine/window/work_limits.h"
#include "core/settings/deploys.h"

#include <fmt/format.h>

#include <map>

namespace tideline {
namespace {

class EpochReader {
public:
    EpochReader(WatermarkedLog& watermarked, const EventLog& log, std::span<const PipelineSettings> epochs,
                JobClock& clock, const Progress& progress)
        : out_(watermarked), trace_(watermarked.watermarks), log_(log), epochs_(epochs), clock_(clock),
          progress_(progress), duplicates_(log), checkpointsIn_(epochs.size()), memories_(epochs.size()) {
        std::size_t reread = 0;
        for (Incident& incident : watermarked.incidents) {
            if (incident.restarts()) {
                restarts_.push_back(&incident);
                reread += incident.at.rows - incident.checkpoint.rows;
            }
        }
        requireProportionateRereading(log, reread);
        for (std::size_t i = 0; i < restarts_.size(); ++i)
            planCheckpoint(i);
    }

    void read() {
        for (epoch_ = 0; epoch_ < epochs_.size(); ++epoch_)
            readEpoch();
        const std::vector<Rereading>& all = trace_.rereadings();
        out_.rereadingsByKey = groupBy(
            all.size(), all.empty() ? 0 : log_.keys.distinct(), [](std::uint32_t i) { return i; },
            [&](std::uint32_t i) { return log_.keyOf(all[i].row); });
    }

private:
    /// A checkpoint holds the state of the last time that the job stood at that row.
    void planCheckpoint(std::size_t index) {
        const Incident& restart = *restarts_[index];
        if (!restart.restored)
            return;
        std::size_t epoch = index;
        while (epoch > 0 && restarts_[epoch - 1]->checkpoint.rows > restart.checkpoint.rows)
            --epoch;
        if (!sharesState(epochs_[epoch], epochs_[index + 1]))
            throw Error(fmt::format("--restart at={}: 'checkpoint': it is from before a deploy that changed what the "
                                    "state means; add state=lost",
                                    isoTime(restart.at.time)));
        checkpointsIn_[epoch].emplace(restart.checkpoint, index);
    }

    /// Those that come before the next row is read, of which `rows` have been.
    void takeCheckpoints(std::uint32_t rows, bool live) {
        auto& planned = checkpointsIn_[epoch_];
        for (; !planned.empty() && planned.begin()->first.rows <= rows; planned.erase(planned.begin())) {
            const auto [moment, index] = *planned.begin();
            if (live)
                waitUntil(moment.time);
            restarts_[index]->restored = trace_.end();
            memories_[index] = duplicates_.memory;
        }
    }

    /// Lets the timers that are due before `time` fire.
    void waitUntil(Instant time) {
        if (time >= awakeFrom_)
            generator_->arrive(awakeFrom_ = time);
        if (clock_.ticks())
            clock_.passTo(time);
    }

    Fate judge(Row row) {
        const Fate verdict = guardVerdict(epochs_[epoch_], log_, row, duplicates_);
        if (!isGuarded(verdict))
            generator_->observe(log_.eventTime[row], partitionOf(log_, row));
        return !selected_ || (*selected_)[row] || isInvalid(verdict) ? verdict : Fate::Unselected;
    }

    void readAgain(const Incident& restart) {
        rereadingAt_ = restart.at.time;
        for (Row row{restart.checkpoint.rows}; row.index < restart.at.rows; ++row.index) {
            progress_.tick("Reading again", row.index, log_.size());
            takeCheckpoints(row.index, false);
            waitUntil(restart.at.time);
            trace_.readAgain(row, restart.at.time);
            out_.rereadVerdicts.push_back(judge(row));
        }
        rereadingAt_.reset();
    }

    void readEpoch() {
        const PipelineSettings& settings = epochs_[epoch_];
        selected_ = log_.filterOf(settings.select.text);
        generator_.emplace(settings, partitionNames(log_, settings).size(),
                           [this](Instant value, std::optional<Instant> timer) {
                               if (timer && clock_.ticks())
                                   clock_.passTo(*timer);
                               trace_.step(value, timer ? timer : rereadingAt_);
                           });
        LogMoment resumed{0, log_.arrivalSpan().start};
        awakeFrom_ = resumed.time;
        if (epoch_ > 0) {
            Incident& restart = *restarts_[epoch_ - 1];
            clock_.restart(restart);
            duplicates_.memory = std::move(memories_[epoch_ - 1]);
            resumed = restart.resumed;
            awakeFrom_ = restart.checkpoint.rows < restart.at.rows ? restart.at.time : resumed.time;
            readAgain(restart);
        }
        const LogMoment stop = epoch_ < restarts_.size() ? restarts_[epoch_]->at : LogMoment{log_.size()};
        for (Row row{trace_.end().rows}; row.index < stop.rows; ++row.index) {
            progress_.tick("Moving the watermark", row.index, log_.size());
            if (row.index == resumed.rows)
                waitUntil(resumed.time);
            takeCheckpoints(row.index, true);
            waitUntil(log_.arrivalTime[row]);
            trace_.nextRow();
            out_.verdicts[row] = row.index >= resumed.rows         ? judge(row)
                                 : out_.countsInBatch(row, epoch_) ? Fate::Skipped
                                                                   : out_.verdictsIn(epoch_)[row];
        }
        takeCheckpoints(stop.rows, true);
        if (epoch_ < restarts_.size())
            waitUntil(stop.time);
    }

    WatermarkedLog& out_;
    WatermarkTrace& trace_;
    const EventLog& log_;
    std::span<const PipelineSettings> epochs_;
    JobClock& clock_;
    const Progress& progress_;
    DuplicateGuard duplicates_;
    std::vector<Incident*> restarts_;
    /// For each epoch, the checkpoints that it takes, with their restarts.
    std::vector<std::multimap<LogMoment, std::size_t>> checkpointsIn_;
    /// For each restart.
    std::vector<DuplicateGuard::Memory> memories_;

    std::size_t epoch_ = 0;
    const PerRow<bool>* selected_ = nullptr;
    std::optional<WatermarkGenerator> generator_;
    /// The generator hears of no earlier time: the job was down then, or it has heard of a later one.
    Instant awakeFrom_;
    std::optional<Instant> rereadingAt_;
};

} // namespace

void readThroughRestarts(WatermarkedLog& watermarked, const EventLog& log, std::span<const PipelineSettings> epochs,
                         JobClock& clock, const Progress& progress) {
    EpochReader(watermarked, log, epochs, clock, progress).read();
}

} // namespace tideline
