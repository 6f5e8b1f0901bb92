#include "core/store/manifest.h"

#include "core/base/enum_names.h"
#include "core/base/version.h"
#include "core/source/load/log_reader.h"
#include "core/store/settings_json.h"

#include <nlohmann/json.hpp>

namespace tideline {
namespace {

Json countsJson(const Run& run) {
    const ReadReport& report = run.log->report;
    Json counts{{"events", run.log->events()},
                {"unreadable", report.unreadable.size()},
                {"filtered_out", report.filteredOut},
                {"out_of_order", report.outOfOrder},
                {"keys", run.log->keys.distinct()}};
    if (!run.replay)
        return counts;
    for (std::size_t i = 0; i < fateCount; ++i) {
        if (static_cast<Fate>(i) != Fate::Skipped || !run.replay->pipeline.restarts.empty())
            counts["fates"][std::string(namesOf(Fate{})[i])] = run.counts.events[i];
    }
    for (std::size_t i = 0; i < run.counts.changes.size(); ++i)
        counts["changes"][std::string(namesOf(Change{})[i])] = run.counts.changes[i];
    counts["flushed"] = run.counts.flushed;
    counts["open_at_end"] = run.counts.openAtEnd;
    counts["split_sessions"] = run.counts.splitSessions;
    return counts;
}

} // namespace

std::string manifestText(const Run& run, const SourceSettings& source) {
    const EventLog& log = *run.log;
    Json manifest{{"format", runFolderFormat}, {"program_version", version()}};
    manifest["input"] = toJson(log.report);
    manifest["arrival_assumed"] = log.report.arrivalAssumed;

    SourceSettings used = withGuessesFixed(source, log);
    used.keys = log.keyColumns;
    addSettings(manifest["source"], used, Defaults::Write);
    manifest["pipeline"]["name"] = run.pipeline.name;
    addSettings(manifest["pipeline"], run.pipeline, Defaults::Write);
    manifest["settled_only"] = !run.replay;

    manifest["counts"] = countsJson(run);
    const std::optional<Instant> asOf = log.lastArrival();
    manifest["settled"] = {{"as_of", asOf ? Json(isoTime(*asOf)) : Json()},
                           {"windows", run.settledWindows},
                           {"repeated_ids", run.settled.repeatedRows.size()}};
    return jsonText(manifest);
}

} // namespace tideline
