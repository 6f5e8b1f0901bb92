#pragma once

#include "core/base/decimal.h"
#include "core/settings/source_settings.h"
#include "core/source/cells/cell.h"

#include <span>

namespace tideline {

/// Reads one column's amounts as people write them: 1234.5, "1.234,50 €", (12.00), 1 234.
/// A value such as 1,234 means what its column says in the same file; if that does not say, reading stops with an
/// Error.
class NumberReader {
public:
    /// `distrustsPoint` says of a file whether 1.234 may mean a thousand and more there.
    NumberReader(std::string column, std::optional<DecimalMark> chosen,
                 std::function<bool(std::size_t file)> distrustsPoint, CellScan scan);

    /// Nothing for a missing value. Throws BadCell.
    std::optional<Decimal> read(std::string_view cell, std::size_t file = 0);
    /// Reads cells until one is bad, and gives how many it has read.
    std::size_t readColumn(std::span<const std::string_view> cells, std::size_t file,
                           std::span<std::optional<Decimal>> values);

    bool rounded() const { return rounded_; }
    bool sawDecimalComma() const { return sawDecimalComma_; }

    /// How many things it has decided or noticed; see RowParser.
    std::size_t formatDecisionCount() const {
        return marksDecided_ + (currency_.empty() ? 0U : 1U) + (rounded_ ? 1U : 0U) + (sawDecimalComma_ ? 1U : 0U);
    }

private:
    std::optional<Decimal> readDecorated(std::string_view cell);
    DecimalMark decide(std::string_view cell);

    std::string column_;
    std::optional<DecimalMark> chosen_;
    std::optional<DecimalMark> decided_;
    std::size_t file_ = 0;
    std::size_t marksDecided_ = 0;
    std::function<bool(std::size_t)> distrustsPoint_;
    CellScan scan_;
    std::string_view currency_;
    bool rounded_ = false;
    bool sawDecimalComma_ = false;
};

/// The currency sign before or after an amount; empty if it has none.
std::string_view currencyIn(std::string_view cell);

} // namespace tideline
