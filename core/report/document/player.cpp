#include "core/base/text.h"
#include "core/report/document/reports.h"
#include "core/report/format/words.h"
#include "core/report/text/narration.h"

#include <algorithm>
#include <fmt/format.h>

namespace tideline {
namespace {

constexpr std::size_t maxPlayedSteps = 40;

std::vector<Position> playedSteps(const Replay& replay) {
    const WatermarkTrace& watermarks = replay.watermarks();
    const auto stepsFrom = [&](Position first, std::size_t maximum) {
        std::vector<Position> steps{first};
        while (steps.back() != replay.end() && steps.size() < maximum)
            steps.push_back(watermarks.next(steps.back()));
        return steps;
    };
    if (std::vector<Position> all = stepsFrom({}, maxPlayedSteps); all.back() == replay.end())
        return all;
    const std::vector<Fate>& fates = replay.fates.values;
    const auto late = std::ranges::find_if(fates, isNotable);
    Position first =
        late == fates.end() ? Position() : watermarks.after(Row{static_cast<std::uint32_t>(late - fates.begin())});
    for (std::size_t step = 0; step < maxPlayedSteps / 4; ++step)
        first = watermarks.previous(first);
    return stepsFrom(first, maxPlayedSteps / 2);
}

} // namespace

void addPlayer(ReportDocument& report, const ReportInput& input, const OptionComparison& policies,
               const Progress& progress) {
    const Replay& own = input.baseline.replay;
    const EventLog& log = *own.log;
    const TimeWriter times = timesFor(log, own.pipeline);
    const std::vector<Position> steps = playedSteps(own);
    ReportDocument::Player player;
    const auto addTrack = [&](const ComparedOption* option) {
        const auto other =
            option ? std::make_shared<const Replay>(replay(own.log, option->pipeline, progress)) : nullptr;
        const Replay& played = other ? *other : own;
        const std::optional<AsOfIndex> asOf = other ? std::optional(AsOfIndex(other)) : std::nullopt;
        const Narrator narrator(played, asOf ? *asOf : input.asOf, times);
        ReportDocument::Player::Track& track = player.tracks.emplace_back();
        track.name = capitalised(std::string(nameOf(played.pipeline.policy)));
        for (const Position step : steps) {
            const Position position = option ? option->matching(own, step, own.timeOf(step)) : step;
            const std::string time = step.rows == 0                   ? "Start"
                                     : own.watermarks().isFlush(step) ? "End"
                                                                      : times.time(own.timeOf(step));
            track.frames.push_back({time, narrator.at(position, input.selection.figure.value_or(0)).text(),
                                    report.picture({.view = PictureSlot::View::Frame,
                                                    .description = "The windows at this step",
                                                    .position = step,
                                                    .replay = other,
                                                    .positionInReplay = position})});
        }
    };
    const auto addOthers = [&](auto wanted) {
        for (const ComparedOption& option : policies.options) {
            if (log.size() <= maxRowsUnderOtherOptions && wanted(option.pipeline.policy, own.pipeline.policy))
                addTrack(&option);
        }
    };
    addOthers(std::less());
    player.firstTrack = player.tracks.size();
    addTrack(nullptr);
    addOthers(std::greater());
    report.heading("Play the replay");
    if (steps.front() != Position() || steps.back() != own.end())
        report.note(fmt::format("The log is too long to play whole. These steps lead from event {} to event {} of {}.",
                                grouped(log.eventsAmong(steps.front().rows)),
                                grouped(log.eventsAmong(steps.back().rows)), grouped(log.events())));
    report.blocks.emplace_back(std::move(player));
}

} // namespace tideline
