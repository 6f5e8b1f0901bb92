#include "app/cli/question_flags.h"
#include "app/cli/terminal_progress.h"
#include "core/base/enum_names.h"
#include "core/base/text.h"
#include "core/source/table/table.h"
#include "core/store/staging.h"
#include "ui/export/export_job.h"
#include "ui/export/gif_animation.h"
#include "ui/widgets/theme.h"

#include <QApplication>

#include <algorithm>

namespace tideline::app {
namespace {

using ui::Format;

ReportKind kindOf(const Request& request) {
    if (!request.has("kind")) {
        if (request.has("from") || request.has("saw"))
            return ReportKind::Complaint;
        const bool limited = std::ranges::any_of(
            namesOf(Limit{}), [&request](std::string_view flag) { return request.has(std::string(flag)); });
        return limited ? ReportKind::Design : ReportKind::Scenario;
    }
    if (const std::optional<ReportKind> kind = enumNamed<ReportKind>(request.text("kind")))
        return *kind;
    throw Error("--kind: " + inQuotes(request.text("kind")) + " is not one of scenario, complaint, design, worksheet");
}

/// A flag that would be ignored is more likely a slip than a wish.
void checkFlags(const Request& request, Format format, ReportKind kind, bool hasExports) {
    const auto onlyFor = [&request](std::initializer_list<const char*> flags, bool applies, const std::string& what) {
        for (const char* flag : flags) {
            if (request.has(flag) && !applies)
                throw Error("--" + std::string(flag) + " is only for " + what);
        }
    };
    const bool complaint = isReport(format) && kind == ReportKind::Complaint;
    onlyFor({"kind"}, isReport(format), ".html, .pdf and .md");
    onlyFor({"at"}, format == Format::Png || format == Format::Svg, ".png and .svg");
    onlyFor({"from", "to"}, complaint || format == Format::Gif, "a complaint answer or a .gif");
    onlyFor({"saw", "group-by", "title", "note", "currency", "rename", "reword", "appendix"}, complaint,
            "a complaint answer");
    onlyFor({"target", "max-wait", "max-final", "max-changed", "max-open", "every-day", "every-window", "first-figure",
             "delays", "graces", "rehearsal"},
            isReport(format) && kind == ReportKind::Design, "--kind design");
    if (complaint && !request.has("from") && !request.has("saw") && !hasExports)
        throw Error("a complaint answer needs --from MOMENT, --saw VALUE or --published FILE");
    for (const std::string& name : request.all("rename")) {
        if (!contains(name, "=") || !enumNamed<CauseKind>(name.substr(0, name.find('='))))
            throw Error("--rename: write a cause as explain names it and your words, as in 'deleted=were refunded'");
    }
    for (const std::string& wording : request.all("reword")) {
        if (!contains(wording, " =>"))
            throw Error("--reword: write a whole sentence of the reply, then ' => ' and your own words");
    }
    if (request.has("group-by") && request.has("mask-keys"))
        throw Error("--group-by would show a column of the source rows, which --mask-keys leaves out");
}

ui::ExportRequest orderOf(const Request& given, const Progress& progress) {
    if (!given.has("out"))
        throw Error("report needs --out FILE, ending in .html, .pdf, .md, .png, .svg or .gif");
    ui::ExportRequest order{.path = given.text("out"), .masked = given.has("mask-keys")};
    // Not in the braces: g++ 12 frees the defaulted scenario twice if a later initialiser throws.
    order.scenario = scenarioOf(given);
    const Request request = given.text("kind") == "complaint" ? withSavedQuestion(given, order.scenario) : given;
    order.kind = kindOf(request);
    const Format format = inContext("--out", [&] { return ui::formatOf(order.path); });
    checkFlags(request, format, order.kind, !order.scenario.published.empty());
    order.withAppendix = given.has("appendix") || given.has("group-by");
    requireOutReplaceable(request);
    order.pipeline = chosenPipeline(request, order.scenario).value_or(0);
    const PipelineSettings& pipeline = onePipeline(request, order.scenario);
    Request tuning = request;
    if (figureOf(request, pipeline).metric)
        tuning.flags["of"] = {std::string(windowsFigure)};
    order.target = targetOf(tuning, pipeline, order.scenario.target);
    order.plan = sweepPlanOf(tuning, pipeline, order.target);
    if (order.kind == ReportKind::Design)
        order.scenario.target = order.target;

    const ui::OpenTable table{order.scenario.source, openTable(order.scenario.source, progress)};
    if (request.has("group-by"))
        order.groupBy = table.table->resolve(request.text("group-by"), "group-by", progress);
    order.snapshot = std::make_shared<const ui::ReplaySnapshot>(table, pipeline, nullptr, progress);
    const Replay& replay = order.snapshot->replay;
    order.selection = selectionOf(request, replay);
    if (!request.has("of") && pipeline.window.isSession())
        order.selection.figure.reset(); // as the window does
    if (!request.has("of") && order.kind == ReportKind::Design && order.plan.figure &&
        pipeline.figures[*order.plan.figure].traits().sumsAmounts())
        order.selection.figure = order.plan.figure;
    order.explainRequest = explainRequestOf(request, replay);
    order.explainRequest.searchBits = order.scenario.complaint.searchBits;
    if (format == Format::Gif && !order.explainRequest.question.to)
        throw Error("--to: an animation ends at a moment of the replay, and 'settled' is none");
    order.from = order.explainRequest.question.from;
    order.to = format == Format::Gif ? *order.explainRequest.question.to : momentOf(request, replay);
    return order;
}

int reportCommand(const Request& request) {
    TerminalProgress progress;
    ui::ExportJob job(orderOf(request, progress), progress);
    const ui::ExportRequest& order = job.order();

    saveIfAsked(request, order.scenario, order.snapshot->log);

    // Also where there is a display, so that the pictures do not depend on it.
    qputenv("QT_QPA_PLATFORM", "offscreen");
    for (const char* name : {"QT_SCALE_FACTOR", "QT_SCREEN_SCALE_FACTORS", "QT_FONT_DPI", "QT_QPA_PLATFORMTHEME"})
        qunsetenv(name);
    // Qt's remarks on a missing runtime folder or an absent desktop would only confuse.
    qInstallMessageHandler([](QtMsgType type, const QMessageLogContext&, const QString& message) {
        if (type == QtCriticalMsg || type == QtFatalMsg)
            std::fprintf(stderr, "tideline: %s\n", qPrintable(message));
    });
    std::string name = "tideline";
    std::array<char*, 2> arguments{name.data()};
    int count = 1;
    const QApplication application(count, arguments.data());
    ui::applyTheme(ui::Appearance::Light);

    if (ui::formatOf(order.path) == Format::Gif) {
        ui::GifAnimation animation(job.scene(), order.from, order.to);
        for (; animation.framesDone() < animation.frames(); animation.addFrame())
            progress.report("Drawing frames", animation.framesDone(), animation.frames());
        replaceFile(order.path, animation.finish());
    } else {
        job.draw();
        progress.report("Writing", 0, 0);
        job.write();
    }
    progress.clear();
    return 0;
}

const Registration reportRegistration({
    .name = "report",
    .help = "Writes a report, a picture of one moment, or an animation",
    .example = "events.csv --window tumbling:1h --out report.html",
    .common = {"out", "kind", "of", "from", "to", "target", "mask-keys"},
    .flags = withSweepFlags(underHeading(
        "A complaint and its reply",
        {{"saw", "VALUE", "The value that the complaint is about"},
         {"group-by", "COL", "Groups a complaint's events by a column, in the appendix"},
         {"appendix", "", "Adds the engineers' appendix to a reply, with the events, their ids and the log's path"},
         {"rename", "CAUSE=WORDS", "Your own words for a cause, as in 'deleted=were refunded'", 1, true},
         {"reword", "TEXT", "Your own words for a sentence of the reply, as 'SENTENCE => WORDS'", 1, true},
         {"title", "TEXT", "The title of a complaint's reply"},
         {"note", "TEXT", "Your own words at the top of the reply"},
         {"currency", "SIGN", "For the reply's amounts [as the log or the exports write it]"},
         publishedFlag,
         columnFlag,
         exportEncodingFlag},
        {{"out", "FILE", ".html, .pdf or .md for a report; .png or .svg for a moment; .gif"},
         {"kind", "KIND",
          "scenario, complaint, design or worksheet [complaint with --from or --saw, design with a limit]"},
         {"mask-keys", "", "Replaces keys and ids, and leaves out source rows, the title and notes"},
         defaultFigureFlag,
         forKeyFlag,
         betweenFlag,
         atFlag,
         {"from", "MOMENT", "Where a complaint or an animation starts [start]"},
         {"to", "MOMENT", "Where it ends; a complaint also takes settled [end]"}})),
    .run = reportCommand,
});

} // namespace
} // namespace tideline::app
