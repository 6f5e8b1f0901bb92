// What the Narrator says about a record that is amended or deleted.
#include "core/report/text/narration.h"

#include <fmt/format.h>

namespace tideline {

std::string Narrator::withdrawalOf(Row row) const {
    const Fate fate = replay_.fates[row];
    const std::string version = "version of " + times_.time(log_.arrivalTime[log_.versionOf(row)]);
    if (fate == Fate::Unselected || isInvalid(fate))
        return fmt::format("No window has the {}.", version);
    if (fate == Fate::PartlyLate)
        return fmt::format("The {} is withdrawn from some windows, but {}.", version, reason(row));
    if (isTaken(fate))
        return fmt::format("The {} is withdrawn.", version);
    const char* outcome = fate == Fate::Diverted ? "goes to the repair channel" : "is lost";
    return fmt::format("The withdrawal of the {} {}: {}.", version, outcome, reason(row));
}

std::string Narrator::versionChange(Row row) const {
    const std::string when = times_.time(log_.arrivalTime[row]);
    const RecordChange change = log_.changeOf(row);
    if (change == RecordChange::None)
        return fmt::format(" came again at {}, with no effect: {}.", when, reason(row));
    std::string text =
        fmt::format(" was {} at {}.", change == RecordChange::WithdrawDeleted ? "deleted" : "amended", when);
    if (log_.withdraws(row) || log_.isSecondHalf(row))
        text += " " + withdrawalOf(log_.withdraws(row) ? row : Row{row.index - 1});
    if (change == RecordChange::WithdrawAmended)
        text += " The filter leaves the new one out.";
    if (change == RecordChange::Amend) {
        const std::string version = "The new version, dated " + times_.time(log_.eventTime[row]);
        text += isTaken(replay_.fates[row]) ? " " + version + ", is added."
                                            : " " + version + ", joins no window. " + fateOf(row);
    }
    const std::string effects = effectsAt(replay_.watermarks().takingOf(row));
    return effects.empty() ? text : text + " That " + effects + ".";
}

} // namespace tideline
