#include "ui/timeline/lane_scene.h"

#include "core/engine/window/window_assigner.h"
#include "core/report/text/replay_tables.h"
#include "ui/widgets/qt_text.h"
#include "ui/widgets/theme.h"

#include <algorithm>

namespace tideline::ui {
namespace {

constexpr int maxTracks = 8;
constexpr double narrowestBar = 5;
constexpr double dotPitch = 3;

int tracksFor(const WindowSpec& window) {
    return static_cast<int>(std::min<std::size_t>(window.maxWindowsPerEvent(), maxTracks));
}

bool hasGhosts(const PipelineSettings& pipeline) {
    return pipeline.window.isSession() && pipeline.graceInForce() > Duration::zero();
}

void addFolding(std::vector<Bar>& bars, const Bar& bar) {
    if (!bars.empty() && bar.rect.width() < narrowestBar) {
        Bar& run = bars.back();
        // One that missed events keeps its own place, so that folding cannot hide it.
        const bool alike = run.state.status == bar.state.status && (run.state.missed > 0) == (bar.state.missed > 0);
        if (alike && (run.folded > 1 || run.rect.width() < narrowestBar) && bar.rect.left() <= run.rect.right() + 1) {
            run.rect = run.rect.united(bar.rect);
            ++run.folded;
            return;
        }
    }
    bars.push_back(bar);
}

/// Publishing with every event retracts a session each time it grows; only merges are worth a ghost then.
bool deservesGhost(const Replay& replay, const WindowState& state) {
    return state.revision && (replay.epochAt(state.changed).trigger.firing() == Firing::OnWatermark ||
                              replay.history.replaced[replay.history[*state.revision].successor].size() > 1);
}

void layOutBars(Lane& lane, const ReplaySnapshot& snapshot, Position position, const TimeScale& scale,
                const LaneMetrics& metrics) {
    const WindowAssigner assigner(snapshot.pipeline);
    const double trackHeight = metrics.barHeight / metrics.tracks;
    const std::vector<WindowState> windows = snapshot.asOf.windows(lane.key, scale.span, position);
    for (const WindowState& state : windows) {
        const double left = scale.pixel(state.window.start);
        const double width = std::max(scale.pixel(state.window.end) - left, 1.5);
        if (state.status == Status::Retracted && !assigner.merges()) {
            // A window that lost its last record keeps its place, unless it has been published again.
            if (&state != &windows.back() && (&state + 1)->window == state.window)
                continue;
        } else if (state.status == Status::Retracted) {
            if (deservesGhost(snapshot.replay, state))
                addFolding(lane.ghosts,
                           {state, {left, lane.rect.top() + metrics.ghostTop, width, metrics.ghostHeight}});
            continue;
        }
        const std::int64_t slides = assigner.ordinalOf(state.window);
        const auto track = static_cast<double>((slides % metrics.tracks + metrics.tracks) % metrics.tracks);
        addFolding(lane.bars, {state,
                               {left, lane.rect.top() + metrics.barTop + track * trackHeight, width,
                                trackHeight - (metrics.tracks > 1 ? 2 : 0)}});
    }
    // A reopened session lies behind its published form, and a later ghost behind an earlier, shorter one.
    std::ranges::stable_partition(lane.bars, [](const Bar& bar) { return !bar.state.revision; });
    std::ranges::stable_sort(lane.ghosts, std::greater(), [](const Bar& bar) { return bar.rect.width(); });
}

void applyCorrections(Bar& bar, const Replay& replay, std::size_t figure, Position position) {
    for (const Correction& correction : replay.recomputation.of(bar.state.key)) {
        if (correction.window != bar.state.window || correction.position > position)
            continue;
        bar.corrected = true;
        bar.state.missed -= std::min(bar.state.missed, static_cast<std::uint32_t>(correction.added.size()));
        bar.value = qs(amountText(replay.figures[figure].value(correction.accumulators[figure])));
        bar.figure = qs(replay.pipeline.figures[figure].name) + " " + bar.value;
    }
}

void layOutDots(Lane& lane, const ReplaySnapshot& snapshot, Position position, const TimeScale& scale,
                const LaneMetrics& metrics) {
    const auto timeOf = [&snapshot](Row row) { return snapshot.log.eventTime[row]; };
    const auto inView = [&](std::span<const Row> rows) {
        return std::span(std::ranges::lower_bound(rows, scale.span.start, {}, timeOf),
                         std::ranges::upper_bound(rows, scale.span.end, {}, timeOf));
    };
    const auto dotOf = [&](Row row) {
        const Fate fate = snapshot.replay.fates[row];
        const Row withdrawal =
            snapshot.log.standsToTheEnd(row) || snapshot.log.withdraws(row) ? row : snapshot.log.counterpart[row];
        const bool struck = snapshot.log.withdraws(row) || (withdrawal != row && position.includes(withdrawal) &&
                                                            isTaken(snapshot.replay.fates[withdrawal]));
        return Dot{row, fate, {scale.pixel(timeOf(row)), lane.rect.top() + metrics.yOf(fate)}, struck};
    };
    const std::span<const Row> rows = inView(snapshot.settled.rowsByTime[lane.key]);
    for (auto row = rows.begin(); row != rows.end();) {
        if (!position.includes(*row) || isNotable(snapshot.replay.fates[*row]) || snapshot.log.withdraws(*row)) {
            ++row;
            continue;
        }
        lane.dots.push_back(dotOf(*row));
        // The version that takes its place may have the same time.
        if (lane.dots.back().struck && row + 1 != rows.end() && timeOf(*(row + 1)) == timeOf(*row)) {
            ++row;
            continue;
        }
        row = std::ranges::lower_bound(row + 1, rows.end(), scale.timeAt(lane.dots.back().centre.x() + dotPitch), {},
                                       timeOf);
    }
    const double crowding = static_cast<double>(lane.dots.size()) / std::max(scale.to - scale.from, 1.0);
    lane.dotRadius = std::min((crowding > 0.08                        ? 2.5
                               : metrics.barHeight > 55 * typeScale() ? 6.5
                                                                      : 4.5) *
                                  typeScale(),
                              std::max(metrics.barHeight / 4.5, 2.5));

    std::array<double, fateCount> lastX{};
    lastX.fill(scale.from - 2 * dotPitch);
    for (const Row row : inView(snapshot.navigation.notableByKey[lane.key])) {
        if (!position.includes(row) || (snapshot.log.withdraws(row) && isTaken(snapshot.replay.fates[row])))
            continue;
        const Dot dot = dotOf(row);
        if (double& last = lastX[static_cast<std::size_t>(dot.fate)]; dot.centre.x() >= last + dotPitch) {
            last = dot.centre.x();
            lane.dots.push_back(dot);
        }
    }
}

} // namespace

LaneMetrics::LaneMetrics(const PipelineSettings& pipeline, double height) : tracks(tracksFor(pipeline.window)) {
    // From 0 in the lowest lane to 1 in one that fills the view.
    const double room = std::clamp((height - minHeight(pipeline)) / typeScale() / 230, 0.0, 1.0);
    ghostHeight = hasGhosts(pipeline) ? std::lerp(15, 40, room) : 0;
    const double causes = hasGhosts(pipeline) ? std::lerp(20, 84, room) : std::lerp(20, 46, room);
    barHeight =
        tracks > 1 ? std::lerp(9, std::min(34.0, 190.0 / tracks), room) * tracks : std::lerp(24, 84, std::sqrt(room));
    const double dots = tracks > 1 ? 12 : 0;
    const double below = std::lerp(22, 70, room);
    ghostTop = std::max(height / typeScale() - ghostHeight - causes - barHeight - dots - below, 0.0) / 2;
    barTop = ghostTop + ghostHeight + causes;
    causeY = barTop - std::lerp(5, hasGhosts(pipeline) ? 36 : 20, room);
    takenY =
        tracks > 1 ? barTop + barHeight + 6 : barTop + (barHeight > 40 ? barHeight - 11 - 7 * room : barHeight / 2);
    labelY = barTop + barHeight + dots + 10 + 4 * room;
    refusedY = labelY + (room > 0.3 ? 16 + 18 * room : 1);
    for (double* length : {&ghostTop, &ghostHeight, &causeY, &barTop, &barHeight, &takenY, &labelY, &refusedY})
        *length *= typeScale();
}

double LaneMetrics::minHeight(const PipelineSettings& pipeline) {
    const int tracks = tracksFor(pipeline.window);
    return (tracks > 1 ? 56 + 9.0 * tracks : hasGhosts(pipeline) ? 83 : 67) * typeScale();
}

Lane layOutLane(const ReplaySnapshot& snapshot, KeyId key, Position position, const TimeScale& scale,
                const QRectF& rect, std::optional<std::size_t> figure) {
    Lane lane{key, rect};
    const LaneMetrics metrics(snapshot.pipeline, rect.height());
    layOutBars(lane, snapshot, position, scale, metrics);
    layOutDots(lane, snapshot, position, scale, metrics);
    for (std::vector<Bar>* bars : {&lane.bars, &lane.ghosts}) {
        for (Bar& bar : *bars) {
            if (bar.folded > 1 || bar.rect.width() < 22)
                continue;
            const auto [whole, value] = windowLabels(snapshot.replay, snapshot.settled, bar.state, figure, position);
            bar.figure = qs(whole);
            bar.value = qs(value);
            bar.earlier = qs(earlierValueText(snapshot.replay, bar.state, figure.value_or(0)));
            applyCorrections(bar, snapshot.replay, figure.value_or(0), position);
        }
    }
    return lane;
}

void labelDots(std::vector<Dot>& dots, const ReplaySnapshot& snapshot, std::optional<std::size_t> figure,
               std::optional<Row> focus) {
    constexpr std::size_t maxLabelled = 32;
    try {
        for (Dot& dot : dots) {
            if (dots.size() <= maxLabelled || dot.row == focus)
                dot.label = qs(eventLabel(snapshot.replay, dot.row, figure));
        }
    } catch (const Error&) { // ids come from the source file, and the narration says if that has changed
    }
}

const Dot* dotAt(const std::vector<Dot>& dots, QPointF point) {
    const Dot* nearest = nullptr;
    double best = 8 * 8 * typeScale() * typeScale();
    for (const Dot& dot : dots) {
        const QPointF apart = dot.centre - point;
        if (const double distance = QPointF::dotProduct(apart, apart); distance <= best) {
            best = distance;
            nearest = &dot;
        }
    }
    return nearest;
}

const Bar* barAt(const Lane& lane, QPointF point) {
    const Bar* topmost = nullptr;
    for (const auto* bars : {&lane.ghosts, &lane.bars}) {
        for (const Bar& bar : *bars) {
            if (bar.rect.adjusted(-1, 0, 1, 0).contains(point))
                topmost = &bar;
        }
    }
    return topmost;
}

} // namespace tideline::ui
