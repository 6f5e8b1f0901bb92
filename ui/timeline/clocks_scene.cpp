#include "ui/timeline/clocks_scene.h"

#include "ui/widgets/theme.h"

#include <algorithm>
#include <cmath>

namespace tideline::ui {
namespace {

constexpr double cell = 3;
/// In a burst that no overview resolves, punctual events are thinned before they are binned. Late ones never are.
constexpr std::uint32_t maxVisited = 2 * OverviewIndex::fewEvents;

/// Keeps one dot of each fate in each small square.
class DotGrid {
public:
    DotGrid(const ReplaySnapshot& snapshot, const TimeScale& across, const TimeScale& down, std::vector<Dot>& dots)
        : snapshot_(snapshot), across_(across), down_(down), dots_(dots), columns_(cellOf(across.to - across.from) + 1),
          taken_(columns_ * (cellOf(down.to - down.from) + 1)) {}

    void add(Row row) {
        add({snapshot_.log.eventTime[row], snapshot_.log.arrivalTime[row], row, snapshot_.replay.fates[row]});
    }

    void add(const OverviewIndex::Mark& mark) {
        const auto [happened, arrived, row, fate] = mark;
        if (happened < across_.span.start || happened > across_.span.end)
            return;
        const QPointF centre(across_.pixel(happened), down_.pixel(arrived));
        if (centre.x() < across_.from || centre.x() > across_.to || centre.y() < down_.from || centre.y() > down_.to)
            return;
        std::uint16_t& fates = taken_[cellOf(centre.y() - down_.from) * columns_ + cellOf(centre.x() - across_.from)];
        const auto bit = static_cast<std::uint16_t>(1U << static_cast<unsigned>(fate));
        if ((std::exchange(fates, fates | bit) & bit) == 0)
            dots_.push_back({row, fate, centre});
    }

private:
    static std::size_t cellOf(double pixels) { return static_cast<std::size_t>(std::max(pixels, 0.0) / cell); }

    const ReplaySnapshot& snapshot_;
    const TimeScale& across_;
    const TimeScale& down_;
    std::vector<Dot>& dots_;
    std::size_t columns_;
    std::vector<std::uint16_t> taken_;
};

void addRows(DotGrid& grid, const ReplaySnapshot& snapshot, Row first, Position position) {
    for (Row row = first; position.includes(row); row.index += 1 + (position.rows - first.index) / maxVisited) {
        if (!isNotable(snapshot.replay.fates[row]))
            grid.add(row);
    }
    const std::vector<Row>& notable = snapshot.navigation.notable;
    for (auto row = std::ranges::lower_bound(notable, first); row != notable.end() && position.includes(*row); ++row)
        grid.add(*row);
}

/// Visits at most one step for each pixel row, taking the last one in it.
QPolygonF watermarkLine(const ReplaySnapshot& snapshot, Position position, Instant now, const TimeScale& across,
                        const TimeScale& down) {
    const WatermarkTrace& watermarks = snapshot.watermarks;
    const std::uint32_t last = position.steps - (watermarks.isFlush(position) ? 1 : 0);
    const auto xOf = [&](std::uint32_t steps) {
        return std::clamp(across.pixel(watermarks.valueAfter(steps)), across.from - 2, across.to + 2);
    };
    std::uint32_t steps = std::min(watermarks.at(down.span.start, snapshot.log).steps, last);
    QPolygonF line{{xOf(steps), down.from}};
    while (steps < last) {
        const double y = down.pixel(snapshot.replay.timeOf(watermarks.ofStep(steps + 1)));
        line.append({xOf(steps), y});
        const std::size_t epoch = watermarks.epochAt({0, steps});
        steps = std::clamp(watermarks.at(down.timeAt(y + 1), snapshot.log).steps, steps + 1, last);
        // Rows that are read again bring it back within the instant of the restart.
        if (watermarks.epochAt({0, steps}) != epoch)
            line.append({xOf(0), y});
        line.append({xOf(steps), y});
    }
    line.append({xOf(steps), down.pixel(now)});
    return line;
}

} // namespace

Span arrivalsInView(const ReplaySnapshot& snapshot, Span eventTimes, Instant now) {
    const Duration length = eventTimes.length();
    if (snapshot.arrivals.length() <= 2 * length)
        return snapshot.arrivals;
    // Where the two clocks roughly agree the diagonal runs corner to corner.
    const Instant start = std::clamp(eventTimes.start, now - length + length / 20, now - length / 4);
    return {start, start + length};
}

ClocksScene layOutClocks(const ReplaySnapshot& snapshot, Position position, Instant now, const TimeScale& across,
                         const TimeScale& down) {
    ClocksScene scene;
    const std::uint32_t first = std::min(snapshot.watermarks.at(down.span.start, snapshot.log).rows, position.rows);
    DotGrid grid(snapshot, across, down, scene.dots);
    const auto cellOf = [](const TimeScale& scale) { return scale.timeAt(scale.from + cell) - scale.span.start; };
    const auto* marks = position.rows - first > OverviewIndex::fewEvents / 4
                            ? snapshot.overview.marks(cellOf(across), cellOf(down))
                            : nullptr;
    if (marks) {
        for (auto mark = std::ranges::lower_bound(*marks, Row{first}, {}, &OverviewIndex::Mark::row);
             mark != marks->end() && position.includes(mark->row); ++mark)
            grid.add(*mark);
        // Late events are painted last, so that none is covered.
        std::ranges::stable_partition(scene.dots, [](const Dot& dot) { return !isNotable(dot.fate); });
    } else {
        addRows(grid, snapshot, Row{first}, position);
    }
    scene.dotRadius = (scene.dots.size() > 60 ? 2.5 : 6) * typeScale();
    scene.watermarks = watermarkLine(snapshot, snapshot.replay.isBatch() ? Position() : position, now, across, down);
    return scene;
}

} // namespace tideline::ui
