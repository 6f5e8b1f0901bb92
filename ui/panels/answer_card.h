#pragma once

#include "ui/state/explain_controller.h"
#include "ui/widgets/widgets.h"

class QStackedWidget;

namespace tideline {
class ReplyWriter;
}

namespace tideline::ui {

class EvidencePanel;
class FigureTrend;
class Waterfall;

/// One answer: the reply's words, the waterfall, and below it how the figure moved or the events behind a cause.
class AnswerCard : public Card {
    Q_OBJECT
public:
    AnswerCard(Workspace& workspace, ExplainController& controller);

    bool busy() const;

Q_SIGNALS:
    void replyWanted();

private:
    QWidget* makeLowerPart();
    void showAmounts(const Inquiry& inquiry);
    void showAnswer();
    void showTrend(const ReplyWriter& reply);
    void showEvidence(bool shown);
    void showLinks();
    QString warnings() const;
    void watch(const Incident& incident);

    Workspace& workspace_;
    ExplainController& controller_;
    /// What the link plays. If null, it shows a cause's events.
    const Incident* watched_ = nullptr;
    QLabel* headline_;
    QLabel* story_;
    QLabel* advice_;
    QLabel* warnings_;
    QPushButton* reply_;
    Waterfall* waterfall_;
    FigureTrend* trend_;
    EvidencePanel* evidence_;
    QStackedWidget* views_;
    QPushButton* watch_;
    QPushButton* events_;
    QWidget* lower_;
};

} // namespace tideline::ui
