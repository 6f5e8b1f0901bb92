#include "ui/forms/incident_form.h"

#include "core/report/text/incident_text.h"
#include "core/settings/engines.h"
#include "core/settings/setting_table.h"
#include "ui/widgets/qt_text.h"
#include "ui/widgets/widgets.h"

#include <QCheckBox>
#include <QDialog>
#include <QDialogButtonBox>
#include <QFormLayout>
#include <QLineEdit>
#include <QPushButton>
#include <QRegularExpression>

namespace tideline::ui {
namespace {

/// The playhead as a time in the report zone, unless only a number or an offset tells where it is.
std::string playheadText(const Workspace& workspace) {
    const ReplaySnapshot& now = *workspace.snapshot();
    const std::uint32_t rows = workspace.position().rows;
    if (rows == 0)
        return "start";
    const Instant time =
        std::max(now.log.arrivalTime[Row{rows - 1}], floorTo(workspace.playhead.time(), std::chrono::seconds(1)));
    const std::string local = now.times.isoDate(time) + " " + now.times.clock(time);
    const LogMoment read = parseMoment(local, now.log, now.pipeline.reportZone, time);
    return read == LogMoment{rows, time} ? local : "#" + std::to_string(now.log.eventsAmong(rows));
}

/// One incident, as the fields of --restart or --backfill. It says what they amount to as they are typed.
class IncidentForm : public QDialog {
public:
    IncidentForm(Workspace& workspace, bool restarts, std::optional<std::size_t> index, QWidget& parent)
        : QDialog(parent.window()), snapshot_(workspace.document.sharedSnapshot()), restarts_(restarts),
          pipeline_(workspace.document.pipeline()), others_(setting().get(pipeline_)) {
        setAttribute(Qt::WA_DeleteOnClose);
        setWindowTitle(restarts ? tr("Restart the job") : tr("Run a backfill"));
        setMinimumWidth(64 * fontMetrics().horizontalAdvance('0'));
        askAll(parseAssignments(index ? others_.at(*index) : "at=" + playheadText(workspace)));
        outcome_->setMinimumHeight(3 * fontMetrics().height());
        form_->addRow(outcome_);
        form_->addRow(buttons_);
        if (index) {
            others_.erase(others_.begin() + static_cast<std::ptrdiff_t>(*index));
            connect(buttons_->addButton(tr("Remove"), QDialogButtonBox::ResetRole), &QPushButton::clicked, [this] {
                setting().set(pipeline_, others_);
                accept();
            });
        }
        connect(buttons_, &QDialogButtonBox::rejected, this, &QDialog::reject);
        connect(buttons_, &QDialogButtonBox::accepted, this, &QDialog::accept);
        connect(this, &QDialog::accepted,
                [this, &open = workspace.document] { open.edit(open.scenario().source, pipeline_); });
        check();
    }

private:
    const Setting<PipelineSettings>& setting() const {
        return *findSetting<PipelineSettings>(restarts_ ? "restart" : "backfill");
    }

    void askAll(Assignments old) {
        const auto ask = [&](const std::string& name, const QString& label, const QString& hint, bool shown) {
            auto* field = new QLineEdit(qs(name == "changes"    ? toString(old)
                                           : valueIn(old, name) ? *valueIn(old, name)
                                                                : ""));
            // A range that a fit found goes, since the user now says when it was.
            std::erase_if(old, [&](auto& each) {
                return each.first == name || each.first == "earliest" || each.first == "latest";
            });
            field->setObjectName(qs(name));
            field->setAccessibleName(label);
            field->setPlaceholderText(hint);
            form_->addRow(label, field);
            form_->setRowVisible(field, shown);
            connect(field, &QLineEdit::textChanged, this, &IncidentForm::check);
        };
        const bool streams = restarts_ && pipeline_.engine != Engine::Batch;
        ask("at", tr("At"), tr("an arrival time, or #5 for after the fifth event"), true);
        ask("from", tr("Windows from"), tr("the first one"), !restarts_);
        ask("to", tr("Up to"), tr("no end"), !restarts_);
        ask("checkpoint", tr("Checkpoint"), tr("an earlier time, to read on from there"), streams);
        lost_->setChecked(std::erase(old, Assignments::value_type("state", "lost")) > 0);
        form_->addRow(tr("State"), lost_);
        form_->setRowVisible(lost_, streams);
        connect(lost_, &QCheckBox::toggled, this, &IncidentForm::check);
        ask("skip-to", tr("Down until"), tr("a later time, to skip what comes before it"), restarts_);
        ask("changes", tr("Changed settings"), streams ? tr("such as delay=30s") : tr("such as lookback=7d"),
            restarts_);
    }

    /// Gives its place among the others, which stay in order.
    std::size_t addToPipeline() {
        std::string text = lost_->isChecked() ? ",state=lost" : "";
        for (const QLineEdit* field : findChildren<QLineEdit*>()) {
            const std::string name = field->objectName().toStdString();
            if (const std::string value = field->text().trimmed().toStdString(); !value.empty() || name == "at")
                text += "," + (name == "changes" ? value : toString(Assignments{{name, value}}));
        }
        const auto momentOf = [&log = snapshot_->log, this](const std::string& fields) {
            return parseMoment(*valueIn(parseAssignments(fields), "at"), log, pipeline_.reportZone,
                               log.arrivalSpan().start);
        };
        SettingValue all = others_;
        const auto index =
            std::ranges::count_if(all, [&](auto& other) { return momentOf(other) <= momentOf(text.substr(1)); });
        all.insert(all.begin() + index, text.substr(1));
        setting().set(pipeline_, all);
        return static_cast<std::size_t>(index);
    }

    void check() {
        QString problem;
        try {
            const std::size_t index = addToPipeline();
            refuseWhatEngineLacks(pipeline_);
            requireReplayable(snapshot_->log, pipeline_);
            for (const Incident& each : incidentsOf(pipeline_, snapshot_->log)) {
                if (each.restarts() == restarts_ && each.index == index)
                    outcome_->setText(qs(IncidentWriter{pipeline_, snapshot_->log, snapshot_->times}.sentence(each)));
            }
        } catch (const Error& error) { // it names the flag and its fields
            problem = QString(error.what()).remove(QRegularExpression(R"(^--\w+ at=.*?: )"));
            for (const QLineEdit* field : findChildren<QLineEdit*>())
                problem.replace("'" + field->objectName() + "'", "“" + field->accessibleName() + "”");
            outcome_->setText(sentenceOf(Error(problem.replace("add state=lost", "tick “Lost”").toStdString())) + ".");
        }
        setStyleFlag(outcome_, "error", !problem.isEmpty());
        buttons_->button(QDialogButtonBox::Ok)->setEnabled(problem.isEmpty());
    }

    std::shared_ptr<const ReplaySnapshot> snapshot_;
    bool restarts_;
    PipelineSettings pipeline_;
    SettingValue others_;
    QFormLayout* form_ = new QFormLayout(this);
    QCheckBox* lost_ = new QCheckBox(tr("Lost: the job forgets its open windows"));
    QLabel* outcome_ = makeParagraph({}, "", "incidentOutcome");
    QDialogButtonBox* buttons_ = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel);
};

} // namespace

void openIncidentForm(Workspace& workspace, QWidget& parent, bool restarts, std::optional<std::size_t> index) {
    workspace.playback.pause();
    if (workspace.snapshot())
        (new IncidentForm(workspace, restarts, index, parent))->open();
}

} // namespace tideline::ui
