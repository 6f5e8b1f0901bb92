#include "core/analysis/settled.h"

#include "core/engine/accumulators.h"
#include "core/engine/window_rule.h"

#include <algorithm>
#include <deque>
#include <unordered_set>

namespace tideline {
namespace {

/// Takes one key's events in time order, so windows open and close in order too.
class Settler {
public:
    Settler(Settled& out, const PipelineSettings& pipeline) : out_(out), rule_(pipeline), accumulators_(out.figures) {}

    void add(KeyId key, Instant time, Row row, std::uint32_t place) {
        while (!active_.empty() && !holds(active_.front().result.window, time))
            closeFirst();
        rule_.forEachWindow(time, [&](Span span) {
            if (rule_.merges() && !active_.empty())
                active_.back().result.window.end = span.end;
            else if (active_.empty() || span.start > active_.back().result.window.start)
                active_.push_back({{span, key, place}, accumulators_.acquire()});
        });
        for (Active& window : active_) {
            accumulators_.add(window.slot, row);
            window.result.endEvent = place + 1;
        }
    }

    void endKey() {
        while (!active_.empty())
            closeFirst();
    }

private:
    struct Active {
        SettledWindow result;
        Accumulators::Slot slot{};
    };

    bool holds(Span window, Instant time) const {
        return rule_.merges() ? rule_.reaches(window.end, time) : time < window.end;
    }

    void closeFirst() {
        const Active& first = active_.front();
        const auto tallies = accumulators_.tallies(first.slot);
        out_.windows.push_back(first.result);
        out_.tallies.insert(out_.tallies.end(), tallies.begin(), tallies.end());
        accumulators_.release(first.slot);
        active_.pop_front();
    }

    Settled& out_;
    WindowRule rule_;
    Accumulators accumulators_;
    std::deque<Active> active_;
};

std::vector<Row> repeatedRowsIn(const EventLog& log, const PipelineSettings& pipeline, const Intake& intake) {
    const PerRow<bool>* selected = pipeline.select.empty() ? nullptr : &log.matchesOf(pipeline.select.text);
    const auto included = [&](Row row) { return !isInvalid(intake.verdicts[row]) && (!selected || (*selected)[row]); };
    std::vector<Row> repeated;
    std::unordered_set<std::uint32_t> includedLater;
    for (const auto [row, first] : log.repeatedIds) {
        if (included(row) && (included(first) || !includedLater.insert(first.index).second))
            repeated.push_back(row);
    }
    return repeated;
}

} // namespace

Settled settle(const EventLog& log, const PipelineSettings& pipeline, const Intake& intake, const Progress& progress) {
    Settled settled = settleOnly(
        log, pipeline, intake, [&intake](Row row) { return !isInvalid(intake.verdicts[row]); }, progress);
    settled.repeatedRows = repeatedRowsIn(log, pipeline, intake);
    return settled;
}

Settled settleOnly(const EventLog& log, const PipelineSettings& pipeline, const Intake& intake,
                   const std::function<bool(Row)>& counts, const Progress& progress) {
    Settled settled{bindFigures(pipeline.figures, log)};
    std::vector<Row>& ordered = settled.rowsByTime.items;
    ordered.reserve(intake.rowsByKey.items.size());
    Settler settler(settled, pipeline);
    std::vector<std::pair<Instant, Row>> events;
    for (KeyId key = 0; key < intake.rowsByKey.groups(); ++key) {
        events.clear();
        for (const Row row : intake.rowsByKey[key]) {
            if (counts(row))
                events.emplace_back(log.eventTime[row], row);
        }
        std::ranges::sort(events);
        for (const auto& [time, row] : events) {
            progress.tick("Settling", ordered.size(), intake.rowsByKey.items.size());
            settler.add(key, time, row, static_cast<std::uint32_t>(ordered.size()));
            ordered.push_back(row);
        }
        settled.rowsByTime.closeGroup();
        settler.endKey();
    }
    return settled;
}

} // namespace tideline
