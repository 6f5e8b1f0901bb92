#include "core/query/user_input.h"

#include "core/base/enum_names.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/settings/deploys.h"
#include "core/settings/setting_table.h"
#include "core/source/cells/number_reader.h"
#include "core/source/cells/time_reader.h"

#include <algorithm>

namespace tideline {

Instant parseTypedTime(std::string_view text, const Replay& replay, Instant near) {
    return parseTypedTime(text, *replay.log, replay.pipeline.reportZone, near);
}

namespace {

/// A session's bounds give its length only if one whole gap follows its last event.
bool hasMetric(const PipelineSettings& pipeline, MetricKind metric) {
    const auto endsWithGap = [&pipeline](const PipelineSettings& its) {
        return !its.cutSessions && its.window.size == pipeline.window.size;
    };
    return pipeline.window.isSession() &&
           (metric == MetricKind::PerUserDay || std::ranges::all_of(settingsOverTime(pipeline), endsWithGap));
}

bool isSettled(std::string_view text) {
    return lowered(trimmed(text)) == "settled";
}

/// Zero unless the moment is "#3", perhaps with a name after it, and the log has so many events.
std::uint64_t eventNumberIn(std::string_view moment, const EventLog& log) {
    const std::string_view digits = moment.starts_with('#') ? moment.substr(1, moment.find(' ') - 1) : "";
    const std::optional<Decimal> number = allDigits(digits) ? parseDecimal(digits) : std::nullopt;
    return number && number->units <= log.events() ? static_cast<std::uint64_t>(number->units) : 0;
}

} // namespace

Scenario withStopsHeld(Scenario scenario, const Replay& replay) {
    const EventLog& log = *replay.log;
    const Setting<PipelineSettings>& where = *findSetting<PipelineSettings>("where");
    // An id outlasts changes to the file too, but each is fetched from there, which is too slow for a long search.
    const bool byId = !log.idColumns.empty() && !log.hasRecords() && log.repeatedIds.empty() && log.size() <= 10'000;
    for (Stop& stop : scenario.stops) {
        const std::uint64_t number = contains(stop.at, " ") ? 0 : eventNumberIn(stop.at, log);
        if (number == 0 || where.get(scenario.pipelines[pipelineOf(scenario, stop)]) != where.get(replay.pipeline))
            continue;
        const Row row = log.rowOfEvent(number);
        stop.at += byId && !log.idOf(row).empty() ? " id=" + log.idOf(row) : " line=" + log.lineOf(row);
    }
    return scenario;
}

std::string withoutEventName(std::string_view moment, const EventLog& log) {
    if (!moment.starts_with('#') || !contains(moment, " "))
        return std::string(moment);
    const std::string_view name = moment.substr(moment.find(' ') + 1);
    const auto isNamed = [&](std::uint64_t number) {
        const Row row = log.rowOfEvent(number);
        return name == (name.starts_with("id=") ? "id=" + log.idOf(row) : "line=" + log.lineOf(row));
    };
    std::uint64_t number = eventNumberIn(moment, log);
    if (number == 0 || !isNamed(number)) {
        for (number = log.events(); number > 0 && !isNamed(number);)
            --number;
    }
    return "#" + std::to_string(number);
}

std::pair<Position, std::optional<Instant>> parseMoment(std::string_view text, const Replay& replay, Instant near) {
    const std::string word = lowered(trimmed(text));
    if (word == "start" || word == "end")
        return {word == "end" ? replay.end() : Position{}, std::nullopt};
    const std::string plain = withoutEventName(trimmed(text), *replay.log);
    if (plain == "#0" && word != plain)
        throw Error("the log no longer has the event " + inQuotes(text));
    const auto [rows, time] = parseMoment(plain, *replay.log, replay.pipeline.reportZone, near);
    if (word.starts_with('#'))
        return {replay.watermarks().after(Row{rows - 1}), std::nullopt};
    return {replay.watermarks().at(time, *replay.log), time};
}

void setFirstMoment(ExplainRequest& explainRequest, std::string_view text, const Replay& replay, Instant near) {
    if (isSettled(text))
        throw Error("only the second moment can be 'settled'");
    std::tie(explainRequest.question.from, explainRequest.fromTime) = parseMoment(text, replay, near);
}

void setSecondMoment(ExplainRequest& explainRequest, std::string_view text, const Replay& replay, Instant near) {
    explainRequest.question.to.reset();
    if (!isSettled(text))
        std::tie(explainRequest.question.to, explainRequest.toTime) = parseMoment(text, replay, near);
}

Decimal parseAmount(std::string_view text) {
    try {
        if (const auto amount = NumberReader("", DecimalMark::Point, {}, {}).read(text))
            return *amount;
    } catch (const BadCell&) { // its message is about a column
    }
    throw Error(inQuotes(text) + " is not a number; write it like 1204 or 1,204.50");
}

std::optional<std::size_t> parseFigureName(std::string_view name, const PipelineSettings& pipeline) {
    const auto figure = std::ranges::find(pipeline.figures, name, &FigureSpec::name);
    if (figure != pipeline.figures.end())
        return static_cast<std::size_t>(figure - pipeline.figures.begin());
    if (name == windowsFigure || (name == "sessions" && pipeline.window.isSession()))
        return std::nullopt;
    throw Error("there is no figure " + inQuotes(name) + "; the figures are: " + listed(selectableNames(pipeline), 30));
}

FigureSelection parseSelection(std::string_view name, const PipelineSettings& pipeline) {
    const std::optional<MetricKind> metric = enumNamed<MetricKind>(name);
    if (metric && hasMetric(pipeline, *metric) && std::ranges::count(pipeline.figures, name, &FigureSpec::name) == 0)
        return {.metric = SessionMetric{*metric, pipeline.window.size, pipeline.reportZone}};
    return {parseFigureName(name, pipeline)};
}

std::vector<std::string> selectableNames(const PipelineSettings& pipeline) {
    std::vector<std::string> names;
    std::ranges::transform(pipeline.figures, std::back_inserter(names), &FigureSpec::name);
    names.emplace_back(windowsFigure);
    for (const std::string_view name : namesOf(MetricKind{})) {
        if (hasMetric(pipeline, *enumNamed<MetricKind>(name)))
            names.emplace_back(name);
    }
    return names;
}

std::string selectableName(const FigureSelection& selection, const PipelineSettings& pipeline) {
    if (selection.figure)
        return pipeline.figures[*selection.figure].name;
    return std::string(selection.metric ? nameOf(selection.metric->kind) : windowsFigure);
}

FigureSelection selectionOrUsual(const std::string& name, const PipelineSettings& pipeline) {
    if (std::ranges::count(selectableNames(pipeline), name) > 0)
        return parseSelection(name, pipeline);
    return pipeline.window.isSession() ? FigureSelection() : FigureSelection{0};
}

std::optional<Span> zoomOf(const Stop& stop, const Replay& replay) {
    if (stop.zoom.empty())
        return std::nullopt;
    const Instant near = replay.log->arrivalSpan().start;
    const Span zoom{parseTypedTime(stop.zoom.front(), replay, near), parseTypedTime(stop.zoom.back(), replay, near)};
    if (zoom.length() <= Duration::zero())
        throw Error("its zoom must start before it ends");
    return zoom;
}

const Stop* stopAt(const Scenario& scenario, const Replay& replay, Position position) {
    const Stop* found = nullptr;
    for (const Stop& stop : scenario.stops) {
        try {
            if (stop.page == Page::Replay &&
                parseMoment(stop.at, replay, replay.log->arrivalSpan().start).first == position &&
                sameSettings(scenario.pipelines[pipelineOf(scenario, stop)], replay.pipeline))
                found = &stop;
        } catch (const Error&) { // the lesson says so when it gets there
        }
    }
    return found;
}

} // namespace tideline
