#include "ui/panels/text_table_model.h"

#include "ui/state/theme.h"

namespace tideline::ui {

void TextTableModel::setContent(QStringList titles, std::size_t rows, Cell cell, int stressed) {
    beginResetModel();
    titles_ = std::move(titles);
    rows_ = static_cast<int>(rows);
    cell_ = std::move(cell);
    stressed_ = stressed;
    endResetModel();
}

QVariant TextTableModel::data(const QModelIndex& index, int role) const {
    if (role == Qt::DisplayRole)
        return cell_(static_cast<std::size_t>(index.row()), static_cast<std::size_t>(index.column()));
    if (role == Qt::ToolTipRole && data(index, Qt::DisplayRole).toString().size() > 40)
        return "<p>" + data(index, Qt::DisplayRole).toString().toHtmlEscaped().replace(",&quot;", ", &quot;") + "</p>";
    if (role == Qt::BackgroundRole && index.column() < stressed_)
        return theme().tint(theme().accent, 0.08);
    return {};
}

QVariant TextTableModel::headerData(int section, Qt::Orientation orientation, int role) const {
    return orientation == Qt::Horizontal && role == Qt::DisplayRole ? titles_.value(section) : QVariant();
}

} // namespace tideline::ui
