#pragma once

#include "ui/state/workspace.h"

#include <QAbstractTableModel>

namespace tideline::ui {

/// The shown windows at the playhead, newest change first. More are fetched as the view scrolls.
class PublishedModel : public QAbstractTableModel {
    Q_OBJECT
public:
    enum Column : std::uint8_t { Key, Window, Value, Missed, State, ColumnCount };

    explicit PublishedModel(Workspace& workspace, QObject* parent = nullptr);

    const std::vector<WindowState>& windows() const { return windows_; }

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;
    bool canFetchMore(const QModelIndex& parent) const override;
    void fetchMore(const QModelIndex& parent) override;

private:
    void reload();
    std::vector<WindowState> latest() const;
    QString text(const WindowState& state, int column) const;
    std::size_t figure() const;

    Workspace& workspace_;
    std::vector<WindowState> windows_;
    std::size_t limit_ = 0;
    /// A view may ask for more while it is being told of a change.
    bool changing_ = false;
};

} // namespace tideline::ui
