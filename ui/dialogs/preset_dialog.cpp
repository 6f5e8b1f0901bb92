#include "ui/dialogs/preset_dialog.h"

#include "core/base/error.h"
#include "core/base/time/duration_text.h"
#include "core/report/format/words.h"
#include "core/settings/incremental_model.h"
#include "ui/widgets/qt_text.h"
#include "ui/widgets/widgets.h"

#include <QDialogButtonBox>
#include <QFormLayout>
#include <QLineEdit>

namespace tideline::ui {

PresetDialog::PresetDialog(Document& document, QWidget* parent) : QDialog(parent) {
    setObjectName("presetDialog");
    setAttribute(Qt::WA_DeleteOnClose);
    setWindowTitle(tr("A dbt incremental model"));
    setMinimumWidth(460);
    const IncrementalModel now = incrementalModelOf(document.pipeline()).value_or(IncrementalModel());
    auto* form = new QFormLayout(this);
    QLabel* about = makeParagraph(tr("Each run takes the rows from its table's newest event time on, less a lookback. "
                                     "Older rows are never taken."),
                                  "muted");
    form->addRow(about);
    const auto ask = [form](const QString& question, const char* name, Duration value) {
        auto* answer = new QLineEdit(qs(durationText(value)));
        answer->setObjectName(name);
        answer->setAccessibleName(question);
        form->addRow(question, answer);
        return answer;
    };
    const QLineEdit* every = ask(tr("How often does it run?"), "modelEvery", now.every);
    const QLineEdit* lookback = ask(tr("How far does it look back?"), "modelLookback", now.lookback);
    QLabel* problem = makeParagraph({}, "error");
    form->addRow(problem);
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel);
    form->addRow(buttons);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    connect(buttons, &QDialogButtonBox::accepted, this, [this, &document, every, lookback, problem] {
        try {
            PipelineSettings pipeline = document.pipeline();
            IncrementalModel{parseDuration(every->text().toStdString()), parseDuration(lookback->text().toStdString())}
                .applyTo(pipeline);
            validate(pipeline);
            document.edit(document.scenario().source, pipeline);
            accept();
        } catch (const Error& error) {
            problem->setText(sentenceOf(error));
        }
    });
}

} // namespace tideline::ui
