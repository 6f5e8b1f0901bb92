#include "app/commands.h"
#include "app/terminal_progress.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/report/answer_report.h"
#include "core/report/typed.h"
#include "core/source/log_reader.h"
#include "core/source/table.h"

#include <iostream>

namespace tideline::app {
namespace {

template <typename Read>
auto ofFlag(const char* flag, Read read) {
    try {
        return read();
    } catch (const Error& error) {
        throw Error(std::string(flag) + ": " + error.what());
    }
}

Complaint complaintOf(const ExplainRequest& asked, const Replay& replay) {
    const Instant near = replay.log->lastArrival().value_or(Instant{});
    Complaint complaint;
    Question& question = complaint.question;
    question.consumer = replay.pipeline.consumer;
    question.subject.figure = ofFlag("--of", [&] { return typedFigure(asked.figure, replay.pipeline); });
    if (asked.key) {
        question.subject.key = replay.log->keys.find(*asked.key);
        if (!question.subject.key) {
            throw Error("--for-key: the log has no key " + inQuotes(*asked.key) +
                        (replay.log->keyColumns.empty() ? "; name the key column with --key, or use --select" : ""));
        }
    }
    if (!asked.between.empty()) {
        question.subject.period = ofFlag("--between", [&] {
            return Span{typedTime(asked.between[0], replay, near), typedTime(asked.between[1], replay, near)};
        });
        if (question.subject.period.length() <= Duration::zero())
            throw Error("--between: the start must come before the end");
    }
    if (!asked.saw.empty())
        complaint.saw = ofFlag("--saw", [&] { return typedAmount(asked.saw); });
    complaint.startsAtSighting = asked.from.empty();
    ofFlag("--from", [&] { setFirstMoment(complaint, asked.from.empty() ? "start" : asked.from, replay, near); });
    ofFlag("--to", [&] { setSecondMoment(complaint, asked.to, replay, near); });
    return complaint;
}

} // namespace

int explainCommand(const Request& request) {
    const Scenario scenario = scenarioOf(request);
    const PipelineSettings& pipeline = onePipeline(request, scenario);
    ofFlag("--of", [&] { return typedFigure(request.explain.figure, pipeline); }); // before any long work

    TerminalProgress progress;
    const auto table = openTable(scenario.source, progress);
    const std::string groupBy =
        request.explain.groupBy.empty() ? "" : table->resolve(request.explain.groupBy, "group-by", progress);
    const auto log = std::make_shared<const EventLog>(readTable(table, scenario.source, pipeline, progress));
    const auto replayed = std::make_shared<const Replay>(replay(log, pipeline, progress));
    const Complaint complaint = complaintOf(request.explain, *replayed);
    const Settled settled = settle(*log, pipeline, *replayed->intake, progress);
    const Answer reply = answer(*replayed, settled, AsOf(replayed), complaint, progress);
    const AnswerReport report{reply, *replayed, settled, groupBy};
    const std::string text = request.json ? report.json(progress) : report.text(progress);
    saveIfAsked(request, scenario, *log);
    progress.clear();
    std::cout << text;
    return 0;
}

} // namespace tideline::app
