#pragma once

#include "core/analysis/compare/comparison.h"
#include "core/analysis/explain/explain_request.h"
#include "core/analysis/match/match.h"
#include "core/analysis/tune/sweep.h"
#include "core/report/document/report_document.h"

// The reports, and the parts that they share.
namespace tideline {

enum class ReportKind : std::uint8_t { Scenario, Complaint, Design, Worksheet };
constexpr auto namesOf(ReportKind) {
    return std::to_array<std::string_view>({"scenario", "complaint", "design", "worksheet"});
}

struct Inquiry;

/// What a report is about.
struct ReportInput {
    Baseline baseline;
    const AsOfIndex& asOf;
    FigureSelection selection;
    /// The log and the scenario have been through a KeyMask.
    bool masked = false;
    /// The same for another of the scenario's pipelines, for a stop that shows it.
    std::function<ReportInput(std::size_t pipeline)> ofPipeline;
    /// For the parts that show a sweep.
    SweepPlan plan;
    Target target;
    /// Null if the scenario has no exports.
    std::shared_ptr<const Match> match;
    /// The format can play a replay.
    bool plays = false;
};

ReportDocument scenarioReport(const ReportInput& input, const Progress& progress);
/// The stakeholder's page.
ReportDocument complaintReport(const ReportInput& input, const Inquiry& inquiry);
/// The evidence for engineers, with ids and paths. With a `groupBy` column, each cause's events are grouped by it.
void addAppendix(ReportDocument& report, ReportInput input, const Inquiry& inquiry, const std::string& groupBy,
                 const Progress& progress);
ReportDocument designReport(const ReportInput& input, const Progress& progress);

/// Questions on the lesson's stops, or else on the log's late events, with the answers on pages of their own.
ReportDocument worksheet(const ReportInput& input, const Progress& progress);

/// Every step of a short log, or the steps around a long one's first late event, under each of these policies.
void addPlayer(ReportDocument& report, const ReportInput& input, const OptionComparison& policies,
               const Progress& progress);
/// What the app shows at a stop, without its question.
ReportDocument::Step stepOfStop(ReportDocument& report, const ReportInput& input, const Stop& stop,
                                const Progress& progress);
/// What a class sees while it answers the question of that stop.
std::vector<ReportDocument::Exhibit> sceneOfStop(ReportDocument& report, const ReportInput& input, std::size_t index,
                                                 const Progress& progress);
void addLesson(ReportDocument& report, const ReportInput& input, const Progress& progress);
/// The moments at which something happens for the first time.
void addKeyMoments(ReportDocument& report, const ReportInput& input);
/// "Windows of 5 min · The watermark trails by 2 min · Late events: divert".
std::string settingsLine(const Replay& replay);

/// Each other option that is drawn is a whole replay more to hold in memory.
inline constexpr std::uint32_t maxRowsUnderOtherOptions = 2'000'000;

/// Longer tables are cut.
inline constexpr std::size_t maxReportRows = 25;

/// With the scenario's title, or else the log's name. It opens with `check`, or else with what the exports confirm.
ReportDocument newReport(const ReportInput& input, std::string kind, const std::string& check = {});
void addPromise(ReportDocument& report, const ReportInput& input);
void addSettings(ReportDocument& report, const ReportInput& input);
/// Its charts, its table and its remarks.
void addComparison(ReportDocument& report, const std::shared_ptr<const OptionComparison>& comparison);
/// Null for a scenario of one pipeline, and under a mask if they read different events.
std::shared_ptr<const OptionComparison> comparePipelines(const ReportInput& input, const FigureSelection& selection,
                                                         const Progress& progress);
/// What was read, its SHA-256, and the command that gives the same numbers: `command`, the input and all settings.
void addProvenance(ReportDocument& report, const ReportInput& input, const std::string& command,
                   const std::vector<std::string>& flags);

PictureSlot sweepSlot(const ReportInput& input, const Progress& progress);
PictureSlot gapSlot(const ReportInput& input, const Progress& progress);

} // namespace tideline
