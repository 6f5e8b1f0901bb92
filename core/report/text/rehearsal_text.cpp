#include "core/base/text.h"
#include "core/report/text/finding_text.h"
#include "core/report/text/sweep_text.h"

#include <fmt/format.h>

#include <algorithm>

namespace tideline {
namespace {

std::string troubleTitle(const std::string& trouble) {
    if (trouble.empty())
        return "As recorded";
    if (trouble.starts_with("backfill"))
        return "Backfill";
    if (trouble.starts_with("restart")) {
        const Restart restart = parseRestart(trouble.substr(trouble.find(':') + 1));
        return restart.losesState           ? "Deploy without state"
               : restart.checkpoint.empty() ? "Restart"
                                            : "Crash that reads rows again";
    }
    const Fault fault = parseFault(trouble);
    return infoOf(fault.kind).label + (fault.length ? " for " + exactWords(*fault.length) : "");
}

std::string remedyText(const Rehearsal& failed) {
    if (const std::string* otherWay = valueIn(failed.remedy, "rehearsal"))
        return otherWay->starts_with("restart")
                   ? "It passes if the job goes on from a savepoint."
                   : "It passes if it spares what must be final. Announce a change to that.";
    std::vector<std::string> flags;
    for (const auto& [name, value] : failed.remedy)
        flags.push_back(flagText({name, value}));
    if (!flags.empty())
        return "It passes with " + absl::StrJoin(flags, " and ") + ".";
    return "No setting that was tried survives it. Raise an alarm when it happens, and tell readers.";
}

} // namespace

TextTable rehearsalTable(const Rehearsals& rehearsals) {
    TextTable table = verdictTable(rehearsals.target, "Rehearsed on this log");
    for (const Rehearsal& each : rehearsals.rows)
        addVerdicts(table, rehearsals.target, troubleTitle(each.trouble), each.cell ? &*each.cell : nullptr);
    return table;
}

std::vector<std::string> rehearsalRemarks(const Rehearsals& rehearsals, bool withFailures) {
    const TimeWriter times(rehearsals.pipeline.reportZone, rehearsals.arrivals);
    std::vector<std::string> remarks;
    for (const Rehearsal& each : rehearsals.rows) {
        if (!each.cell)
            remarks.push_back(fmt::format("{} was not run: {}.", troubleTitle(each.trouble), each.problem));
        else if (!meetsAll(rehearsals.target, *each.cell))
            remarks.push_back(troubleTitle(each.trouble) + ": " +
                              (withFailures ? failuresText(rehearsals.target, *each.cell, times) + ". " : "") +
                              remedyText(each));
        if (!meetsAll(rehearsals.target, rehearsals.recorded()))
            break; // the others would repeat it
    }
    return remarks;
}

bool allPass(const Rehearsals& rehearsals) {
    return verdictText(rehearsals).starts_with("PASS");
}

std::string verdictText(const Rehearsals& rehearsals) {
    const SweepCell& recorded = rehearsals.recorded();
    const auto run = static_cast<std::size_t>(
        std::ranges::count_if(rehearsals.rows, [](const Rehearsal& each) { return each.cell.has_value(); }));
    const std::size_t skipped = rehearsals.rows.size() - run;
    const std::string rest = skipped == 0 ? "" : fmt::format(" {} more could not be run.", skipped);
    if (!meetsAll(rehearsals.target, recorded))
        return fmt::format("FAIL: it breaks {} on the log as recorded.",
                           counted(failedLimits(rehearsals.target, recorded).size(), "limit"));
    const auto fails = [&](const Rehearsal& each) { return each.cell && !meetsAll(rehearsals.target, *each.cell); };
    if (const auto failed = std::ranges::count_if(rehearsals.rows, fails); failed > 0)
        return fmt::format("FAIL in {} of {}. On the log as recorded it breaks no limit.{}", failed,
                           counted(run - 1, "rehearsal"), rest);
    if (recorded.windows == 0 || lacksVerdict(rehearsals.target, recorded))
        return "NO VERDICT. " + std::string(recorded.windows == 0 ? "No window is published." : noArrivalTimes);
    return fmt::format("PASS: it meets every limit, as recorded and in {}.{}", counted(run - 1, "rehearsal"), rest);
}

std::string rehearsalsText(const Rehearsals& rehearsals) {
    std::string text = fmt::format("{}\nThe setting is {}.\n\n{}\n", verdictText(rehearsals),
                                   settingText(rehearsals.recorded()), plainText(rehearsalTable(rehearsals)));
    for (const std::string& remark : rehearsalRemarks(rehearsals, true))
        text += remark + "\n";
    text += "\nTo change one, give them as flags:\n";
    for (const std::string& trouble : rehearsals.target.rehearsals)
        text += "  " + flagText({"rehearsal", trouble}) + "\n";
    return text;
}

} // namespace tideline
