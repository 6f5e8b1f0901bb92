#pragma once

#include "core/source/load/row_batch.h"

namespace tideline {

/// Parses plain rows column by column, with a RowParser's readers. A reader may so learn from a row that another column
/// spoils, and an Error names no line. It therefore serves only work that is done again in either case.
class ColumnParser {
public:
    /// Whether each part of an event is one cell, and every readable row is an event.
    static bool serves(const RowParser& parser);

    explicit ColumnParser(RowParser& parser)
        : parser_(parser), times_(parser.times.size()), numbers_(parser.numbers.size()) {}

    /// Adds rows to the batch until one needs the RowParser, and gives their number. `base` is the file's first byte.
    std::size_t add(const PlainRows& rows, SourceOffset base, RowBatch& batch);

private:
    std::size_t parse(const PlainRows& rows);

    RowParser& parser_;
    std::vector<PlainRows::Column<Instant>> times_;
    std::vector<PlainRows::Column<std::optional<Decimal>>> numbers_;
};

} // namespace tideline
