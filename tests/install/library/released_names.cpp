// A program written against release 0.1. It uses every name that docs/library.md promises, so never change a line
// to make it compile: add to it when a release promises more.

#include "core/tideline.h"

#include <csignal>
#include <iostream>

namespace {

using namespace std::chrono_literals;
using namespace tideline;

void require(bool holds, const char* what) {
    if (!holds)
        throw std::logic_error(what);
}

template <typename Failure, typename Call>
bool throws(Call call) {
    try {
        call();
    } catch (const Failure&) {
        return true;
    }
    return false;
}

SourceSettings everySourceSetting() {
    return {.paths = {},
            .events =
                "id,user,part,t,at,amount\na,u,0,1,1,2.50\nb,u,0,20,20,1\nc,u,0,2,21,4\nd,u,0,90,90,1\ne,u,0,3,91,8\n",
            .eventTime = "t",
            .arrivalTime = "at",
            .id = "id",
            .keys = {"user"},
            .partition = "part",
            .sentTime = "",
            .rowNumber = "",
            .timeUnit = TimeUnit::Seconds,
            .zone = Zone("Europe/Berlin"),
            .dateOrder = DateOrder::DayFirst,
            .clockChange = ClockChange::Earlier,
            .decimalMark = DecimalMark::Point,
            .separator = Separator::Comma,
            .header = Header::Present,
            .encoding = "",
            .emptyCells = {"NA"},
            .rows = "",
            .strict = true,
            .faults = {},
            .edits = {}};
}

PipelineSettings everyPipelineSetting() {
    return {.name = "main",
            .window = parseWindow("tumbling:10s"),
            .figures = {parseFigure("revenue=sum(amount)")},
            .where = parseCondition("amount>0"),
            .select = {},
            .delay = 0s,
            .policy = Policy::Restate,
            .grace = 30s,
            .afterGrace = AfterGrace::Divert,
            .lateWhen = LateWhen::WindowClosed,
            .emitMode = EmitMode::OnTime,
            .atEnd = AtEnd::Flush,
            .idleAfter = {},
            .partitions = {},
            .maxAhead = 1h,
            .notBefore = "",
            .dedupe = 1h,
            .staleAfter = 1h,
            .gapBoundary = GapBoundary::Joins,
            .recomputeEvery = {},
            .lookback = {},
            .reportZone = Zone(),
            .consumer = Consumer::Retract,
            .engine = Engine::Flink,
            .watermarkFrom = WatermarkFrom::Events,
            .watermarkEvery = {},
            .watermarks = "",
            .batchRows = {},
            .batchEvery = {},
            .backlog = false,
            .repairChannel = "late"};
}

void useTheLibrary(const std::string& folder) {
    Scenario written;
    written.title = "Released names";
    written.source = everySourceSetting();
    written.pipelines = {everyPipelineSetting()};
    validate(written);
    saveScenario(written, folder + "/names.tideline.json");
    const Scenario scenario = loadScenario(folder + "/names.tideline.json");
    const PipelineSettings& pipeline = scenario.pipelines.front();
    validate(pipeline);
    require(pipeline.graceInForce() == 30s && pipeline.diverts() && pipeline.waitsForPartitions(),
            "the settings' own questions");

    int reports = 0;
    Progress progress([&reports](std::string_view, double) { ++reports; });
    const auto log = std::make_shared<const EventLog>(readLog(scenario.source, pipeline, progress));
    require(log->size() == 5 && reports > 0, "readLog");
    const Run run = runPipeline(log, pipeline, RunScope::Whole, progress);
    const Counts& counts = run.counts;
    require(counts.of(Fate::InGrace) == 1 && counts.of(Fate::Diverted) == 1 && counts.of(Change::Restate) == 1,
            "the counts");
    require(runPipeline(log, pipeline, RunScope::SettledOnly).counts.of(Change::Publish) == 0, "RunScope");
    writeRunFolder(run, scenario.source, folder + "/names", progress);

    require(throws<Error>([] { parseWindow("round"); }), "Error");
    progress.cancel();
    require(throws<Cancelled>([&] { readLog(scenario.source, pipeline, progress); }), "Cancelled");
    struct sigaction action {};
    require(::sigaction(SIGBUS, nullptr, &action) == 0 && (action.sa_flags & SA_SIGINFO) == 0 &&
                !recoverFromBusError(&reports),
            "signals are left to the program");
    require(!std::string(version()).empty(), "version");
}

} // namespace

int main(int count, char** words) {
    try {
        useTheLibrary(count > 1 ? words[1] : ".");
    } catch (const std::exception& error) {
        std::cerr << "This no longer works: " << error.what() << '\n';
        return 1;
    }
}
