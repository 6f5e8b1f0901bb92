#include "core/analysis/run/final_state.h"

#include "core/base/parallel/radix_sort.h"
#include "core/engine/key_batches.h"

#include <tuple>

namespace tideline {
namespace {

/// For each of a key's revisions, when its identity was first published.
std::vector<Position> firstPublications(const RevisionHistory& history, KeyId key) {
    std::vector<Position> first;
    for (const Revision& revision : history.revisions[key]) {
        first.push_back(revision.restates
                            ? first[history.replaced[history.idOf(revision)].front() - history.revisions.starts[key]]
                            : revision.published);
    }
    return first;
}

void addLateRecords(const Replay& replay, KeyId key, std::vector<WindowState>& windows, std::vector<LateRecord>& late) {
    const std::span<const Miss> misses = replay.history.misses[key];
    const std::vector<std::size_t> owners = countMisses(replay, key, misses, windows);
    const std::vector<Position> first = firstPublications(replay.history, key);
    for (std::size_t i = 0; i < misses.size(); ++i) {
        const Row row = misses[i].row;
        if (isGuarded(replay.fates[row]) || replay.fates[row] == Fate::Skipped)
            continue;
        const WindowState& owner = windows[owners[i]];
        LateRecord record{row, owner.window};
        if (owner.revision) {
            const Position published = first[*owner.revision - replay.history.revisions.starts[key]];
            if (published <= replay.judgementOf(row).position)
                record.published = published;
        }
        late.push_back(record);
    }
}

FinalState finalStateOfKeys(const Replay& replay, KeyBatch batch) {
    const RevisionHistory& history = replay.history;
    FinalState finalState;
    std::vector<WindowState> windows;
    for (KeyId key = batch.first; key < batch.end; ++key) {
        windows.clear();
        for (const Revision& revision : history.revisions[key]) {
            if (const auto state = stateAt(replay, history.idOf(revision), replay.end()); state && state->stands())
                windows.push_back(*state);
        }
        for (const OpenWindow& open : history.open[key])
            windows.push_back(stateOf(open, key));
        if (!history.misses[key].empty())
            addLateRecords(replay, key, windows, finalState.late);
        for (WindowState& state : windows) {
            if (state.status == Status::Open)
                state.status = Status::NeverPublished;
            if (state.revision || state.missed > 0)
                finalState.windows.push_back(state);
        }
    }
    return finalState;
}

} // namespace

FinalState finalStateOf(const Replay& replay, const Progress& progress) {
    FinalState finalState;
    const std::vector<KeyBatch> batches = keyBatches(replay.watermarked->rowsByKey(), replay.pipeline.window);
    parallelInOrder(batches.size(), progress, "Counting missed events", [&](std::size_t i) -> OrderedStep {
        return [&finalState, share = batches[i].share, part = finalStateOfKeys(replay, batches[i])] {
            appendAll(finalState.windows, part.windows, share);
            appendAll(finalState.late, part.late, share);
        };
    });
    for (Row row; row.index < replay.log->size(); ++row.index) {
        if (isGuarded(replay.fates[row]))
            finalState.late.push_back({row});
    }
    radixSort(
        finalState.windows, [](const WindowState& state) { return rankOf(state.window.start); },
        [](const WindowState& a, const WindowState& b) {
            return std::tie(a.window.start, a.key, a.window.end, a.revision) <
                   std::tie(b.window.start, b.key, b.window.end, b.revision);
        });
    radixSort(
        finalState.late, [](const LateRecord& record) { return record.row.index; },
        [](const LateRecord& a, const LateRecord& b) { return std::tie(a.row, a.window) < std::tie(b.row, b.window); });
    return finalState;
}

LateRecord lateRecordOf(const Replay& replay, Row row) {
    const KeyId key = replay.log->keyOf(row);
    LateRecord last{row};
    for (const LateRecord& record : finalStateOfKeys(replay, {key, key + 1}).late) {
        if (record.row == row && record.window > last.window)
            last = record;
    }
    return last;
}

} // namespace tideline
