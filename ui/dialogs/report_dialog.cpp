#include "ui/dialogs/report_dialog.h"

#include "core/base/enum_names.h"
#include "core/query/user_input.h"
#include "core/source/write/editing.h"
#include "core/store/staging.h"
#include "ui/export/gif_animation.h"
#include "ui/forms/reply_form.h"
#include "ui/widgets/qt_text.h"
#include "ui/widgets/save_path.h"
#include "ui/widgets/widgets.h"

#include <QApplication>
#include <QButtonGroup>
#include <QCheckBox>
#include <QClipboard>
#include <QComboBox>
#include <QFileDialog>
#include <QFormLayout>
#include <QLineEdit>
#include <QProgressBar>
#include <QPushButton>
#include <QRadioButton>
#include <QRegularExpression>
#include <QSettings>

namespace tideline::ui {
namespace {

QString momentText(const ReplaySnapshot& snapshot, Position position) {
    if (position.rows == 0 || position == snapshot.replay.end())
        return position.rows == 0 ? "start" : "end";
    return QString("#%1").arg(snapshot.log.eventsAmong(position.rows));
}

} // namespace

QString suggestedExportPath(const QString& title, const QString& ending) {
    static const QRegularExpression separators("[^\\w]+", QRegularExpression::UseUnicodePropertiesOption);
    const QString name = title.toLower().split(separators, Qt::SkipEmptyParts).join('-').left(60);
    return QDir(QSettings().value("exportFolder", QDir::currentPath()).toString()).filePath(name + "." + ending);
}

void rememberExportFolder(const QString& path) {
    QSettings().setValue("exportFolder", QFileInfo(path).absolutePath());
}

ReportDialog::ReportDialog(Product product, ExportRequest order, const QString& complaintProblem, QWidget* parent)
    : Dialog(QStringList{tr("Export a report"), tr("Write the reply"),
                         tr("Export an animation")}[static_cast<int>(product)],
             "exportProblem", parent),
      product_(product), order_(std::move(order)), form_(new QWidget),
      mask_(new QCheckBox(tr("Mask keys and ids, and leave source rows out"))), file_(new QLineEdit) {
    if (product != Product::Reply) // its form is wider
        setMinimumWidth(70 * fontMetrics().horizontalAdvance('0'));
    (new QFormLayout(form_))->setContentsMargins(0, 0, 0, 0);
    if (product == Product::Report)
        addReportRows(complaintProblem);
    if (product == Product::Animation)
        addAnimationRows();
    else
        addFormatRow();
    addRow({}, "maskKeys", mask_);
    addFileRow();

    auto* layout = new QVBoxLayout;
    layout->addWidget(form_);
    layOut(layout);
    if (product == Product::Reply)
        addReplyRows();
    go_ = addButton("export", tr("Export"), [this] { accept(); });
    go_->setDefault(true);
    suggestName();

    connect(this, &QDialog::rejected, &frameTimer_, &QTimer::stop);
    connect(mask_, &QCheckBox::toggled, this, &ReportDialog::suggestName);
    connect(&frameTimer_, &QTimer::timeout, this, [this] { attempt([this] { addFrame(); }); });
}

ReportDialog::~ReportDialog() = default;

void ReportDialog::addRow(const QString& label, const char* name, QWidget* field) {
    field->setObjectName(name);
    field->setAccessibleName(label);
    static_cast<QFormLayout*>(form_->layout())->addRow(label, field);
}

void ReportDialog::addReportRows(const QString& complaintProblem) {
    const bool isLesson = !order_.scenario.stops.empty();
    const std::array<std::pair<QString, QString>, 4> kinds{{
        {isLesson ? tr("Lesson") : tr("Scenario report"),
         isLesson ? tr("The stops, and the figures behind them. As HTML it asks its questions and plays.")
                  : tr("The promise, the policies, figures and findings. As HTML it also plays.")},
        {tr("Complaint answer"),
         complaintProblem.isEmpty() ? tr("The Explain page's question, answered on one page.") : complaintProblem},
        {tr("Design record"), tr("The verdict on the setting in force, its rehearsals, and lines to sign.")},
        {tr("Worksheet"), tr("The lesson’s questions for a class to fill in, with the answers at the end.")},
    }};
    kinds_ = new QButtonGroup(this);
    auto* list = new QWidget;
    auto* layout = new QVBoxLayout(list);
    layout->setContentsMargins(0, 0, 0, 0);
    layout->setSpacing(2);
    for (const auto& [name, description] : kinds) {
        auto* button = new QRadioButton(name);
        const auto kind = static_cast<ReportKind>(kinds_->buttons().size());
        button->setObjectName(qs(nameOf(kind)) + "Kind");
        button->setEnabled(kind != ReportKind::Complaint || complaintProblem.isEmpty());
        button->setChecked(kind == ReportKind::Scenario || (kind == order_.kind && button->isEnabled()));
        kinds_->addButton(button, static_cast<int>(kind));
        QLabel* label = makeLabel(description, "muted");
        label->setContentsMargins(21, 0, 0, 6);
        label->setWordWrap(!button->isEnabled());
        layout->addWidget(button);
        layout->addWidget(label);
    }
    addRow(tr("Report"), "reportKind", list);
    if (isLesson) {
        auto* title = new QLineEdit(order_.scenario.title == untitledScenario ? QString() : qs(order_.scenario.title));
        title->setPlaceholderText(tr("What the lesson is about"));
        addRow(tr("Title"), "lessonTitle", title);
        connect(title, &QLineEdit::textChanged, this,
                [this](const QString& text) { order_.scenario.title = text.trimmed().toStdString(); });
    }
    connect(kinds_, &QButtonGroup::idClicked, this, [this](int kind) {
        if (static_cast<ReportKind>(kind) == ReportKind::Worksheet)
            format_->setCurrentIndex(static_cast<int>(Format::Pdf));
        suggestName();
    });
}

void ReportDialog::addReplyRows() {
    auto* reply = new ReplyForm(*order_.inquiry, order_.snapshot->replay, order_.scenario.complaint);
    static_cast<QFormLayout*>(form_->layout())->insertRow(0, reply);
    QPushButton* copy = addButton("copyReply", tr("Copy as text"),
                                  [reply] { QApplication::clipboard()->setText(qs(reply->writer().plainText())); });
    connect(copy, &QPushButton::clicked, this, [copy] { copy->setText(tr("Copied")); });
    connect(mask_, &QCheckBox::toggled, copy, &QWidget::setDisabled);  // the text names its key
    connect(mask_, &QCheckBox::toggled, reply, &QWidget::setDisabled); // and so may the user's own words
    connect(reply, &ReplyForm::edited, this, [this, copy, reply] {
        order_.scenario.complaint = reply->complaint();
        copy->setText(tr("Copy as text"));
    });
    order_.scenario.title = reply->writer().title();
    reply->setFocus();
}

void ReportDialog::addFormatRow() {
    const bool isForPaper = product_ == Product::Reply || order_.kind == ReportKind::Design;
    format_ = new QComboBox;
    format_->addItems({tr("HTML, one file"), tr("PDF"), tr("Markdown, with a folder of images")});
    format_->setCurrentIndex(static_cast<int>(isForPaper ? Format::Pdf : Format::Html));
    addRow(tr("Format"), "reportFormat", format_);
    connect(format_, &QComboBox::currentIndexChanged, this, &ReportDialog::suggestName);
    appendix_ = new QCheckBox(tr("Add the appendix for engineers, with the events, their ids and the log's path"));
    addRow({}, "withAppendix", appendix_);
    if (const QAbstractButton* complaint = kinds_ ? kinds_->button(static_cast<int>(ReportKind::Complaint)) : nullptr) {
        appendix_->setEnabled(complaint->isChecked());
        connect(complaint, &QAbstractButton::toggled, appendix_, &QWidget::setEnabled);
    }
}

void ReportDialog::addAnimationRows() {
    from_ = new QLineEdit(momentText(*order_.snapshot, order_.from));
    to_ = new QLineEdit(momentText(*order_.snapshot, order_.to));
    addRow(tr("From"), "animationFrom", from_);
    addRow(tr("To"), "animationTo", to_);
    QLabel* hint =
        makeLabel(tr("An arrival time, start, end, or #3 for the third event.\nUp to %1 events play one by one.")
                      .arg(GifAnimation::maxSteps),
                  "muted");
    addRow({}, "animationHint", hint);
}

void ReportDialog::addFileRow() {
    auto* row = new QWidget;
    auto* layout = new QHBoxLayout(row);
    auto* button = new QPushButton(tr("Browse…"));
    button->setAutoDefault(false);
    file_->setObjectName("exportFile");
    file_->setAccessibleName(tr("File"));
    layout->setContentsMargins(0, 0, 0, 0);
    layout->addWidget(file_, 1);
    layout->addWidget(button);
    addRow(tr("File"), "exportFileRow", row);
    connect(button, &QPushButton::clicked, this, &ReportDialog::browse);
}

QString ReportDialog::ending() const {
    return qs(nameOf(format_ ? static_cast<Format>(format_->currentIndex()) : Format::Gif));
}

void ReportDialog::suggestName() {
    if (file_->isModified()) {
        const QFileInfo typed(file_->text());
        file_->setText(typed.dir().filePath(typed.completeBaseName() + "." + ending()));
        file_->setModified(true);
        return;
    }
    // A title could give away what the mask hides.
    const QString title = mask_->isChecked() ? tr("masked") : qs(order_.scenario.title);
    file_->setText(suggestedExportPath(title.left(48) + " " +
                                           (kinds_                       ? kinds_->checkedButton()->text()
                                            : product_ == Product::Reply ? tr("reply")
                                                                         : tr("replay")),
                                       ending()));
}

void ReportDialog::browse() {
    const QString path = QFileDialog::getSaveFileName(this, windowTitle(), file_->text(), "*." + ending());
    if (path.isEmpty())
        return;
    confirmed_ = path;
    file_->setText(path);
    file_->setModified(true);
}

ExportRequest ReportDialog::completedOrder() const {
    ExportRequest order = order_;
    order.path = path_.toStdString();
    order.masked = mask_->isChecked();
    order.withAppendix = appendix_ && appendix_->isChecked();
    if (kinds_)
        order.kind = static_cast<ReportKind>(kinds_->checkedId());
    if (product_ != Product::Animation)
        return order;
    const Replay& replay = order.snapshot->replay;
    order.from = parseMoment(from_->text().toStdString(), replay, replay.timeOf(order_.from)).first;
    order.to = parseMoment(to_->text().toStdString(), replay, replay.timeOf(order_.to)).first;
    return order;
}

void ReportDialog::accept() {
    if (!go_->isEnabled())
        return;
    path_ = file_->text().trimmed();
    if (path_.isEmpty())
        throw Error("name a file");
    if (!path_.endsWith("." + ending(), Qt::CaseInsensitive))
        path_ += "." + ending();
    if (path_ != confirmed_ && !mayReplace(this, windowTitle(), path_))
        return;
    const auto prepare = [this, order = completedOrder()](const Progress& progress) -> JobRunner::Delivery {
        return [this, job = std::make_shared<ExportJob>(order, progress)] { attempt([&] { draw(job); }); };
    };
    Dialog::showProblem({});
    setBusy(true);
    startJob(prepare);
}

void ReportDialog::draw(const std::shared_ptr<ExportJob>& job) {
    progressBar()->show();
    if (product_ != Product::Animation) {
        job->draw();
        write([job] { job->write(); });
    } else {
        animation_ = std::make_unique<GifAnimation>(job->scene(), job->order().from, job->order().to);
        frameTimer_.start();
    }
}

void ReportDialog::addFrame() {
    animation_->addFrame();
    progressBar()->setValue(static_cast<int>(100 * animation_->framesDone() / animation_->frames()));
    if (animation_->framesDone() < animation_->frames())
        return;
    frameTimer_.stop();
    write([path = path_.toStdString(), gif = animation_->finish()] { replaceFile(path, gif); });
}

void ReportDialog::write(const std::function<void()>& save) {
    startJob([this, save](const Progress&) -> JobRunner::Delivery {
        save();
        return [this] {
            rememberExportFolder(path_);
            Q_EMIT exported(path_);
            QDialog::accept();
        };
    });
}

void ReportDialog::setBusy(bool busy) {
    frameTimer_.stop();
    animation_.reset();
    form_->setEnabled(!busy);
    go_->setEnabled(!busy);
    progressBar()->setValue(0);
    progressBar()->setVisible(busy);
}

void ReportDialog::showProblem(const QString& problem) {
    setBusy(false);
    Dialog::showProblem(tr("%1. Nothing was written.").arg(problem));
}

} // namespace tideline::ui
