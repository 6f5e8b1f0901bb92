#pragma once

#include "ui/dialogs/dialog.h"
#include "ui/export/export_job.h"

class QButtonGroup;
class QCheckBox;
class QComboBox;
class QLineEdit;

namespace tideline::ui {

class GifAnimation;

/// Asks what to export and where, then does it with progress. It stays open if that fails, and says why.
class ReportDialog : public Dialog {
    Q_OBJECT
public:
    enum class Product : std::uint8_t { Report, Reply, Animation };

    /// `order` holds what the window shows. A `complaintProblem` says why there is no complaint to answer. A
    /// reply needs the order's `inquiry`.
    ReportDialog(Product product, ExportRequest order, const QString& complaintProblem, QWidget* parent);
    ~ReportDialog() override;

    /// With the reply's words as they are typed.
    const Complaint& complaint() const { return order_.scenario.complaint; }

    /// Throws Error.
    void accept() override;

Q_SIGNALS:
    void exported(const QString& path);

private:
    void addReportRows(const QString& complaintProblem);
    void addReplyRows();
    void addFormatRow();
    void addAnimationRows();
    void addFileRow();
    void addRow(const QString& label, const char* name, QWidget* field);
    QString ending() const;
    void suggestName();
    void browse();
    ExportRequest completedOrder() const;
    void draw(const std::shared_ptr<ExportJob>& job);
    void addFrame();
    void write(const std::function<void()>& save);
    void setBusy(bool busy);
    void showProblem(const QString& problem) override;

    Product product_;
    ExportRequest order_;
    QWidget* form_;
    QButtonGroup* kinds_ = nullptr;
    QComboBox* format_ = nullptr;
    QLineEdit* from_ = nullptr;
    QLineEdit* to_ = nullptr;
    QCheckBox* appendix_ = nullptr;
    QCheckBox* mask_;
    QLineEdit* file_;
    QPushButton* go_ = nullptr;
    /// The file that the user has already agreed to replace.
    QString confirmed_;
    QString path_;
    std::unique_ptr<GifAnimation> animation_;
    QTimer frameTimer_;
};

/// In the folder of the last export, with a name made from `title`.
QString suggestedExportPath(const QString& title, const QString& ending);
void rememberExportFolder(const QString& path);

} // namespace tideline::ui
