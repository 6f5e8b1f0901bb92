#include "core/report/document/key_mask.h"

#include "core/base/enum_names.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/base/time/timestamp_text.h"
#include "core/query/user_input.h"
#include "core/report/document/common_words.h"
#include "core/settings/having.h"

#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <mutex>

namespace tideline {
namespace {

/// An id is named after the first event that has it: by its line, or in a log of several files by its row.
std::string idName(const EventLog& log, Row row) {
    const auto repeat = std::ranges::lower_bound(log.repeatedIds, row, {}, &RepeatedId::row);
    if (repeat != log.repeatedIds.end() && repeat->row == row)
        row = repeat->first;
    const bool linesDiffer = log.report.files.size() <= 1 && log.line[row] > 0;
    return linesDiffer ? fmt::format("event-{}", log.line[row]) : fmt::format("event-r{}", row.number());
}

/// In a masked log a source offset is the row's index.
class MaskedRows : public SourceRows {
public:
    /// `plainColumns` has the columns' own names under their masked ones.
    MaskedRows(const EventLog& log, std::map<std::string, std::string> plainColumns)
        : plainColumns_(std::move(plainColumns)) {
        log_.sourceOffset = log.sourceOffset;
        log_.line = log.line;
        log_.repeatedIds = log.repeatedIds;
        log_.idColumns = log.idColumns;
        log_.source = log.source;
        log_.report.files = log.report.files;
    }

    std::string lineName(SourceOffset /*offset*/, std::uint32_t line) const override { return std::to_string(line); }
    std::string json(SourceOffset /*offset*/) const override { return "{}"; }

    std::string id(SourceOffset sourceOffset, const std::vector<std::string>& /*columns*/) const override {
        return idName(log_, Row{static_cast<std::uint32_t>(sourceOffset)});
    }
    /// Cells become numbers, which still tell a retry from an amended record.
    std::vector<std::string> cells(SourceOffset sourceOffset, const std::vector<std::string>& columns) const override {
        std::vector<std::string> plain(columns.size());
        std::ranges::transform(columns, plain.begin(),
                               [this](const std::string& name) { return plainColumns_.at(name); });
        std::vector<std::string> cells =
            log_.source->cells(log_.sourceOffset[Row{static_cast<std::uint32_t>(sourceOffset)}], plain);
        const std::scoped_lock lock(mutex_);
        for (std::string& cell : cells)
            cell = fmt::format("cell-{}", cellNumbers_.try_emplace(cell, cellNumbers_.size() + 1).first->second);
        return cells;
    }

private:
    EventLog log_;
    std::map<std::string, std::string> plainColumns_;
    mutable std::mutex mutex_;
    mutable std::unordered_map<std::string, std::size_t> cellNumbers_;
};

/// Whether Tideline itself has written the value out, from a number, a time zone or one of its own words.
bool isWrittenByTideline(const SettingInfo& setting) {
    return (setting.type != SettingType::Text && setting.type != SettingType::Column) ||
           setting.placeholder == "ZONE" || setting.name == "early" || setting.name == "late-fire" ||
           setting.name == "batch-rows";
}

void keepIfCommon(std::string& currency) {
    if (!isCommonCurrency(currency))
        currency.clear();
}

template <typename Value, typename Rename>
void renameEntries(std::map<std::string, Value>& entries, Rename rename) {
    for (auto& [name, value] : std::exchange(entries, {}))
        entries.emplace(rename(name), std::move(value));
}

std::string maskedFileName(const std::string& path, std::size_t index, std::size_t count) {
    const std::string ending = lowered(std::filesystem::path(path).extension().string());
    const bool usual =
        std::set<std::string>{".csv", ".tsv", ".json", ".jsonl", ".gz", ".zst", ".parquet"}.contains(ending);
    return (count == 1 ? "masked-log" : fmt::format("masked-log-{}", index + 1)) + (usual ? ending : "");
}

} // namespace

std::string KeyMask::Names::nameOf(std::string_view text) {
    if (text.empty())
        return {};
    return fmt::format("{}{:0{}}", prefix, numbers.try_emplace(std::string(text), numbers.size() + 1).first->second,
                       digits);
}

TextColumn KeyMask::Names::renamed(const TextColumn& column) {
    std::vector<std::string> names(column.distinct());
    TextColumnBuilder builder;
    for (const TextId id : column.ids.values) {
        if (names[id].empty())
            names[id] = nameOf(column.text(id));
        builder.append(names[id]);
    }
    return column.ids.empty() ? column : builder.finish();
}

KeyMask::KeyMask(const EventLog& log, const Scenario& scenario)
    : keys_{"key-", std::to_string(log.keys.distinct()).size()},
      partitions_{"partition-", std::to_string(log.partitions.distinct()).size()} {
    keys_.renamed(log.keys);
    partitions_.renamed(log.partitions);
    for (const Names* names : {&keys_, &partitions_}) {
        for (const auto& [key, number] : names->numbers) {
            if (isMadeOfCommonWords(key))
                std::ranges::copy(wordsOfName(key), std::inserter(wordsOfKeys_, wordsOfKeys_.end()));
        }
    }
    scenario_.title = "A log with masked keys";
    scenario_.source = maskedSource(scenario.source);
    scenario_.pipelines.clear();
    for (const PipelineSettings& pipeline : scenario.pipelines)
        scenario_.pipelines.push_back(maskedPipeline(pipeline));
    for (const Stop& stop : scenario.stops)
        scenario_.stops.emplace_back(maskedStop(stop)).at = withoutEventName(stop.at, log);
    for (const Setting<Review>& setting : settingTable<Review>()) {
        if (isWrittenByTideline(setting))
            setting.set(scenario_.review, setting.get(scenario.review));
    }
    if (!scenario.review.owner.empty())
        scenario_.review.owner = "a masked owner";
    keepIfCommon(scenario_.complaint.currency = scenario.complaint.currency);
    scenario_.target = scenario.target;
    scenario_.target.figure = figureName(scenario.target.figure);
    scenario_.target.rehearsals.clear(); // they can name keys
}

std::string KeyMask::keptOr(Names& names, const std::string& name) const {
    const auto isKey = [this](const std::string& word) { return wordsOfKeys_.contains(word); };
    return isMadeOfCommonWords(name) && std::ranges::none_of(wordsOfName(name), isKey) ? name : names.nameOf(name);
}

std::vector<std::string> KeyMask::columns(std::vector<std::string> names) {
    for (std::string& name : names)
        name = column(name);
    return names;
}

std::string KeyMask::figureName(const std::string& name) {
    return name == windowsFigure || enumNamed<MetricKind>(name) ? name : keptOr(figures_, name);
}

FigureSpec KeyMask::maskedFigure(FigureSpec figure) {
    figure.name = figureName(figure.name);
    figure.column = column(figure.column);
    if (!figure.where.empty())
        figure.where = parseCondition(conditions_.nameOf(figure.where.text));
    for (FigureSpec& side : figure.sides)
        side = maskedFigure(side);
    return figure;
}

std::optional<std::string> KeyMask::maskedHaving(const std::string& text) {
    std::vector<std::pair<std::string, std::string>> replacements;
    for (FigureSpec aggregate : aggregatesIn({text})) {
        const std::string written = std::exchange(aggregate.name, {});
        const std::string masked = quotedName(toString(maskedFigure(aggregate)).substr(1));
        const std::string inBackticks = "`" + absl::StrReplaceAll(written, {{"`", "``"}}) + "`";
        for (const std::string& spelling : {inBackticks, quotedName(written), written})
            replacements.emplace_back(spelling, masked);
    }
    const std::string masked = absl::StrReplaceAll(text, replacements);
    for (auto& replacement : replacements)
        replacement.second = " ";
    const std::string rest = lowered(absl::StrReplaceAll(text, replacements));
    static const std::set<std::string> operators{"and", "or", "not", "between", "in", "is", "null", "abs", "coalesce"};
    const std::vector<std::string> words =
        absl::StrSplit(rest, absl::ByAnyChar(" 0123456789.,+-*/%<>=!()"), absl::SkipEmpty());
    const bool isSafe = std::ranges::all_of(words, [](const std::string& word) { return operators.contains(word); });
    return isSafe ? std::optional(masked) : std::nullopt;
}

std::optional<std::string> KeyMask::maskedValue(const SettingInfo& setting, const std::string& value) {
    if (isWrittenByTideline(setting) || std::ranges::count(setting.byDefault, value) > 0)
        return value;
    if (setting.name == "not-before")
        return parseTimestamp(value) || parseDecimal(value) ? value : column(value);
    if (setting.type == SettingType::Column)
        return value == noColumn ? value : column(value);
    if (setting.name == "where" || setting.name == "select" || setting.name == "deleted")
        return conditions_.nameOf(value);
    if (setting.name == "having")
        return maskedHaving(value);
    if (setting.name == "backfill")
        return value;
    if (setting.name == "restart") {
        Restart restart = parseRestart(value);
        for (auto& [name, text] : restart.changes) {
            const std::optional<std::string> own =
                text.empty() ? text : maskedValue(*findSetting<PipelineSettings>(name), text);
            if (!own)
                return std::nullopt;
            text = *own;
        }
        return toString(restart);
    }
    if (setting.name == "partitions")
        return partitions_.nameOf(value);
    if (setting.name == "watermarks")
        return others_.nameOf(value);
    if (setting.name == "repair-channel")
        return keptOr(others_, value);
    return std::nullopt;
}

/// It is only ever shown, so a value needs no meaning.
SourceSettings KeyMask::maskedSource(const SourceSettings& source) {
    SourceSettings masked;
    for (const Setting<SourceSettings>& setting : settingTable<SourceSettings>()) {
        SettingValue values = setting.get(source);
        for (std::string& value : values) {
            const std::optional<std::string> ruled = maskedValue(setting, value);
            value = ruled ? *ruled : (contains(setting.placeholder, "=") ? conditions_ : others_).nameOf(value);
        }
        try {
            setting.set(masked, values);
        } catch (const Error&) { // a setting that takes no stand-in is left out, which the report's note covers
        }
    }
    masked.faults.assign(source.faults.size(), "masked");
    masked.edits.assign(source.edits.size(), "masked");
    for (const std::string& path : source.paths)
        masked.paths.push_back(maskedFileName(path, masked.paths.size(), source.paths.size()));
    return masked;
}

PipelineSettings KeyMask::maskedPipeline(const PipelineSettings& pipeline) {
    PipelineSettings masked = pipeline;
    masked.name = keptOr(pipelines_, pipeline.name);
    for (FigureSpec& figure : masked.figures) {
        // A side such as `duration` looks like a name, but must stay the aggregate.
        for (FigureSpec& side : figure.sides) {
            if (FigureSpec resolved = resolveSide(side, pipeline.figures); resolved.name.empty())
                side = std::move(resolved);
        }
        figure = maskedFigure(figure);
    }
    for (const Setting<PipelineSettings>& setting : settingTable<PipelineSettings>()) {
        if (isWrittenByTideline(setting) || setting.name == "figure")
            continue;
        SettingValue values = setting.get(pipeline);
        for (std::string& value : values) {
            const std::optional<std::string> ruled = maskedValue(setting, value);
            if (!ruled)
                throw Error("--mask-keys cannot mask --" + setting.name + ", which the replay needs as it is written");
            value = *ruled;
        }
        setting.set(masked, values);
    }
    return masked;
}

/// Its moment, zoom and topic choose what is shown, and are never shown themselves.
Stop KeyMask::maskedStop(const Stop& stop) {
    Stop masked{.page = stop.page, .topic = stop.topic, .views = stop.views, .zoom = stop.zoom};
    masked.pipeline = keptOr(pipelines_, stop.pipeline);
    masked.figure = figureName(stop.figure);
    masked.key = keys_.nameOf(stop.key);
    for (const std::string& key : stop.lanes)
        masked.lanes.push_back(keys_.nameOf(key));
    return masked;
}

/// The reader's notes and reasons quote cells, so they are left out.
ReadReport KeyMask::maskedReport(const ReadReport& report) {
    ReadReport masked{.format = report.format,
                      .columns = columns(report.columns),
                      .timeColumns = columns(report.timeColumns),
                      .roundedColumns = columns(report.roundedColumns),
                      .filteredOut = report.filteredOut,
                      .outOfOrder = report.outOfOrder,
                      .arrivalAssumed = report.arrivalAssumed,
                      .arrivalImplausible = report.arrivalImplausible,
                      .arrivalCandidates = columns(report.arrivalCandidates)};
    for (const InputFile& file : report.files)
        masked.files.push_back(
            {maskedFileName(file.name, masked.files.size(), report.files.size()), file.bytes, file.digest});
    for (const ColumnRole& role : report.roles)
        masked.roles.push_back({role.setting, column(role.column), role.guessed, role.detail});
    for (const UnreadableRow& row : report.unreadable)
        masked.unreadable.push_back({row.line.substr(row.line.rfind(':') + 1), "masked", ""});
    return masked;
}

std::shared_ptr<const EventLog> KeyMask::masked(const EventLog& log) {
    auto copy = std::make_shared<EventLog>(log);
    copy->keys = keys_.renamed(log.keys);
    copy->partitions = partitions_.renamed(log.partitions);
    const auto maskedColumn = [this](const std::string& name) { return column(name); };
    renameEntries(copy->numbers, maskedColumn);
    renameEntries(copy->texts, maskedColumn);
    for (auto& [name, texts] : copy->texts)
        texts = Names{"value-"}.renamed(texts);
    renameEntries(copy->matches, [this](const std::string& condition) { return conditions_.nameOf(condition); });
    renameEntries(copy->recordings, [this](const std::string& path) { return others_.nameOf(path); });
    copy->recordColumns = columns(log.recordColumns);
    copy->idColumns = columns(log.idColumns);
    copy->keyColumns = columns(log.keyColumns);
    copy->report = maskedReport(log.report);
    copy->origin.reset();

    std::map<std::string, std::string> plainColumns;
    for (const std::string& name : log.report.columns)
        plainColumns.emplace(column(name), name);
    for (const ColumnRole& role : log.report.roles)
        plainColumns.emplace(column(role.column), role.column);
    copy->source = std::make_shared<const MaskedRows>(log, std::move(plainColumns));
    for (Row row; row.index < log.size(); ++row.index)
        copy->sourceOffset[row] = SourceOffset{row.index};
    return copy;
}

std::shared_ptr<const KeyGroup> KeyMask::maskedGroup(const std::shared_ptr<const KeyGroup>& group,
                                                     const EventLog& plain, const EventLog& log) {
    std::shared_ptr<const KeyGroup>& known = groups_[group];
    if (!group || known)
        return known;
    KeyGroup hidden;
    for (const KeyId key : group->keys)
        hidden.keys.push_back(log.keys.find(keys_.nameOf(plain.keys.text(key))).value());
    std::ranges::sort(hidden.keys);
    hidden.name =
        hidden.keys.size() == 1 ? std::string(log.keys.text(hidden.keys.front())) : groupNames_.nameOf(group->name);
    return known = std::make_shared<const KeyGroup>(std::move(hidden));
}

FigureSelection KeyMask::masked(FigureSelection selection, const EventLog& plain, const EventLog& log) {
    selection.group = maskedGroup(selection.group, plain, log);
    if (selection.key)
        selection.key = log.keys.find(keys_.nameOf(plain.keys.text(*selection.key)));
    return selection;
}

std::shared_ptr<const Match> KeyMask::masked(const Match& match, const EventLog& plain, const EventLog& log) {
    auto copy = std::make_shared<Match>(match);
    std::size_t number = 0;
    for (ExportMatch& each : copy->exports) {
        each.name = fmt::format("export-{}", ++number);
        each.file = {each.name, each.file.taken.empty() ? "" : isoTime(each.at)};
        each.notes.clear();
        for (MatchedFigure& figure : each.figures) {
            figure.column = column(figure.column);
            keepIfCommon(figure.currency);
        }
        for (MatchedRow& row : each.rows)
            row.group = maskedGroup(row.group, plain, log);
    }
    return copy;
}

Inquiry KeyMask::masked(Inquiry inquiry, const EventLog& plain, const EventLog& log) {
    hideKeys(inquiry, [&](KeyId key) { return log.keys.find(keys_.nameOf(plain.keys.text(key))).value(); });
    keepIfCommon(inquiry.currency);
    if (!inquiry.match)
        return inquiry;
    const std::shared_ptr<const Match> match = std::exchange(inquiry.match, masked(*inquiry.match, plain, log));
    if (inquiry.shown) {
        keepIfCommon(inquiry.shown->change.currency);
        for (const ExportMatch** each : {&inquiry.shown->first, &inquiry.shown->second})
            *each = *each ? inquiry.match->exports.data() + (*each - match->exports.data()) : nullptr;
    }
    return inquiry;
}

} // namespace tideline
