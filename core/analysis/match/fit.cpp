#include "core/analysis/match/fit.h"

#include "core/analysis/match/export_rows.h"
#include "core/analysis/match/fit_rows.h"
#include "core/analysis/match/history_search.h"
#include "core/analysis/match/hypotheses.h"
#include "core/base/text.h"
#include "core/settings/setting_table.h"
#include "core/source/load/log_reader.h"
#include "core/source/published/shown_cells.h"

#include <cmath>
#include <numeric>

namespace tideline {

namespace {

using namespace std::chrono_literals;

/// A proposal, and what a replay made of it.
struct Trial {
    Proposal proposal;
    Fit fit;
    double merit = 0;

    bool isSolved() const { return fit.match.differing() == 0; }
};

double meritOf(const Match& match, int cost) {
    double merit = 0;
    std::size_t most = 0;
    for (const ExportMatch& each : match.exports) {
        const auto columns = static_cast<std::size_t>(std::ranges::count(each.figures, true, &MatchedFigure::isGiven));
        double rows = 0;
        for (const MatchedRow& row : each.rows)
            rows += each.givesRow(row) && columns > 0 ? weightOfRow(each.bitsOf(row)) : (row.isLacking() ? -1 : 0);
        merit += tideline::meritOf(rows, columns, 0);
        most = std::max(most, columns);
    }
    return merit + tideline::meritOf(0, most, cost);
}

/// A filter that all figures have gives the same rows as one of the job, but only that can have been deployed.
std::optional<PipelineSettings> withFilterOnJob(PipelineSettings pipeline, const Known& known) {
    const Condition filter = pipeline.figures.front().where;
    const auto hasIt = [&filter](const FigureSpec& figure) { return figure.where.text == filter.text; };
    if (filter.empty() || !pipeline.select.empty() || known.has("select") || known.has("figure") ||
        !std::ranges::all_of(pipeline.figures, hasIt))
        return std::nullopt;
    pipeline.select = filter;
    for (FigureSpec& figure : pipeline.figures)
        figure.where = {};
    return pipeline;
}

/// Replays proposals, and keeps the best.
class Trials {
public:
    Trials(const LogFacts& facts, const Progress& progress) : facts_(facts), progress_(progress) {}

    bool isSolved() const { return best_ && best_->isSolved(); }

    void search(const FitRows& rows) {
        const Known& known = facts_.known;
        const bool irregular = rows.grids.front().front().irregular;
        const bool namesSessions = std::ranges::any_of(rows.columns, [](const FitRows::Column& column) {
            return hasWord(column.name, {"sessions", "session", "visits", "bounce"});
        });
        const bool maySessions = !known.has("window") || known.pipeline.window.isSession();
        const bool sessionsFirst = maySessions && (namesSessions || irregular || known.has("window"));
        if (sessionsFirst)
            trySessions(rows);
        if (bool own = false; !isNearlySolved() && !irregular && !known.pipeline.window.isSession()) {
            tryAll(proposeWindows(facts_, rows, own, progress_), rows);
            cutShort_ = cutShort_ || own;
        }
        if (maySessions && !sessionsFirst && !isNearlySolved())
            trySessions(rows);
    }

    /// For the rows that the best fixed job leaves. Where incidents have spoilt so many that they misled the search,
    /// the job that gives one export alone is the better start.
    void findHistory(const std::vector<PublishedTable>& tables, std::span<const KeyValues> keys) {
        if (best_ && !isSolved())
            goOnFrom(*best_, tables);
        // On a long log each further start is dear, and worth it only if most rows differ.
        constexpr std::size_t longLog = 200'000;
        if (best_ && facts_.log.size() > longLog && best_->fit.match.differing() * 2 < best_->fit.match.rows())
            return;
        for (std::size_t i = 0; best_ && !isSolved() && i < tables.size() && tables.size() > 1;
             i += tables.size() - 1) {
            const std::vector<PublishedTable> one{tables[i]};
            const FitRows rows(facts_, keys, one);
            Trials alone(facts_, progress_);
            if (!rows.items.empty() && best_->fit.match.exports[i].differing() > 1)
                alone.search(rows);
            if (alone.best_ && alone.best_->fit.match.isBeyondChance() &&
                alone.best_->proposal.source.keys == best_->proposal.source.keys &&
                !sameSettings(alone.best_->proposal.pipeline, best_->proposal.pipeline)) {
                ++alone.best_->proposal.searchBits;
                goOnFrom(trialOf(alone.best_->proposal, tables), tables);
            }
        }
    }

    /// `whole` are the exports that `rows` were cut from, or empty if they are all of them.
    Fit finish(const FitRows& rows, const std::vector<PublishedTable>& whole) {
        if (!best_ && failure_)
            std::rethrow_exception(failure_);
        if (!best_)
            rows.tables.front().refuse("its rows are not at regular times, and are no sessions of this log either");
        const Match& match = best_->fit.match;
        if (match.spareBits < 0 && match.differing() * 2 > match.rows() && !rows.grids.front().front().irregular) {
            // Settings that fit no better than chance would only look like a finding.
            Proposal plain = proposePlainest(facts_, rows);
            plain.searchBits = best_->proposal.searchBits;
            plain.waits.reset();
            best_ = trialOf(plain, rows.tables);
        } else if (match.verdict() == Verdict::TooLittleEvidence && facts_.known.has("window") &&
                   facts_.known.has("figure")) {
            // Settings that were given and need no change were not searched for.
            if (Trial given = trialOf({facts_.known.source, facts_.known.pipeline}, rows.tables); given.isSolved())
                best_ = std::move(given);
        }
        Fit fit = std::move(best_->fit);
        if (!whole.empty())
            fit.match = matchExports(*fit.replay, whole, fit.match.searchBits, progress_);
        fit.leeway.zoneFound =
            !facts_.known.has("report-zone") && fit.replay->pipeline.reportZone.name() != Zone().name();
        fit.leeway.cutShort = cutShort_ && fit.match.differing() > 0;
        return fit;
    }

private:
    void goOnFrom(Trial base, const std::vector<PublishedTable>& tables) {
        const Match& match = base.fit.match;
        if (match.spareBits < 0 && match.differing() * 2 > match.rows())
            return;
        if (const std::optional<PipelineSettings> filtered = withFilterOnJob(base.proposal.pipeline, facts_.known)) {
            base.proposal.pipeline = *filtered;
            base = trialOf(base.proposal, tables);
        }
        const auto tryPipeline = [&](const PipelineSettings& pipeline, double bits) {
            return trialOf({base.proposal.source, pipeline, 0, {}, {}, bits}, tables, &match).fit;
        };
        base.fit = searchHistory(base.fit, facts_, tryPipeline, progress_);
        if (base.fit.match.differing() < best_->fit.match.differing() &&
            (base.isSolved() || base.fit.match.spareBits > best_->fit.match.spareBits))
            best_ = std::move(base);
    }

    /// Another kind of window cannot do better then, whatever happened to the other rows.
    bool isNearlySolved() const {
        return best_ && best_->fit.match.strayColumns().empty() &&
               (best_->fit.match.differing() * 10 <= best_->fit.match.rows() ||
                best_->fit.match.spareBits > convincingBits);
    }

    void tryAll(const std::vector<Proposal>& proposals, const FitRows& rows) {
        for (const Proposal& proposal : proposals) {
            try {
                if (isSolved())
                    return;
                if (Trial trial = trialOf(proposal, rows.tables); !best_ || trial.merit > best_->merit)
                    best_ = std::move(trial);
            } catch (const Error&) { // the next may be one that the engine can run, and finish() throws it if none is
                failure_ = failure_ ? failure_ : std::current_exception();
            }
        }
    }

    /// A proposal of sessions has many figures that a column could be. Those that are one get its name.
    void trySessions(const FitRows& rows) {
        tryAll(proposeSessions(facts_, rows, cutShort_, progress_), rows);
        if (!best_ || !best_->proposal.pipeline.window.isSession() || facts_.known.has("figure"))
            return;
        if (Proposal wider = best_->proposal; !best_->fit.match.strayColumns().empty()) {
            wider.pipeline.figures = sessionFigures(facts_, rows, true);
            tryAll({wider}, rows);
        }
        Proposal named = best_->proposal;
        const std::vector<FigureSpec> all = std::exchange(named.pipeline.figures, {});
        for (const MatchedFigure& matched : best_->fit.match.exports.front().figures) {
            const std::optional<std::size_t> column = rows.columns.size() == 1 ? 0 : rows.columnNamed(matched.column);
            if (!matched.isGiven || !matched.selection.figure || !column)
                continue;
            named.pipeline.figures.emplace_back(all[*matched.selection.figure]).name = rows.figureName(*column, {});
            named.searchBits += bitsToPick(*matched.selection.figure, all.size());
        }
        if (named.pipeline.figures.empty())
            named.pipeline.figures = {all.front()};
        if (all.size() > 1)
            best_ = trialOf(named, rows.tables);
    }

    Trial trialOf(const Proposal& proposal, const std::vector<PublishedTable>& tables, const Match* readAs = nullptr) {
        validate(proposal.pipeline);
        if (!log_ || !sameSettings(source_, proposal.source) || !readsSameLog(pipeline_, proposal.pipeline))
            log_ = std::make_shared<const EventLog>(
                readTable(facts_.known.table, proposal.source, proposal.pipeline, progress_));
        source_ = proposal.source;
        pipeline_ = proposal.pipeline;
        auto result = std::make_shared<const Replay>(replay(log_, proposal.pipeline, progress_, AddedEvents::Keep));
        Match match = matchExports(*result, tables, std::ceil(proposal.searchBits), progress_, readAs);
        const double merit = meritOf(match, proposal.cost);
        return {proposal, {proposal.source, result, std::move(match), {proposal.waits, proposal.gaps}}, merit};
    }

    const LogFacts& facts_;
    const Progress& progress_;
    std::shared_ptr<const EventLog> log_;
    SourceSettings source_;
    PipelineSettings pipeline_;
    std::optional<Trial> best_;
    bool cutShort_ = false;
    std::exception_ptr failure_;
};

/// An export that is far longer than its log cannot match, or is mostly zeros. A search then sees only the first rows
/// with a value that lie within the log's `times`.
PublishedTable cutToSize(const PublishedTable& table, Span times, std::size_t most) {
    std::vector<std::size_t> rows(table.size());
    std::iota(rows.begin(), rows.end(), 0);
    std::vector<std::size_t> telling;
    std::ranges::copy_if(rows, std::back_inserter(telling), [&](std::size_t row) {
        const auto hasValue = [row](const PublishedColumn& column) {
            return !column.numbers.empty() && column.numbers[row].value_or(Decimal{}).units != 0;
        };
        return Span{times.start - 15h, times.end + 15h}.contains(table.times()[row]) &&
               std::ranges::any_of(table.columns, hasValue);
    });
    rows = telling.empty() ? rows : telling;
    std::ranges::stable_sort(rows, {}, [&table](std::size_t row) { return table.times()[row]; });
    rows.resize(std::min(rows.size(), most));
    return table.narrowedTo(rows);
}

} // namespace

void Fit::storeIn(Scenario& scenario, std::size_t pipeline) const {
    scenario.source = source;
    scenario.pipelines[pipeline] = replay->pipeline;
    if (match.searchBits > scenario.complaint.searchBits || !match.otherStories.empty())
        scenario.complaint.otherStories.clear();
    for (const OtherStory& story : match.otherStories)
        scenario.complaint.otherStories.push_back(storyText(replay->pipeline, story.pipeline));
    scenario.complaint.searchBits =
        std::max(scenario.complaint.searchBits, static_cast<std::uint32_t>(match.searchBits));
}

Fit matchAsGiven(const Known& known, const Scenario& scenario, const Progress& progress) {
    const auto matched = [&](const PipelineSettings& pipeline) {
        const auto log = std::make_shared<const EventLog>(readTable(known.table, known.source, pipeline, progress));
        const auto result = std::make_shared<const Replay>(replay(log, pipeline, progress, AddedEvents::Keep));
        return Fit{known.source, result, *matchScenario(scenario, *result, progress)};
    };
    Fit fit = matched(known.pipeline);
    const std::optional<PipelineSettings> rescaled = inExportsUnits(*fit.replay, fit.match);
    return rescaled ? matched(*rescaled) : fit;
}

Fit fitExports(const Known& given, const std::vector<PublishedFile>& files, const Complaint& complaint,
               const Progress& progress) {
    // Incidents that an earlier search found are searched for anew.
    Known known = given;
    std::erase_if(known.pipeline.restarts, wasFound<Restart>);
    std::erase_if(known.pipeline.backfills, wasFound<Backfill>);
    const LogFacts facts(known, progress);
    const std::vector<KeyValues> keys = keyCandidates(facts);
    const Span times = hullOf(eventTimesOf(facts.log), facts.log.arrivalSpan());
    std::vector<PublishedTable> tables =
        readPublished(files, exportContextOf(complaint, facts.log.arrivalSpan(), keys), progress);
    for (const PublishedTable& table : tables)
        requireOverlap(table, periodsOf(table, gridsOf(table).front(), known.pipeline.reportZone), times);
    const std::size_t mostRows = std::max<std::size_t>(2000, facts.log.size());
    const bool isLong =
        std::ranges::any_of(tables, [mostRows](const PublishedTable& table) { return table.size() > 10 * mostRows; });
    std::vector<PublishedTable> whole;
    for (std::size_t i = 0; i < tables.size() && isLong; ++i)
        tables[i] = cutToSize(whole.emplace_back(std::move(tables[i])), times, mostRows);

    const FitRows rows(facts, keys, tables);
    if (rows.items.empty())
        tables.front().refuse("all its figures are zero, which any pipeline could give");
    Trials trials(facts, progress);
    trials.search(rows);
    std::vector<PublishedTable> summed;
    for (const PublishedTable& table : trials.isSolved() ? std::span<const PublishedTable>() : tables)
        summed.push_back(withRowsAddedUp(table, partsOf(table, keys, knownFigureNames(known))).value_or(table));
    if (!summed.empty() && !std::ranges::equal(summed, tables, {}, &PublishedTable::size, &PublishedTable::size))
        trials.search(FitRows(facts, keys, summed));
    trials.findHistory(tables, keys);
    return trials.finish(rows, whole);
}

} // namespace tideline
