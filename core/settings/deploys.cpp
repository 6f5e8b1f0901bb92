#include "core/settings/deploys.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/base/time/timestamp_text.h"
#include "core/settings/scenario.h"
#include "core/settings/setting_table.h"

#include <fmt/format.h>

#include <algorithm>

namespace tideline {
namespace {

constexpr std::size_t maxIncidents = 1000;

bool keepsState(std::string_view setting) {
    return setting == "delay" || setting == "grace" || setting == "select" || setting == "dedupe";
}

bool canBeDeployed(std::string_view setting, const PipelineSettings& pipeline) {
    constexpr auto fixed = std::to_array<std::string_view>(
        {"engine", "watermarks", "not-before", "dedupe-by", "panes", "restart", "backfill"});
    const SettingGroup group = groupOf(setting);
    return std::ranges::count(fixed, setting) == 0 && group != SettingGroup::Output &&
           (group != SettingGroup::History || pipeline.engine == Engine::Batch);
}

/// The report has one column for the figure, and totals it over windows from before and after.
void redefine(std::vector<FigureSpec>& figures, const FigureSpec& figure) {
    const auto old = std::ranges::find(figures, figure.name, &FigureSpec::name);
    if (old == figures.end())
        throw Error("the job has no figure " + inQuotes(figure.name) + "; a deploy can only define one anew");
    const Totalling totalling = traitsOf(figure.kind).totalling;
    if (old->kind != figure.kind || (totalling != Totalling::ByEvent && figure.kind != FigureKind::Mean))
        throw Error("only a count, a sum or a mean can be defined anew, and as one of the same kind");
    *old = figure;
}

void deploy(const std::string& name, const std::string& value, const Restart& restart, PipelineSettings& settings) {
    const auto* setting = findSetting<PipelineSettings>(name);
    if (name == "where")
        throw Error("it removes rows from the log itself; deploy the filter as 'select'");
    if (!setting)
        throw Error("a restart has at, checkpoint, state, skip-to and the pipeline's settings, and this is none");
    if (!canBeDeployed(name, settings))
        throw Error("it holds for the job's whole life; compare two pipelines instead");
    if (!keepsState(name) && !restart.losesState && settings.engine != Engine::Batch)
        throw Error("a job that keeps its state can change only delay, grace, select and dedupe; add state=lost");
    const WindowKind before = settings.window.kind;
    if (name == "figure")
        redefine(settings.figures, parseFigure(value));
    else
        setting->set(settings, value.empty() ? SettingValue() : SettingValue{value});
    for (const WindowKind kind : {WindowKind::Session, WindowKind::Cumulate}) {
        if ((before == kind) != (settings.window.kind == kind))
            throw Error("sessions and cumulating windows cannot be totalled with other kinds; compare two pipelines");
    }
}

/// Times with an offset, times without one, and rows each have an order among themselves.
std::optional<std::pair<int, Duration>> rankOfMoment(const std::string& moment) {
    if (moment.starts_with('#') && allDigits(moment.substr(1)) && moment.size() > 1 && moment.size() < 12)
        return std::pair(0, Duration(std::stoll(moment.substr(1))));
    const std::optional<WrittenTime> time = parseTimestamp(moment);
    if (!time || time->dayFirst != time->monthFirst)
        return std::nullopt;
    return std::pair(time->offset ? 1 : 2, time->dayFirst->time_since_epoch() - time->offset.value_or(Duration()));
}

} // namespace

std::vector<PipelineSettings> settingsOverTime(const PipelineSettings& pipeline) {
    std::vector<PipelineSettings> all{pipeline};
    all.front().restarts = {};
    for (const Restart& restart : pipeline.restarts) {
        PipelineSettings next = all.back();
        for (const auto& [name, value] : restart.changes) {
            try {
                deploy(name, value, restart, next);
            } catch (const Error& error) {
                throw Error(
                    fmt::format("--restart at={}: {}: {}", printable(restart.at), inQuotes(name), error.what()));
            }
        }
        all.push_back(std::move(next));
    }
    return all;
}

bool sharesState(const PipelineSettings& a, const PipelineSettings& b) {
    return std::ranges::all_of(settingTable<PipelineSettings>(), [&](const Setting<PipelineSettings>& setting) {
        return keepsState(setting.name) || setting.get(a) == setting.get(b);
    });
}

void sortRestarts(std::vector<Restart>& restarts) {
    const auto rank = [](const Restart& restart) { return rankOfMoment(restart.at); };
    const auto isLikeFirst = [&](const Restart& each) {
        return rank(each) && rank(each)->first == rank(restarts.front())->first;
    };
    if (std::ranges::all_of(restarts, isLikeFirst))
        std::ranges::stable_sort(restarts, {}, rank);
}

void validateHistory(const PipelineSettings& pipeline) {
    if (pipeline.restarts.size() + pipeline.backfills.size() > maxIncidents)
        throw Error("a job can have at most " + grouped(maxIncidents) + " restarts and backfills");
    if (pipeline.restarts.empty())
        return;
    if (!pipeline.watermarks.empty() || pipeline.dedupeBy)
        throw Error("--restart cannot go with --watermarks or --dedupe-by, which know of one unbroken job");
    const std::vector<PipelineSettings> all = settingsOverTime(pipeline);
    for (std::size_t i = 0; i < pipeline.restarts.size(); ++i) {
        const Restart& restart = pipeline.restarts[i];
        try {
            if (pipeline.engine == Engine::Batch && !restart.checkpoint.empty())
                throw Error("a batch job has no 'checkpoint'; --backfill reads old rows again");
            validate(all[i + 1]);
        } catch (const Error& error) {
            throw Error(fmt::format("--restart at={}: {}", printable(restart.at), error.what()));
        }
    }
}

void refuseHistory(const PipelineSettings& pipeline, std::string_view who) {
    const char* flag = pipeline.engine == Engine::Batch ? "--engine batch"
                       : !pipeline.restarts.empty()     ? "--restart"
                       : !pipeline.backfills.empty()    ? "--backfill"
                       : pipeline.cutSessions           ? "--cut-sessions"
                                                        : nullptr;
    if (flag)
        throw Error(fmt::format("{} cannot take {}; run the whole log on one machine", who, flag));
}

} // namespace tideline
