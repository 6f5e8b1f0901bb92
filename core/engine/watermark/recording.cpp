#include "core/engine/watermark/recording.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/engine/window/trigger.h"

#include <fmt/format.h>

namespace tideline {
namespace {

class RecordingFollower {
public:
    RecordingFollower(const EventLog& log, const PipelineSettings& pipeline) : log_(log), pipeline_(pipeline) {}

    WatermarkTrace follow(const std::vector<RecordedStep>& steps) {
        watermarks_.reserve(log_.size());
        for (const RecordedStep& step : steps) {
            while (next_.index < log_.size() && comesAfterNextRow(step))
                passRow();
            requireFit(step);
            if (next_.index == 0)
                opening_ = std::max(opening_, step.watermark);
            else if (step.watermark > watermarks_.valueAfter(watermarks_.steps()) || publishesByBatch_ ||
                     (&step == &steps.back() && !isOwn(step)))
                take(step);
        }
        while (next_.index < log_.size())
            passRow();
        // The last micro-batch ends with the log, whatever was recorded.
        if (publishesByBatch_ && !steppedSinceRow_)
            watermarks_.step(noWatermark, std::nullopt);
        return std::move(watermarks_);
    }

private:
    Row last() const { return Row{next_.index - 1}; }

    bool comesAfterNextRow(const RecordedStep& step) const {
        return step.row ? log_.numberOf(next_) <= *step.row : log_.arrivalTime[next_] <= step.at;
    }

    bool isOwn(const RecordedStep& step) const {
        return step.row.value_or(log_.numberOf(last())) == log_.numberOf(last()) && step.at == log_.arrivalTime[last()];
    }

    void requireFit(const RecordedStep& step) const {
        const bool early = next_.index > 0 && step.at < log_.arrivalTime[last()];
        if (!early && (next_.index == log_.size() || step.at <= log_.arrivalTime[next_]))
            return;
        const Row witness = early ? last() : next_;
        throw Error(fmt::format("{} does not fit this log: it has a watermark after row {} at {}, but row {} arrived "
                                "at {}; without its column 'row' it is placed by time alone",
                                inQuotes(pipeline_.watermarks), step.row.value_or(0), isoTime(step.at),
                                log_.numberOf(witness), isoTime(log_.arrivalTime[witness])));
    }

    void passRow() {
        // Before the first row there is no window to close, so one step stands for all.
        if (next_.index == 0)
            watermarks_.raise(opening_, log_.arrivalTime[next_]);
        watermarks_.nextRow();
        ++next_.index;
        steppedSinceRow_ = false;
    }

    void take(const RecordedStep& step) {
        if (isOwn(step) && !steppedSinceRow_)
            watermarks_.step(step.watermark, std::nullopt);
        else
            watermarks_.step(step.watermark, step.at, step.row);
        steppedSinceRow_ = true;
    }

    const EventLog& log_;
    const PipelineSettings& pipeline_;
    const bool publishesByBatch_ = Trigger(pipeline_).firing() == Firing::EveryBatch;
    WatermarkTrace watermarks_;
    Row next_;
    Instant opening_ = noWatermark;
    bool steppedSinceRow_ = false;
};

} // namespace

WatermarkTrace followRecording(const EventLog& log, const PipelineSettings& pipeline) {
    return RecordingFollower(log, pipeline).follow(log.recordingOf(pipeline.watermarks));
}

std::vector<RecordedStep> recordingOf(const WatermarkTrace& watermarks, const EventLog& log) {
    if (watermarks.streamTimes())
        throw Error("each partition has its own stream time here, and a file of watermarks holds only one; leave out "
                    "--save-watermarks, or keep one partition with --where");
    if (watermarks.epochAt(watermarks.end()) > 0)
        throw Error(
            "a restart makes the watermark fall, and a file of watermarks only rises; leave out --save-watermarks");
    std::vector<RecordedStep> steps;
    if (log.size() == 0)
        return steps;
    for (std::uint32_t step = 1; step <= watermarks.steps(); ++step) {
        if (const Position position = watermarks.ofStep(step);
            !watermarks.isFlush(position) && !watermarks.isPaneTimer(position))
            steps.push_back({watermarks.rowNumberAt(position, log), watermarks.timeOf(position, log),
                             watermarks.valueAt(position)});
    }
    if (const Row last{log.size() - 1}; steps.empty() || steps.back().row < log.numberOf(last))
        steps.push_back({log.numberOf(last), log.arrivalTime[last], noWatermark});
    return steps;
}

} // namespace tideline
