#include "core/analysis/match/two_reports.h"

#include "core/analysis/explain/explanation.h"
#include "core/analysis/match/match_exports.h"
#include "core/base/error.h"
#include "core/settings/setting_table.h"
#include "core/source/load/log_reader.h"
#include "core/source/published/shown_cells.h"

#include <absl/strings/str_join.h>

namespace tideline {
namespace {

/// The settings that make sense only together, under the name of their step. Those of lateness and history come last.
const std::vector<std::pair<std::string, std::vector<std::string>>>& stepsOfSettings() {
    static const std::vector<std::pair<std::string, std::vector<std::string>>> steps{
        {"clock", {"event-time", "max-ahead"}},
        {"zone", {"report-zone"}},
        {"windows", {"key", "window", "offset", "week-start", "cut-sessions"}},
        {"filter", {"where", "select"}},
        {"repeats", {"dedupe", "record", "version", "deleted"}},
        {"late events",
         {"engine", "delay", "policy", "grace", "after-grace", "late-when", "emit", "recompute-every", "recompute-at",
          "lookback"}},
        {"history", {"restart", "backfill"}}};
    return steps;
}

SettingValue valueOf(const std::string& name, const SourceSettings& source, const PipelineSettings& pipeline) {
    const auto* ofSource = findSetting<SourceSettings>(name);
    return ofSource ? ofSource->get(source) : findSetting<PipelineSettings>(name)->get(pipeline);
}

/// A row's key, and its start on the clock of its own report.
using RowPlace = std::pair<std::string, LocalTime>;

std::map<RowPlace, const MatchedRow*> rowsOf(const ExportMatch& match, const Zone& zone) {
    std::map<RowPlace, const MatchedRow*> rows;
    for (const MatchedRow& row : match.rows) {
        if (!row.isLacking())
            rows[{row.key(), zone.toLocal(row.period.start)}] = &row;
    }
    return rows;
}

bool mayHaveBeenTakenAt(const ExportMatch& match, Instant time) {
    return match.at == time || (match.fittingTimes && match.fittingTimes->contains(time));
}

/// Changes the first report's settings into the second's, and reads the first export's rows off each replay.
class ReportWalk {
public:
    ReportWalk(TwoReports& out, const Known& known, const Complaint& complaint, const Progress& progress)
        : out_(out), known_(known), progress_(progress), first_(out.fits[0].match.exports.front()),
          second_(out.fits[1].match.exports.front()), scenario_{.source = out.fits[0].source,
                                                                .pipelines = {out.fits[0].replay->pipeline},
                                                                .published = {first_.file},
                                                                .complaint = complaint} {
        // A moment that was only fitted must not take the blame for what a setting caused.
        scenario_.published.front().taken = isoTime(mayHaveBeenTakenAt(first_, second_.at) ? second_.at : first_.at);
        for (const MatchedFigure& figure : first_.figures) {
            const FigureSelection& own = figure.selection;
            const std::string name = own.figure ? pipeline().figures[*own.figure].name
                                                : std::string(own.metric ? nameOf(own.metric->kind) : windowsFigure);
            // Under other settings its values no longer tell which figure a column is.
            if (figure.isGiven && figure.column != name)
                scenario_.complaint.columns.push_back(name + "=" + figure.column);
        }
    }

    void walk() {
        pairCells();
        const Fit& goal = out_.fits[1];
        std::optional<TwoReports::Step> pending;
        for (const auto& [name, settings] : stepsOfSettings()) {
            const Scenario before = scenario_;
            for (const std::string& setting : settings) {
                const SettingValue value = valueOf(setting, goal.source, goal.replay->pipeline);
                const SettingValue old = valueOf(setting, before.source, before.pipelines.front());
                setByName(setting, value, scenario_.source, pipeline());
                if (old == value)
                    continue;
                pending = pending.value_or(TwoReports::Step{name});
                for (const auto& [side, own] : {std::pair(0U, old), std::pair(1U, value)})
                    pending->values.at(side) +=
                        (pending->values.at(side).empty() ? "" : ", ") +
                        (own.empty() ? "no " + setting : setting + " " + absl::StrJoin(own, " "));
            }
            if (pending && takeStep(*pending))
                pending.reset();
        }
        if (!mayHaveBeenTakenAt(first_, second_.at) && !mayHaveBeenTakenAt(second_, first_.at)) {
            scenario_.published.front().taken = isoTime(second_.at);
            takeStep({"time of the export", {isoTime(first_.at), isoTime(second_.at)}});
        }
        finish();
    }

private:
    struct Cell {
        RowPlace place;
        std::size_t figure = 0;
        Decimal level;
        Decimal goal;
    };

    PipelineSettings& pipeline() { return scenario_.pipelines.front(); }

    /// Columns go by their names, or else are the only ones.
    std::optional<std::size_t> namesakeOf(std::size_t figure) const {
        for (std::size_t i = 0; i < second_.figures.size(); ++i) {
            if (columnKey(second_.figures[i].column) == columnKey(first_.figures[figure].column))
                return i;
        }
        const auto isAmount = [](const MatchedFigure& each) { return each.places > 0; };
        const auto alike = [&](const MatchedFigure& each) {
            return isAmount(each) == isAmount(first_.figures[figure]);
        };
        if (std::ranges::count_if(first_.figures, alike) != 1 || std::ranges::count_if(second_.figures, alike) != 1)
            return std::nullopt;
        return static_cast<std::size_t>(std::ranges::find_if(second_.figures, alike) - second_.figures.begin());
    }

    void pairCells() {
        const auto others = rowsOf(second_, out_.fits[1].replay->pipeline.reportZone);
        for (const auto& [place, row] : rowsOf(first_, pipeline().reportZone)) {
            const auto other = others.find(place);
            for (std::size_t figure = 0; other != others.end() && figure < first_.figures.size(); ++figure) {
                const std::optional<std::size_t> namesake = namesakeOf(figure);
                if (!namesake || !first_.figures[figure].isGiven || !second_.figures[*namesake].isGiven)
                    continue;
                const MatchedValue& own = row->values[figure];
                const MatchedValue& theirs = other->second->values[*namesake];
                cells_.push_back(
                    {place, figure, own.replayed.value_or(Decimal{}), theirs.replayed.value_or(Decimal{})});
                out_.differences.push_back({place.first,
                                            row->period,
                                            first_.figures[figure].column,
                                            {own.published.value_or(Decimal{}), theirs.published.value_or(Decimal{})}});
            }
        }
        if (cells_.empty())
            throw Error("the two exports have no key, period and figure in common");
    }

    /// False if no job can have these settings, which then join the next step.
    bool takeStep(const TwoReports::Step& step) {
        std::shared_ptr<const Match> match;
        try {
            const auto log =
                std::make_shared<const EventLog>(readTable(known_.table, scenario_.source, pipeline(), progress_));
            match = matchScenario(scenario_, replay(log, pipeline(), progress_, AddedEvents::Keep), progress_);
        } catch (const Error&) { // the settings of each end have been replayed, so only this mix of them is at fault
            return false;
        }
        const auto rows = rowsOf(match->exports.front(), pipeline().reportZone);
        for (std::size_t i = 0; i < cells_.size(); ++i) {
            const auto row = rows.find(cells_[i].place);
            const Decimal level =
                row == rows.end() ? Decimal{} : row->second->values[cells_[i].figure].replayed.value_or(Decimal{});
            out_.differences[i].amounts.push_back(level - std::exchange(cells_[i].level, level));
        }
        out_.steps.push_back(step);
        return true;
    }

    /// All that is left to differ is what the figures add up.
    void finish() {
        const auto figuresOf = [this](std::size_t side) {
            return absl::StrJoin(valueOf("figure", {}, out_.fits.at(side).replay->pipeline), ", ");
        };
        const bool figuresDiffer =
            std::ranges::any_of(cells_, [](const Cell& cell) { return cell.level != cell.goal; });
        if (figuresDiffer)
            out_.steps.push_back({"figure", {figuresOf(0), figuresOf(1)}});
        for (std::size_t i = 0; i < cells_.size(); ++i) {
            TwoReports::Difference& own = out_.differences[i];
            if (figuresDiffer)
                own.amounts.push_back(cells_[i].goal - cells_[i].level);
            own.remainder = own.shown[1] - own.shown[0];
            for (const Decimal amount : own.amounts)
                own.remainder = own.remainder - amount;
        }
        std::erase_if(out_.differences, [](const auto& own) { return own.shown[0] == own.shown[1]; });
        std::ranges::stable_sort(out_.differences, std::greater(),
                                 [](const auto& own) { return magnitudeOf(own.shown[1] - own.shown[0]); });
    }

    TwoReports& out_;
    const Known& known_;
    const Progress& progress_;
    const ExportMatch& first_;
    const ExportMatch& second_;
    Scenario scenario_;
    /// One for each of the differences.
    std::vector<Cell> cells_;
};

} // namespace

TwoReports compareReports(const Known& known, const std::vector<PublishedFile>& files, const Complaint& complaint,
                          const Progress& progress) {
    if (files.size() != 2)
        throw Error("two reports need two exports, one of each");
    TwoReports reports{
        {fitExports(known, {files[0]}, complaint, progress), fitExports(known, {files[1]}, complaint, progress)}};
    if (reports.fits[0].match.isBeyondChance() && reports.fits[1].match.isBeyondChance())
        ReportWalk(reports, known, complaint, progress).walk();
    return reports;
}

} // namespace tideline
