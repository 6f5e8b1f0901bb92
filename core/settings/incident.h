#pragma once

#include "core/settings/assignments.h"

// What happened to a job. Moments stay as they were typed, since only a log can place them.
namespace tideline {

/// For a moment that is not known for sure, such as one that a fit found: how early and how late it can have been.
struct PossibleTimes {
    std::string earliest;
    std::string latest;
};

/// The job stops and goes on.
struct Restart {
    std::string at;
    /// It goes on after this moment. Empty, that is `at`.
    std::string checkpoint;
    bool losesState = false;
    /// It is down until this moment, and then reads only what is new.
    std::string skipTo;
    /// The settings that hold from then on, by their flags' names.
    Assignments changes;
    PossibleTimes possible;
};

/// One extra run of a batch job, over the windows that start from `from` up to `to`. Either may be empty.
struct Backfill {
    std::string at;
    std::string from;
    std::string to;
    PossibleTimes possible;
};

/// These read "at=#5,checkpoint=#2,state=lost,delay=30s" and "at=09:00,from=2026-06-01,to=2026-06-04". They throw
/// Error.
Restart parseRestart(std::string_view text);
Backfill parseBackfill(std::string_view text);
std::string toString(const Restart& restart);
std::string toString(const Backfill& backfill);

} // namespace tideline
