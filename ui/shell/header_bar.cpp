#include "ui/shell/header_bar.h"

#include "core/report/text/summary.h"
#include "ui/panels/progress_row.h"
#include "ui/widgets/qt_text.h"
#include "ui/widgets/widgets.h"

#include <QBoxLayout>
#include <QPushButton>
#include <QTabBar>

namespace tideline::ui {

HeaderBar::HeaderBar(Workspace& workspace)
    : workspace_(workspace), row_(new QHBoxLayout(this)), pageTabs_(new QTabBar),
      title_(new ElidedLabel("title", Qt::AlignLeft)), remark_(makeParagraph({}, "muted", "remark")),
      facts_(makeLinkButton({}, tr("What was read and how, and the delays"))) {
    setObjectName("bar");
    title_->setObjectName("documentTitle");
    remark_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    setStyleFlag(remark_, "remark", true);
    remark_->hide();
    facts_->setObjectName("facts");
    auto* titles = new QVBoxLayout;
    titles->setSpacing(0);
    titles->addWidget(title_);
    titles->addWidget(remark_);

    row_->setContentsMargins(18, 4, 12, 4);
    row_->addWidget(makeLabel("Tideline", "brand"));
    row_->addSpacing(18);
    pageTabs_->setObjectName("pages");
    pageTabs_->setAccessibleName(tr("Pages"));
    pageTabs_->setDrawBase(false);
    pageTabs_->setUsesScrollButtons(false);
    pageTabs_->setFont(scaledFont(font(), 1.1));
    row_->addWidget(pageTabs_);
    row_->addSpacing(10);
    row_->addLayout(titles, 1);
    row_->addWidget(makeProgressRow(workspace.document.jobs(), [&workspace] { workspace.document.cancel(); }));
    row_->addWidget(facts_);

    remarkTimer_.setSingleShot(true);
    remarkTimer_.setInterval(6000);
    Document& document = workspace.document;
    connect(&remarkTimer_, &QTimer::timeout, this, &HeaderBar::showDocument);
    connect(facts_, &QPushButton::clicked, this, &HeaderBar::logDetailsWanted);
    connect(&document, &Document::scenarioChanged, this, &HeaderBar::showDocument);
    connect(&workspace, &Workspace::snapshotChanged, this, &HeaderBar::showDocument);
    connect(&workspace, &Workspace::remark, this, [this](const QString& text) {
        remark_->setText(text);
        remark_->setToolTip("<p>" + text.toHtmlEscaped() + "</p>");
        title_->hide();
        remark_->show();
        remarkTimer_.start();
    });
}

QPushButton* HeaderBar::addButton(const QString& text) {
    auto* button = new QPushButton(text);
    button->setFocusPolicy(Qt::TabFocus);
    row_->addWidget(button);
    return button;
}

void HeaderBar::showOnlyOpen(bool only) {
    pageTabs_->setVisible(!only);
    for (QPushButton* button : findChildren<QPushButton*>(Qt::FindDirectChildrenOnly))
        button->setVisible(!only || button->property("primary").toBool());
}

void HeaderBar::showDocument() {
    const ReplaySnapshot* snapshot = workspace_.snapshot();
    if (!snapshot)
        return;
    const Document& document = workspace_.document;
    const ReadReport& report = snapshot->log.report;
    title_->setText(document.title());
    const std::string& description = document.scenario().description;
    title_->setToolTip("<p>" + escaped(description.empty() ? rolesText(report) : description) + "</p>");
    remark_->setVisible(remarkTimer_.isActive());
    title_->setVisible(!remarkTimer_.isActive());
    QStringList facts{qs(counted(snapshot->log.events(), "event"))};
    if (const std::size_t faults = snapshot->origin.source.faults.size(); faults > 0)
        facts.append(qs(counted(faults, "injected fault")));
    if (const std::size_t edits = snapshot->origin.source.edits.size(); edits > 0)
        facts.append(qs(counted(edits, "edit")));
    if (report.arrivalAssumed)
        facts.append(tr("arrival assumed"));
    if (report.filteredOut > 0)
        facts.append(tr("%1 filtered out").arg(qs(grouped(report.filteredOut))));
    if (!report.unreadable.empty())
        facts.append(qs(counted(report.unreadable.size(), "unreadable row")));
    if (!report.notes.empty())
        facts.append(qs(counted(report.notes.size(), "note")));
    setStyleFlag(facts_, "invalid", !report.unreadable.empty());
    facts_->setText(facts.join(" · "));
}

} // namespace tideline::ui
