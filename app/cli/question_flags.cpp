#include "app/cli/question_flags.h"

#include "core/base/text.h"
#include "core/query/complaint.h"
#include "core/query/user_input.h"

namespace tideline::app {

FigureSelection figureOf(const Request& request, const PipelineSettings& pipeline) {
    return inContext("--of",
                     [&] { return parseSelection(request.text("of", pipeline.figures.front().name), pipeline); });
}

FigureSelection selectionOf(const Request& request, const Replay& replay) {
    FigureSelection selection = figureOf(request, replay.pipeline);
    if (request.has("for-key"))
        inContext("--for-key", [&] { selectKey(selection, request.text("for-key"), *replay.log); });
    if (const SettingValue between = request.all("between"); !between.empty()) {
        const Instant near = replay.log->lastArrival().value_or(Instant{});
        selection.period = inContext("--between", [&] {
            return Span{parseTypedTime(between[0], replay, near), parseTypedTime(between[1], replay, near)};
        });
        if (selection.period.length() <= Duration::zero())
            throw Error("--between: the start must come before the end");
    }
    return selection;
}

Position momentOf(const Request& request, const Replay& replay) {
    return inContext("--at", [&] {
        return parseMoment(request.text("at", "end"), replay, replay.log->lastArrival().value_or(Instant{})).first;
    });
}

ExplainRequest explainRequestOf(const Request& request, const Replay& replay) {
    const Instant near = replay.log->lastArrival().value_or(Instant{});
    ExplainRequest explainRequest;
    Question& question = explainRequest.question;
    question.consumer = replay.pipeline.consumer;
    question.selection = selectionOf(request, replay);
    if (request.has("saw"))
        explainRequest.saw = inContext("--saw", [&] { return parseAmount(request.text("saw")); });
    explainRequest.startsAtSighting = !request.has("from");
    explainRequest.endsAtExport = !request.has("from") && !request.has("to");
    explainRequest.anywhere = (explainRequest.saw || explainRequest.endsAtExport) && !request.has("of") &&
                              !request.has("for-key") && !request.has("between");
    inContext("--from", [&] { setFirstMoment(explainRequest, request.text("from", "start"), replay, near); });
    inContext("--to", [&] { setSecondMoment(explainRequest, request.text("to", "end"), replay, near); });
    return explainRequest;
}

std::vector<Flag> withSweepFlags(const std::vector<Flag>& others) {
    std::vector<Flag> flags;
    for (const SettingInfo& setting : settingTable<Target>()) {
        // Each command has an --of of its own.
        if (setting.name != "of")
            flags.push_back(flagOf(setting));
    }
    flags.push_back({"delays", "A,B", "The only delays to try [a search]"});
    flags.push_back({"graces", "A,B", "The only graces to try [a search]"});
    return underHeading("Limits of a design, and the search", flags, others);
}

SweepPlan sweepPlanOf(const Request& request, const PipelineSettings& pipeline, const Target& target) {
    SweepPlan plan{tunedFigure(pipeline, target)};
    plan.delays = inContext("--delays", [&] { return parseSteps(request.text("delays")); });
    plan.graces = inContext("--graces", [&] { return parseSteps(request.text("graces")); });
    return plan;
}

Target targetOf(const Request& request, const PipelineSettings& pipeline, Target saved) {
    for (const Setting<Target>& setting : settingTable<Target>()) {
        if (request.has(setting.name))
            inContext("--" + setting.name, [&] { setting.set(saved, request.all(setting.name)); });
    }
    if (request.has("of") && !inContext("--of", [&] { return parseFigureName(request.text("of"), pipeline); }))
        saved.figure = windowsFigure;
    return saved;
}

Request withSavedQuestion(Request request, const Scenario& scenario) {
    if (request.has("from") || request.has("saw") || request.has("of"))
        return request;
    for (const char* name : {"of", "for-key", "between", "from", "to", "saw", "group-by"}) {
        if (const SettingValue value = findSetting<Complaint>(name)->get(scenario.complaint); !value.empty())
            request.flags.emplace(name, value);
    }
    return request;
}

} // namespace tideline::app
