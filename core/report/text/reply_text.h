#pragma once

#include "core/analysis/match/inquiry.h"
#include "core/base/time/time_writer.h"
#include "core/report/format/amount_writer.h"
#include "core/report/text/waterfall_step.h"

namespace tideline {

struct ReplySentence {
    /// As it was worked out, and as it is to be sent. The user may have reworded it, or emptied it.
    std::string original;
    std::string text;
};
using ReplySentences = std::vector<ReplySentence>;

struct ReplyText {
    ReplySentences headline;
    /// Both values with their moments, the causes, and what they leave unexplained.
    ReplySentences story;
    /// The figure to use, or why there is none.
    ReplySentences advice;
    ReplySentences outlook;
    /// How far production's own evidence bears it out.
    ReplySentences check;

    std::array<const ReplySentences*, 5> sections() const { return {&headline, &story, &advice, &outlook, &check}; }
};

std::string paragraphOf(const ReplySentences& sentences);
/// Lets the complaint keep a sentence's text, or a cause's words. Empty words give a cause its usual ones again.
void reword(Complaint& complaint, const ReplySentence& sentence);
void renameCause(Complaint& complaint, CauseKind cause, const std::string& words);

/// An answer in plain words, for someone who has never heard of a watermark. It names no event, user or file.
class ReplyWriter {
public:
    /// Of the complaint it takes the title, the note, the currency and the user's own words.
    ReplyWriter(const Inquiry& inquiry, const Replay& replay, const Complaint& complaint,
                Instant now = std::chrono::floor<Duration>(std::chrono::system_clock::now()));

    std::string title() const;
    /// This and steps() need only the amounts.
    std::string headline() const;
    ReplyText text() const;
    /// All of it, to paste into a message.
    std::string plainText() const;
    /// From the first value to the second. Empty if there are not two to tell.
    std::vector<WaterfallStep> steps() const;

    /// "62 orders arrived late", and its last two words alone.
    std::string label(const Cause& cause) const;
    std::string wordsFor(CauseKind cause) const;
    /// "Monday's export".
    std::string exportName(const ExportMatch& taken) const;
    const AmountWriter& amounts() const { return amounts_; }
    const std::string& currency() const { return currency_; }

private:
    using Lines = std::vector<std::string>;

    // reply_text.cpp
    bool isUntold() const;
    bool endsWithoutRetries() const;
    std::string subject() const;
    std::string clockText(Instant time) const;
    std::string stretchText(Span stretch) const;
    std::string takenText(const ExportMatch& taken) const;
    std::string firstValue() const;
    std::string secondValue() const;
    std::string sentence(const Cause& cause, const CauseProfile& profile) const;
    std::string whenText(const Incident& incident) const;
    bool isLeftOver(const Cause& cause) const;
    std::string background(const Cause& cause) const;
    std::string incidentSentence(const Cause& cause) const;
    std::string retriesLabel() const;
    Lines story() const;
    Lines remainder() const;

    // reply_advice.cpp
    std::string everyEvent() const;
    std::string whyNoFigure() const;
    Lines uncertainties() const;
    Lines advice() const;
    Lines aftermath() const;
    Lines otherStories() const;
    std::string outlook() const;
    Lines check() const;

    const Inquiry& inquiry_;
    const ExplainResult& answer_;
    const Replay& replay_;
    Complaint complaint_;
    Instant now_;

    TimeWriter times_;
    std::string noun_;
    std::string currency_;
    /// The exports at the two moments. Either may be null.
    const ExportMatch* first_;
    const ExportMatch* second_;
    /// As they were shown, where that is known.
    std::optional<Decimal> before_;
    std::optional<Decimal> after_;
    AmountWriter amounts_;
};

} // namespace tideline
