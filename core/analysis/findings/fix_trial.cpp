#include "core/analysis/findings/findings.h"
#include "core/settings/setting_table.h"
#include "core/source/load/log_reader.h"
#include <algorithm>
#include <map>

namespace tideline {

namespace {

std::size_t severityOf(const std::optional<Finding>& finding) {
    if (!finding)
        return 0;
    switch (finding->kind) {
    case FindingKind::FutureTimestamp:
    case FindingKind::OpenAtEnd:
    case FindingKind::PartlyLate: return finding->count;
    case FindingKind::DuplicateIds: return finding->harmed.size();
    case FindingKind::NoArrivalTime: return 1;
    default: return finding->rows.size();
    }
}

std::size_t refusedIn(const Replay* replay) {
    const auto misses = [](Fate fate) { return isRefused(fate) || fate == Fate::PartlyLate; };
    return replay ? static_cast<std::size_t>(std::ranges::count_if(replay->fates.values, misses)) : 0;
}

std::size_t excess(std::size_t a, std::size_t b) {
    return a > b ? a - b : 0;
}

/// Null if the log would have to be read again, and cannot be.
std::shared_ptr<const EventLog> logFor(const SourceSettings& source, const PipelineSettings& pipeline,
                                       const FindingInput& input) {
    const LogOrigin* origin = input.log.origin.get();
    PipelineSettings reading = pipeline;
    if (!input.log.idColumns.empty() && !input.log.hasRecords())
        reading.dedupe = input.pipeline.dedupe;
    if (readsSameLog(input.pipeline, reading) && sameSettings(source, origin ? origin->source : SourceSettings()))
        return {std::shared_ptr<const EventLog>(), &input.log}; // it outlives the trial
    return origin ? std::make_shared<const EventLog>(readTable(origin->table, source, pipeline, input.progress))
                  : nullptr;
}

std::shared_ptr<const WatermarkedLog> watermarksFor(const EventLog& log, const PipelineSettings& pipeline,
                                                    const FindingInput& input) {
    if (input.replay && &log == &input.log)
        return watermarksUnder(*input.replay, pipeline, input.progress);
    requireReplayable(log, pipeline);
    return std::make_shared<const WatermarkedLog>(assignWatermarks(log, pipeline, input.progress));
}

std::optional<FixCost> costOf(const Finding& finding, const FindingInput& input) {
    SourceSettings source = input.log.origin ? input.log.origin->source : SourceSettings();
    PipelineSettings pipeline = input.pipeline;
    finding.fix->applyTo(source, pipeline);
    const std::shared_ptr<const EventLog> log = logFor(source, pipeline, input);
    if (!log)
        return std::nullopt;
    const bool sameLog = log.get() == &input.log;
    std::optional<Replay> replayed;
    if (!log->report.arrivalImplausible)
        replayed = replayOutline(log, pipeline, watermarksFor(*log, pipeline, input), input.progress);
    std::optional<Settled> changed;
    if (!sameLog || !settlesAlike(input.pipeline, pipeline))
        changed =
            settle(*log, pipeline, replayed ? *replayed->watermarked : assignWatermarks(*log, pipeline, input.progress),
                   input.progress);
    const Settled& settled = changed ? *changed : input.settled;
    const DelayProfile profile = sameLog ? DelayProfile() : profileOf(*log, input.progress);
    const FindingInput fixed{
        *log, pipeline, replayed ? &*replayed : nullptr, settled, sameLog ? input.profile : profile, input.progress};
    const std::size_t left = severityOf(findOne(finding.kind, fixed));
    if (left >= severityOf(finding))
        return std::nullopt;
    const auto waitOf = [](const PipelineSettings& of) { return of.delay + of.graceInForce(); };
    const Duration longerIdle =
        input.pipeline.idleAfter && pipeline.idleAfter ? *pipeline.idleAfter - *input.pipeline.idleAfter : Duration{};
    return FixCost{
        excess(netEventsOf(input.log, input.settled.rowsByTime.items), netEventsOf(*log, settled.rowsByTime.items)),
        excess(refusedIn(fixed.replay), refusedIn(input.replay)),
        std::max({waitOf(pipeline) - waitOf(input.pipeline), longerIdle, Duration{}}), left > 0};
}

} // namespace

std::vector<std::pair<std::string, std::string>> SuggestedFix::all() const {
    std::vector<std::pair<std::string, std::string>> settings{{setting, value}};
    settings.insert(settings.end(), more.begin(), more.end());
    return settings;
}

void SuggestedFix::applyTo(SourceSettings& source, PipelineSettings& pipeline) const {
    std::map<std::string, SettingValue> values;
    for (const auto& [name, text] : all())
        values[name].push_back(text);
    for (const auto& [name, texts] : values)
        setByName(name, texts, source, pipeline);
}

void tryFix(Finding& finding, const FindingInput& input) {
    std::optional<FixCost> cost;
    try {
        cost = finding.fix ? costOf(finding, input) : std::nullopt;
    } catch (const Error&) { // the log cannot be read or replayed that way, so it is no fix
    }
    // A guard is for strays. If it stops most of a log, the cause is another.
    const bool guards = finding.kind == FindingKind::FutureTimestamp || finding.kind == FindingKind::OddDates;
    if (cost && (!guards || cost->leftOut * 2 <= input.log.size()))
        finding.cost = *cost;
    else
        finding.fix.reset();
}

} // namespace tideline
