#pragma once

#include "core/settings/assignments.h"

#include <cstdint>

namespace tideline {

/// An event's place in its source, as people write it: "12", "b.csv:12" or "12#5f3a9c".
struct SourceLine {
    /// The end of the file's path. Needed only in a log of several files.
    std::string file;
    std::uint32_t line = 0;
    /// A digest of the row, so that an edit cannot land on another event once the file has changed. May be empty.
    std::string mark;

    bool operator==(const SourceLine&) const = default;
};

struct Edit {
    enum class Kind : std::uint8_t { Change, Delete, Add };

    Kind kind = Kind::Change;
    SourceLine target;
    /// By column.
    Assignments cells;
};

/// The column under which an edit sets the arrival time in a log that has none.
inline constexpr std::string_view assumedArrival = "assumed_arrival";

/// Reads "change 12 set user=u2,amount=5", "delete 12" or "add id=a1,user=u1". Throws Error.
Edit parseEdit(std::string_view text);
std::string toString(const Edit& edit);

} // namespace tideline
