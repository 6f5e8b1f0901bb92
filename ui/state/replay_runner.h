#pragma once

#include "core/settings/scenario.h"
#include "ui/state/job_runner.h"
#include "ui/state/replay_snapshot.h"

namespace tideline::ui {

/// What the charts and panels follow. It is held by name, so that it outlasts a change of pipeline.
struct ViewFilter {
    /// Empty for the usual one: the number of sessions, or else the first figure.
    std::string figure;
    std::optional<std::string> key;
    Span period = allTime;
    /// The report zone under which the period was chosen. Whole days stay the same dates in another.
    Zone zone;
};

/// A replay, and what its charts show.
struct Replayed {
    std::shared_ptr<const ReplaySnapshot> snapshot;
    std::shared_ptr<const PolicyComparison> comparison;
};

/// Part of a long log's results, to look at while the whole is being made. Nothing else may take numbers from it.
struct Preview : Replayed {
    /// The keys that were in view when a setting changed. Empty for the first rows of a log that is being opened.
    std::vector<KeyId> keys;
};

/// Replays a scenario in the background, and a long log's preview first.
class ReplayRunner : public QObject {
    Q_OBJECT
public:
    struct Request {
        Scenario scenario;
        std::size_t pipeline = 0;
        /// Saves opening the input again.
        OpenTable table;
        /// Whatever still holds of it is used again. A log that is being opened has no comparison yet.
        Replayed earlier;
        ViewFilter viewFilter;
    };

    ReplayRunner();

    /// Takes the place of the request under way.
    void start(Request request, std::function<void(const Replayed&)> onDone,
               std::function<void(const QString& message)> onFailure);
    JobRunner& jobs() { return jobs_; }
    bool busy() const { return jobs_.busy(); }
    /// It lasts as long as the work that it comes from.
    const std::optional<Preview>& preview() const { return preview_; }
    /// Says which keys to replay first.
    void setKeysInView(std::function<std::vector<KeyId>()> keys) { keysInView_ = std::move(keys); }

Q_SIGNALS:
    void previewChanged();

private:
    void showPreview(int request, const Preview& preview);

    std::optional<Preview> preview_;
    std::function<std::vector<KeyId>()> keysInView_;
    int requests_ = 0;
    JobRunner jobs_;
};

} // namespace tideline::ui
