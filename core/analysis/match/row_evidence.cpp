#include "core/analysis/match/row_evidence.h"

#include "core/analysis/consumer/held_results.h"
#include "core/analysis/explain/explanation_builder.h"

#include <cmath>

namespace tideline {
namespace {

/// More rows would only repeat what these say.
constexpr std::size_t rowsOfEachKind = 60;

RowEvidence evidenceOf(const Replay& replay, const ExportMatch& taken, const MatchedRow& row) {
    RowEvidence evidence{&taken, &row, !taken.givesRow(row)};
    for (std::size_t i = 0; i < taken.figures.size(); ++i) {
        const MatchedValue& value = row.values[i];
        if (taken.figures[i].isGiven && addsUpByEvent(replay.figures, taken.figures[i].selection))
            evidence.sums.push_back({taken.figures[i].selection, toDouble(value.published.value_or(Decimal{})),
                                     toDouble(value.replayed.value_or(Decimal{})),
                                     0.5001 * std::pow(10.0, -std::min(value.places, 6))});
    }
    std::ranges::stable_sort(evidence.sums, std::greater(), [](const RowEvidence::Sum& sum) {
        return std::max(std::abs(sum.shown), std::abs(sum.replayed)) / sum.tolerance;
    });
    return evidence;
}

void thinOut(std::vector<RowEvidence>& rows) {
    const std::size_t all = rows.size();
    for (std::size_t i = 1; all > rowsOfEachKind && i < rowsOfEachKind; ++i)
        std::swap(rows[i], rows[i * (all - 1) / (rowsOfEachKind - 1)]);
    rows.resize(std::min(all, rowsOfEachKind));
}

} // namespace

void RowEvidence::add(Event event, const Replay& replay) {
    events.push_back(event);
    for (Sum& sum : sums)
        sum.worths.push_back(toDouble(worthOf(replay, sum.selection, event.row).value_or(Decimal{})));
}

Evidence::Evidence(const Replay& ofReplay, const Match& match, const LogFacts* itsFacts, const Progress& progress)
    : replay(ofReplay), facts(itsFacts),
      sharesRows(facts && facts->log.sourceOffset.values == replay.log->sourceOffset.values) {
    for (const ExportMatch& taken : match.exports) {
        for (const MatchedRow& row : taken.rows)
            (taken.givesRow(row) ? agreeing : differing).push_back({&taken, &row});
    }
    for (std::vector<RowEvidence>* rows : {&differing, &agreeing}) {
        thinOut(*rows);
        for (RowEvidence& each : *rows)
            each = evidenceOf(replay, *each.taken, *each.row);
    }
    findEvents(progress);
}

Evidence::Evidence(const Replay& ofReplay, const ExportMatch& taken, const MatchedRow& row, const Progress& progress)
    : replay(ofReplay), differing{evidenceOf(ofReplay, taken, row)} {
    findEvents(progress);
}

void Evidence::findEvents(const Progress& progress) {
    std::map<const ExportMatch*, std::vector<RowEvidence*>> byExport;
    for (std::vector<RowEvidence>* rows : {&differing, &agreeing}) {
        for (RowEvidence& each : *rows)
            byExport[each.taken].push_back(&each);
    }
    for (const auto& [taken, rows] : byExport) {
        std::vector<Row> held;
        for (const RevisionId id : resultsHeldAt(replay, taken->position, progress))
            appendEventsOf(replay, id, *replay.added, held);
        std::vector<bool> counted(log().size());
        for (const Row row : held)
            counted[row.index] = true;
        // The last list is that of the rows without a key.
        std::vector<std::vector<RowEvidence*>> byKey(log().keys.distinct() + 1);
        for (RowEvidence* each : rows) {
            for (const KeyId key :
                 each->row->group ? each->row->group->keys : std::vector{static_cast<KeyId>(byKey.size() - 1)})
                byKey[key].push_back(each);
        }
        for (Row row; taken->position.includes(row); ++row.index) {
            progress.tick("Looking for incidents", row.index, log().size());
            for (RowEvidence* each : byKey.back().empty() ? byKey[log().keyOf(row)] : byKey.back()) {
                if (each->row->period.contains(log().eventTime[row]))
                    each->add({row, counted[row.index]}, replay);
            }
        }
    }
}

const JobRun* Evidence::lastRunOn(const RowEvidence& row) const {
    const std::vector<JobRun>& runs = replay.watermarked->runs;
    const auto last = std::find_if(runs.rbegin(), runs.rend(), [&](const JobRun& run) {
        return run.position <= row.taken->position && run.reaches(row.row->period) &&
               row.row->period.end <= replay.dueUpTo(run);
    });
    return last == runs.rend() ? nullptr : &*last;
}

Stretches Evidence::cutoffsOf(const RowEvidence& row, std::size_t epoch) const {
    const auto counts = [&](const RowEvidence::Event& event) {
        return replay.watermarked->countsInBatch(event.row, epoch) ? 1 : 0;
    };
    return RunningSums(replay, row, RunningSums::Goal::Shown, counts).endsFrom();
}

std::vector<Instant> Evidence::momentsIn(Stretch stretch) const {
    const Span arrivals = log().arrivalSpan();
    const Stretch within{std::max(stretch.from, microsOf(arrivals.start)),
                         std::min(stretch.to, microsOf(arrivals.end) + 1)};
    if (within.from >= within.to)
        return {};
    const std::int64_t quarter = (within.to - within.from) / 4;
    std::vector<Instant> moments{Instant(roundValueIn({within.from + quarter, within.to - quarter}))};
    // The rows that agree may rule a part of it out.
    const auto arrivedBy = [this](std::int64_t time) {
        return std::ranges::upper_bound(log().arrivalTime.values, Instant(Duration(time)));
    };
    if (arrivedBy(within.from) != arrivedBy(within.to - 1))
        moments.insert(moments.end(), {Instant(Duration(within.from)), Instant(Duration(within.to - 1))});
    return moments;
}

std::vector<Instant> Evidence::spreadMoments(std::size_t count) const {
    std::vector<Row> rows;
    for (const RowEvidence& each : differing)
        std::ranges::transform(each.events, std::back_inserter(rows), &RowEvidence::Event::row);
    std::ranges::sort(rows);
    std::vector<Instant> moments(std::min(count, rows.size()));
    for (std::size_t i = 0; i < moments.size(); ++i)
        moments[i] = log().arrivalTime[rows[(2 * i + 1) * rows.size() / (2 * moments.size())]];
    return moments;
}

RunningSums::RunningSums(const Replay& replay, const RowEvidence& row, Goal goal, const Sign& sign,
                         const Order& order) {
    // Each one's place, index and sign.
    std::vector<std::tuple<std::int64_t, std::size_t, int>> events;
    events.reserve(row.events.size());
    for (std::size_t i = 0; i < row.events.size(); ++i) {
        const Row event = row.events[i].row;
        if (const int own = sign(row.events[i]); own != 0)
            events.emplace_back(order ? order(event) : microsOf(replay.log->arrivalTime[event]), i, own);
    }
    places_.reserve(events.size());
    if (order)
        std::ranges::sort(events);
    for (const auto& event : events)
        places_.push_back(std::get<0>(event));
    for (const RowEvidence::Sum& sum : row.sums) {
        goals_.push_back(sum.shown - (goal == Goal::Difference ? sum.replayed : 0));
        tolerances_.push_back(sum.tolerance);
        std::vector<double>& totals = totals_.emplace_back(1, 0.0);
        totals.reserve(events.size() + 1);
        for (const auto& [place, index, own] : events)
            totals.push_back(totals.back() + own * sum.worths[index]);
    }
}

bool RunningSums::gives(std::size_t first, std::size_t end) const {
    for (std::size_t i = 0; i < goals_.size(); ++i) {
        if (std::abs(totals_[i][end] - totals_[i][first] - goals_[i]) > tolerances_[i])
            return false;
    }
    return !goals_.empty();
}

Stretch RunningSums::cutAfter(std::size_t count) const {
    return {count == 0 ? -Stretch::limit : places_[count - 1],
            count == places_.size() ? Stretch::limit : places_[count]};
}

Stretches RunningSums::endsFrom(std::int64_t start) const {
    Stretches ends;
    const auto first = static_cast<std::size_t>(std::ranges::upper_bound(places_, start) - places_.begin());
    std::vector<std::size_t> counts;
    if (start == -Stretch::limit || goals_.empty()) {
        for (std::size_t count = 0; count <= places_.size(); ++count) {
            if (gives(0, count))
                extend(ends, cutAfter(count));
        }
        return ends;
    }
    if (byTotal_.empty()) {
        for (const double total : totals_.front())
            byTotal_.emplace_back(total, byTotal_.size());
        std::ranges::sort(byTotal_);
    }
    const double wanted = totals_.front()[first] + goals_.front();
    for (auto next = std::ranges::lower_bound(byTotal_, std::pair(wanted - tolerances_.front(), std::size_t{}));
         next != byTotal_.end() && next->first <= wanted + tolerances_.front(); ++next) {
        if (next->second >= first && gives(first, next->second))
            counts.push_back(next->second);
    }
    std::ranges::sort(counts);
    for (const std::size_t count : counts)
        extend(ends, {std::max(cutAfter(count).from, start), cutAfter(count).to});
    return ends;
}

Stretches RunningSums::starts() const {
    Stretches found;
    for (std::size_t count = 0; count <= places_.size(); ++count) {
        if (gives(count, places_.size()))
            extend(found, cutAfter(count));
    }
    return found;
}

std::vector<Vote> leadingVotes(std::vector<Stretches> rows, std::size_t most, Stretch allowed) {
    std::vector<Vote> votes;
    while (votes.size() < most) {
        const Vote vote = voteOn(rows, allowed);
        if (vote.rows == 0)
            break;
        votes.push_back(vote);
        std::erase_if(rows, [&vote](const Stretches& row) { return !common(row, {vote.stretch}).empty(); });
    }
    return votes;
}

} // namespace tideline
