#include "ui/pages/page_layout.h"
#include "ui/widgets/widgets.h"

#include <QBoxLayout>
#include <QScrollArea>
#include <QSplitter>

namespace tideline::ui {
namespace {

constexpr int gutter = 8;

} // namespace

QSplitter* split(Qt::Orientation orientation, std::initializer_list<std::pair<QWidget*, int>> parts) {
    auto* splitter = new QSplitter(orientation);
    splitter->setHandleWidth(gutter);
    QList<int> sizes;
    for (const auto& [widget, share] : parts) {
        splitter->addWidget(widget);
        splitter->setStretchFactor(splitter->count() - 1, 1);
        sizes.append(share * 100);
    }
    splitter->setSizes(sizes);
    return splitter;
}

QWidget* stack(QWidget* top, QWidget* bottom) {
    auto* column = new QWidget;
    auto* layout = new QVBoxLayout(column);
    layout->setContentsMargins(0, 0, 0, 0);
    layout->setSpacing(gutter);
    layout->addWidget(top);
    layout->addWidget(bottom, 1);
    return column;
}

void layOutPage(QWidget& page, QWidget* upperCard, QWidget* lowerCard, QWidget* views) {
    QScrollArea* left = makeScroller(stack(upperCard, lowerCard));
    left->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    left->setFixedWidth(27 * page.fontMetrics().horizontalAdvance('0'));
    auto* layout = new QHBoxLayout(&page);
    layout->setContentsMargins(gutter, gutter, gutter, gutter);
    layout->setSpacing(gutter);
    layout->addWidget(left);
    layout->addWidget(views, 1);
}

} // namespace tideline::ui
