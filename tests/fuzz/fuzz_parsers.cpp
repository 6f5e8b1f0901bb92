#include "core/base/time/duration_text.h"
#include "core/report/commands/inspection_report.h"
#include "core/source/cells/time_reader.h"
#include "core/tideline.h"
#include "tests/fuzz/checks.h"

namespace {

using namespace tideline;

void readAsLog(std::string_view text) {
    Scenario scenario{.source = {.events = std::string(text), .zone = Zone("Europe/Berlin")}};
    PipelineSettings& pipeline = scenario.pipelines.front();
    pipeline.window = parseWindow(text.size() % 2 == 0 ? "session:20m" : "calendar:day");
    if (text.find("amount") != std::string_view::npos)
        pipeline.figures.push_back(parseFigure("mean=mean(amount)"));
    const auto log = std::make_shared<const EventLog>(readLog(scenario.source, pipeline));
    for (Row row; row.index < log->size(); ++row.index)
        require(log->source->json(log->sourceOffset[row]).starts_with('{'));
    inspectionJson(inspect(log, pipeline, Progress()), *log, pipeline);
}

} // namespace

/// Every input goes to every parser, and what one accepts must survive being written and read again.
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
    const std::string_view text(data, size);
    // A text of one line is rarely a log, and leaving those out lets the small parsers run many times faster.
    if (text.find_first_of("\r\n{") != std::string_view::npos)
        attempt([text] { readAsLog(text); });
    attempt([text] {
        const Instant time = parseInstant(text, Zone());
        require(parseInstant(isoTime(time), Zone()) == time);
    });
    attempt([text] { require(parseDuration(durationText(parseDuration(text))) == parseDuration(text)); });
    attempt([text] { require(toString(parseWindow(toString(parseWindow(text)))) == toString(parseWindow(text))); });
    attempt([text] { require(toString(parseFigure(toString(parseFigure(text)))) == toString(parseFigure(text))); });
    attempt([text] { require(!parseScenario(scenarioText(parseScenario(text, ""), ""), "").pipelines.empty()); });
    return 0;
}
