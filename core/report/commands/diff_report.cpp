#include "core/report/commands/diff_report.h"

#include "core/base/text.h"
#include "core/report/format/words.h"
#include "core/store/settings_json.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace tideline {
namespace {

constexpr std::size_t maxDiffRowsInText = 10;
constexpr std::size_t maxDiffRowsInJson = 1000;

std::string tableText(const FigureTable& table) {
    return fmt::format("{}: {}{}", printable(table.name, 200), counted(table.entries.size(), "row"),
                       table.isSettled ? ", settled" : "");
}

std::string windowText(const RunDiff& diff, const WindowDiff& window) {
    std::vector<std::string> values;
    for (const RunDiff::SharedFigure& figure : diff.figures) {
        const std::string a = window.a ? amountText(window.a->values[figure.inA]) : "";
        const std::string b = window.b ? amountText(window.b->values[figure.inB]) : "";
        if (!window.a || !window.b)
            values.push_back(fmt::format("{} {}{}", figure.name, a, b));
        else if (window.a->values[figure.inA] != window.b->values[figure.inB])
            values.push_back(fmt::format("{} {} → {}", figure.name, a, b));
    }
    const auto& [key, span, ignored] = window.either();
    return fmt::format("{}{}{}: {}", key.empty() ? "" : printable(key) + " ", isoTime(span.start),
                       span.end == span.start ? "" : " to " + isoTime(span.end), absl::StrJoin(values, "; "));
}

Json windowsJson(const RunDiff& diff, const std::vector<WindowDiff>& windows) {
    Json list = Json::array();
    for (std::size_t i = 0; i < std::min(windows.size(), maxDiffRowsInJson); ++i) {
        const WindowDiff& window = windows[i];
        const Span span = window.either().window;
        Json json{{"key", window.either().key},
                  {"start", isoTime(span.start)},
                  {"end", span.end == span.start ? Json() : Json(isoTime(span.end))}};
        for (const RunDiff::SharedFigure& figure : diff.figures) {
            if (window.a)
                json["a"][figure.name] = amountJson(window.a->values[figure.inA]);
            if (window.b)
                json["b"][figure.name] = amountJson(window.b->values[figure.inB]);
        }
        list.push_back(std::move(json));
    }
    return list;
}

} // namespace

Summary diffSummary(const RunDiff& diff, const FigureTable& a, const FigureTable& b) {
    Summary summary{{"A", tableText(a)}, {"B", tableText(b)}};
    const auto addLine = [&summary](const char* label, bool first, std::string text) {
        summary.push_back({first ? label : "", std::move(text)});
    };
    if (diff.sameInput) {
        summary.push_back({"Input", *diff.sameInput ? "the same" : "different"});
        if (diff.settings.empty())
            summary.push_back({"Settings", "the same"});
    }
    for (const auto& change : diff.settings) {
        addLine("Settings", &change == &diff.settings.front(),
                fmt::format("{}: {} → {}", change.name, change.a.empty() ? "not set" : change.a,
                            change.b.empty() ? "not set" : change.b));
    }
    for (const auto& figure : diff.figures) {
        const std::string totals = figure.totalA ? amountText(figure.totalA) + " → " + amountText(figure.totalB)
                                                 : "does not add up over windows";
        addLine("Totals", &figure == &diff.figures.front(), figure.name + ": " + totals);
    }
    if (!diff.onlyInA.empty())
        summary.push_back({"Only in A", absl::StrJoin(diff.onlyInA, ", ")});
    if (!diff.onlyInB.empty())
        summary.push_back({"Only in B", absl::StrJoin(diff.onlyInB, ", ")});
    if (diff.superseded > 0)
        summary.push_back(
            {"Note", "A later row for the same window replaced " + counted(diff.superseded, "row") + "."});
    summary.push_back({"Windows", fmt::format("{} unchanged, {} changed, {} added, {} removed", grouped(diff.unchanged),
                                              grouped(diff.changed.size()), grouped(diff.added.size()),
                                              grouped(diff.removed.size()))});
    return summary;
}

TextTable diffColumns(const RunDiff& diff) {
    TextTable table{{"In B", "Key", "Start", "End"}};
    table.firstNumber = table.header.size();
    for (const RunDiff::SharedFigure& figure : diff.figures)
        table.header.insert(table.header.end(), {figure.name + " in A", "in B"});
    return table;
}

std::vector<std::string> diffRow(const RunDiff& diff, std::size_t row) {
    for (const auto& [label, windows] :
         {std::pair("changed", &diff.changed), std::pair("added", &diff.added), std::pair("removed", &diff.removed)}) {
        if (row >= windows->size()) {
            row -= windows->size();
            continue;
        }
        const WindowDiff& window = (*windows)[row];
        const auto& [key, span, ignored] = window.either();
        std::vector<std::string> cells{label, printable(key), isoTime(span.start),
                                       span.end == span.start ? "" : isoTime(span.end)};
        for (const RunDiff::SharedFigure& figure : diff.figures) {
            cells.push_back(window.a ? amountText(window.a->values[figure.inA]) : "");
            cells.push_back(window.b ? amountText(window.b->values[figure.inB]) : "");
        }
        return cells;
    }
    return {};
}

std::string diffText(const RunDiff& diff, const FigureTable& a, const FigureTable& b) {
    Summary summary = diffSummary(diff, a, b);
    for (const auto& [label, windows] :
         {std::pair("Changed", &diff.changed), std::pair("Added", &diff.added), std::pair("Removed", &diff.removed)}) {
        for (std::size_t i = 0; i < std::min(windows->size(), maxDiffRowsInText); ++i)
            summary.push_back({i == 0 ? label : "", windowText(diff, (*windows)[i])});
        if (windows->size() > maxDiffRowsInText)
            summary.push_back({"", fmt::format("… and {} more", grouped(windows->size() - maxDiffRowsInText))});
    }
    summary.push_back({"Result", diff.equal ? "the figures are equal" : "the figures differ"});
    return plainText(summary);
}

std::string diffJson(const RunDiff& diff, const FigureTable& a, const FigureTable& b) {
    Json json{{"equal", diff.equal},
              {"same_input", diff.sameInput ? Json(*diff.sameInput) : Json()},
              {"settings", Json::array()},
              {"rows", {{"a", a.entries.size()}, {"b", b.entries.size()}, {"superseded", diff.superseded}}},
              {"totals", Json::array()},
              {"only_in_a", diff.onlyInA},
              {"only_in_b", diff.onlyInB},
              {"counts",
               {{"unchanged", diff.unchanged},
                {"changed", diff.changed.size()},
                {"added", diff.added.size()},
                {"removed", diff.removed.size()}}},
              {"changed", windowsJson(diff, diff.changed)},
              {"added", windowsJson(diff, diff.added)},
              {"removed", windowsJson(diff, diff.removed)}};
    for (const auto& change : diff.settings)
        json["settings"].push_back({{"setting", change.name}, {"a", change.a}, {"b", change.b}});
    for (const auto& figure : diff.figures)
        json["totals"].push_back(
            {{"figure", figure.name}, {"a", amountJson(figure.totalA)}, {"b", amountJson(figure.totalB)}});
    return jsonText(json);
}

} // namespace tideline
