#include "core/analysis/match/inquiry.h"

#include "core/analysis/consumer/emitted_result.h"
#include "core/analysis/explain/explain_cache.h"
#include "core/analysis/match/seen_number.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/settings/setting_table.h"
#include "core/source/cells/number_reader.h"
#include "core/source/load/log_reader.h"

namespace tideline {

namespace {

bool addsUpTo(const Replay& replay, const FigureSelection& selection, Decimal value, const Progress& progress) {
    if (!selection.figure || replay.figures[*selection.figure].traits().input != FigureInput::Text)
        return false;
    Decimal sum;
    bool found = false;
    const auto own = [&](RevisionId id) {
        const EmittedResult emitted = emittedResultOf(replay, id);
        return selection.selects(emitted.key, emitted.window) ? replay.figures[*selection.figure]
                                                                    .value(emitted.accumulators[*selection.figure])
                                                                    .value_or(Decimal{})
                                                              : Decimal{};
    };
    forEachPublication(replay, replay.end(), progress, [&](const Publication& next) {
        sum = sum + own(next.id);
        for (const RevisionId old : emittedResultOf(replay, next.id).replaced)
            sum = sum - own(old);
        found = found || sum == value;
    });
    return found;
}

std::vector<NumberOrigin> originsOf(const Replay& replay, const ExplainRequest& request, const Progress& progress) {
    const FigureSelection& selection = request.question.selection;
    const bool isPlain = selection.figure && !selection.group && !replay.pipeline.window.isSession();
    if (!replay.log->origin || (!request.anywhere && !isPlain))
        return {};
    const Known known{replay.log->origin->table,
                      replay.log->origin->source,
                      replay.pipeline,
                      {},
                      {"event-time", "report-zone", "policy", "grace"}};
    SeenNumber seen{request.saw.value()};
    if (!request.anywhere)
        seen = {seen.value, selection.figure,
                selection.key ? std::optional(std::string(replay.log->keys.text(*selection.key))) : std::nullopt,
                selection.period};
    return locateNumber(known, seen, progress);
}

bool bearsOn(const Finding& finding, const Replay& replay, const FigureSelection& selection) {
    const auto concerns = [&](Row row) {
        return selection.hasKey(replay.log->keyOf(row)) && selection.period.contains(replay.log->eventTime[row]);
    };
    return finding.kind == FindingKind::WrongZone || (finding.rows.empty() && finding.harmed.empty()) ||
           std::ranges::any_of(finding.harmed, concerns) ||
           (finding.kind != FindingKind::DuplicateIds && std::ranges::any_of(finding.rows, concerns));
}

std::string currencyOf(const Inquiry& inquiry, const Replay& replay) {
    const FigureSelection& selection = inquiry.answer.question.selection;
    if (inquiry.shown && (!inquiry.shown->change.currency.empty() || !inquiry.isReplayed()))
        return inquiry.shown->change.currency;
    for (const ExportMatch& each : inquiry.match ? inquiry.match->exports : std::span<const ExportMatch>()) {
        if (const std::optional<std::size_t> shown = each.figureFor(selection);
            shown && !each.figures[*shown].currency.empty())
            return each.figures[*shown].currency;
    }
    const EventLog& log = *replay.log;
    const std::vector<FigureSpec>& figures = replay.pipeline.figures;
    if (!canBeMoney(replay.pipeline, selection) || !log.origin || log.size() == 0)
        return "";
    const FigureSpec& figure = figures[*selection.figure];
    const FigureSpec amounts = figure.sides.empty() ? figure : resolveSide(figure.sides.front(), figures);
    const auto column = std::ranges::find(log.report.columns, looseName(amounts.column), looseName);
    return column == log.report.columns.end()
               ? ""
               : std::string(currencyIn(log.source->cell(log.sourceOffset[Row{}], *column)));
}

ExplainRequest biggestChangeIn(const Match* match, const ExplainCache& cache, const Progress& progress) {
    const std::vector<FigureChange> changes =
        match ? changesBetween(*match, cache.replay, cache.settled, progress).changes : std::vector<FigureChange>();
    if (changes.empty())
        throw Error("no two exports show a change, so ask with --of FIGURE and --from MOMENT, or with --saw VALUE");
    return requestFor(changes.front());
}

bool isBorneOut(const Inquiry& inquiry) {
    const ExplainResult& answer = inquiry.answer;
    const Match* match = inquiry.match.get();
    if (inquiry.agreement() == Agreement::NumberNeverShown || (inquiry.shown && !inquiry.shown->change.agrees))
        return false;
    const bool isSeen = answer.showsWhatWasSeen() && !answer.sawMayBeChance;
    return match ? match->confirms(answer.question.selection) || (isSeen && match->differing() == 0) : isSeen;
}

/// The periods in which incidents keep the report from its settled value, after the log and the next run.
std::optional<Span> periodsLeftWrong(ExplainCache& cache, const Question& question, const FigureSelection& selection,
                                     const Progress& progress) {
    std::optional<Span> periods;
    for (const Cause& cause :
         explain(cache, {selection, question.consumer, cache.replay.end(), std::nullopt}, progress).causes) {
        for (const WindowShare& share : cause.windows) {
            if (!cause.incidents.empty() && cause.kind != CauseKind::Backfill && share.amount.units != 0)
                periods = hullOf(periods.value_or(share.window), share.window);
        }
    }
    return periods;
}

void weighHistory(Inquiry& inquiry, ExplainCache& cache, const Progress& progress) {
    const Replay& job = cache.replay;
    const Question& question = inquiry.answer.question;
    if (wholeAtEnd(job, question.selection, progress) != inquiry.answer.settled &&
        periodsLeftWrong(cache, question, question.selection, progress))
        inquiry.needsBackfill = periodsLeftWrong(cache, question, {question.selection.figure}, progress);
    const PipelineSettings& last = job.epochs.back().settings;
    if (last.select.text == job.pipeline.select.text &&
        sameSettings(last, job.pipeline, {SettingGroup::Windows, SettingGroup::Figures}))
        return;
    const Replay first = replay(job.log, withOnly({}, job.pipeline), progress);
    const Settled settled = settle(*job.log, first.pipeline, *first.watermarked, progress);
    ExplainCache ofFirst{first, settled};
    inquiry.underFirstDefinition = readingsOf(ofFirst, question.selection, false, progress).value;
}

/// Who was behind the causes, and what the figure should be.
void weighAnswer(Inquiry& inquiry, ExplainCache& cache, const AsOfIndex& asOf, const Progress& progress) {
    const Replay& replay = cache.replay;
    const Question& question = inquiry.answer.question;
    const FigureSelection& selection = question.selection;
    const auto all = cache.populations.get(
        selection, [&] { return Population(*replay.log, eventsOf(replay, cache.settled, selection)); });
    for (const Cause& cause : inquiry.answer.explanation.causes)
        inquiry.profiles.push_back(profileOf(*replay.log, cause, *all, progress));
    inquiry.isBorneOut = isBorneOut(inquiry);
    inquiry.readings = cache.readings.get({selection, inquiry.isBorneOut},
                                          [&] { return readingsOf(cache, selection, inquiry.isBorneOut, progress); });
    inquiry.outlook = *cache.outlooks.get({selection, replay.end()},
                                          [&] { return outlookOf(replay, asOf, selection, replay.end(), progress); });
    if (!replay.incidents().empty() && inquiry.figureToUse())
        weighHistory(inquiry, cache, progress);
    if (question.to && inquiry.figureToUse() && inquiry.answer.explanation.after != inquiry.answer.settled)
        inquiry.rest = explain(cache, {selection, question.consumer, *question.to, std::nullopt}, progress).causes;
}

Inquiry withAmounts(Inquiry inquiry, ExplainCache& cache, const Progress& progress) {
    ExplainResult& answer = inquiry.answer;
    const FigureSelection& selection = answer.question.selection;
    answer.explanation = explain(cache, answer.question, progress, Depth::Amounts);
    if (inquiry.match)
        inquiry.shown = shownFigureOf(*inquiry.match, answer, "", cache.replay, cache.settled, progress);
    inquiry.currency = currencyOf(inquiry, cache.replay);
    if (!answer.question.to) {
        answer.settled = answer.explanation.after;
        inquiry.readings =
            cache.readings.get({selection, false}, [&] { return readingsOf(cache, selection, false, progress); });
    }
    return inquiry;
}

} // namespace

bool canBeMoney(const PipelineSettings& pipeline, const FigureSelection& selection) {
    if (!selection.figure)
        return false;
    const FigureSpec& figure = pipeline.figures[*selection.figure];
    const auto isAmount = [&pipeline](const FigureSpec& side) {
        return resolveSide(side, pipeline.figures).traits().input == FigureInput::Number;
    };
    return figure.sides.empty() ? figure.traits().input == FigureInput::Number
                                : figure.factor == 1 && isAmount(figure.sides[0]) && !isAmount(figure.sides[1]);
}

Agreement agreementOf(const Match* match, const ExplainResult* answer) {
    if (answer && answer->saw && !answer->showsWhatWasSeen() &&
        !(match && match->shows(*answer->saw, answer->question.selection)))
        return Agreement::NumberNeverShown;
    if (match && match->verdict() != Verdict::Matches)
        return match->verdict() == Verdict::Differs ? Agreement::ExportsDiffer : Agreement::TooLittleEvidence;
    if (match || !answer || !answer->saw)
        return match ? Agreement::OnExports : Agreement::NotChecked;
    return answer->sawMayBeChance ? Agreement::TooLittleEvidence : Agreement::OnOneNumber;
}

Inquiry inquire(ExplainCache& cache, const AsOfIndex& asOf, ExplainRequest request, std::shared_ptr<const Match> match,
                const std::vector<Finding>& findings, const Progress& progress,
                const std::function<void(Inquiry)>& showAmounts) {
    const Replay& replay = cache.replay;
    Inquiry inquiry{.match = std::move(match)};
    if (request.anywhere && !request.saw)
        request = biggestChangeIn(inquiry.match.get(), cache, progress);
    const bool startIsOpen = request.startsAtSighting;
    const SeenNumberSearch search = placeSeenNumber(request, replay, cache.settled, inquiry.match.get(), progress);
    inquiry.isAdrift = search.isAdrift;
    request.startsAtSighting = request.startsAtSighting && !search.isAdrift;
    if (inquiry.match && !search.isAdrift)
        takeExportsMoments(request, startIsOpen, *inquiry.match, replay);
    inquiry.answer = answer(cache, asOf, request, progress, [&](const ExplainResult& sighted) {
        inquiry.answer = sighted;
        if (showAmounts && request.column.empty() && inquiry.agreement() != Agreement::NumberNeverShown)
            showAmounts(withAmounts(inquiry, cache, progress));
    });
    inquiry.answer.sawMayBeChance = search.mayBeChance;
    const FigureSelection& selection = inquiry.answer.question.selection;
    if (inquiry.agreement() == Agreement::NumberNeverShown) {
        inquiry.isSummedDistinct = !inquiry.isAdrift && addsUpTo(replay, selection, *request.saw, progress);
        if (!inquiry.isSummedDistinct)
            inquiry.origins = originsOf(replay, request, progress);
    }
    if (inquiry.match && !inquiry.isAdrift)
        inquiry.shown = shownFigureOf(*inquiry.match, inquiry.answer, request.column, replay, cache.settled, progress);
    if (!request.column.empty() && !inquiry.shown)
        throw Error("the exports do not show " + inQuotes(request.column) + " there");
    if (!inquiry.isAdrift)
        inquiry.currency = currencyOf(inquiry, replay);
    if (!inquiry.isReplayed()) {
        inquiry.answer.explanation = {};
        inquiry.answer.parts.clear();
        inquiry.answer.sightings.clear();
        return inquiry;
    }
    weighAnswer(inquiry, cache, asOf, progress);
    inquiry.findings = findingsAbout(selection, replay, findings);
    return inquiry;
}

std::vector<ExportCell> differingCells(const Match& match, std::size_t most) {
    std::vector<ExportCell> cells;
    for (const ExportMatch& each : match.exports) {
        for (const MatchedRow& row : each.rows) {
            const auto value = std::ranges::find(row.values, false, &MatchedValue::agrees);
            if (value != row.values.end() && cells.size() < most)
                cells.push_back({&each, &row, static_cast<std::size_t>(value - row.values.begin())});
        }
    }
    return cells;
}

ExplainRequest requestFor(const ExportCell& cell, const Replay& replay) {
    const MatchedFigure& figure = cell.match->figures[cell.figure];
    return {.question = {cell.match->selectionOf(*cell.row, cell.figure),
                         replay.pipeline.consumer,
                         {},
                         cell.match->position},
            .toTime = cell.match->at,
            .column = figure.isGiven ? "" : figure.column};
}

ExplainRequest requestFor(const FigureChange& change) {
    return {.question = change.question,
            .fromTime = change.fromTime,
            .toTime = change.toTime,
            .column = change.isReplayed ? "" : change.column};
}

void hideKeys(Inquiry& inquiry, const std::function<KeyId(KeyId)>& maskedKey) {
    FigureSelection& selection = inquiry.answer.question.selection;
    if (selection.key)
        selection.key = maskedKey(*selection.key);
    if (selection.group) {
        KeyGroup hidden{"some keys", selection.group->keys};
        std::ranges::transform(hidden.keys, hidden.keys.begin(), maskedKey);
        std::ranges::sort(hidden.keys);
        selection.group = std::make_shared<const KeyGroup>(std::move(hidden));
    }
    for (Cause& cause : inquiry.answer.explanation.causes) {
        for (WindowShare& share : cause.windows)
            share.key = maskedKey(share.key);
    }
    for (CauseProfile& profile : inquiry.profiles)
        profile.pattern.reset();
    if (inquiry.shown)
        inquiry.shown->column.clear();
    inquiry.origins.clear();
    inquiry.findings.clear();
}

std::vector<Finding> findingsAbout(const FigureSelection& selection, const Replay& replay,
                                   const std::vector<Finding>& findings) {
    std::vector<Finding> bearing;
    std::ranges::copy_if(findings, std::back_inserter(bearing),
                         [&](const Finding& finding) { return bearsOn(finding, replay, selection); });
    return bearing;
}

} // namespace tideline
