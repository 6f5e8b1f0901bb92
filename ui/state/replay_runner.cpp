#include "ui/state/replay_runner.h"

#include "core/base/parallel/parallel.h"
#include "core/query/user_input.h"
#include "core/settings/setting_table.h"
#include "core/source/load/log_reader.h"
#include "core/source/table/table.h"
#include "ui/state/async_deleter.h"

namespace tideline::ui {
namespace {

Span periodIn(const Zone& zone, const ViewFilter& viewFilter) {
    const auto isMidnight = [&viewFilter](Instant time) {
        return viewFilter.zone.periodOf(time, CalendarUnit::Day).start == time;
    };
    const auto sameDate = [&](Instant midnight) {
        const LocalTime noon = viewFilter.zone.toLocal(midnight) + std::chrono::hours(12);
        return zone.periodOf(zone.meaningOf(noon).earlier, CalendarUnit::Day).start;
    };
    const Span period = viewFilter.period;
    const bool wholeDays = period != allTime && isMidnight(period.start) && isMidnight(period.end);
    return wholeDays ? Span{sameDate(period.start), sameDate(period.end)} : period;
}

FigureSelection selectionOf(const ViewFilter& viewFilter, const ReplaySnapshot& snapshot) {
    const PipelineSettings& pipeline = snapshot.pipeline;
    FigureSelection selection = selectionOrUsual(viewFilter.figure, pipeline);
    selection.period = periodIn(pipeline.reportZone, viewFilter);
    if (viewFilter.key)
        selection.key = snapshot.log.keys.find(*viewFilter.key);
    return selection;
}

bool isLong(const ReplaySnapshot& snapshot) {
    return snapshot.log.size() > taskSize(500'000);
}

/// Null for a log that is soon read whole, and for one whose first rows alone cannot be replayed.
std::shared_ptr<const ReplaySnapshot> firstRowsOf(const OpenTable& opened, const PipelineSettings& pipeline,
                                                  const Progress& progress) {
    constexpr std::size_t rows = 100'000;
    if (opened.table->bytes() < taskSize(std::size_t{64} << 20U) || opened.source.altered())
        return nullptr;
    try {
        const auto log =
            std::make_shared<const EventLog>(readTable(opened.table, opened.source, pipeline, progress, rows));
        return std::make_shared<const ReplaySnapshot>(
            opened, std::make_shared<const Replay>(replay(log, pipeline, progress)), progress);
    } catch (const Error&) { // the whole log says what is wrong, if anything is
        return nullptr;
    }
}

/// A long log is shown as soon as its own replay is done, and the other policy's charts follow.
std::shared_ptr<const PolicyComparison> compare(const ReplaySnapshot& snapshot, const PolicyComparison* earlier,
                                                const ViewFilter& viewFilter, const Progress& progress) {
    const bool early = !earlier && isLong(snapshot);
    const PolicyReplays replays = early ? chosenAlone(snapshot.sharedReplay) : snapshot.policies(progress);
    return withAsyncDeleter(std::make_shared<const PolicyComparison>(comparePolicies(
        snapshot.replay, replays, snapshot.settled, selectionOf(viewFilter, snapshot), progress, earlier)));
}

using OfferPreview = std::function<void(const std::shared_ptr<const ReplaySnapshot>& part)>;

std::shared_ptr<const ReplaySnapshot> snapshotFor(const ReplayRunner::Request& request, const std::vector<KeyId>& keys,
                                                  const OfferPreview& offer, const Progress& progress) {
    validate(request.scenario);
    const PipelineSettings& pipeline = request.scenario.pipelines.at(request.pipeline);
    const OpenTable table = request.table.reopenedFor(request.scenario.source, progress);
    const std::shared_ptr<const ReplaySnapshot>& earlier = request.earlier.snapshot;
    if (request.earlier.comparison && table.table == earlier->origin.table &&
        sameSettings(table.source, earlier->origin.source) && sameSettings(pipeline, earlier->pipeline))
        return earlier;
    if (!keys.empty() && isLong(*earlier) && earlier->sharesLogWith(table, pipeline)) {
        const auto part = earlier->ofKeys(pipeline, keys, progress);
        offer(part);
        return withAsyncDeleter(earlier->ofAllKeys(*part, progress), TrimHeap::Yes);
    }
    if (const auto first = earlier ? nullptr : firstRowsOf(table, pipeline, progress))
        offer(first);
    return withAsyncDeleter(std::make_shared<const ReplaySnapshot>(table, pipeline, earlier.get(), progress),
                            TrimHeap::Yes);
}

} // namespace

ReplayRunner::ReplayRunner() {
    connect(&jobs_, &JobRunner::busyChanged, this, [this](bool busy) {
        if (!busy && std::exchange(preview_, std::nullopt))
            Q_EMIT previewChanged();
    });
}

void ReplayRunner::start(Request request, std::function<void(const Replayed&)> onDone,
                         std::function<void(const QString&)> onFailure) {
    const std::vector<KeyId> keys = request.earlier.comparison && keysInView_ ? keysInView_() : std::vector<KeyId>();
    const auto job = [this, request = std::move(request), onDone = std::move(onDone), keys,
                      number = ++requests_](const Progress& progress) -> JobRunner::Delivery {
        const auto offer = [&](const std::shared_ptr<const ReplaySnapshot>& part) {
            progress.report("Replaying", 0, 0); // throws if it was cancelled meanwhile
            // The lanes ask a comparison only for its selection.
            const PolicyComparison selected{selectionOf(request.viewFilter, *part)};
            const Preview preview{{withAsyncDeleter(part), std::make_shared<const PolicyComparison>(selected)}, keys};
            QMetaObject::invokeMethod(
                this, [this, number, preview] { showPreview(number, preview); }, Qt::QueuedConnection);
        };
        const auto snapshot = snapshotFor(request, keys, offer, progress);
        const PolicyComparison* earlier =
            snapshot == request.earlier.snapshot ? request.earlier.comparison.get() : nullptr;
        const Replayed replayed{snapshot, compare(*snapshot, earlier, request.viewFilter, progress)};
        return [onDone, replayed] { onDone(replayed); };
    };
    jobs_.start(job, std::move(onFailure));
}

void ReplayRunner::showPreview(int request, const Preview& preview) {
    if (request == requests_ && jobs_.busy()) {
        preview_ = preview;
        Q_EMIT previewChanged();
    }
}

} // namespace tideline::ui
