#include "ui/panels/match_banner.h"

#include "core/base/text.h"
#include "core/report/format/words.h"
#include "core/report/text/incident_text.h"
#include "core/report/text/match_text.h"
#include "ui/forms/settings_form.h"
#include "ui/widgets/qt_text.h"
#include "ui/widgets/widgets.h"

#include <QBoxLayout>
#include <QDialog>
#include <QPushButton>
#include <absl/strings/str_join.h>

namespace tideline::ui {

namespace {

QString withHistory(QString text, const PipelineSettings& pipeline, const Match* match) {
    if (const QString history = qs(historyText(pipeline)); !history.isEmpty())
        text.replace(", so it matches", QString(", with %1, so it matches").arg(history).replace(" 1 ", " one "));
    if (match && !match->otherStories.empty())
        text += MatchBanner::tr(" Another story fits as well; see the settings that were found.");
    return text;
}

} // namespace

MatchBanner::MatchBanner(Workspace& workspace, ExplainController& controller)
    : workspace_(workspace), controller_(controller), verdict_(makeParagraph({}, "title")),
      settings_(makeParagraph({}, "muted")), exports_(makeLinkButton({})), editSettings_(makeLinkButton({})) {
    setObjectName("matchBanner");
    verdict_->setObjectName("verdict");
    settings_->setObjectName("matchSettings");
    exports_->setObjectName("addExport");
    editSettings_->setObjectName("editMatchSettings");
    auto* lines = new QVBoxLayout;
    lines->setSpacing(1);
    for (QLabel* label : {verdict_, settings_})
        lines->addWidget(label);
    auto* row = new QHBoxLayout(this);
    row->setContentsMargins(18, 9, 12, 9);
    row->addLayout(lines, 1);
    row->addWidget(exports_);
    row->addWidget(editSettings_);
    connect(exports_, &QPushButton::clicked, this, &MatchBanner::exportsWanted);
    connect(editSettings_, &QPushButton::clicked, this, &MatchBanner::showSettings);
    connect(&controller, &ExplainController::changed, this, &MatchBanner::refresh);
    connect(&controller.matches, &MatchController::changed, this, &MatchBanner::refresh);
}

void MatchBanner::refresh() {
    const ReplaySnapshot& snapshot = *workspace_.snapshot();
    const MatchController::Result* listed = controller_.matches.result().get();
    const ExplainController::Result* answered = controller_.result().get();
    const Match* match = listed ? listed->match.get() : nullptr;
    const bool hasExports = !workspace_.document.scenario().published.empty();
    const bool hasNumber = answered && answered->answer().saw;
    const bool numberFails = hasNumber && answered->inquiry.agreement() == Agreement::NumberNeverShown;
    const Agreement agreement =
        numberFails ? Agreement::NumberNeverShown : agreementOf(match, hasNumber ? &answered->answer() : nullptr);
    // A few rows that differ are the answer's business, where the others bear the settings out.
    const bool mostlyHolds = agreement == Agreement::ExportsDiffer && match->isBeyondChance();
    const bool fails = (agreement != Agreement::NotChecked && !isConfirmed(agreement) && !mostlyHolds) ||
                       (listed && !listed->problem.empty());
    QString text = withHistory(qs(agreementText(agreement, match, hasNumber ? answered->answer().saw : std::nullopt)),
                               snapshot.pipeline, match);
    if (const auto stray = match ? match->strayColumns() : std::vector<std::string>(); !stray.empty() && !numberFails)
        text += tr(" They differ in %1. If that comes from elsewhere, ignore it under “Exports”.")
                    .arg(qs(tideline::listed(stray, 3)));
    if (listed && !listed->problem.empty())
        text = tr("Not checked against production. %1.").arg(qs(capitalised(listed->problem)));
    if (hasExports && !listed)
        text = tr("Comparing the replay with the exports…");
    if (fails || isConfirmed(agreement))
        text.prepend(fails ? "✗ " : "✓ ");
    verdict_->setText(text);
    setStyleFlag(this, "confirmed", isConfirmed(agreement) && !fails);
    setStyleFlag(this, "doubted", fails);

    const auto& fit = workspace_.lastFit;
    settings_->setText(
        qs(settingsLine(snapshot.origin.source, snapshot.pipeline, eventNoun(snapshot.log),
                        fit && hasExports && sameSettings(fit->first, snapshot.pipeline) ? &fit->second : nullptr)));
    QStringList details;
    for (std::size_t i = 0; match && i < match->exports.size(); ++i)
        details.append("<p>" + escaped(exportText(match->exports[i], snapshot.replay)) + "</p>");
    setToolTip(details.join(QString()));
    editSettings_->setText(match && match->searchBits > 0 ? tr("The settings that were found…") : tr("Settings…"));
    exports_->setText(hasExports ? tr("Exports…") : tr("Add an export…"));
}

void MatchBanner::showSettings() {
    auto* dialog = new QDialog(this);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setWindowTitle(tr("Settings"));
    auto* columns = new QHBoxLayout;
    Document& document = workspace_.document;
    using Names = std::vector<std::string>;
    const Names timing = document.pipeline().engine == Engine::Batch
                             ? Names{"window", "report-zone", "recompute-every", "recompute-at", "lookback", "emit"}
                             : Names{"window", "report-zone", "delay", "grace", "policy", "emit", "consumer"};
    for (const auto& [title, names] : {std::pair(tr("What is counted"), Names{"event-time", "key", "figure", "select",
                                                                              "id", "dedupe", "record", "deleted"}),
                                       std::pair(tr("When it is counted"), timing)}) {
        auto* card = new Card(title);
        auto* form = new SettingsForm(names, SettingsForm::Labels::Beside);
        card->body()->addWidget(form);
        card->body()->addStretch();
        columns->addWidget(card, 1);
        form->setColumns(document.snapshot()->log.report.columns, document.snapshot()->log.report.roles);
        form->follow(document);
    }
    auto* close = new QPushButton(tr("Close"));
    close->setAutoDefault(false);
    connect(close, &QPushButton::clicked, dialog, &QWidget::close);
    auto* layout = new QVBoxLayout(dialog);
    layout->addLayout(columns);
    if (const auto own = controller_.matches.result(); own && own->match)
        layout->addWidget(makeParagraph(qs(absl::StrJoin(historyLines(*own->match, own->snapshot->replay), "\n"))));
    layout->addWidget(makeLabel(tr("Each change updates the match. Edit ▸ All settings has the rest."), "muted"));
    layout->addWidget(close, 0, Qt::AlignRight);
    dialog->setMinimumWidth(780);
    dialog->show();
}

} // namespace tideline::ui
