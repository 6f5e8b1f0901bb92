#pragma once

#include "core/analysis/tune/rehearsal.h"
#include "core/analysis/tune/sweep.h"
#include "core/report/format/text_table.h"
#include "core/report/format/words.h"
#include "core/report/text/requirement_text.h"

namespace tideline {

/// A sweep judged against its target, and its sentences and tables.
struct SweepNarrator {
    /// `pipeline` is in force. It differs from the sweep's in delay, grace and idle timeout at most.
    SweepNarrator(std::shared_ptr<const Sweep> swept, const PipelineSettings& pipeline);

    /// What is weighed: a figure's name, or "events".
    std::string noun() const;

    /// Names the recommended setting, or says that there is none.
    std::string headline() const;
    /// How much room it has, or else which limit to relax; and how the setting in force does.
    std::vector<std::string> remarks() const;
    /// A line for each of a cell's facts.
    std::vector<std::string> details(std::size_t cell) const;
    /// "9 windows are below the target, the worst at 98.1%."
    std::string belowTargetText(const SweepCell& cell) const;
    std::string latenessText() const;

    TextTable latenessTable() const;
    /// The verdicts on the recommended setting, the cheapest and the one in force.
    TextTable requirementTable() const;
    /// What is missing, and the marks of the limits that fail.
    std::string cellText(const SweepCell& cell) const;
    /// Delay down and grace across.
    TextTable gridTable() const;
    /// "Missing from revenue in the final figure".
    std::string gridTitle() const;

    /// The setting in force if it meets the limits or none does, and otherwise the recommended one.
    const SweepCell& chosen() const;

    std::shared_ptr<const Sweep> sweep;
    Target target;
    SweepChoice choice;
    std::optional<std::size_t> current;
    /// Null if the sweep has not measured the setting in force, and is then of no use for it.
    const SweepCell* inForce = nullptr;
    TimeWriter times;
    /// For those who show them beside the sweep.
    std::shared_ptr<const Rehearsals> rehearsals;

private:
    std::string roomText() const;
    std::string relaxationsText() const;
};

/// A row for each, with its verdict on each limit.
TextTable rehearsalTable(const Rehearsals& rehearsals);
/// For each that fails or could not be replayed: why, and what would survive it.
std::vector<std::string> rehearsalRemarks(const Rehearsals& rehearsals, bool withFailures);
bool allPass(const Rehearsals& rehearsals);
/// It starts with PASS, FAIL or NO VERDICT.
std::string verdictText(const Rehearsals& rehearsals);

/// What `tideline sweep` prints.
std::string sweepText(const SweepNarrator& words);
std::string sweepJson(const SweepNarrator& words);
std::string rehearsalsText(const Rehearsals& rehearsals);
std::string rehearsalsJson(const Rehearsals& rehearsals);

} // namespace tideline
