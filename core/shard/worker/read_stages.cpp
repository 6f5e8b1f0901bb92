// The stages that see the log's own text.
#include "core/base/text.h"
#include "core/engine/watermark/guards.h"
#include "core/shard/worker/plan.h"
#include "core/shard/worker/stages.h"
#include "core/shard/worker/wire.h"
#include "core/source/csv/csv_layout.h"
#include "core/source/json/json_table.h"
#include "core/source/load/log_reader.h"
#include "core/source/table/change_log.h"
#include "core/store/scenario_file.h"

#include "core/base/error_context.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "core/source/csv/csv_table.h"
#include <map>
#include <ostream>

namespace tideline::stages {
namespace {

constexpr std::size_t chunkBytes = std::size_t{8} << 20U;
/// More than a table looks at to find its layout.
constexpr std::size_t leadLines = 1000;

void refuseBrokenUp(const Record& record) {
    if (record.problem == anotherHeader)
        throw Error("Spark cannot take a file with a further header that differs; split the file there, or run without "
                    "--spark");
    if (contains(record.text, "\n") || record.strayQuote || contains(record.problem, "quote is")) {
        throw Error(
            "Spark cannot take a row that spans lines, as with a quoted newline or a quote that is not closed: "
            "it cuts files at every line break; write the log as JSON Lines or Parquet, or run without --spark");
    }
}

/// Spark has put U+FFFD in place of what was not UTF-8.
void refuseOtherEncoding(const FileLine& line, const ShardPlan& plan) {
    if (line.number == 1 && line.text.starts_with("PK\x03\x04"))
        throw Error("Spark cannot take a workbook or a zip archive; run without --spark");
    if (plan.source.encoding.empty() && !plan.fromParquet &&
        (contains(line.text, "\uFFFD") || line.text.find('\0') != std::string_view::npos)) {
        throw Error(fmt::format("line {}: Spark cannot take text that is not UTF-8; convert the file with iconv, or "
                                "insist with --encoding utf-8",
                                line.name(plan)));
    }
}

/// The workers read all files in one way, so each file must be read that way by itself too.
void refuseMixedStyles(const ShardPlan& plan, const std::map<std::uint32_t, std::string>& texts,
                       const EventLog& together) {
    Input input;
    for (const auto& [file, text] : texts)
        input.files.push_back({plan.files.at(file).name, Bytes(text)});
    const EventLog apart =
        readTable(std::make_shared<const Table>(std::move(input), plan.source), plan.source, plan.pipeline, Progress());
    bool same =
        apart.eventTime.values == together.eventTime.values && apart.arrivalTime.values == together.arrivalTime.values;
    for (const auto& [name, numbers] : apart.numbers) {
        const NumberColumn& others = together.numbersOf(name);
        for (Row row; same && row.index < apart.size(); ++row.index)
            same = numbers.scale() == others.scale() && numbers.units(row) == others.units(row);
    }
    if (!same)
        throw Error("Spark cannot take files that write their times or numbers in different ways; run without --spark");
}

PipelineSettings pipelineOf(const Scenario& scenario, const std::string& name) {
    std::vector<std::string> names;
    for (const PipelineSettings& pipeline : scenario.pipelines) {
        if (pipeline.name == name || (name.empty() && scenario.pipelines.size() == 1))
            return pipeline;
        names.push_back(pipeline.name);
    }
    throw Error("Spark takes one pipeline at a time; name one with --pipeline: " + listed(names, 20));
}

void fixLayout(ShardPlan& plan, const std::string& firstFile) {
    if (const auto format = insistsOnTable(plan.source) ? std::nullopt : lineFormatOf(firstFile))
        throw Error(fmt::format("Spark cannot take this format, {}; write it as JSON Lines, or run without --spark",
                                nameOf(*format)));
    if (looksLikeJson(firstFile)) {
        if (trimmed(firstFile).starts_with('['))
            throw Error("Spark cannot take a JSON array, which cannot be read in pieces; write it as JSON Lines");
        return;
    }
    const CsvLayout layout = detectCsvLayout(firstFile, plan.source.separator, plan.source.header);
    plan.source.separator = layout.separator;
    plan.source.header = layout.hasHeader ? Header::Present : Header::Absent;
    for (std::string_view top = std::string_view(firstFile).substr(0, layout.firstRowOffset); !trimmed(top).empty();
         top.remove_prefix(top.find('\n') + 1))
        plan.header.emplace_back(top.substr(0, top.find('\n')));
}

class PartReader {
public:
    PartReader(const Json& job, std::ostream& output)
        : plan_(job.at("plan")), output_(output), sample_(openTable(plan_.source, progress_)),
          scanner_(*sample_, plan_.source, plan_.pipeline, progress_),
          keepsRows_(plan_.slice || (plan_.pipeline.diverts() && !plan_.settledOnly)) {
        // Every worker's readers first meet the same rows, and so make the same decisions.
        sample_->scan(scanner_.columns(), progress_, [this](SourceOffset, const Record& record) {
            scanner_.parse(record);
            return true;
        });
        decided_ = scanner_.guesses();
        for (std::size_t at = 0; leadCount_ < leadLines && at < plan_.source.events.size(); ++leadCount_)
            leadBytes_ = at = plan_.source.events.find('\n', at) + 1;
        text_ = plan_.source.events.substr(0, leadBytes_);
    }

    void take(FileLine line) {
        refuseOtherEncoding(line, plan_);
        if (line.isHeader(plan_))
            return;
        text_.append(std::exchange(line.text, {})).push_back('\n');
        lines_.push_back(line);
        if (text_.size() > leadBytes_ + chunkBytes)
            readChunk();
    }

    void finish() {
        readChunk();
        for (const auto& [column, flag] : scanner_.guesses()) {
            if (!decided_.contains({column, flag})) {
                throw Error(fmt::format("the log's first lines do not show how to read {}, and a worker never guesses; "
                                        "give {}",
                                        inQuotes(column), flag));
            }
        }
        output_
            << "T\t"
            << Json{{"scales", scanner_.scales()}, {"filtered_out", filteredOut_}, {"unreadable", unreadable_}}.dump()
            << '\n';
    }

private:
    /// The lines are read below the log's first ones, which give them their layout.
    void readChunk() {
        Input input;
        input.files.push_back({"the log", Bytes(std::exchange(text_, plan_.source.events.substr(0, leadBytes_)))});
        const Table table(std::move(input), plan_.source);
        table.scan(scanner_.columns(), progress_, [&](SourceOffset sourceOffset, const Record& record) {
            if (record.line <= leadCount_)
                return true;
            const FileLine& line = lines_.at(record.line - leadCount_ - 1);
            try {
                write(table, sourceOffset, record, line);
            } catch (const Error& error) {
                throw Error(fmt::format("line {}: {}", line.name(plan_), error.what()));
            }
            return true;
        });
        lines_.clear();
    }

    void write(const Table& table, SourceOffset sourceOffset, const Record& record, const FileLine& line) {
        refuseBrokenUp(record);
        const RowVerdict parsed = scanner_.parse(record);
        if (parsed == RowVerdict::FilteredOut) {
            ++filteredOut_;
        } else if (parsed == RowVerdict::Event) {
            const ScannedEvent& event = scanner_.event();
            const Fate verdict =
                guardVerdict(plan_.pipeline, event.time, event.arrival, event.notBefore, [] { return false; });
            const bool selected = scanner_.isSelected();
            const wire::Event sent{{event, 0, line.name(plan_), keepsRows_ && selected ? table.json(sourceOffset) : ""},
                                   !isGuarded(verdict),
                                   selected && !isInvalid(verdict),
                                   selected};
            output_ << wire::eventLine(sent, line.file, line.number) << '\n';
        } else {
            ++unreadable_;
            output_ << fmt::format("U{:08x}{:012x}\t{}\t{}\t{}\n", line.file, line.number,
                                   wire::escaped(line.name(plan_)), wire::escaped(scanner_.problem()),
                                   wire::escaped(record.text));
        }
    }

    const ShardPlan plan_;
    std::ostream& output_;
    const Progress progress_;
    std::shared_ptr<const Table> sample_;
    EventScanner scanner_;
    bool keepsRows_;
    std::set<std::pair<std::string, std::string>> decided_;
    std::size_t leadCount_ = 0;
    std::size_t leadBytes_ = 0;
    std::string text_;
    std::vector<FileLine> lines_;
    std::uint64_t filteredOut_ = 0;
    std::uint64_t unreadable_ = 0;
};

} // namespace

void plan(const Json& job, std::istream& input, std::ostream& output) {
    const Scenario scenario = parseScenario(job.at("scenario").get<std::string>(), "", FilesAt::Cluster);
    ShardPlan plan;
    plan.source = scenario.source;
    plan.source.paths.clear();
    plan.source.events.clear();
    plan.pipeline = pipelineOf(scenario, job.at("pipeline"));
    refuseWhatCannotBeDistributed(plan.source, plan.pipeline);
    for (const Json& file : job.at("files"))
        plan.files.push_back({file.at("name"), file.at("bytes")});
    plan.fromParquet = job.at("parquet");
    plan.settledOnly = job.at("settled_only");
    plan.sessionIndex = job.at("session_index");
    if (plan.sessionIndex && !plan.pipeline.window.isSession())
        throw Error("--session-index needs sessions, such as --window session:30m");
    if (job.at("slice"))
        plan.slice = sliceChoice(job.at("keys"), job.at("between"), plan.pipeline);

    std::string& sample = plan.source.events;
    std::vector<std::string> otherFiles;
    wire::forEachLine(input, [&](const std::string& text) {
        const FileLine line(text);
        refuseOtherEncoding(line, plan);
        if (line.file == 0)
            sample.append(line.text).push_back('\n');
        else
            otherFiles.push_back(text);
    });
    if (trimmed(sample).empty())
        throw Error(inQuotes(plan.files.front().name) + " is empty");
    fixLayout(plan, sample);
    std::map<std::uint32_t, std::string> byFile{{0, sample}};
    for (const std::string& text : otherFiles) {
        const FileLine line(text);
        byFile[line.file].append(line.text).push_back('\n');
        if (!line.isHeader(plan))
            sample.append(line.text).push_back('\n');
    }

    const Progress progress;
    const auto table = openTable(plan.source, progress);
    if (const std::optional<ChangeLog> log = changeLogOf(table->sample()); log && log->format == ChangeFormat::Canal)
        throw Error("Spark cannot take a Canal change log, which has several rows a line; run without --spark");
    table->scan({}, progress, [](SourceOffset, const Record& record) {
        inContext("line " + std::to_string(record.line), [&] { refuseBrokenUp(record); });
        return true;
    });
    const EventLog first = readTable(table, plan.source, plan.pipeline, progress);
    plan.source = withColumnsFixed(plan.source, first);
    if (byFile.size() > 1)
        refuseMixedStyles(plan, byFile, first);
    refuseWhatCannotBeDistributed(plan.source, plan.pipeline);
    output << plan.toJson().dump() << '\n';
}

void read(const Json& job, std::istream& input, std::ostream& output) {
    PartReader reader(job, output);
    wire::forEachLine(input, [&reader](const std::string& line) { reader.take(FileLine(line)); });
    reader.finish();
}

} // namespace tideline::stages
