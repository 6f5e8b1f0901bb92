#include "core/analysis/consumer/held_results.h"
#include "core/analysis/explain/explain_cache.h"

#include <absl/container/flat_hash_map.h>

#include <map>

namespace tideline {

/// The job with only its first few incidents.
struct EarlierJob {
    EarlierJob(const ExplainCache& whole, std::size_t incidents, const Progress& progress)
        : replay(tideline::replay(whole.replay.log,
                                  withOnly(std::span(whole.replay.incidents()).first(incidents), whole.replay.pipeline),
                                  progress, AddedEvents::Keep)),
          settled(replay.epochs.back().definition == whole.replay.epochs.back().definition
                      ? std::nullopt
                      : std::optional(settle(*replay.log, replay.pipeline, *replay.watermarked, progress))),
          cache(replay, settled ? *settled : whole.settled) {}

    Replay replay;
    /// Nothing if it is the whole job's.
    std::optional<Settled> settled;
    ExplainCache cache;
};

namespace {

/// One job's side of a comparison, with the question in its own positions.
struct Side {
    ExplainCache& cache;
    Question question;

    std::optional<Decimal> valueAt(std::optional<Position> position, const Progress& progress) const {
        return position ? cache.heldAt(question.consumer, question.selection, *position, progress)
                        : cache.settledAs(question.selection);
    }
    Decimal change(const Progress& progress) const {
        return valueAt(question.to, progress).value_or(Decimal{}) -
               valueAt(question.from, progress).value_or(Decimal{});
    }
};

/// The windows whose change between the two moments differs between two jobs, with the events that make it so.
class WindowDifferences {
public:
    WindowDifferences(const Side& with, const Side& without, const Progress& progress) : progress_(progress) {
        for (const auto& [side, sign] : {std::pair(&with, 1), std::pair(&without, -1)}) {
            collect(*side, side->question.to, sign);
            collect(*side, side->question.from, -sign);
        }
    }

    void listIn(ExplanationBuilder& builder, CauseKind kind, bool boundsMove) {
        // An event of a session or a cumulating window that merely has other bounds is in both jobs.
        absl::flat_hash_map<std::uint32_t, int> netUses;
        std::vector<WindowShare> shares;
        for (const auto& [identity, results] : windows_) {
            WindowShare share{identity.first, identity.second};
            int events = 0;
            for (const Result& result : results) {
                share.amount = share.amount + Decimal{result.value.units * result.sign, result.value.scale};
                events += result.sign * static_cast<int>(result.events);
            }
            if (share.amount.units == 0 && events == 0)
                continue;
            for (const auto& [row, uses] : netUsesIn(results)) {
                share.added.push_back(row);
                if (boundsMove)
                    netUses[row.index] += uses;
            }
            shares.push_back(std::move(share));
        }
        for (WindowShare& share : shares) {
            std::erase_if(share.added, [&](Row row) { return boundsMove && netUses.at(row.index) == 0; });
            builder.list(kind, std::move(share));
        }
    }

private:
    struct Result {
        const Side* side = nullptr;
        /// A revision or a correction, or else a settled window.
        RevisionId id = 0;
        const SettledWindow* settled = nullptr;
        int sign = 1;
        std::uint32_t events = 0;
        Decimal value;
    };

    void collect(const Side& side, std::optional<Position> position, int sign) {
        const Replay& replay = side.cache.replay;
        const FigureSelection& selection = side.question.selection;
        const auto note = [&](KeyId key, Span window, std::span<const Accumulator> accumulators, Result result) {
            if (result.events == 0 || !selection.selects(key, window))
                return;
            result.value = ownValue(replay.figures, selection, key, window, accumulators);
            windows_[{key, window}].push_back(result);
        };
        if (!position) {
            const Settled& settled = side.cache.settled;
            for (std::size_t i = 0; i < settled.windows.size(); ++i) {
                const SettledWindow& own = settled.windows[i];
                if (!settled.isExtended(i))
                    note(own.key, own.window, settled.accumulatorsOf(i), {&side, 0, &own, sign, own.events});
            }
            return;
        }
        for (const RevisionId id :
             resultsCountedAt(replay, selection, side.question.consumer, *position, {}, progress_)) {
            const EmittedResult own = emittedResultOf(replay, id);
            note(own.key, own.window, isServedAsPane(replay, id) ? replay.history.paneOf(id) : own.accumulators,
                 {&side, id, nullptr, sign, own.events});
        }
    }

    void appendEvents(const Result& result, std::vector<Row>& rows) const {
        ExplainCache& cache = result.side->cache;
        if (result.settled) {
            std::ranges::copy(cache.settled.rowsOf(*result.settled), std::back_inserter(rows));
            return;
        }
        const auto added = cache.addedFor(result.side->question.selection.key, progress_);
        if (isServedAsPane(cache.replay, result.id))
            std::ranges::copy((*added)[result.id], std::back_inserter(rows));
        else
            appendEventsOf(cache.replay, result.id, *added, rows);
    }

    /// An event that both jobs have, or that both moments have, cancels out and is left out.
    std::vector<std::pair<Row, int>> netUsesIn(std::span<const Result> results) const {
        std::vector<std::pair<Row, int>> all;
        std::vector<Row> rows;
        for (const Result& result : results) {
            rows.clear();
            appendEvents(result, rows);
            std::ranges::transform(rows, std::back_inserter(all),
                                   [&result](Row row) { return std::pair(row, result.sign); });
        }
        std::ranges::sort(all);
        std::vector<std::pair<Row, int>> net;
        for (const auto& [row, sign] : all) {
            if (net.empty() || net.back().first != row)
                net.emplace_back(row, 0);
            net.back().second += sign;
            if (net.back().second == 0)
                net.pop_back();
        }
        return net;
    }

    const Progress& progress_;
    std::map<std::pair<KeyId, Span>, std::vector<Result>> windows_;
};

/// A revision of the job without incidents is the real job's too, if it came before the first of them.
void renumberRevisions(std::vector<Cause>& causes, const Replay& plain, const Replay& real) {
    for (Cause& cause : causes) {
        for (WindowShare& share : cause.windows) {
            if (!share.revision)
                continue;
            const std::size_t place = *share.revision - plain.history.revisions.starts[share.key];
            const std::span<const Revision> own = real.history.revisions[share.key];
            const bool isReal = place < own.size() && own[place].published < real.incidents().front().position &&
                                own[place].window == share.window;
            share.revision = isReal ? std::optional(real.history.idOf(own[place])) : std::nullopt;
        }
    }
}

} // namespace

Explanation explainWithIncidents(ExplainCache& cache, const Question& question, const Progress& progress, Depth depth) {
    const Replay& real = cache.replay;
    const std::vector<Incident>& incidents = real.incidents();
    const auto count = static_cast<std::size_t>(
        std::ranges::upper_bound(incidents, question.to.value_or(real.end()), {}, &Incident::position) -
        incidents.begin());
    const auto jobWith = [&](std::size_t some) {
        return *cache.earlierJobs.get(some, [&] { return std::make_shared<EarlierJob>(cache, some, progress); });
    };
    const auto sideOf = [&](EarlierJob& job) {
        Question own = question;
        own.from = real.counterpartOf(question.from, job.replay);
        if (question.to)
            own.to = std::max(own.from, real.counterpartOf(*question.to, job.replay));
        return Side{job.cache, own};
    };

    std::shared_ptr<EarlierJob> earlier = jobWith(0);
    const Side whole{cache, question};
    Explanation explanation{whole.valueAt(question.from, progress), whole.valueAt(question.to, progress),
                            explain(earlier->cache, sideOf(*earlier).question, progress, depth).causes};
    renumberRevisions(explanation.causes, earlier->replay, real);

    const WindowAssigner assigner(real.pipeline);
    ExplanationBuilder builder;
    std::vector<std::size_t> felt;
    for (std::size_t i = 0; i < count; ++i) {
        const std::shared_ptr<EarlierJob> later = i + 1 < count ? jobWith(i + 1) : nullptr;
        const Side with = later ? sideOf(*later) : whole;
        const Side without = sideOf(*earlier);
        if (const Decimal amount = with.change(progress) - without.change(progress); amount.units != 0) {
            builder.addAmount(causeOf(incidents[i].kind), amount);
            if (depth == Depth::Evidence)
                WindowDifferences(with, without, progress)
                    .listIn(builder, causeOf(incidents[i].kind), assigner.merges() || assigner.cumulates());
            felt.push_back(i);
        }
        earlier = later;
    }
    for (Cause& cause : builder.finish(real, question.selection)) {
        std::ranges::copy_if(felt, std::back_inserter(cause.incidents),
                             [&](std::size_t i) { return causeOf(incidents[i].kind) == cause.kind; });
        explanation.causes.push_back(std::move(cause));
    }
    return explanation;
}

} // namespace tideline
