#include "core/shard/worker/plan.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/base/version.h"
#include "core/settings/deploys.h"
#include "core/shard/worker/wire.h"
#include "core/store/scenario_file.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace tideline {

ShardPlan::ShardPlan(const Json& json) {
    if (json.at("version") != version()) {
        throw Error(fmt::format("an executor has tideline-worker {}, and the driver {}; install the same on all",
                                version(), json.at("version").get<std::string>()));
    }
    Scenario scenario = parseScenario(json.at("scenario").get<std::string>(), "");
    source = std::move(scenario.source);
    pipeline = scenario.pipelines.front();
    json.at("header").get_to(header);
    for (const Json& file : json.at("files"))
        files.push_back({file.at("name"), file.at("bytes")});
    fromParquet = json.at("parquet");
    settledOnly = json.at("settled_only");
    sessionIndex = json.at("session_index");
    if (json.contains("slice")) {
        const Json& choice = json["slice"];
        slice = {choice.at("keys"),
                 {Instant(Duration(choice.at("start").get<std::int64_t>())),
                  Instant(Duration(choice.at("end").get<std::int64_t>()))}};
    }
}

Json ShardPlan::toJson() const {
    Json json{{"version", version()},
              {"scenario", scenarioText({.source = source, .pipelines = {pipeline}}, "")},
              {"header", header},
              {"parquet", fromParquet},
              {"settled_only", settledOnly},
              {"session_index", sessionIndex}};
    if (pipeline.batchEvery)
        json["batch_micros"] = pipeline.batchEvery->count();
    for (const InputFile& file : files)
        json["files"].push_back({{"name", file.name}, {"bytes", file.bytes}});
    if (slice) {
        json["slice"] = {{"keys", slice->keys},
                         {"start", slice->period.start.time_since_epoch().count()},
                         {"end", slice->period.end.time_since_epoch().count()}};
    }
    return json;
}

void refuseWhatCannotBeDistributed(const SourceSettings& source, const PipelineSettings& pipeline) {
    const auto refuseIf = [](bool fault, std::string_view what, std::string_view why) {
        if (fault)
            throw Error(fmt::format("Spark cannot take {}: {}", what, why));
    };
    refuseHistory(pipeline, "Spark");
    refuseIf(pipeline.engine == Engine::FlinkSql, "--engine flink-sql", "run without --spark, or add --engine flink");
    refuseIf(source.arrivalTime == noColumn, "a log whose arrival is assumed",
             "its rows are numbered by sorting on arrival; name the column with --arrival-time");
    refuseIf(std::ranges::count(source.keys, noColumn) > 0 || (source.keys.empty() && !pipeline.window.isSession()),
             "a log with no key", "one executor would get every event; name the column with --key");
    refuseIf(
        pipeline.dedupe.has_value(), "--dedupe",
        "whether a copy moves the watermark depends on other ranges; remove duplicates first, or run without --spark");
    refuseIf(pipeline.idleAfter.has_value(), "--idle-after",
             "idle timers do not carry from range to range; leave it out, or run without --spark");
    refuseIf(pipeline.backlog, "--backlog", "its batches do not carry from range to range; run without --spark");
    refuseIf(!pipeline.watermarks.empty() || !source.rowNumber.empty(), "--watermarks or --row-number",
             "it numbers the rows and computes the watermark itself; run without --spark");
    refuseIf(pipeline.recomputeEvery.has_value(), "--recompute-every",
             "a shard cannot tell after which row the job ran; leave it out, which changes no line of the ledger");
    requireSliceable(source, pipeline, "Spark");
    refuseIf(source.altered(), "faults or edits", "write the altered log with 'tideline simulate INPUT --out FILE'");
    refuseIf(!source.rows.empty(), "--rows", "a JSON document cannot be read in pieces; write it as JSON Lines");
    refuseIf(!source.encoding.empty() && looseName(source.encoding) != "utf8", "--encoding",
             "it reads only UTF-8; convert the files with iconv");
}

FileLine::FileLine(std::string_view wireLine) {
    wire::Fields fields(wireLine);
    file = static_cast<std::uint32_t>(fields.number());
    number = static_cast<std::uint64_t>(fields.number());
    text = fields.rest();
}

std::string FileLine::name(const ShardPlan& plan) const {
    return (plan.files.size() > 1 ? plan.files.at(file).name + ":" : "") + std::to_string(number);
}

bool FileLine::isHeader(const ShardPlan& plan) const {
    if (number > plan.header.size())
        return false;
    // Title rows may differ, as long as the names of the columns do not.
    if (number == plan.header.size() && plan.source.header != Header::Absent && text != plan.header.back()) {
        throw Error(fmt::format("Spark cannot take files whose headers differ: {} starts with {}, and {} with {}",
                                inQuotes(plan.files.front().name), inQuotes(plan.header.back()),
                                inQuotes(plan.files.at(file).name), inQuotes(text)));
    }
    return true;
}

} // namespace tideline
