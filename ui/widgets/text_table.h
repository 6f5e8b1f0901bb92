#pragma once

#include "core/report/format/text_table.h"

#include <QTableView>

#include <functional>

namespace tideline::ui {

/// Shows a TextTable whose rows are made only when they are in view.
class TextTableView : public QTableView {
public:
    using MakeRow = std::function<std::vector<std::string>(std::size_t row)>;
    /// An invalid colour leaves the text as it is.
    using Colour = std::function<QColor(std::size_t row, std::size_t column)>;

    explicit TextTableView(const QString& name);

    /// Keeps the selection and the scroll position if the shape is the same.
    void setRows(const TextTable& columns, std::size_t count, MakeRow makeRow, Colour colour = {});
    void setTable(const TextTable& table);
    /// Tints cells, from the next change of the rows on.
    void setGround(Colour ground);
    /// This column gives way when the table is too narrow for all.
    void setElasticColumn(int column) { elastic_ = column; }
    /// No cell after a row's first widens its column beyond so many digits. A longer one loses its middle, and has a
    /// tool tip.
    void setLongestCell(int digits);
    /// The rows would now be made differently.
    void refreshRows();

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    class Model;
    void fitColumns();

    Model* model_;
    std::vector<int> widths_;
    int elastic_ = -1;
    int widestCell_ = QWIDGETSIZE_MAX;
};

} // namespace tideline::ui
