#include "core/analysis/consumer/materialized_view.h"
#include "core/engine/window/window_assigner.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <algorithm>

namespace tideline {
namespace {

std::size_t revisionsOf(const Replay& replay, const FigureSelection& selection) {
    const auto [first, end] = selection.keysAmong(replay.history.revisions.groups());
    return replay.history.revisions.starts[end] - replay.history.revisions.starts[first];
}

} // namespace

/// Holds and lets go as one consumer would, and notes the value along the way.
class MaterializedView::Reader {
public:
    Reader(MaterializedView& view, Consumer consumer, std::size_t changes)
        : view_(view), consumer_(consumer), series_(view.total_.value(), changes) {
        if (consumer != Consumer::Upsert)
            return;
        for (const Row row : view.replay_.history.splitters)
            splitKeys_.insert(view.replay_.log->keyOf(row));
    }

    void read(const Publication& publication) { read(publication, emittedResultOf(view_.replay_, publication.id)); }

    void read(const Publication& publication, const EmittedResult& emitted) {
        const Replay& replay = view_.replay_;
        // The new values come in before the old ones go, so the events that they share are never touched.
        if (selected(emitted))
            view_.hold(emitted, publication.id, 1);
        // The job writes to the destination itself, so it replaces rows whatever the consumer can do.
        const bool ofJob = replay.recomputation.holds(publication.id);
        hearsJob_ = hearsJob_ || ofJob;
        if (ofJob || (consumer_ == Consumer::Retract &&
                      (!view_.holdsPanes_ || replay.history.continues(replay.history[publication.id])))) {
            for (const RevisionId old : hearsJob_ ? emitted.replaced : replay.history.replaced[publication.id])
                withdraw(old);
        }
        if (consumer_ == Consumer::Upsert && selected(emitted) && emitted.events > 0)
            upsert(emitted, publication.id);
        series_.set(publication.position, view_.total_.value());
    }

    StepSeries finish() { return std::move(series_); }

private:
    using UpsertedRow = std::pair<KeyId, Duration::rep>;

    static UpsertedRow rowOf(const EmittedResult& emitted) {
        return {emitted.key, emitted.window.start.time_since_epoch().count()};
    }
    bool selected(const EmittedResult& emitted) const { return view_.selection_.selects(emitted.key, emitted.window); }

    void upsert(const EmittedResult& emitted, RevisionId id) {
        if (const auto row = upserted_.find(rowOf(emitted)); row != upserted_.end()) {
            view_.hold(row->second, -1);
            upserted_.erase(row);
        }
        // Nothing but a batch job, a restart, a split session or a cumulating window starts where a window stands to
        // the end, so few need remembering.
        const Replay& replay = view_.replay_;
        if (!replay.recomputation.corrections.empty() || !stands(replay.history[id].outcome) ||
            splitKeys_.contains(emitted.key) || replay.epochs.size() > 1 || replay.isBatch() || view_.cumulates_)
            upserted_.emplace(rowOf(emitted), id);
    }

    void withdraw(RevisionId id) {
        const EmittedResult emitted = emittedResultOf(view_.replay_, id);
        if (!selected(emitted))
            return;
        if (consumer_ == Consumer::Upsert) {
            const auto row = upserted_.find(rowOf(emitted));
            if (row == upserted_.end() || row->second != id)
                return;
            upserted_.erase(row);
        }
        view_.hold(id, -1);
    }

    MaterializedView& view_;
    Consumer consumer_;
    /// Until it has heard of a correction, it holds none that a revision could displace.
    bool hearsJob_ = false;
    StepSeries series_;
    absl::flat_hash_map<UpsertedRow, RevisionId> upserted_;
    absl::flat_hash_set<KeyId> splitKeys_;
};

MaterializedView::MaterializedView(const Replay& replay, const FigureSelection& selection, const Progress& progress,
                                   std::shared_ptr<const AddedRows> added)
    : replay_(replay), selection_(selection), progress_(progress), total_(replay.figures, selection),
      added_(std::move(added)), cumulates_(WindowAssigner(replay.pipeline).cumulates()) {
    if (!added_)
        added_ = replay.added;
    if (total_.needsEvents()) {
        if (!added_)
            added_ = std::make_shared<const AddedRows>(addedEvents(replay, selection.key, progress));
        uses_.resize(replay.history.revisions.items.size() + replay.recomputation.corrections.size());
    }
}

void MaterializedView::holdRow(RevisionId id, int sign) {
    if (sign > 0)
        rows_->insert(id);
    else
        rows_->erase(id);
}

void MaterializedView::holdCumulating(const EmittedResult& emitted, RevisionId id, int sign) {
    auto& held = steps_[{emitted.key, emitted.window.start}];
    const std::pair own(emitted.window.end, id);
    const auto isOnlyLatest = [&] { return held.empty() || held.back().first < own.first; };
    const auto addLatest = [&](int times) {
        for (auto step = held.rbegin(); step != held.rend() && step->first == held.back().first; ++step)
            addToTotal(emittedResultOf(replay_, step->second), step->second, times);
    };
    if (held.empty() || held.back().first <= own.first)
        addToTotal(emitted, id, sign);
    if (const auto place = isOnlyLatest() ? held.end() : std::ranges::lower_bound(held, own); sign > 0) {
        if (isOnlyLatest())
            addLatest(-1);
        held.insert(place, own);
    } else {
        if (place != held.end() && *place == own)
            held.erase(place);
        if (isOnlyLatest())
            addLatest(1);
    }
    total_.addEvents(std::exchange(waiting_.first, {}), waiting_.second);
}

bool MaterializedView::counts(RevisionId id) const {
    const EmittedResult emitted = emittedResultOf(replay_, id);
    const auto held = steps_.find({emitted.key, emitted.window.start});
    return held == steps_.end() || held->second.empty() || held->second.back().first <= emitted.window.end;
}

void MaterializedView::addAllEvents(RevisionId id, int sign) {
    for (std::vector<RevisionId> pending{id}; !pending.empty();) {
        const RevisionId next = pending.back();
        pending.pop_back();
        if (sign > 0 ? uses_[next]++ > 0 : --uses_[next] > 0)
            continue;
        if (sign > 0)
            used_.push_back(next);
        addEvents(next, sign);
        const std::span<const RevisionId> replaced = emittedResultOf(replay_, next).buildsOn;
        if (!holdsPanes_)
            pending.insert(pending.end(), replaced.begin(), replaced.end());
    }
}

void MaterializedView::addEvents(RevisionId id, int sign) {
    const EventLog& log = *replay_.log;
    const bool ofJob = replay_.recomputation.holds(id);
    std::span<const Row> rows = ownEventsOf(replay_, id, *added_);
    // A cumulating step takes the place of the one before, and the events that they share can stay.
    if (auto& [others, theirSign] = waiting_; cumulates_ && !log.hasRecords()) {
        const bool cancels = rows.data() == others.data() && sign != theirSign;
        const std::size_t shared = cancels ? std::min(rows.size(), others.size()) : 0;
        rows = rows.subspan(shared);
        others = others.subspan(shared);
        if (rows.size() > others.size()) {
            std::swap(rows, others);
            std::swap(sign, theirSign);
        }
    }
    if (ofJob || !keepsOldLines_ || !log.hasRecords()) {
        total_.addEvents(rows, sign);
        return;
    }
    for (const Row row : rows) {
        if (!log.withdraws(row) || std::ranges::binary_search(rows, log.versionOf(row)))
            total_.addEvents({&row, 1}, sign);
    }
}

void MaterializedView::startOver(std::optional<Consumer> consumer) {
    holdsPanes_ = consumer && replay_.pipeline.discards();
    keepsOldLines_ = consumer == Consumer::Append;
    steps_.clear();
    total_ = RunningTotal(replay_.figures, selection_);
    for (const RevisionId id : std::exchange(used_, {}))
        uses_[id] = 0;
}

void MaterializedView::holdWhatStands() {
    startOver(std::nullopt);
    for (auto [key, end] = selection_.keysAmong(replay_.history.revisions.groups()); key < end; ++key) {
        progress_.tick("Reading the ledger", key, end);
        forEachResultAtEnd(replay_, key, [this, own = key](RevisionId id, Span window) {
            if (selection_.selects(own, window))
                hold(id, 1);
        });
    }
}

StepSeries MaterializedView::read(std::optional<Consumer> consumer) {
    startOver(consumer);
    Reader reader(*this, consumer.value_or(Consumer::Retract), revisionsOf(replay_, selection_));
    forEachPublication(replay_, replay_.end(), progress_, [&reader](const Publication& next) { reader.read(next); });
    return reader.finish();
}

std::array<StepSeries, 3> MaterializedView::readAsEach(const Replay& replay, const FigureSelection& selection,
                                                       const Progress& progress) {
    const MaterializedView empty(replay, selection, progress);
    std::array views{empty, empty, empty};
    std::vector<Reader> readers;
    readers.reserve(views.size());
    for (MaterializedView& view : views) {
        const auto consumer = static_cast<Consumer>(readers.size());
        view.startOver(consumer);
        readers.emplace_back(view, consumer, revisionsOf(replay, selection));
    }
    forEachPublication(replay, replay.end(), progress, [&](const Publication& next) {
        const EmittedResult emitted = emittedResultOf(replay, next.id);
        for (Reader& reader : readers)
            reader.read(next, emitted);
    });
    return {readers[0].finish(), readers[1].finish(), readers[2].finish()};
}

StepSeries MaterializedView::read(std::optional<Consumer> consumer, Span period,
                                  std::span<const Publication> publications) {
    selection_.period = period;
    startOver(consumer);
    Reader reader(*this, consumer.value_or(Consumer::Retract), 0);
    for (const Publication& next : publications)
        reader.read(next);
    return reader.finish();
}

std::vector<RevisionId> MaterializedView::rowsAfter(Consumer consumer, std::span<const LedgerEntry> sent) {
    std::vector<Publication> publications;
    for (const LedgerEntry& entry : sent) {
        if (const std::optional<Publication> publication = publicationOf(replay_.history, entry))
            publications.push_back(*publication);
    }
    return rowsAfter(consumer, publications);
}

std::vector<RevisionId> MaterializedView::rowsAfter(std::optional<Consumer> consumer,
                                                    std::span<const Publication> publications) {
    rows_.emplace();
    read(consumer, selection_.period, publications);
    const std::set<RevisionId> rows = *std::exchange(rows_, std::nullopt);
    return {rows.begin(), rows.end()};
}

StepSeries heldSeries(const Replay& replay, const FigureSelection& selection, std::optional<Consumer> consumer,
                      const Progress& progress) {
    return MaterializedView(replay, selection, progress).read(consumer);
}

std::optional<Decimal> wholeAtEnd(const Replay& replay, const FigureSelection& selection, const Progress& progress) {
    MaterializedView view(replay, selection, progress);
    view.holdWhatStands();
    return view.total().value();
}

std::optional<Decimal> heldAtEnd(const Replay& replay, const FigureSelection& selection, Consumer consumer,
                                 const Progress& progress) {
    return consumer == Consumer::Retract && !replay.pipeline.discards()
               ? wholeAtEnd(replay, selection, progress)
               : heldSeries(replay, selection, consumer, progress).last();
}

std::optional<Decimal> fastAtEnd(const Replay& replay, const FigureSelection& selection, Consumer consumer,
                                 const Progress& progress) {
    std::vector<Publication> ofStream;
    forEachPublication(replay, replay.end(), progress, [&](const Publication& next) {
        if (!replay.recomputation.holds(next.id))
            ofStream.push_back(next);
    });
    return MaterializedView(replay, selection, progress).read(consumer, selection.period, ofStream).last();
}

} // namespace tideline
