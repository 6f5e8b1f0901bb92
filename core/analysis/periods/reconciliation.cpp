#include "core/analysis/periods/reconciliation.h"

#include "core/analysis/consumer/shortfall.h"
#include "core/engine/aggregate/accumulator_pool.h"
#include "core/engine/window/batch_windows.h"

#include <algorithm>
#include <tuple>

namespace tideline {
namespace {

class Reconciler {
public:
    Reconciler(const Replay& replay, Position position)
        : replay_(replay), position_(position), assigner_(replay.pipeline), pool_(replay.figures) {}

    bool isHeld(Row row) const { return replay_.fates[row] == Fate::Diverted && position_.includes(row); }

    void add(const SettledWindow& whole, std::span<const Row> rows, std::vector<ReconciledWindow>& out) {
        const auto wasTaken = [&](Row row) {
            return isTaken(replay_.fates[row]) && position_.includes(row) &&
                   !std::ranges::binary_search(replay_.history.misses[whole.key], Miss{whole.window, row});
        };
        std::vector<Row> known;
        std::ranges::copy_if(rows, std::back_inserter(known), [&](Row row) { return isHeld(row) || wasTaken(row); });
        for (const BatchWindow& batch : partsOf(whole.window, known, *replay_.log, assigner_)) {
            std::vector<Row> held;
            std::vector<Row> taken;
            for (const Row row : batch.rows)
                (isHeld(row) ? held : taken).push_back(row);
            if (held.empty())
                continue;
            ReconciledWindow& line = out.emplace_back(
                ReconciledWindow{whole.key, batch.window, held.size(),
                                 partsOf(whole.window, taken, *replay_.log, assigner_).size(), std::ranges::max(held)});
            line.values.resize(replay_.figures.size());
            fill(line, &ReconciledWindow::Values::taken, taken);
            fill(line, &ReconciledWindow::Values::held, held);
            fill(line, &ReconciledWindow::Values::applied, batch.rows);
        }
    }

private:
    void fill(ReconciledWindow& line, std::optional<Decimal> ReconciledWindow::Values::*value,
              std::span<const Row> rows) {
        std::vector<Accumulator> accumulators;
        pool_.accumulate(rows, accumulators);
        for (std::size_t i = 0; i < line.values.size(); ++i)
            line.values[i].*value = replay_.figures[i].value(accumulators[i]);
    }

    const Replay& replay_;
    Position position_;
    WindowAssigner assigner_;
    AccumulatorPool pool_;
};

} // namespace

std::vector<ReconciledWindow> reconcile(const Replay& replay, const Settled& settled, const FigureSelection& selection,
                                        Position position, const Progress& progress) {
    Reconciler reconciler(replay, position);
    std::vector<ReconciledWindow> lines;
    const auto [firstKey, endKey] = selection.keysAmong(replay.history.misses.groups());
    for (KeyId key = firstKey; key < endKey; ++key) {
        progress.tick("Reconciling", key, endKey);
        const SettledWindow* done = nullptr;
        for (const Miss& miss : replay.history.misses[key]) {
            if (!reconciler.isHeld(miss.row))
                continue;
            const SettledWindow* home = settledWindowHolding(settled, key, miss.window);
            if (home && std::exchange(done, home) != home)
                reconciler.add(*home, settled.rowsOf(*home), lines);
        }
    }
    std::erase_if(lines,
                  [&selection](const ReconciledWindow& line) { return !selection.selects(line.key, line.window); });
    std::ranges::sort(lines, {}, [](const ReconciledWindow& line) { return std::tuple(line.window.start, line.key); });
    return lines;
}

} // namespace tideline
