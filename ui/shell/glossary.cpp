#include "ui/shell/menus.h"
#include "ui/widgets/qt_text.h"
#include "ui/widgets/theme.h"
#include "ui/widgets/widgets.h"

#include <QFile>
#include <QMainWindow>
#include <QTextBrowser>
#include <QTextTable>

namespace tideline::ui {

void showGlossary(QMainWindow& window) {
    auto* page = new QTextBrowser;
    page->setObjectName("glossary");
    page->setOpenLinks(false);
    if (QFile file(":/docs/glossary.md"); file.open(QIODevice::ReadOnly))
        page->setMarkdown(QString::fromUtf8(file.readAll()));
    for (QTextFrame* frame : page->document()->rootFrame()->childFrames()) {
        if (auto* table = qobject_cast<QTextTable*>(frame)) {
            QTextTableFormat format = table->format();
            format.setBorderCollapse(true);
            format.setBorderBrush(theme().border);
            format.setCellPadding(5);
            table->setFormat(format);
        }
    }
    openSheet(window, tr("Glossary"), page, window.size() * 0.92);
}

} // namespace tideline::ui
