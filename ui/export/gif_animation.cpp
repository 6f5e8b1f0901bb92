#include "ui/export/gif_animation.h"

#include "core/base/error.h"
#include "core/query/user_input.h"
#include "ui/widgets/theme.h"

#include <algorithm>

namespace tideline::ui {
namespace {

constexpr double frameSeconds = 0.1;
/// Enough for any change to have shown itself.
constexpr double settledAge = 2;
constexpr int pacedFrames = 120;
/// Long enough to read a stop's caption.
constexpr double captionSeconds = 6;

} // namespace

GifAnimation::GifAnimation(const ExportScene& scene, Position from, Position to)
    : stage_(scene, {.captioned = true}), gif_(stage_.sheet().size()) {
    if (from >= to)
        throw Error("the animation would be empty: its first moment must come before its last, with an event between");
    frames_ = stepByStep(*scene.snapshot, from, to);
    if (frames_.empty())
        frames_ = evenlyPaced(*scene.snapshot, from, to);
    for (Frame& frame : frames_) {
        if (frame.age == settledAge && stopAt(scene.scenario, scene.snapshot->replay, frame.position))
            frame.seconds = captionSeconds;
    }
    frames_.back().seconds = std::max(frames_.back().seconds, 3.0);
    stage_.workspace().animator.setEnabled(true);
}

/// Nothing if the steps are too many. It lingers where something is late or corrected.
std::vector<GifAnimation::Frame> GifAnimation::stepByStep(const ReplaySnapshot& snapshot, Position from, Position to) {
    std::vector<Frame> frames{{from, from, settledAge, 1}};
    for (std::size_t steps = 0; from < to; ++steps) {
        if (steps == maxSteps)
            return {};
        const Position next = snapshot.watermarks.next(from);
        const auto correction = std::ranges::upper_bound(snapshot.navigation.corrections, from);
        const bool notable = (next.rows > from.rows && isNotable(snapshot.replay.fates[*next.lastRow()])) ||
                             (correction != snapshot.navigation.corrections.end() && *correction <= next);
        for (int frame = 1; frame <= (notable ? 12 : 3); ++frame)
            frames.push_back({next, from, frame * frameSeconds * (notable ? 1 : 0.6), frameSeconds});
        frames.push_back({next, from, settledAge, notable ? 2.5 : 0.6});
        from = next;
    }
    return frames;
}

std::vector<GifAnimation::Frame> GifAnimation::evenlyPaced(const ReplaySnapshot& snapshot, Position from, Position to) {
    const Instant start = snapshot.replay.timeOf(from);
    const Duration step = (snapshot.replay.timeOf(to) - start) / pacedFrames;
    std::vector<Frame> frames{{from, from, settledAge, 1}};
    for (int frame = 1; frame <= pacedFrames; ++frame) {
        const Position position =
            frame == pacedFrames ? to
                                 : std::clamp(snapshot.watermarks.at(start + step * frame, snapshot.log), from, to);
        if (position != frames.back().position)
            frames.push_back({position, position, settledAge, frameSeconds, PlayheadMove::Glide});
    }
    return frames;
}

void GifAnimation::addFrame() {
    const Frame& frame = frames_.at(done_++);
    Workspace& workspace = stage_.workspace();
    const WatermarkTrace& watermarks = workspace.snapshot()->watermarks;
    workspace.playhead.moveTo(frame.position, frame.move);
    // Set afresh for each frame, since the motion's own timer runs between two calls.
    workspace.animator.reset(watermarks.valueAt(frame.from));
    workspace.animator.begin(frame.from, frame.position, watermarks.valueAt(frame.position));
    workspace.animator.advance(frame.age);

    QWidget& sheet = stage_.sheet();
    QImage image(sheet.size(), QImage::Format_RGB32);
    image.fill(theme().page);
    sheet.render(&image, {}, {}, QWidget::DrawChildren);
    gif_.add(image, frame.seconds);
}

} // namespace tideline::ui
