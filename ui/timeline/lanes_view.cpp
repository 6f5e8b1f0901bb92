#include "ui/timeline/lanes_view.h"

#include "core/base/text.h"
#include "ui/timeline/lane_painter.h"
#include "ui/timeline/watermark_painter.h"
#include "ui/widgets/qt_text.h"
#include "ui/widgets/text_line.h"
#include "ui/widgets/theme.h"
#include "ui/widgets/widgets.h"

#include <QKeyEvent>
#include <QMouseEvent>
#include <QPainter>
#include <QScrollBar>

#include <algorithm>
#include <cmath>
#include <unordered_map>

namespace tideline::ui {

LanesView::LanesView(Workspace& workspace) : EventTimeView(workspace), scrollBar_(new QScrollBar(Qt::Vertical, this)) {
    setObjectName("lanes");
    setAccessibleName(tr("Windows and events by key"));
    setMinimumHeight(130);
    connect(scrollBar_, &QScrollBar::valueChanged, this, qOverload<>(&QWidget::update));
    connect(&workspace.animator, &Animator::frame, this, qOverload<>(&QWidget::update));
    connect(&workspace, &Workspace::snapshotChanged, this, &LanesView::attach);
    connect(&workspace.document, &Document::snapshotChanged, this, [this](bool, bool fresh) {
        if (fresh) {
            order_.clear();
            attach();
        }
    });
    const auto followNarration = [this] {
        if (this->workspace().snapshot() && isVisible())
            speakOf(this->workspace().spokenKey());
    };
    connect(&workspace, &Workspace::positionChanged, this, followNarration);
    connect(&workspace.layout, &ViewLayout::changed, this, followNarration);
    connect(&workspace.viewport, &Viewport::changed, this, &LanesView::listKeys);
    connect(&workspace.document, &Document::comparisonChanged, this, [this] { speakOf(spoken_); });
    connect(&workspace, &Workspace::keyWanted, this, &LanesView::speakOf);
    if (workspace.snapshot())
        attach();
}

void LanesView::setFilter(const QString& text) {
    filter_ = lowered(text.trimmed().toStdString());
    listedFor_.reset();
    if (workspace().snapshot())
        speakOf(filter_.empty() ? workspace().spokenKey() : std::nullopt);
}

void LanesView::setActiveOnly(bool activeOnly) {
    activeOnly_ = activeOnly;
    listedFor_.reset();
    listKeys();
}

void LanesView::attach() {
    const ReplaySnapshot& snapshot = *workspace().snapshot();
    constexpr std::size_t maxKept = 100;
    const std::vector<KeyId>& keys = snapshot.navigation.keyOrder;
    for (std::size_t i = order_.empty() ? 0 : maxKept; i < std::min(keys.size(), maxKept); ++i)
        order_.emplace_back(snapshot.log.keys.text(keys[i]));
    std::unordered_map<std::string_view, std::uint8_t> named;
    for (const std::string& name : order_)
        named.emplace(name, named.size() + 1);
    ranks_.assign(snapshot.log.keys.distinct(), 0);
    for (KeyId key = 0; key < ranks_.size(); ++key) {
        if (const auto found = named.find(snapshot.log.keys.text(key)); found != named.end())
            ranks_[key] = found->second;
    }
    const Position last = snapshot.watermarks.previous(snapshot.replay.end());
    partitionLines_ = snapshot.sources.at(last, snapshot.arrivals.start, CausePainter::maxPartitions).partitions.size();
    listedFor_.reset();
    lanes_.clear();
    speakOf(workspace().spokenKey());
}

void LanesView::speakOf(std::optional<KeyId> key) {
    spoken_ = key;
    listKeys();
    if (key)
        scrollTo(*key);
}

void LanesView::listKeys() {
    if (!workspace().snapshot() || (!isVisible() && listedFor_))
        return;
    const ReplaySnapshot& snapshot = *workspace().snapshot();
    const std::vector<KeyId> chosen = filter_.empty() ? workspace().chosenKeys() : std::vector<KeyId>();
    const bool active = activeOnly_ && filter_.empty() && chosen.empty();
    const bool all = !activeOnly_ && filter_.empty() && chosen.empty();
    const std::tuple wanted(active ? workspace().position() : Position(), active ? scale().span : Span(), chosen,
                            all ? std::nullopt : spoken_);
    if (std::exchange(listedFor_, wanted) == wanted)
        return;
    if (active) {
        // A window in view can have all its events on either side of it. A month is longer than its usual length.
        const Duration size = snapshot.pipeline.window.size;
        const Duration margin = snapshot.pipeline.window.kind == WindowKind::Calendar ? size + size / 20 : size;
        const Span reach{scale().span.start - margin,
                         scale().span.end + (snapshot.pipeline.window.isSession() ? Duration{} : margin)};
        keys_ = snapshot.navigation.keysActiveIn(snapshot.replay, reach, workspace().position());
    } else {
        keys_ = chosen.empty() ? snapshot.navigation.keyOrder : chosen;
    }
    if (!filter_.empty())
        std::erase_if(keys_, [&](KeyId key) { return !contains(lowered(snapshot.log.keys.text(key)), filter_); });
    if (spoken_ && !all && std::ranges::count(keys_, *spoken_) == 0)
        keys_.push_back(*spoken_);
    if (chosen.empty())
        keepOrder();
    lanes_.clear();
    laidOutFor_.reset();
    fitScrollBar();
    update();
}

/// Keys with late events come first, so the lanes would change places with every setting and every edit.
void LanesView::keepOrder() {
    const auto others =
        std::ranges::stable_partition(keys_, [this](KeyId key) { return key < ranks_.size() && ranks_[key] > 0; });
    std::ranges::sort(keys_.begin(), others.begin(), {}, [this](KeyId key) { return ranks_[key]; });
}

std::optional<KeyId> LanesView::keyAt(double y) const {
    const Lane* lane = laneUnder({plot().left(), y});
    return lane ? std::optional(lane->key) : std::nullopt;
}

QRectF LanesView::plot() const {
    const double line = fontMetrics().height();
    return {QPointF(scale().from, line + 9), QPointF(scale().to, height() - line - 3)};
}

QRectF LanesView::lanesArea() const {
    const double lines = showsSources_ ? static_cast<double>(1 + partitionLines_) : 0;
    return plot().adjusted(0, std::ceil(CausePainter::lineHeight() * lines), 0, 0);
}

int LanesView::heightFor(std::size_t lanes, double laneHeight) const {
    return qCeil(height() - lanesArea().height() + static_cast<double>(lanes) * laneHeight);
}

/// A whole number of lanes fills the view, so that none is cut.
double LanesView::laneHeight() const {
    // Active keys come and go, and their lanes should not change height as they do.
    const bool active = activeOnly_ && filter_.empty() && listedFor_ && std::get<2>(*listedFor_).empty();
    const std::size_t count = active ? workspace().snapshot()->navigation.keyOrder.size() : keys_.size();
    const double minimum = LaneMetrics::minHeight(workspace().snapshot()->pipeline);
    const double fitting = std::min(std::floor(lanesArea().height() / minimum), static_cast<double>(count));
    return std::max(std::floor(lanesArea().height() / std::max(fitting, 1.0)), std::floor(minimum));
}

QRectF LanesView::laneRect(std::size_t index) const {
    return {0, lanesArea().top() + static_cast<double>(index) * laneHeight() - scrollBar_->value(), plot().right(),
            laneHeight()};
}

void LanesView::fitScrollBar() {
    if (!workspace().snapshot())
        return;
    const QRectF area = lanesArea();
    const double shown = std::max(std::floor(area.height() / laneHeight()), 1.0) * laneHeight();
    scrollBar_->setGeometry(width() - 9, qRound(area.top()), 9, qRound(area.height()));
    scrollBar_->setRange(
        0, static_cast<int>(std::clamp(static_cast<double>(keys_.size()) * laneHeight() - shown, 0.0, 2e9)));
    scrollBar_->setPageStep(qRound(shown));
    scrollBar_->setSingleStep(qRound(laneHeight()));
    scrollBar_->setVisible(scrollBar_->maximum() > 0);
}

void LanesView::scrollTo(KeyId key) {
    const auto found = std::ranges::find(keys_, key);
    if (found == keys_.end())
        return;
    const QRectF lane = laneRect(static_cast<std::size_t>(found - keys_.begin()));
    if (lane.top() < lanesArea().top() - 1 || lane.bottom() > lanesArea().bottom() + 1)
        scrollBy(lanesArea().top() + std::floor((scrollBar_->pageStep() / laneHeight() - 0.5) / 2) * laneHeight() -
                 lane.top());
}

bool LanesView::scrollBy(double pixels) {
    scrollBar_->setValue(scrollBar_->value() - qRound(pixels));
    return scrollBar_->maximum() > 0;
}

QPointF LanesView::pointOf(Row row) const {
    const ReplaySnapshot& snapshot = *workspace().snapshot();
    const auto lane = std::ranges::find(lanes_, snapshot.log.keyOf(row), &Lane::key);
    const double y =
        lane == lanes_.end()
            ? plot().bottom()
            : lane->rect.top() + LaneMetrics(snapshot.pipeline, lane->rect.height()).yOf(snapshot.replay.fates[row]);
    return {std::clamp(scale().pixel(snapshot.log.eventTime[row]), plot().left(), plot().right()),
            std::min(y, plot().bottom())};
}

const Lane* LanesView::laneUnder(QPointF point) const {
    const auto lane = std::ranges::find_if(lanes_, [point](const Lane& each) { return each.rect.contains(point); });
    return lane == lanes_.end() || point.y() < lanesArea().top() || point.y() > plot().bottom() ? nullptr : &*lane;
}

const Dot* LanesView::dotUnder(QPointF point) const {
    const Lane* lane = laneUnder(point);
    return lane ? dotAt(lane->dots, point) : nullptr;
}

const Bar* LanesView::barUnder(QPointF point) const {
    const Lane* lane = laneUnder(point);
    return lane && point.x() >= plot().left() ? barAt(*lane, point) : nullptr;
}

QString LanesView::hintAt(QPointF point) const {
    const ReplaySnapshot& snapshot = *workspace().snapshot();
    if (const SettingHandle* handle = handleUnder(point))
        return tr("Drag to change “%1”.").arg(handle->setting.label());
    if (point.x() >= plot().left())
        return zoneHint(snapshot, workspace().position(), scale(), point.x());
    const Lane* lane = laneUnder(point);
    if (!lane || snapshot.log.keyColumns.empty())
        return {};
    return tr("<b>%1</b><br>%2 in the log, %3 late or rejected. Click to show this key alone, or all keys again.")
        .arg(escaped(keyText(snapshot.log, lane->key)),
             qs(counted(snapshot.replay.watermarked->rowsByKey()[lane->key].size(), "event")),
             qs(grouped(snapshot.navigation.notableByKey[lane->key].size())));
}

void LanesView::clickedBeside(QPointF point) {
    const Lane* lane = laneUnder(point);
    if (!lane || point.x() >= plot().left() || workspace().snapshot()->log.keyColumns.empty()) {
        EventTimeView::clickedBeside(point);
        return;
    }
    ViewFilter viewFilter = workspace().document.viewFilter();
    const std::string key(workspace().snapshot()->log.keys.text(lane->key));
    workspace().layout.setStop({}, workspace().layout.captioned());
    viewFilter.key = viewFilter.key == key ? std::nullopt : std::optional(key);
    workspace().document.show(viewFilter);
}

void LanesView::layOut() {
    const ReplaySnapshot& snapshot = *workspace().snapshot();
    const std::optional<Row> focus = workspace().focus();
    const std::optional<std::size_t> figure = workspace().document.comparison()->selection.figure;
    const auto wanted = std::tuple(workspace().position(), scale().span, size(), scrollBar_->value(), focus, figure);
    if (std::exchange(laidOutFor_, wanted) == wanted)
        return;
    lanes_.clear();
    for (auto index = static_cast<std::size_t>(scrollBar_->value() / laneHeight());
         index < keys_.size() && laneRect(index).top() < plot().bottom() - 12; ++index) {
        lanes_.push_back(layOutLane(snapshot, keys_[index], workspace().position(), scale(), laneRect(index), figure));
        labelDots(lanes_.back().dots, snapshot, figure, focus);
    }
    causes_ = focus ? causesOf(snapshot.replay, snapshot.asOf, *focus, workspace().position()) : EventCauses();
}

void LanesView::paintCauses(QPainter& painter) {
    const ReplaySnapshot& snapshot = *workspace().snapshot();
    const Position position = workspace().position();
    CausePainter causes(painter, snapshot, position, scale());
    if (showsSources_)
        causes.paintSources(snapshot.sources.at(position, workspace().playhead.time(), CausePainter::maxPartitions),
                            plot().top());
    painter.setClipRect(lanesArea().toRect());
    const std::optional<Row> focus = workspace().focus();
    for (const Lane& lane : lanes_) {
        if (focus && snapshot.log.keyOf(*focus) == lane.key)
            causes.paintEvent(lane, *focus, causes_);
    }
    painter.setClipping(false);
    handles_ = causes.handles();
    if (settingDrag_ && !settingDrag_->text().isEmpty())
        paintFlag(painter, pointer_, 12, settingDrag_->text());
}

const SettingHandle* LanesView::handleUnder(QPointF point) const {
    const auto found =
        std::ranges::find_if(handles_, [point](const SettingHandle& handle) { return handle.area.contains(point); });
    return found == handles_.end() ? nullptr : &*found;
}

void LanesView::mousePressEvent(QMouseEvent* event) {
    if (const SettingHandle* handle = handleUnder(event->position());
        handle && event->button() == Qt::LeftButton && setsSettings())
        settingDrag_.emplace(workspace(), handle->setting);
    else
        EventTimeView::mousePressEvent(event);
}

void LanesView::mouseMoveEvent(QMouseEvent* event) {
    pointer_ = event->position();
    if (settingDrag_) {
        settingDrag_->moveTo(scale().timeAt(pointer_.x()), 5 * scale().perPixel());
        update();
    } else if (event->buttons() == Qt::NoButton && handleUnder(pointer_) && setsSettings()) {
        setCursor(Qt::SizeHorCursor);
    } else {
        EventTimeView::mouseMoveEvent(event);
    }
}

void LanesView::mouseReleaseEvent(QMouseEvent* event) {
    if (settingDrag_)
        settingDrag_->finish();
    settingDrag_.reset();
    update();
    EventTimeView::mouseReleaseEvent(event);
}

void LanesView::showEvent(QShowEvent* /*event*/) {
    if (workspace().snapshot())
        speakOf(workspace().spokenKey());
}

void LanesView::paintKey(QPainter& painter, const Lane& lane) const {
    const ReplaySnapshot& snapshot = *workspace().snapshot();
    const LaneMetrics metrics(snapshot.pipeline, lane.rect.height());
    const bool shown = workspace().document.comparison()->selection.key == lane.key;
    painter.setPen(shown ? theme().accent : theme().text);
    const QRectF room(0, lane.rect.top() + metrics.barTop, plot().left() - 6, metrics.barHeight);
    drawTextLine(painter, room, Qt::AlignLeft, qs(keyText(snapshot.log, lane.key)), Qt::ElideMiddle);
}

void LanesView::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    paintGround(painter, workspace().snapshot() && laneHeight() > 130 * typeScale());
    const ReplaySnapshot* snapshot = workspace().snapshot();
    if (!snapshot)
        return;
    layOut();
    const Position position = workspace().position();
    const bool showsRun = snapshot->replay.isBatch() && !snapshot->watermarks.isFlush(position);
    const JobRun* run = showsRun ? snapshot->replay.lastRunBy(position) : nullptr;
    const double swept = run ? phase(workspace().animator.progressOf(run->position), 0, 0.8) : 1;
    const WatermarkPainter watermark{painter,  *snapshot, scale(), plot(), workspace().animator.watermark(),
                                     position, run,       swept};
    watermark.paintZones();
    paintGrid(painter, plot(), true);
    painter.setClipRect(lanesArea().toRect());
    LanePainter lanePainter(painter, workspace(), scale());
    for (const Lane& lane : lanes_)
        lanePainter.paint(lane);
    if (keys_.empty()) {
        painter.setPen(theme().muted);
        const QString empty = editing() ? tr("Double-click to add an event") : tr("No events here");
        painter.drawText(plot(), Qt::AlignCenter, filter_.empty() ? empty : tr("No key matches"));
    }
    painter.setClipping(false);
    watermark.paintLine(snapshot->watermarks.valueAt(position));
    painter.setClipRect(lanesArea().toRect());
    for (const Lane& lane : lanes_)
        lanePainter.paintDotLabels(lane);
    painter.setClipping(false);
    paintCauses(painter);
    for (const Lane& lane : lanes_) {
        const LaneMetrics metrics(snapshot->pipeline, lane.rect.height());
        if (drag() && snapshot->log.keys.text(lane.key) == drag()->key)
            paintDrag(painter, lane.rect.top() + metrics.takenY);
        for (const Row row : workspace().coming) {
            if (snapshot->log.keyOf(row) == lane.key)
                paintComing(painter, row, lane.rect.top() + metrics.causeY - 10 * typeScale());
        }
    }

    painter.setClipRect(QRectF(0, lanesArea().top(), plot().left(), lanesArea().height()));
    painter.setFont(scaledFont(font(), 0.95, QFont::DemiBold));
    for (const Lane& lane : lanes_)
        paintKey(painter, lane);
}

void LanesView::resizeEvent(QResizeEvent* /*event*/) {
    fitScrollBar();
    if (spoken_ && workspace().snapshot())
        scrollTo(*spoken_);
}

void LanesView::keyPressEvent(QKeyEvent* event) {
    switch (event->key()) {
    case Qt::Key_Up: scrollBar_->triggerAction(QScrollBar::SliderSingleStepSub); break;
    case Qt::Key_Down: scrollBar_->triggerAction(QScrollBar::SliderSingleStepAdd); break;
    case Qt::Key_PageUp: scrollBar_->triggerAction(QScrollBar::SliderPageStepSub); break;
    case Qt::Key_PageDown: scrollBar_->triggerAction(QScrollBar::SliderPageStepAdd); break;
    default: EventTimeView::keyPressEvent(event);
    }
}

} // namespace tideline::ui
