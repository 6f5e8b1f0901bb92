#include "core/report/typed.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/report/words.h"
#include "core/source/number_reader.h"
#include "core/source/time_reader.h"

namespace tideline {

Instant typedTime(std::string_view text, const Replay& replay, Instant near) {
    const Zone& zone = replay.pipeline.reportZone;
    const std::string typed(trimmed(text));
    if (typed.find(':') > 2)
        return parseInstant(typed, zone);
    const auto onDay = [&](int days) {
        return parseInstant(TimeWriter(zone, {}).isoDate(near + std::chrono::days(days)) + " " + typed, zone);
    };
    const std::vector<Instant>& arrivals = replay.log->arrivalTime.values;
    const Duration slack = std::chrono::hours(1);
    for (const int days : {0, -1, 1}) {
        if (!arrivals.empty() && Span{arrivals.front() - slack, arrivals.back() + slack}.contains(onDay(days)))
            return onDay(days);
    }
    return onDay(0);
}

namespace {

std::pair<Position, std::optional<Instant>> typedMoment(std::string_view text, const Replay& replay, Instant near) {
    if (const std::string word = lowered(trimmed(text)); word == "start" || word == "end")
        return {word == "end" ? replay.end() : Position{}, std::nullopt};
    const Instant time = typedTime(text, replay, near);
    return {replay.staircase().at(time, *replay.log), time};
}

bool isSettled(std::string_view text) {
    return lowered(trimmed(text)) == "settled";
}

} // namespace

void setFirstMoment(Complaint& complaint, std::string_view text, const Replay& replay, Instant near) {
    if (isSettled(text))
        throw Error("only the second moment can be 'settled'");
    std::tie(complaint.question.from, complaint.fromTime) = typedMoment(text, replay, near);
}

void setSecondMoment(Complaint& complaint, std::string_view text, const Replay& replay, Instant near) {
    complaint.question.to.reset();
    if (!isSettled(text))
        std::tie(complaint.question.to, complaint.toTime) = typedMoment(text, replay, near);
}

Decimal typedAmount(std::string_view text) {
    try {
        if (const auto amount = NumberReader("", DecimalMark::Point, false, {}).read(text))
            return *amount;
    } catch (const BadCell&) { // its message is about a column
    }
    throw Error(inQuotes(text) + " is not a number; write it like 1204 or 1,204.50");
}

std::optional<std::size_t> typedFigure(std::string_view name, const PipelineSettings& pipeline) {
    std::vector<std::string> names;
    for (const FigureSpec& figure : pipeline.figures) {
        if (figure.name == name)
            return names.size();
        names.push_back(figure.name);
    }
    if (name == windowsFigure || (name == "sessions" && pipeline.window.isSession()))
        return std::nullopt;
    names.emplace_back(windowsFigure);
    throw Error("there is no figure " + inQuotes(name) + "; the figures are: " + listed(names, 30));
}

} // namespace tideline
