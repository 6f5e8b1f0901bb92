#pragma once

#include "core/analysis/explain/explain_request.h"
#include "core/analysis/explain/pattern.h"
#include "core/analysis/findings/findings.h"
#include "core/analysis/match/locate.h"
#include "core/analysis/match/match_exports.h"
#include "core/analysis/match/settled_readings.h"
#include "core/analysis/match/shown_figure.h"

namespace tideline {

/// How far production's own evidence bears a replay out.
enum class Agreement : std::uint8_t {
    NotChecked,
    OnExports,
    OnOneNumber,
    ExportsDiffer,
    NumberNeverShown,
    TooLittleEvidence
};
constexpr auto namesOf(Agreement) {
    return std::to_array<std::string_view>({"not-checked", "matches-exports", "matches-one-number", "exports-differ",
                                            "number-never-shown", "too-little-evidence"});
}
constexpr bool isConfirmed(Agreement agreement) {
    return agreement == Agreement::OnExports || agreement == Agreement::OnOneNumber;
}

/// Whether the figure is an amount, or an amount for each of something, so that it can have a currency.
bool canBeMoney(const PipelineSettings& pipeline, const FigureSelection& selection);

/// Either may be null.
Agreement agreementOf(const Match* match, const ExplainResult* answer);

/// An answer with all that says how far to trust it, and who was behind it.
struct Inquiry {
    ExplainResult answer;
    /// Null if there are no exports.
    std::shared_ptr<const Match> match;
    /// Nothing unless an export shows the figure at one of the two moments.
    std::optional<ShownFigure> shown;
    /// Production's own values for this very figure are the replay's, beyond chance.
    bool isBorneOut = false;
    /// Null unless isReplayed().
    std::shared_ptr<const SettledReadings> readings;
    /// As of the log's end.
    ChangeOutlook outlook;
    /// For each cause.
    std::vector<CauseProfile> profiles;
    /// From the second moment on to the settled answer, if there is a figure to use.
    std::vector<Cause> rest;
    /// If an incident has left the figure wrong at the log's end: all the periods of the report that it has left so.
    std::optional<Span> needsBackfill;
    /// If a deploy changed what the figure means: its value under the first definition, with each retry counted once.
    std::optional<Decimal> underFirstDefinition;
    /// Those that concern the figure's own events, or the whole log.
    std::vector<Finding> findings;
    /// As the exports or the log write the figure's amounts.
    std::string currency;

    // Where the replay never gives the number that was seen.
    std::vector<NumberOrigin> origins;
    /// It is what the windows' distinct counts add up to.
    bool isSummedDistinct = false;
    /// Nothing said which figure was meant, so the answer is about none.
    bool isAdrift = false;

    Agreement agreement() const { return isAdrift ? Agreement::NumberNeverShown : agreementOf(match.get(), &answer); }
    /// Whether the replay has anything to say about the figure.
    bool isReplayed() const { return !isAdrift && (!shown || shown->isReplayed); }
    /// The settled value with each retry counted once. Nothing unless it is borne out, and certain.
    std::optional<Decimal> figureToUse() const {
        return isBorneOut && readings->isCertain() ? readings->value : std::nullopt;
    }
};

/// One value of an export. It points into a Match.
struct ExportCell {
    const ExportMatch* match = nullptr;
    const MatchedRow* row = nullptr;
    std::size_t figure = 0;
};

/// For each row that differs, up to `most`: its first value that does.
std::vector<ExportCell> differingCells(const Match& match, std::size_t most);
/// How it came to that value, and how a number came to change.
ExplainRequest requestFor(const ExportCell& cell, const Replay& replay);
ExplainRequest requestFor(const FigureChange& change);

/// `findings` are all of the replay's. `showAmounts` may be called first, with enough for a headline and a waterfall.
/// Throws Error.
Inquiry inquire(ExplainCache& cache, const AsOfIndex& asOf, ExplainRequest request, std::shared_ptr<const Match> match,
                const std::vector<Finding>& findings, const Progress& progress,
                const std::function<void(Inquiry)>& showAmounts = {});

/// Fits it to a masked copy of its log, and takes out all text that came from the log or the exports.
void hideKeys(Inquiry& inquiry, const std::function<KeyId(KeyId)>& maskedKey);

std::vector<Finding> findingsAbout(const FigureSelection& selection, const Replay& replay,
                                   const std::vector<Finding>& findings);

} // namespace tideline
