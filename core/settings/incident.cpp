#include "core/settings/incident.h"

#include "core/base/error.h"
#include "core/base/text.h"

namespace tideline {
namespace {

/// Empty if `fields` lacks it.
std::string takeField(Assignments& fields, std::string_view name) {
    const auto found = std::ranges::find(fields, name, &Assignments::value_type::first);
    if (found == fields.end())
        return {};
    std::string value = found->second;
    if (value.empty())
        throw Error(inQuotes(name) + " has no value");
    fields.erase(found);
    return value;
}

Assignments fieldsOfIncident(std::string_view text) {
    Assignments fields;
    for (const auto& [name, value] : parseAssignments(text)) {
        if (valueIn(fields, lowered(name)))
            throw Error(inQuotes(name) + " is given twice");
        fields.emplace_back(lowered(name), value);
    }
    if (!valueIn(fields, "at"))
        throw Error("'at' is missing; say when it happened, as in at=2026-06-02T09:00 or at=#5");
    return fields;
}

PossibleTimes takePossibleTimes(Assignments& fields) {
    PossibleTimes possible{takeField(fields, "earliest"), takeField(fields, "latest")};
    if (possible.earliest.empty() != possible.latest.empty())
        throw Error("'earliest' and 'latest' go together");
    return possible;
}

Assignments withoutEmpty(Assignments fields, const PossibleTimes& possible) {
    fields.insert(fields.end(), {{"earliest", possible.earliest}, {"latest", possible.latest}});
    std::erase_if(fields, [](const auto& field) { return field.second.empty(); });
    return fields;
}

} // namespace

Restart parseRestart(std::string_view text) {
    Assignments fields = fieldsOfIncident(text);
    const std::string state = lowered(takeField(fields, "state"));
    if (!state.empty() && state != "lost" && state != "restored")
        throw Error("'state' is restored or lost, not " + inQuotes(state));
    Restart restart{takeField(fields, "at"), takeField(fields, "checkpoint"), state == "lost",
                    takeField(fields, "skip-to")};
    restart.possible = takePossibleTimes(fields);
    restart.changes = std::move(fields);
    return restart;
}

Backfill parseBackfill(std::string_view text) {
    Assignments fields = fieldsOfIncident(text);
    Backfill backfill{takeField(fields, "at"), takeField(fields, "from"), takeField(fields, "to"),
                      takePossibleTimes(fields)};
    if (!fields.empty())
        throw Error("a backfill has 'at', 'from' and 'to', but no " + inQuotes(fields.front().first));
    return backfill;
}

std::string toString(const Restart& restart) {
    Assignments fields = withoutEmpty({{"at", restart.at},
                                       {"checkpoint", restart.checkpoint},
                                       {"state", restart.losesState ? "lost" : ""},
                                       {"skip-to", restart.skipTo}},
                                      restart.possible);
    fields.insert(fields.end(), restart.changes.begin(), restart.changes.end());
    return toString(fields);
}

std::string toString(const Backfill& backfill) {
    return toString(
        withoutEmpty({{"at", backfill.at}, {"from", backfill.from}, {"to", backfill.to}}, backfill.possible));
}

} // namespace tideline
