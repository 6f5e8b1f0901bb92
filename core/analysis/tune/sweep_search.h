#pragma once

#include "core/analysis/tune/cell_meter.h"
#include "core/analysis/tune/sweep_axes.h"

#include <compare>
#include <map>
#include <optional>
#include <span>
#include <vector>

namespace tideline {

/// Bisects between the grid's values. It steers by what nearly always holds: a longer delay + grace keeps more events
/// and more windows open, and moving time from the grace to the delay changes fewer windows. It never relies on that
/// for a verdict, since each setting that it names has been replayed.
class SweepSearch {
public:
    struct Waits {
        Duration delay{};
        Duration grace{};

        auto operator<=>(const Waits&) const = default;
    };

    /// `zeroWait` is the pipeline's replay with no delay and no grace.
    SweepSearch(const Replay& zeroWait, PipelineSettings pipeline, const SweepPlan& given, const CellMeter& meter,
                const Progress& progress);

    const SweepAxes& axes() const { return axes_; }
    /// The answer depends on the target alone, and not on what was searched before.
    std::optional<SweepCell> cheapest(const Target& target);
    /// Moves the delay and then the grace to the middle of the values that meet the target.
    RoomySetting withRoom(const Target& target, const SweepCell& cheapest);
    /// For each limit, the least change to it alone under which `cheapest` finds a setting. If none of those keeps
    /// the completeness, also a change to several. They are drawn from the settings that have been replayed so far.
    std::vector<Relaxation> relaxations(const Target& target);

    /// These replay no setting twice.
    const SweepCell& cellAt(Waits waits);
    std::vector<SweepCell> cellsOf(const SweepPlan& plan);

private:
    using Line = std::vector<Waits>;

    void replayEach(Duration delay, std::vector<Duration> graces, const Progress& progress);
    template <typename Holds>
    std::size_t firstWhere(std::span<const Waits> line, Holds holds);
    std::size_t firstMeeting(std::span<const Waits> line, const Target& target, Limit limit);
    void findFurthest(const Line& line, const Target& target, bool changesMore);
    std::optional<SweepCell> cheapestVisited(const Target& target) const;

    Line lineThrough(Waits waits, Duration Waits::*varied, const Target& target) const;
    void searchLine(const Line& line, const Target& target);
    void searchBoth(const Target& target);
    std::optional<Relaxation> firstThatWorks(const Target& target, const std::vector<SweepCell>& candidates);

    std::shared_ptr<const EventLog> log_;
    PipelineSettings pipeline_;
    SweepAxes axes_;
    const CellMeter& meter_;
    /// Unset where each setting needs the whole log.
    std::shared_ptr<const EventsByKey> tellingRows_;
    const Progress& progress_;
    std::map<Waits, SweepCell> known_;
    /// By the search under way.
    std::vector<SweepCell> visited_;
};

} // namespace tideline
