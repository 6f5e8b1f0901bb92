#include "core/settings/incremental_model.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/base/time/duration_text.h"
#include "core/settings/assignments.h"
#include "core/settings/engines.h"

namespace tideline {

void IncrementalModel::applyTo(PipelineSettings& pipeline) const {
    pipeline = underEngine(pipeline, Engine::Flink);
    if (toString(pipeline.window) == toString(WindowSpec()))
        pipeline.window = parseWindow("calendar:day");
    pipeline.watermarkFrom = WatermarkFrom::Events;
    pipeline.watermarks.clear();
    pipeline.watermarkEvery = every;
    pipeline.delay = lookback;
    pipeline.lateWhen = LateWhen::BehindWatermark;
    pipeline.policy = Policy::Drop;
    pipeline.emitMode = EmitMode::Running;
    pipeline.early.reset();
}

namespace {

/// Each run rebuilds the batch that it falls in and `lookback` batches before that, all cut in UTC.
void applyMicrobatch(const Assignments& answers, PipelineSettings& pipeline) {
    using namespace std::chrono_literals;
    const auto answer = [&answers](std::string_view name, const std::string& usual) {
        return valueIn(answers, name) ? lowered(*valueIn(answers, name)) : usual;
    };
    for (const auto& [name, value] : answers) {
        if (name != "batch_size" && name != "lookback" && name != "every" && name != "at")
            throw Error("dbt-microbatch has batch_size, lookback, every and at, but no " + inQuotes(name));
    }
    const std::string unit = answer("batch_size", "day");
    if (unit != "day" && unit != "hour")
        throw Error("'batch_size' must be hour or day, since months and years have no fixed length");
    const Duration batch = unit == "day" ? 24h : 1h;
    const std::string batches = answer("lookback", "1");
    const Duration lookback = parseDuration(allDigits(batches) ? batches + unit.front() : batches);
    if (lookback % batch != 0s)
        throw Error("'lookback' counts whole batches, as in lookback=3");
    pipeline.recomputeEvery = parseDuration(answer("every", durationText(batch)));
    pipeline.recomputeAt = parseDuration(answer("at", "0s"));
    pipeline.lookback = lookback;
    pipeline = underEngine(pipeline, Engine::Batch);
    if (toString(pipeline.window) == toString(WindowSpec()))
        pipeline.window = parseWindow("tumbling:" + durationText(batch));
    pipeline.emitMode = EmitMode::Running;
}

IncrementalModel incrementalModelFrom(const Assignments& answers) {
    const std::string* every = valueIn(answers, "every");
    const std::string* lookback = valueIn(answers, "lookback");
    if (!every || !lookback || answers.size() != 2)
        throw Error(
            "say how often the model runs and how far it looks back, as in dbt-incremental:every=1d,lookback=3d");
    const IncrementalModel model{parseDuration(*every), parseDuration(*lookback)};
    if (model.every <= Duration::zero() || model.every >= endless)
        throw Error("'every' must be above zero, and not endless");
    return model;
}

} // namespace

void applyPreset(std::string_view text, PipelineSettings& pipeline) {
    const std::string_view name = text.substr(0, text.find(':'));
    const bool microbatch = lowered(trimmed(name)) == "dbt-microbatch";
    if (!microbatch && lowered(trimmed(name)) != "dbt-incremental")
        throw Error(inQuotes(name) +
                    " is not a preset; there are dbt-incremental:every=1d,lookback=3d and dbt-microbatch");
    const Assignments answers = parseAssignments(text.substr(std::min(name.size() + 1, text.size())));
    if (microbatch)
        applyMicrobatch(answers, pipeline);
    else
        incrementalModelFrom(answers).applyTo(pipeline);
}

std::optional<IncrementalModel> incrementalModelOf(const PipelineSettings& pipeline) {
    const bool fits = pipeline.watermarkEvery && pipeline.waitsForPartitions() && pipeline.policy == Policy::Drop &&
                      pipeline.lateWhen == LateWhen::BehindWatermark && pipeline.emitMode == EmitMode::Running;
    return fits ? std::optional(IncrementalModel{*pipeline.watermarkEvery, pipeline.delay}) : std::nullopt;
}

} // namespace tideline
