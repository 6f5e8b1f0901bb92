#pragma once

#include <cstddef>
#include <cstdint>
#include <future>
#include <string>
#include <vector>

namespace tideline {

struct InputFile {
    std::string name;
    std::uint64_t bytes = 0;
    /// A large file's may still be under way.
    std::shared_future<std::string> digest;

    /// Of the bytes as stored, before any decompression. Empty if only a part was read. Throws Error if the file
    /// changed before it was known.
    std::string sha256() const { return digest.valid() ? digest.get() : ""; }
};

/// The column that plays a part such as "event-time".
struct ColumnRole {
    std::string setting;
    std::string column;
    bool guessed = false;
    /// How its cells were read, such as "epoch milliseconds".
    std::string detail;
};

struct UnreadableRow {
    std::string line;
    std::string reason;
    std::string text;
};

/// What was read and how: everything that a user needs to catch a misread.
struct ReadReport {
    std::vector<InputFile> files;
    std::string format;
    std::vector<std::string> columns;
    /// Those of them that hold times.
    std::vector<std::string> timeColumns;
    std::vector<ColumnRole> roles;
    /// Decisions about the file that could surprise, one sentence each.
    std::vector<std::string> notes;
    std::vector<UnreadableRow> unreadable;
    /// Columns with values beyond 18 decimal places.
    std::vector<std::string> roundedColumns;
    /// Removed by `where`.
    std::size_t filteredOut = 0;
    /// Events strictly older than an earlier row.
    std::size_t outOfOrder = 0;
    bool arrivalAssumed = false;
    /// The file's order is not plausibly an order of arrival, and the user has not insisted on it.
    bool arrivalImplausible = false;
    /// Unused columns whose values could be arrival times.
    std::vector<std::string> arrivalCandidates;
};

} // namespace tideline
