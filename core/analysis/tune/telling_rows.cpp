#include "core/analysis/tune/telling_rows.h"

#include "core/engine/window/window_assigner.h"

#include <algorithm>
#include <utility>

namespace tideline {
namespace {

/// The first punctual event makes its windows exist, and others like it add nothing to that.
void thinFixedWindows(const Replay& zeroWait, KeyId key, WindowAssigner& assigner, std::vector<Row>& kept) {
    std::optional<Instant> before;
    for (const Row row : zeroWait.watermarked->rowsByKey()[key]) {
        const Instant time = zeroWait.log->eventTime[row];
        const std::optional<Instant> last =
            zeroWait.fates[row] <= Fate::Behind ? std::exchange(before, time) : std::nullopt;
        if (!last || assigner.lastEnd(*last) != assigner.lastEnd(time) || !assigner.assignsAlike(*last, time))
            kept.push_back(row);
    }
}

/// Of the events that follow a key's newest within its gap, and before the watermark can end it, the latest stands for
/// all.
void thinSessions(const Replay& zeroWait, KeyId key, const WindowAssigner& assigner, std::vector<Row>& kept) {
    const PerRow<Instant>& times = zeroWait.log->eventTime;
    Instant newest = Instant::min();
    Span anchor;
    bool followed = false;
    for (const Row row : zeroWait.watermarked->rowsByKey()[key]) {
        const bool punctual = zeroWait.fates[row] <= Fate::Behind;
        const auto joins = [&] {
            return punctual && anchor.contains(times[row]) && zeroWait.watermarks().metBy(row) < anchor.end;
        };
        if (followed && !joins()) {
            anchor = assigner.sessionOf(times[kept.back()]);
            followed = false;
        }
        if (followed) {
            kept.back() = times[row] > times[kept.back()] ? row : kept.back();
        } else {
            followed = joins();
            if (!followed)
                anchor = punctual && times[row] >= newest ? assigner.sessionOf(times[row]) : Span{};
            kept.push_back(row);
        }
        newest = std::max(newest, times[row]);
    }
}

} // namespace

std::shared_ptr<const EventsByKey> tellingRows(const Replay& zeroWait) {
    const PipelineSettings& pipeline = zeroWait.pipeline;
    if (pipeline.engine != Engine::Flink || !zeroWait.incidents().empty() || pipeline.cutSessions || pipeline.early ||
        pipeline.emitMode == EmitMode::Running || !pipeline.having.empty() || pipeline.dedupeBy ||
        zeroWait.log->hasRecords() || !WallClock(pipeline.windowZone).isUtc())
        return nullptr;
    WindowAssigner assigner(pipeline);
    JaggedArray<Row> rows;
    for (KeyId key = 0; key < zeroWait.watermarked->rowsByKey().groups(); ++key) {
        if (assigner.merges())
            thinSessions(zeroWait, key, assigner, rows.items);
        else
            thinFixedWindows(zeroWait, key, assigner, rows.items);
        rows.closeGroup();
    }
    return std::make_shared<const EventsByKey>(*zeroWait.log, std::move(rows));
}

} // namespace tideline
