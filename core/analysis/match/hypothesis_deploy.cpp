#include "core/analysis/match/hypotheses.h"

#include "core/analysis/match/chance.h"
#include "core/base/text.h"
#include "core/base/time/duration_text.h"
#include "core/settings/deploys.h"
#include "core/settings/setting_table.h"

namespace tideline {
namespace {

/// Another value of a filter or of `dedupe`, with the events that it adds or takes away.
struct Toggle {
    std::string setting;
    std::string value;
    RunningSums::Sign sign;
    double bits = 0;
};

std::string valueOfSetting(const PipelineSettings& pipeline, const std::string& name) {
    const SettingValue value = findSetting<PipelineSettings>(name)->get(pipeline);
    return value.empty() ? "" : value.front();
}

PipelineSettings withSetting(PipelineSettings pipeline, const std::string& name, const std::string& value) {
    findSetting<PipelineSettings>(name)->set(pipeline, value.empty() ? SettingValue() : SettingValue{value});
    return pipeline;
}

/// For an event that a filter or a guard kept from its windows.
bool wouldBeTaken(const Evidence& evidence, const RowEvidence& row, Row event) {
    const Replay& replay = evidence.replay;
    if (replay.isBatch()) {
        const auto last =
            std::find_if(row.events.rbegin(), row.events.rend(), [](const auto& each) { return each.counted; });
        const auto run = std::ranges::partition_point(replay.watermarked->runs, [&](const JobRun& each) {
            return last == row.events.rend() || !each.position.includes(last->row);
        });
        return run != replay.watermarked->runs.end() && run->position.includes(event);
    }
    const Judgement judged = replay.judgementOf(event);
    return !judged.epoch.trigger.refuses(replay.log->eventTime[event], row.row->period.end, judged.watermark);
}

std::vector<Toggle> togglesOf(const Evidence& evidence, const RowEvidence*& row) {
    const PipelineSettings& now = evidence.replay.epochs.back().settings;
    const auto adds = [&evidence, &row](Fate fate) {
        return [&evidence, &row, fate](const RowEvidence::Event& event) {
            return evidence.replay.fates[event.row] == fate && wouldBeTaken(evidence, *row, event.row) ? 1 : 0;
        };
    };
    std::vector<Toggle> toggles;
    if (!now.select.empty())
        toggles.push_back({"select", "", adds(Fate::Unselected)});
    if (now.dedupe)
        toggles.push_back({"dedupe", "", adds(Fate::Duplicate)});
    if (!evidence.sharesRows)
        return toggles;
    const LogFacts& facts = *evidence.facts;
    for (const RepeatRule& rule : facts.repeatRules) {
        if (rule.dedupe && !now.dedupe)
            toggles.push_back({"dedupe", durationText(*rule.dedupe),
                               [&rule](const RowEvidence::Event& event) {
                                   return event.counted && rule.until[event.row] == event.row.index ? -1 : 0;
                               },
                               1});
    }
    for (const ValueFilter& filter : std::span(facts.filters).subspan(1)) {
        if (std::ranges::count(evidence.log().keyColumns, filter.column) == 0 &&
            !contains(now.select.text, filter.column))
            toggles.push_back({"select", (now.select.empty() ? "" : "(" + now.select.text + ") and ") + filter.text(),
                               [&filter](const RowEvidence::Event& event) {
                                   return event.counted && !filter.passes(event.row) ? -1 : 0;
                               },
                               bitsToPickAny(1, facts.filters.size())});
    }
    return toggles;
}

/// In a stream the other value holds for what arrives after some moment, or before it.
void proposeDeploys(const Evidence& evidence, const Toggle& toggle, const std::vector<Stretches>& rows, bool after,
                    Guesses& guesses) {
    const PipelineSettings& pipeline = evidence.replay.pipeline;
    // Rows that a backfill has rewritten would pull the vote to before the log, so it is also held from each export on.
    std::set<std::int64_t> bounds{-Stretch::limit};
    for (const RowEvidence& row : evidence.agreeing)
        bounds.insert(microsOf(row.taken->at));
    for (const std::int64_t bound : bounds) {
        for (const Vote& vote : leadingVotes(rows, 2, {bound, Stretch::limit})) {
            const Assignments changes{
                {toggle.setting, after ? toggle.value : valueOfSetting(pipeline, toggle.setting)}};
            const PipelineSettings first = after ? pipeline : withSetting(pipeline, toggle.setting, toggle.value);
            for (const Instant at : evidence.momentsIn(vote.stretch))
                guesses.push_back(
                    {withRestart(first, evidence.log(), at, {.changes = changes}), vote.rows, toggle.bits + 1});
        }
    }
}

Guesses testDeployedFilter(const Evidence& evidence) {
    Guesses guesses;
    const RowEvidence* row = nullptr;
    for (const Toggle& toggle : togglesOf(evidence, row)) {
        std::vector<Stretches> starts;
        std::vector<Stretches> ends;
        for (const RowEvidence& each : evidence.differing) {
            row = &each;
            const RunningSums sums(evidence.replay, each, RunningSums::Goal::Difference, toggle.sign);
            starts.push_back(sums.starts());
            ends.push_back(sums.endsFrom());
        }
        const bool isFree = !evidence.isKnown(toggle.setting);
        const std::size_t wholly = voteOn(ends, {Stretch::limit - 1, Stretch::limit}).rows;
        if (wholly > 0 || !evidence.hasSums())
            guesses.push_back(
                {withSetting(evidence.replay.pipeline, toggle.setting, toggle.value), wholly, toggle.bits});
        if (evidence.replay.pipeline.engine != Engine::Flink || evidence.log().hasRecords())
            continue;
        proposeDeploys(evidence, toggle, starts, true, guesses);
        if (isFree)
            proposeDeploys(evidence, toggle, ends, false, guesses);
    }
    return guesses;
}

/// What differs between the two, as a restart names it.
Assignments changesFrom(const PipelineSettings& before, const PipelineSettings& after) {
    Assignments changes;
    for (const Setting<PipelineSettings>& setting : settingTable<PipelineSettings>()) {
        const SettingValue old = setting.get(before);
        const SettingValue value = setting.get(after);
        const auto other = std::ranges::mismatch(value, old).in1;
        if (old != value && setting.name != "restart" && setting.name != "backfill")
            changes.emplace_back(setting.name, other == value.end() ? "" : *other);
    }
    return changes;
}

} // namespace

Guesses deploysBetween(const PipelineSettings& before, const PipelineSettings& after, const Evidence& evidence) {
    constexpr int steps = 8;
    const Restart deploy{.losesState = before.engine != Engine::Batch &&
                                       !sharesState(settingsAtEnd(before), settingsAtEnd(after)),
                         .changes = changesFrom(before, after)};
    // A report keeps its periods and its timetable.
    if (before.recomputeEvery != after.recomputeEvery || before.recomputeAt != after.recomputeAt ||
        (!before.window.isSession() && toString(before.window) != toString(after.window)))
        return {};
    const Span arrivals = evidence.log().arrivalSpan();
    Guesses guesses;
    for (int step = 1; step < 2 * steps; step += 2) {
        const Instant at =
            floorTo(arrivals.start + arrivals.length() * step / (2 * steps), std::chrono::milliseconds(1));
        guesses.push_back({withRestart(before, evidence.log(), at, deploy), 0, 1});
    }
    // A new definition often comes with a backfill, and then shows only between two exports.
    std::set<Instant> exports;
    for (const auto* rows : {&evidence.differing, &evidence.agreeing}) {
        for (const RowEvidence& row : *rows)
            exports.insert(std::min(row.taken->at, arrivals.end));
    }
    for (int quarter = 1; quarter < 4 && exports.size() > 1; ++quarter) {
        const Instant at = floorTo(*exports.begin() + (*exports.rbegin() - *exports.begin()) * quarter / 4,
                                   std::chrono::milliseconds(1));
        guesses.push_back({withBackfill(withRestart(before, evidence.log(), at, deploy), at), 0, 1});
    }
    return guesses;
}

const Hypothesis deployedFilter{"a filter or the rule for repeats had changed along the way", testDeployedFilter};

} // namespace tideline
