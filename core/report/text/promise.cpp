#include "core/report/text/promise.h"

#include "core/base/enum_names.h"
#include "core/base/text.h"
#include "core/engine/window/trigger.h"
#include "core/report/format/words.h"
#include "core/report/text/incident_text.h"
#include "core/settings/engines.h"
#include "core/settings/incremental_model.h"

#include <fmt/format.h>

namespace tideline {
namespace {

/// When the watermark is `wait` beyond the window's end.
std::string whenPast(const PipelineSettings& pipeline, Duration wait) {
    if (pipeline.window.isSession())
        return fmt::format("the watermark is {} past its last event", inWords(pipeline.window.size + wait));
    return wait == Duration::zero() ? "the watermark reaches its end"
                                    : fmt::format("the watermark is {} past its end", inWords(wait));
}

std::string firingText(const PaneFiring& firing) {
    switch (firing.kind) {
    case PaneFiring::Kind::Arrival: return inWords(firing.interval) + " after an event arrives";
    case PaneFiring::Kind::Event: return "every " + inWords(firing.interval) + " of event time";
    case PaneFiring::Kind::Count: break;
    }
    return firing.count == 1 ? "with every event" : "after every " + counted(firing.count, "event");
}

std::string panesPublication(const PipelineSettings& pipeline, const std::string& until) {
    std::string text =
        fmt::format("A {} fires {}on time when {}.", windowNoun(pipeline),
                    pipeline.early ? "early " + firingText(*pipeline.early) + ", and " : "", whenPast(pipeline, {}));
    if (pipeline.graceInForce() > Duration::zero())
        text += fmt::format(" It then fires late {}, {}.", firingText(pipeline.lateFire.value_or(PaneFiring())), until);
    return text;
}

std::string publication(const PipelineSettings& pipeline) {
    const std::string noun = windowNoun(pipeline);
    const Duration grace = pipeline.graceInForce();
    const std::string until = grace == endless ? "for ever" : "until " + whenPast(pipeline, grace);
    const Trigger trigger(pipeline);
    if (trigger.firing() == Firing::ByPanes ||
        (pipeline.discards() && trigger.hasProvisionalPhase() && !trigger.firesEarly()))
        return panesPublication(pipeline, until);
    if (trigger.firing() != Firing::OnWatermark)
        return fmt::format("A {} is published {}, and may change {}.", noun,
                           trigger.firing() == Firing::EveryBatch ? "after every micro-batch that adds to it"
                                                                  : "with every event",
                           until);
    if (grace == endless && trigger.waitsForClose())
        return fmt::format("With endless grace no {} is ever final, so none is published before the log ends.", noun);
    if (!trigger.canRevise())
        return fmt::format("A {} is published once, when {}, and never changes.", noun, whenPast(pipeline, grace));
    return fmt::format("A published {} may {} {}.", noun,
                       pipeline.window.isSession() ? "change or be retracted" : "change", until);
}

std::string batchPromise(const PipelineSettings& pipeline) {
    const std::string over =
        pipeline.delay == Duration::zero() ? " that are over" : " that have been over for " + inWords(pipeline.delay);
    return fmt::format("{} a batch job rewrites the {}s of {}{}.{}", scheduleText(pipeline), windowNoun(pipeline),
                       *pipeline.lookback == endless ? "all time" : "the last " + inWords(*pipeline.lookback),
                       pipeline.emitMode == EmitMode::Running ? "" : over,
                       *pipeline.lookback == endless ? "" : " Events that come later are never counted.");
}

std::string steadyPromise(const PipelineSettings& pipeline) {
    if (pipeline.engine == Engine::Batch)
        return batchPromise(pipeline);
    if (const std::optional<IncrementalModel> model = incrementalModelOf(pipeline); model && !pipeline.recomputeEvery) {
        return fmt::format("Every {} the model takes the rows from its table's newest event time on{}. A row that is "
                           "older than that when it is loaded is lost.",
                           inWords(model->every),
                           model->lookback == Duration::zero() ? "" : ", less " + inWords(model->lookback));
    }
    std::string text = publication(pipeline);
    if (pipeline.discards())
        text += " Each pane carries only its new events, so readers must add the panes up.";
    if (pipeline.emitMode == EmitMode::Dual)
        text += " A second output carries only final results.";
    const Duration grace = pipeline.graceInForce();
    if (grace == endless)
        return text + " No event is refused.";
    std::string late = "Later events";
    if (Trigger(pipeline).refusalRule() == Refusal::GapBehindWatermark)
        late = "Events " + (grace == Duration::zero() ? "a whole gap" : inWords(pipeline.window.size + grace)) +
               " behind the watermark";
    if (Trigger(pipeline).judgesEventTime())
        late = grace == Duration::zero() ? "Events behind the watermark"
                                         : "Events over " + inWords(grace) + " behind the watermark";
    if (pipeline.recomputeEvery) {
        constexpr std::string_view never = "never changes";
        if (const std::size_t at = text.find(never); at != std::string::npos)
            text.replace(at, never.size(), "the stream never changes it");
        return fmt::format("{} {} {}. {}", text, late, pipeline.diverts() ? "go to the repair channel" : "are left out",
                           jobText(pipeline));
    }
    return fmt::format("{} {} {}.", text, late,
                       pipeline.diverts() ? "go to the repair channel" : "are counted and lost");
}

} // namespace

std::string scheduleText(const PipelineSettings& pipeline) {
    const std::chrono::hh_mm_ss at(pipeline.recomputeAt.value_or(Duration()));
    const bool daily = pipeline.recomputeEvery == std::chrono::days(1);
    if (!pipeline.recomputeAt && (!daily || pipeline.engine != Engine::Batch))
        return "Every " + inWords(*pipeline.recomputeEvery);
    return fmt::format("Every {} {:02}:{:02}{}", daily ? "day at" : inWords(*pipeline.recomputeEvery) + " from",
                       at.hours().count(), at.minutes().count(),
                       at.seconds().count() == 0 ? "" : fmt::format(":{:02}", at.seconds().count()));
}

std::string promiseText(const PipelineSettings& pipeline) {
    const std::string history = historyText(pipeline);
    return steadyPromise(pipeline) + (history.empty() ? "" : " Its history (" + history + ") can break that promise.");
}

std::string watermarkText(const PipelineSettings& pipeline) {
    if (pipeline.engine == Engine::Batch)
        return "a batch job";
    const std::string engine = pipeline.engine == Engine::Flink ? "" : fmt::format("{}, ", titleOf(pipeline.engine));
    if (!pipeline.watermarks.empty())
        return engine + "recorded watermarks";
    if (pipeline.engine == Engine::KafkaStreams)
        return engine + "stream time";
    std::string text = engine + "delay " + inWords(pipeline.delay);
    if (pipeline.engine == Engine::Spark) {
        text += pipeline.batchRows
                    ? ", micro-batches of " + counted(*pipeline.batchRows, "row")
                    : ", a micro-batch every " + inWords(pipeline.batchEvery.value_or(std::chrono::seconds(1)));
        text += pipeline.backlog ? " with a backlog" : "";
    }
    text += pipeline.watermarkFrom == WatermarkFrom::Clock ? " behind the clock" : "";
    return pipeline.watermarkEvery ? text + ", moved every " + inWords(*pipeline.watermarkEvery) : text;
}

std::string jobText(const PipelineSettings& pipeline) {
    if (!pipeline.recomputeEvery || !pipeline.lookback || pipeline.engine == Engine::Batch)
        return {};
    return fmt::format("{} a batch job corrects the final {}s of {}.", scheduleText(pipeline), windowNoun(pipeline),
                       *pipeline.lookback == endless ? "all time" : "the last " + inWords(*pipeline.lookback));
}

std::string windowText(const PipelineSettings& pipeline) {
    const WindowSpec& window = pipeline.window;
    const std::string offset = pipeline.offset == Duration::zero() ? "" : ", offset by " + inWords(pipeline.offset);
    switch (window.kind) {
    case WindowKind::Session:
        return "sessions with a gap of " + inWords(window.size) + (pipeline.cutSessions ? ", cut at midnight" : "");
    case WindowKind::Sliding:
        return fmt::format("windows of {} sliding by {}{}", inWords(window.size), inWords(window.slide), offset);
    case WindowKind::Cumulate:
        return fmt::format("windows that cumulate by {} up to {}{}", inWords(window.slide), inWords(window.size),
                           offset);
    case WindowKind::Calendar:
        return fmt::format("calendar {}s{} in {}", nameOf(window.unit),
                           window.unit == CalendarUnit::Week && pipeline.weekStart
                               ? " from " + capitalised(std::string(nameOf(*pipeline.weekStart)))
                               : "",
                           pipeline.reportZone.name());
    case WindowKind::Tumbling: break;
    }
    return "tumbling windows of " + inWords(window.size) + offset;
}

std::string straddlingWarning(const PipelineSettings& pipeline, std::size_t count, std::string_view where) {
    std::string text = fmt::format("Warning: {} {} across an edge of {}, and a {} counts wholly where it starts.",
                                   counted(count, windowNoun(pipeline)), count == 1 ? "reaches" : "reach", where,
                                   windowNoun(pipeline));
    if (pipeline.offset != Duration::zero())
        return text;
    const WindowSpec& window = pipeline.window;
    if (window.kind == WindowKind::Tumbling && window.size % std::chrono::weeks(1) == Duration::zero())
        text += fmt::format(" Windows of {} start on Thursdays, as 1970 did; calendar weeks start on {}s.",
                            inWords(window.size), capitalised(std::string(nameOf(pipeline.firstDayOfWeek()))));
    else if (window.kind == WindowKind::Tumbling && window.size % std::chrono::days(1) == Duration::zero() &&
             pipeline.reportZone.name() != "UTC")
        text += fmt::format(" Windows of {} start at midnight UTC; calendar days follow the report zone.",
                            inWords(window.size));
    return text;
}

} // namespace tideline
