#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace tideline {

/// What became of an event.
enum class Fate : std::uint8_t {
    OnTime,
    /// Behind the watermark, but its windows had not ended yet.
    Behind,
    /// Taken, thanks to the grace, by a window whose end the watermark had passed.
    InGrace,
    PartlyLate,
    Dropped,
    Diverted,
    Future,
    TooOld,
    Duplicate,
    Stale,
    /// It fails `select`: it moves the watermark and joins no window.
    Unselected,
    /// It arrived while the job was down, and the job never read it.
    Skipped,
};

constexpr auto namesOf(Fate) {
    return std::to_array<std::string_view>({"on-time", "behind", "in-grace", "partly-late", "dropped", "diverted",
                                            "future", "too-old", "duplicate", "stale", "unselected", "skipped"});
}

inline constexpr std::size_t fateCount = namesOf(Fate{}).size();

/// By at least one window.
constexpr bool isTaken(Fate fate) {
    return fate <= Fate::PartlyLate;
}
/// By all its windows.
constexpr bool isRefused(Fate fate) {
    return fate == Fate::Dropped || fate == Fate::Diverted;
}
constexpr bool isGuarded(Fate fate) {
    return fate >= Fate::Future && fate <= Fate::Stale;
}
/// Left out of the settled answer too.
constexpr bool isInvalid(Fate fate) {
    return isGuarded(fate) && fate != Fate::Stale;
}
/// Late or guarded: what a user comes to look for.
constexpr bool isNotable(Fate fate) {
    return fate >= Fate::InGrace && fate <= Fate::Stale;
}

} // namespace tideline
