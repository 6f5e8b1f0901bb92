#include "core/source/write/simulator.h"

#include "core/base/decimal.h"
#include "core/base/error.h"
#include "core/base/parallel/memory.h"
#include "core/base/text.h"
#include "core/source/cells/formula_guard.h"

#include <algorithm>

namespace tideline {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t eventsPerUser = 25;
constexpr std::size_t bytesPerEvent = 80;

enum Cell : std::uint8_t { Id, User, Visit, Partition, Type, Amount, EventTime, SentTime, ArrivalTime };

const std::vector<std::string>& columns() {
    static const std::vector<std::string> names{"id",     "user",       "visit",     "partition",   "type",
                                                "amount", "event_time", "sent_time", "arrival_time"};
    return names;
}

struct Action {
    std::int64_t millis = 0;
    std::uint32_t user = 0;
    std::uint32_t visit = 0;

    auto operator<=>(const Action&) const = default;
};

/// Every user has one event, and some have many more than others.
std::vector<std::uint64_t> eventsByUser(const Simulation& simulation, SplitMix64 random) {
    std::vector<std::uint64_t> counts(
        simulation.users.value_or(std::max<std::uint64_t>(simulation.events / eventsPerUser, 1)));
    Int128 total = 0;
    for (std::uint64_t& weight : counts)
        total += weight = static_cast<std::uint64_t>(random.around(1000, 7)) + 1;
    const Int128 spare = simulation.events - counts.size();
    Int128 sum = 0;
    for (std::uint64_t& count : counts) {
        const Int128 before = std::exchange(sum, sum + count);
        count = 1 + static_cast<std::uint64_t>(spare * sum / total - spare * before / total);
    }
    return counts;
}

/// Lays one user's visits end to end, and then shares the time that is left among the breaks.
void addVisits(std::vector<Action>& actions, const Simulation& simulation, std::uint32_t user, std::uint64_t events,
               SplitMix64 random) {
    const std::int64_t away = simulation.away / 1ms;
    const std::size_t first = actions.size();
    Action action{0, user, 0};
    for (std::uint64_t i = 0; i < events; ++i) {
        if (i > 0 && random.below(simulation.visitEvents) == 0) {
            action.millis += away + 1;
            ++action.visit;
        } else if (i > 0) {
            std::int64_t pause = random.around(simulation.pause / 1ms, 15);
            while (pause >= std::max<std::int64_t>(away, 2))
                pause /= 2;
            action.millis += pause;
        }
        actions.push_back(action);
    }
    const std::int64_t room = simulation.length / 1ms - 1;
    const std::int64_t needed = action.millis;
    std::vector<std::uint64_t> slack(action.visit + 1);
    for (std::uint64_t& extra : slack)
        extra = random.below(static_cast<std::uint64_t>(std::max<std::int64_t>(room - needed, 0)) + 1);
    std::ranges::sort(slack);
    for (Action& each : std::span(actions).subspan(first)) {
        each.millis = needed > room ? static_cast<std::int64_t>(Int128{each.millis} * room / needed)
                                    : each.millis + static_cast<std::int64_t>(slack[each.visit]);
    }
}

/// Numbered names of one width, so that their byte order is their number's.
TextColumn namesFor(char letter, std::size_t from, std::size_t count) {
    TextColumn column;
    const std::size_t width = std::to_string(from + count - 1).size();
    for (std::size_t number = from; number < from + count; ++number) {
        const std::string digits = std::to_string(number);
        const std::string name = letter + std::string(width - digits.size(), '0') + digits;
        column.texts.items.insert(column.texts.items.end(), name.begin(), name.end());
        column.texts.closeGroup();
    }
    return column;
}

} // namespace

SimulatedLog::SimulatedLog(const Simulation& simulation, const Progress& progress)
    : simulation_(simulation), random_(simulation.seed) {
    validate(simulation);
    requireMemory(simulation.events * bytesPerEvent, "--events " + grouped(simulation.events), "ask for fewer");
    makeTraffic(progress);
    progress.report("Adding faults", 0, 0);
    for (const Fault& fault : simulation.faults) {
        powerUsers_.push_back(withDefaults(fault).who);
        if (!fault.by.empty() && fault.by != "user" && (fault.by != "partition" || fault.kind == FaultKind::PowerUser))
            throw Error("the fault " + inQuotes(toString(fault)) + ": in a simulated log 'by' is user or partition");
    }
    applyFaults(traffic_, simulation.faults, random_, [this](const Fault& fault) -> const TextColumn& {
        const bool partition = fault.by.empty() ? fault.kind == FaultKind::SilentPartition : fault.by == "partition";
        return partition ? partitions_ : users_;
    });
    progress.report("Sorting", 0, 0);
    lost_ = std::erase_if(traffic_.deliveries, [](const Delivery& delivery) { return delivery.lost; });
    std::ranges::stable_sort(traffic_.deliveries,
                             [](const Delivery& a, const Delivery& b) { return a.arrived < b.arrived; });
}

void SimulatedLog::makeTraffic(const Progress& progress) {
    const std::vector<std::uint64_t> counts = eventsByUser(simulation_, random_.of("users"));
    std::vector<Action> actions;
    actions.reserve(simulation_.events);
    for (std::uint32_t user = 0; user < counts.size(); ++user) {
        progress.tick("Simulating", user, counts.size());
        addVisits(actions, simulation_, user, counts[user], random_.of("visits").of(user));
    }
    std::sort(actions.begin(), actions.end());

    users_ = namesFor('u', 1, counts.size());
    partitions_ = namesFor('p', 0, std::min<std::size_t>(simulation_.partitions, counts.size()));
    traffic_.span = {simulation_.start, simulation_.start + simulation_.length};
    traffic_.deliveries.reserve(actions.size());
    SplitMix64 network = random_.of("network");
    for (Row row; row.index < actions.size(); ++row.index) {
        progress.tick("Sending", row.index, actions.size());
        const Action& action = actions[row.index];
        const Instant happened = simulation_.start + std::chrono::milliseconds(action.millis);
        const std::int64_t median = simulation_.networkDelay / 1ms * (network.chance(percent(2)) ? 100 : 1);
        const Duration delay = std::chrono::milliseconds(network.around(median, 10));
        traffic_.deliveries.push_back({happened, happened, std::min(happened + delay, latestTime), row});
        users_.ids.values.push_back(action.user);
        partitions_.ids.values.push_back(static_cast<TextId>(action.user % partitions_.distinct()));
        visits_.values.push_back(action.visit + 1);
    }
}

void SimulatedLog::fillCells(const Delivery& delivery, std::vector<std::string>& cells) const {
    const Row origin = delivery.origin;
    for (std::string& cell : cells)
        cell.clear();
    cells[Id].append("e").append(std::to_string(origin.number()));
    cells[User] = users_.text(users_.ids[origin]);
    cells[Visit] = std::to_string(visits_[origin]);
    cells[Partition] = partitions_.text(partitions_.ids[origin]);
    if (delivery.user > 0) {
        cells[User] = powerUsers_[delivery.user - 1];
        cells[Id].append("-").append(cells[User]);
        cells[Visit].clear();
        cells[Partition] = partitions_.text(0);
    }
    SplitMix64 random = random_.of(origin.index);
    if (random.chance(simulation_.purchases)) {
        cells[Type] = "purchase";
        appendDecimal(cells[Amount], {random.around(2500, 12) + 1, 2});
    } else {
        cells[Type] = random.chance(percent(35)) ? "click" : "view";
    }
    appendIsoTime(cells[EventTime], delivery.happened);
    appendIsoTime(cells[SentTime], delivery.sent);
    appendIsoTime(cells[ArrivalTime], delivery.arrived);
}

void SimulatedLog::write(LogFormat format, const TextSink& sink, const Progress& progress) const {
    std::vector<std::string> written = columns();
    if (format == LogFormat::Csv && std::ranges::any_of(powerUsers_, needsFormulaGuard))
        written.emplace_back(guardColumn);
    LogWriter writer(format, written, sink);
    std::vector<std::string> cells(written.size());
    for (std::size_t i = 0; i < deliveries().size(); ++i) {
        progress.tick("Writing", i, deliveries().size());
        fillCells(deliveries()[i], cells);
        writer.row(cells);
    }
    writer.finish();
}

Scenario scenarioOver(const Simulation& simulation) {
    Scenario scenario;
    scenario.title = "Simulated log, seed " + std::to_string(simulation.seed);
    std::vector<std::string> faults;
    for (const Fault& fault : simulation.faults) {
        faults.push_back(toString(fault));
        if (fault.kind == FaultKind::SilentPartition)
            scenario.source.partition = columns()[Partition];
    }
    scenario.description =
        "The events are invented." + (faults.empty() ? "" : " Faults: " + absl::StrJoin(faults, "; "));
    scenario.source.eventTime = columns()[EventTime];
    scenario.source.arrivalTime = columns()[ArrivalTime];
    scenario.source.id = columns()[Id];
    scenario.source.keys = {columns()[User]};
    PipelineSettings& pipeline = scenario.pipelines.front();
    pipeline.window = {WindowKind::Session, simulation.away};
    pipeline.figures.push_back(parseFigure("revenue=sum(amount)"));
    pipeline.delay = 30s;
    pipeline.policy = Policy::Restate;
    pipeline.grace = 1h;
    return scenario;
}

} // namespace tideline
