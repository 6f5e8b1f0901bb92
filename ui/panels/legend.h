#pragma once

#include "ui/state/workspace.h"

#include <QWidget>

namespace tideline::ui {

/// The markers of the fates that this replay has, with how many events have met each so far.
class Legend : public QWidget {
    Q_OBJECT
public:
    explicit Legend(Workspace& workspace);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    struct Entry {
        QString text;
        /// Nothing for the recompute job's mark.
        std::optional<Fate> fate;
        bool struck = false;
        bool readTwice = false;
    };

    void listFates();
    std::vector<Entry> entries(bool brief) const;

    Workspace& workspace_;
    std::vector<Fate> fates_;
};

} // namespace tideline::ui
