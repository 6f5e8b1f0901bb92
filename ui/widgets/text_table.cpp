#include "ui/widgets/text_table.h"

#include "core/base/error.h"
#include "ui/widgets/qt_text.h"
#include "ui/widgets/theme.h"
#include "ui/widgets/widgets.h"

#include <QHeaderView>

#include <algorithm>
#include <map>
#include <numeric>

namespace tideline::ui {

class TextTableView::Model : public QAbstractTableModel {
public:
    using QAbstractTableModel::QAbstractTableModel;

    /// Gives whether the columns changed.
    bool set(const TextTable& columns, std::size_t count, MakeRow makeRow, Colour colour) {
        const bool otherColumns = columns.header != columns_.header;
        const bool reshaped = otherColumns || static_cast<int>(count) != count_;
        if (reshaped)
            beginResetModel();
        columns_ = columns;
        count_ = static_cast<int>(count);
        makeRow_ = std::move(makeRow);
        colour_ = std::move(colour);
        made_.clear();
        if (reshaped)
            endResetModel();
        return otherColumns;
    }

    Colour ground;

    void refresh() {
        made_.clear();
        if (count_ > 0)
            Q_EMIT dataChanged(index(0, 0), index(count_ - 1, columnCount({}) - 1));
    }

    int rowCount(const QModelIndex& parent) const override { return parent.isValid() ? 0 : count_; }
    int columnCount(const QModelIndex& parent) const override {
        return parent.isValid() ? 0 : static_cast<int>(columns_.header.size());
    }

    QVariant data(const QModelIndex& index, int role) const override {
        const auto row = static_cast<std::size_t>(index.row());
        const auto column = static_cast<std::size_t>(index.column());
        if (role == Qt::DisplayRole)
            return qs(cellsOf(row)[column]);
        if (role == Qt::ToolTipRole && cellsOf(row)[column].size() > 24)
            return "<p>" + escaped(cellsOf(row)[column]) + "</p>";
        if (const QColor colour = role == Qt::ForegroundRole && colour_ ? colour_(row, column) : QColor();
            colour.isValid())
            return colour;
        if (const QColor colour = role == Qt::BackgroundRole && ground ? ground(row, column) : QColor();
            colour.isValid())
            return colour;
        return role == Qt::TextAlignmentRole ? alignmentOf(column) : QVariant();
    }

    QVariant headerData(int section, Qt::Orientation orientation, int role) const override {
        const auto column = static_cast<std::size_t>(section);
        if (orientation != Qt::Horizontal || column >= columns_.header.size())
            return {};
        if (role == Qt::DisplayRole)
            return qs(columns_.header[column]);
        return role == Qt::TextAlignmentRole ? alignmentOf(column) : QVariant();
    }

private:
    QVariant alignmentOf(std::size_t column) const {
        return static_cast<int>(Qt::AlignVCenter | (column < columns_.firstNumber ? Qt::AlignLeft : Qt::AlignRight));
    }

    const std::vector<std::string>& cellsOf(std::size_t row) const {
        if (made_.size() > 500)
            made_.clear();
        const auto [entry, isNew] = made_.try_emplace(row);
        try {
            if (isNew)
                entry->second = makeRow_(row);
        } catch (const Error& error) { // ids come from the source file, which may have changed
            entry->second = {error.what()};
        }
        entry->second.resize(columns_.header.size());
        return entry->second;
    }

    TextTable columns_;
    int count_ = 0;
    MakeRow makeRow_;
    Colour colour_;
    mutable std::map<std::size_t, std::vector<std::string>> made_;
};

TextTableView::TextTableView(const QString& name) : model_(new Model(this)) {
    styleTable(*this, name);
    setModel(model_);
    setMinimumSize(120, 60);
}

void TextTableView::setRows(const TextTable& columns, std::size_t count, MakeRow makeRow, Colour colour) {
    if (model_->set(columns, count, std::move(makeRow), std::move(colour)))
        widths_.clear();
    refreshRows();
}

void TextTableView::setTable(const TextTable& table) {
    widths_.clear();
    setRows(table, table.rows.size(), [table](std::size_t row) { return table.rows[row]; });
}

void TextTableView::setGround(Colour ground) {
    model_->ground = std::move(ground);
}

void TextTableView::setLongestCell(int digits) {
    widestCell_ = digits * fontMetrics().horizontalAdvance('0');
    setTextElideMode(Qt::ElideMiddle);
}

void TextTableView::refreshRows() {
    model_->refresh();
    fitColumns();
}

void TextTableView::resizeEvent(QResizeEvent* event) {
    QTableView::resizeEvent(event);
    fitColumns();
}

/// Columns only grow, so that they do not flicker while the playhead moves.
void TextTableView::fitColumns() {
    const int columns = model_->columnCount({});
    widths_.resize(static_cast<std::size_t>(columns));
    const int top = std::max(rowAt(0), 0);
    for (int column = 0; column < columns; ++column) {
        int& width = widths_[static_cast<std::size_t>(column)];
        width = std::max(width, horizontalHeader()->sectionSizeHint(column) + 4);
        for (int row = top; row < std::min(top + 24, model_->rowCount({})); ++row) {
            const int text = fontMetrics().horizontalAdvance(model_->index(row, column).data().toString());
            width = std::max(width, (column == 0 ? text : std::min(text, widestCell_)) + 14);
        }
    }
    const int spare = viewport()->width() - std::accumulate(widths_.begin(), widths_.end(), 0);
    for (int column = 0; column < columns; ++column) {
        const int width = widths_[static_cast<std::size_t>(column)];
        setColumnWidth(column, spare >= 0           ? width + spare / columns
                               : column == elastic_ ? std::max(width + spare, std::min(width / 2, 80))
                                                    : width);
    }
}

} // namespace tideline::ui
