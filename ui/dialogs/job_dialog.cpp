#include "ui/dialogs/job_dialog.h"

#include "core/report/text/job_text.h"
#include "ui/widgets/qt_text.h"
#include "ui/widgets/text_table.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QFontDatabase>
#include <QLabel>
#include <QPlainTextEdit>
#include <QPushButton>
#include <absl/strings/str_join.h>

namespace tideline::ui {

JobDialog::JobDialog(Document& document, QWidget* parent) : Dialog(tr("Paste a job"), "jobProblem", parent) {
    resize(1000, 660);
    auto* script = new QPlainTextEdit;
    script->setObjectName("jobScript");
    script->setAccessibleName(tr("The Flink SQL script"));
    script->setPlaceholderText(tr("Paste the job's CREATE TABLE and its INSERT INTO … SELECT. Nothing connects to what "
                                  "it names, and no password is kept."));
    script->setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
    script->setTabChangesFocus(true);
    auto* sinks = new QComboBox;
    sinks->setObjectName("jobSink");
    sinks->setAccessibleName(tr("The query to take"));
    sinks->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    sinks->hide();
    auto* settings = new TextTableView("jobSettings");
    auto* layout = new QVBoxLayout;
    layout->addWidget(script, 1);
    layout->addWidget(sinks, 0, Qt::AlignLeft);
    layout->addWidget(problemLine());
    layout->addWidget(settings, 1);
    layOut(layout);

    const auto withJob = [&document](const FlinkJob& job) {
        std::pair changed(document.scenario().source, document.pipeline());
        job.applyTo(changed.first, changed.second);
        validate(changed.second);
        return changed;
    };
    const auto readJob = [=, &document] {
        JobChoices choices = jobChoicesOf(document.scenario().source, document.pipeline());
        choices.sink = sinks->currentData().toString().toStdString();
        return parseFlinkJob(script->toPlainText().toStdString(), choices);
    };
    const auto offerSinks = [=] {
        const QVariant chosen = sinks->currentData();
        const QSignalBlocker quiet(sinks);
        sinks->clear();
        sinks->hide();
        for (const std::string& sink : sinksOf(script->toPlainText().toStdString()))
            sinks->addItem(
                (allDigits(sink) ? tr("The query on line %1") : tr("The query that writes %1")).arg(qs(sink)),
                qs(sink));
        sinks->setCurrentIndex(std::max(sinks->findData(chosen), 0));
        sinks->setVisible(sinks->count() > 1);
    };
    QPushButton* use = addButton("useJob", tr("Use these settings"), [=, this, &document] {
        const auto [source, pipeline] = withJob(readJob());
        document.edit(source, pipeline);
        accept();
    });
    use->setDefault(true);
    use->setEnabled(false);
    const auto show = [=, this](bool scriptChanged) {
        settings->setTable({});
        use->setEnabled(false);
        attempt([&] {
            if (scriptChanged)
                offerSinks();
            const FlinkJob job = readJob();
            withJob(job);
            settings->setTable(jobTable(job));
            showProblem(qs(absl::StrJoin(job.warnings, " ")));
            use->setEnabled(true);
        });
    };
    connect(script, &QPlainTextEdit::textChanged, this, [show] { show(true); });
    connect(sinks, &QComboBox::currentIndexChanged, this, [show] { show(false); });
}

} // namespace tideline::ui
