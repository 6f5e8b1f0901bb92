#include "ui/dialogs/preset_dialog.h"

#include "core/base/time/duration_text.h"
#include "core/settings/incremental_model.h"
#include "ui/widgets/qt_text.h"
#include "ui/widgets/widgets.h"

#include <QComboBox>
#include <QFormLayout>
#include <QLineEdit>
#include <QPushButton>

namespace tideline::ui {

PresetDialog::PresetDialog(Document& document, QWidget* parent) : Dialog(tr("A dbt model"), "presetProblem", parent) {
    setObjectName("presetDialog");
    setMinimumWidth(460);
    auto* form = new QFormLayout;
    auto* strategy = new QComboBox;
    strategy->setObjectName("modelStrategy");
    strategy->addItem(tr("An is_incremental() filter"), "dbt-incremental:");
    strategy->addItem(tr("Microbatch, by day"), "dbt-microbatch:batch_size=day,");
    strategy->addItem(tr("Microbatch, by hour"), "dbt-microbatch:batch_size=hour,");
    form->addRow(tr("Strategy"), strategy);
    QLabel* about = makeParagraph({}, "muted");
    form->addRow(about);
    const auto ask = [form](const QString& question, const char* name) {
        auto* answer = new QLineEdit;
        answer->setObjectName(name);
        answer->setAccessibleName(question);
        form->addRow(question, answer);
        return answer;
    };
    QLineEdit* every = ask(tr("How often does it run?"), "modelEvery");
    QLineEdit* lookback = ask(tr("How far does it look back?"), "modelLookback");
    const auto showUsual = [=, now = incrementalModelOf(document.pipeline()).value_or(IncrementalModel())] {
        const QString batch = strategy->currentData().toString().section('=', 1).left(1);
        about->setText(batch.isEmpty()
                           ? tr("Each run takes the rows from its table's newest event time on, less a lookback. "
                                "Older rows are never taken.")
                           : tr("Each run rebuilds the batch that it falls in and the whole batches of its lookback, "
                                "all cut in UTC."));
        every->setText(batch.isEmpty() ? qs(durationText(now.every)) : "1" + batch);
        lookback->setText(batch.isEmpty() ? qs(durationText(now.lookback)) : "1" + batch);
    };
    connect(strategy, &QComboBox::currentIndexChanged, this, showUsual);
    showUsual();
    layOut(form);
    addButton("usePreset", tr("OK"), [=, this, &document] {
        PipelineSettings pipeline = document.pipeline();
        applyPreset(strategy->currentData().toString().toStdString() +
                        toString(Assignments{{"every", every->text().toStdString()},
                                             {"lookback", lookback->text().toStdString()}}),
                    pipeline);
        validate(pipeline);
        document.edit(document.scenario().source, pipeline);
        accept();
    })->setDefault(true);
}

} // namespace tideline::ui
