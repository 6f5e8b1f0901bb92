#include "core/report/commands/two_reports_text.h"

#include "core/base/text.h"
#include "core/report/format/words.h"
#include "core/report/text/answer_text.h"
#include "core/report/text/match_text.h"
#include "core/store/settings_json.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace tideline {
namespace {

std::string settingsOfReport(const Fit& fit) {
    return settingsLine(fit.source, fit.replay->pipeline, eventNoun(*fit.replay->log), &fit.leeway);
}

/// A setting that the fit chose freely, such as a grace that no event tests, moves nothing and is left out.
std::vector<std::size_t> stepsThatMatter(const TwoReports& reports) {
    std::vector<std::size_t> steps;
    for (std::size_t step = 0; step < reports.steps.size(); ++step) {
        if (std::ranges::any_of(reports.differences, [step](const auto& own) { return own.amounts[step].units != 0; }))
            steps.push_back(step);
    }
    return steps;
}

} // namespace

TwoReportsText twoReportsText(const TwoReports& reports, std::size_t mostListed) {
    std::string text;
    for (const Fit& fit : reports.fits)
        text += fmt::format("{} report\n{}\n{}.\n\n", text.empty() ? "First" : "Second",
                            agreementText(agreementOf(&fit.match, nullptr), &fit.match, std::nullopt),
                            settingsOfReport(fit));
    if (!reports.fits[0].match.isBeyondChance() || !reports.fits[1].match.isBeyondChance())
        return {text + "The difference is split only once the settings of both reports are known.\n"};
    if (reports.differences.empty())
        return {text + "The two show the same wherever both have a number.\n"};
    TextTable table{.header = {"Row", "Figure", "First"}, .firstNumber = 2};
    text += "From the first report to the second, in this order:\n";
    const std::vector<std::size_t> steps = stepsThatMatter(reports);
    for (const std::size_t step : steps) {
        const auto& [name, values] = reports.steps[step];
        text += fmt::format("  {}: from {} to {}\n", capitalised(name), printable(values[0], 200),
                            printable(values[1], 200));
        table.header.push_back(capitalised(name));
    }
    const bool hasRemainder =
        std::ranges::any_of(reports.differences, [](const auto& own) { return own.remainder.units != 0; });
    if (hasRemainder)
        table.header.emplace_back("Rounded or unexplained");
    table.header.emplace_back("Second");
    const Replay& first = *reports.fits[0].replay;
    for (const auto& own : std::span(reports.differences).first(std::min(reports.differences.size(), mostListed))) {
        auto& row =
            table.rows.emplace_back(std::vector{rowName(own.key, own.period, timesFor(*first.log, first.pipeline)),
                                                printable(own.column), amountText(own.shown[0])});
        for (const std::size_t step : steps)
            row.push_back(signedText(own.amounts[step]));
        if (hasRemainder)
            row.push_back(signedText(own.remainder));
        row.push_back(amountText(own.shown[1]));
    }
    table.omitted = reports.differences.size() - table.rows.size();
    return {text, table};
}

std::string twoReportsJson(const TwoReports& reports) {
    Json json{{"reports", Json::array()}, {"steps", Json::array()}, {"differences", Json::array()}};
    for (const Fit& fit : reports.fits) {
        Json& own = json["reports"].emplace_back(Json{{"file", fit.match.exports.front().file.path},
                                                      {"verdict", nameOf(fit.match.verdict())},
                                                      {"text", settingsOfReport(fit)}});
        addSettings(own["source"] = Json::object(), fit.source, Defaults::Omit);
        addSettings(own["pipeline"] = Json::object(), fit.replay->pipeline, Defaults::Omit);
    }
    const std::vector<std::size_t> steps = stepsThatMatter(reports);
    for (const std::size_t step : steps)
        json["steps"].push_back({{"step", reports.steps[step].name},
                                 {"first", reports.steps[step].values[0]},
                                 {"second", reports.steps[step].values[1]}});
    for (const TwoReports::Difference& own : reports.differences) {
        Json amounts = Json::object();
        for (const std::size_t step : steps)
            amounts[reports.steps[step].name] = toString(own.amounts[step]);
        json["differences"].push_back({{"key", own.key},
                                       {"window_start", isoTime(own.period.start)},
                                       {"column", own.column},
                                       {"first", toString(own.shown[0])},
                                       {"second", toString(own.shown[1])},
                                       {"amounts", amounts},
                                       {"unexplained", toString(own.remainder)}});
    }
    return jsonText(json);
}

} // namespace tideline
