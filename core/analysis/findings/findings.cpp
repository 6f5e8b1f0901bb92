#include "core/analysis/findings/findings.h"

#include "core/analysis/findings/record_hints.h"
#include "core/analysis/stats/round_durations.h"
#include "core/base/text.h"
#include "core/base/time/duration_text.h"
#include "core/engine/window/window_assigner.h"
#include "core/language/syntax.h"

#include <algorithm>

namespace tideline {
namespace {

constexpr int endlessGaps = 50;

/// No delay changes a recorded watermark, and Kafka Streams has none, but a grace that is in force does as well.
std::optional<SuggestedFix> longerWait(const PipelineSettings& pipeline, Duration shortBy) {
    if (pipeline.engine == Engine::Batch)
        return SuggestedFix{"lookback", durationText(roundedAbove(std::max(*pipeline.lookback, shortBy)))};
    if (pipeline.engine != Engine::KafkaStreams && pipeline.watermarks.empty())
        return SuggestedFix{"delay", durationText(roundedAbove(pipeline.delay + shortBy))};
    if (pipeline.policy != Policy::Restate)
        return std::nullopt;
    return SuggestedFix{"grace", durationText(roundedAbove(pipeline.graceInForce() + shortBy))};
}

std::optional<Finding> findOpenAtEnd(const Replay& replay, const Settled& settled) {
    const RevisionHistory& history = replay.history;
    if (history.open.items.empty() || replay.isBatch())
        return std::nullopt;
    Finding finding{FindingKind::OpenAtEnd};
    finding.count = history.open.items.size();
    Instant lastEnd = Instant::min();
    for (KeyId key = 0; key < history.open.groups(); ++key) {
        const std::span<const OpenWindow> open = history.open[key];
        if (open.empty())
            continue;
        lastEnd = std::max(lastEnd, open.back().window.end);
        std::ranges::copy_if(settled.rowsByTime[key], std::back_inserter(finding.rows), [&](Row row) {
            return isTaken(replay.fates[row]) && replay.log->eventTime[row] >= open.front().window.start;
        });
    }
    std::ranges::sort(finding.rows);
    const Epoch& last = replay.epochs.back();
    finding.extent = std::min(
        last.trigger.wait() + (replay.pipeline.watermarks.empty() ? last.settings.delay : Duration{}), endless);
    finding.release = lastEnd + finding.extent;
    finding.fix = {"at-end", "flush"};
    return finding;
}

std::optional<Finding> findSplitSessions(const Replay& replay) {
    Finding finding{FindingKind::SplitSession, replay.history.splitters};
    if (finding.rows.empty())
        return std::nullopt;
    std::ranges::sort(finding.rows);
    for (const Row row : finding.rows)
        finding.extent = std::max(finding.extent, replay.latenessOf(row));
    finding.fix = longerWait(replay.pipeline, finding.extent - replay.pipeline.graceInForce());
    return finding;
}

std::optional<Finding> findPartlyLate(const Replay& replay) {
    Finding finding{FindingKind::PartlyLate};
    for (const Miss& miss : replay.history.misses.items) {
        if (replay.fates[miss.row] != Fate::PartlyLate)
            continue;
        finding.rows.push_back(miss.row);
        finding.extent =
            std::max(finding.extent, replay.log->eventTime[miss.row] + replay.latenessOf(miss.row) - miss.window.end);
    }
    if (finding.rows.empty())
        return std::nullopt;
    finding.count = finding.rows.size();
    std::ranges::sort(finding.rows);
    finding.rows.erase(std::ranges::unique(finding.rows).begin(), finding.rows.end());
    finding.fix = longerWait(replay.pipeline, finding.extent - replay.pipeline.graceInForce());
    return finding;
}

std::optional<Finding> findEndlessSessions(const EventLog& log, const PipelineSettings& pipeline,
                                           const Settled& settled) {
    const WindowAssigner assigner(pipeline);
    const auto lengthOf = [&](const SettledWindow& session) {
        return assigner.endOfEvents(session.window) - session.window.start;
    };
    std::vector<const SettledWindow*> found;
    for (const SettledWindow& session : settled.windows) {
        if (assigner.merges() && lengthOf(session) > endlessGaps * pipeline.window.size)
            found.push_back(&session);
    }
    if (found.empty())
        return std::nullopt;
    std::ranges::stable_sort(found, std::greater(),
                             [](const SettledWindow* session) { return session->window.length(); });
    Finding finding{FindingKind::EndlessSession};
    finding.count = found.size();
    finding.extent = lengthOf(*found.front());
    std::vector<bool> named(log.keys.distinct());
    for (const SettledWindow* session : found) {
        const std::span<const Row> rows = settled.rowsOf(*session);
        finding.rows.insert(finding.rows.end(), rows.begin(), rows.end());
        if (!named[session->key])
            finding.names.emplace_back(log.keys.text(session->key));
        named[session->key] = true;
    }
    std::ranges::sort(finding.rows);
    finding.fix = leaveKeysOut(log, pipeline, finding.names);
    return finding;
}

std::optional<Finding> findMostlyLate(const Replay& replay) {
    const EventLog& log = *replay.log;
    const PipelineSettings& pipeline = replay.pipeline;
    Finding finding{FindingKind::MostlyLate};
    std::vector<Duration> lateness;
    for (Row row; row.index < log.size(); ++row.index) {
        if (isRefused(replay.fates[row]))
            lateness.push_back(replay.latenessOf(row));
        else if (replay.fates[row] == Fate::Stale)
            lateness.push_back(log.delayOf(row));
        else
            continue;
        finding.rows.push_back(row);
        finding.count += replay.fates[row] == Fate::Stale ? 1 : 0;
    }
    // In a handful of events, made up to show lateness, most may well be late.
    const bool followsClock = pipeline.watermarkFrom == WatermarkFrom::Clock;
    const auto unselected = static_cast<std::size_t>(std::ranges::count(replay.fates.values, Fate::Unselected));
    if (finding.rows.size() * 2 <= log.size() - unselected ||
        (log.size() < 20 && !followsClock && finding.rows.size() < log.size()))
        return std::nullopt;
    std::ranges::sort(lateness);
    finding.extent = percentile(lateness, 50);
    finding.harmed = finding.rows;
    if (finding.count * 2 > finding.rows.size())
        finding.fix = {"stale-after", durationText(roundedAbove(lateness.back()))};
    else if (followsClock)
        finding.fix = {"watermark-from", "events"};
    else
        finding.fix = longerWait(pipeline, percentile(lateness, gracePercentile) - pipeline.graceInForce());
    return finding;
}

std::optional<Finding> findRoundedValues(const EventLog& log) {
    if (log.report.roundedColumns.empty())
        return std::nullopt;
    return Finding{.kind = FindingKind::RoundedValues, .names = log.report.roundedColumns};
}

/// Whether `cause` is the real cause of `symptom`, whose own fix would then mislead.
bool explains(const Finding& cause, const Finding& symptom) {
    if (cause.kind == FindingKind::DuplicateIds)
        return symptom.kind == FindingKind::Redelivered;
    if (cause.kind == FindingKind::WrongZone)
        return symptom.kind == FindingKind::FutureTimestamp && cause.extent < Duration::zero();
    return symptom.kind == FindingKind::MostlyLate && cause.harmed.size() * 2 > symptom.rows.size();
}

} // namespace

std::optional<Finding> findOne(FindingKind kind, const FindingInput& input) {
    const auto& [log, pipeline, replay, settled, profile, progress] = input;
    if (log.size() == 0)
        return std::nullopt;
    switch (kind) {
    case FindingKind::FutureTimestamp: return replay ? findFutureTimestamps(*replay, progress) : std::nullopt;
    case FindingKind::StalledWatermark: return replay ? findStalledWatermark(*replay, progress) : std::nullopt;
    case FindingKind::IdleLoss: return replay ? findIdleLoss(*replay) : std::nullopt;
    case FindingKind::OpenAtEnd: return replay ? findOpenAtEnd(*replay, settled) : std::nullopt;
    case FindingKind::SplitSession: return replay ? findSplitSessions(*replay) : std::nullopt;
    case FindingKind::PartlyLate: return replay ? findPartlyLate(*replay) : std::nullopt;
    case FindingKind::MostlyLate: return replay ? findMostlyLate(*replay) : std::nullopt;
    case FindingKind::Repartitioned: return replay ? findRepartitioning(*replay) : std::nullopt;
    case FindingKind::DuplicateIds: return findDuplicateIds(input);
    case FindingKind::Redelivered: return findRedelivered(log, progress);
    case FindingKind::EndlessSession: return findEndlessSessions(log, pipeline, settled);
    case FindingKind::ClockSkew: return findClockSkew(log, pipeline, profile);
    case FindingKind::WrongZone: return findWrongZone(log, profile);
    case FindingKind::OddDates: return findOddDates(log);
    case FindingKind::NoArrivalTime: return findNoArrivalTime(log);
    case FindingKind::RoundedValues: break;
    }
    return findRoundedValues(log);
}

Inspection inspect(const EventLog& log, const PipelineSettings& pipeline, const Replay* replay, const Settled& settled,
                   const Progress& progress, std::shared_ptr<const DelayProfile> profile) {
    Inspection inspection{profile ? std::move(profile)
                                  : std::make_shared<const DelayProfile>(profileOf(log, progress))};
    const FindingInput input{log, pipeline, replay, settled, *inspection.profile, progress};
    using enum FindingKind;
    for (const FindingKind kind :
         {WrongZone, FutureTimestamp, MostlyLate, StalledWatermark, Repartitioned, IdleLoss, OpenAtEnd, SplitSession,
          PartlyLate, DuplicateIds, Redelivered, EndlessSession, ClockSkew, OddDates, NoArrivalTime, RoundedValues}) {
        std::optional<Finding> finding = findOne(kind, input);
        if (finding && std::ranges::none_of(inspection.findings,
                                            [&](const Finding& earlier) { return explains(earlier, *finding); })) {
            tryFix(*finding, input);
            inspection.findings.push_back(std::move(*finding));
        }
    }
    return inspection;
}

Inspection inspect(const std::shared_ptr<const EventLog>& log, const PipelineSettings& pipeline,
                   const Progress& progress) {
    if (log->report.arrivalImplausible)
        return inspect(*log, pipeline, nullptr,
                       settle(*log, pipeline, assignWatermarks(*log, pipeline, progress), progress), progress);
    const Replay replayed = replay(log, pipeline, progress);
    return inspect(*log, pipeline, &replayed, settle(*log, pipeline, *replayed.watermarked, progress), progress);
}

std::optional<SuggestedFix> leaveKeysOut(const EventLog& log, const PipelineSettings& pipeline,
                                         const std::vector<std::string>& keys) {
    if (log.keyColumns.size() != 1 || keys.size() > 10 || keys.size() == log.keys.distinct())
        return std::nullopt;
    std::vector<std::string> clauses;
    if (!pipeline.where.empty())
        clauses.push_back(parseWithoutLog(pipeline.where.text, ValueType::Test).is(Syntax::Kind::Or)
                              ? "(" + pipeline.where.text + ")"
                              : pipeline.where.text);
    for (const std::string& key : keys)
        clauses.push_back(quotedTerm(log.keyColumns.front()) + "!=" + quotedTerm(key));
    return SuggestedFix{"where", absl::StrJoin(clauses, " and ")};
}

} // namespace tideline
