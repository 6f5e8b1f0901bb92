#pragma once

#include "core/settings/setting_table.h"

// What the simulator is told: the traffic to make up, and what goes wrong with it.
namespace tideline {

struct Percentage {
    static constexpr std::uint32_t whole = 1'000'000;
    std::uint32_t millionths = 0;
};

constexpr Percentage percent(std::uint32_t count) {
    return {count * (Percentage::whole / 100)};
}

enum class FaultKind : std::uint8_t { Offline, Outage, WrongClock, Retries, SilentPartition, PowerUser, SlowNetwork };
constexpr auto namesOf(FaultKind) {
    return std::to_array<std::string_view>(
        {"offline", "outage", "wrong-clock", "retries", "silent-partition", "power-user", "slow-network"});
}

/// What a sender delivers of the time that it was cut off.
enum class Resume : std::uint8_t { Backlog, Latest, Nothing };
constexpr auto namesOf(Resume) {
    return std::to_array<std::string_view>({"backlog", "latest", "nothing"});
}

/// What is left unset is chosen by the seed or scaled to the log.
struct Fault {
    FaultKind kind = FaultKind::Offline;
    std::optional<Percentage> share;
    std::string who;
    /// Since the log's start.
    std::optional<Duration> at;
    std::optional<Duration> length;
    std::optional<Resume> then;
    std::optional<Duration> ahead;
    std::optional<Duration> behind;
    std::optional<Duration> upTo;
    std::string by;
    std::uint64_t seed = 0;
};

struct FaultInfo {
    std::string label;
    std::string help;
    /// The settings that it takes, each with its default: a value, or in brackets what is chosen for it.
    std::vector<std::pair<std::string, std::string>> settings;
};
const FaultInfo& infoOf(FaultKind kind);

/// Reads "offline" or "offline:share=20%,for=3h,then=latest". Throws Error.
Fault parseFault(std::string_view text);
std::string toString(const Fault& fault);
/// With the plain defaults of its kind filled in.
Fault withDefaults(Fault fault);
/// Adds what a rehearsal names to a source as a fault, or to a pipeline's history. Throws Error.
void addTrouble(const std::string& trouble, SourceSettings& source, PipelineSettings& pipeline);

struct Simulation {
    std::uint64_t seed = 1;
    std::uint64_t events = 5000;
    std::optional<std::uint64_t> users;
    Instant start = std::chrono::sys_days(std::chrono::year(2026) / 6 / 2) + std::chrono::hours(8);
    Duration length = std::chrono::hours(12);
    std::uint64_t visitEvents = 8;
    Duration pause = std::chrono::seconds(40);
    Duration away = std::chrono::minutes(30);
    Percentage purchases = percent(10);
    Duration networkDelay = std::chrono::milliseconds(400);
    std::uint64_t partitions = 4;
    std::vector<Fault> faults;
};

/// Throws Error.
void validate(const Simulation& simulation);

template <>
const std::vector<Setting<Fault>>& settingTable();
template <>
const std::vector<Setting<Simulation>>& settingTable();

} // namespace tideline
