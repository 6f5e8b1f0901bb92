#pragma once

#include "core/base/decimal.h"
#include "core/settings/source_settings.h"
#include "core/sql/dialect.h"

#include <map>
#include <set>

// SQL reads fewer spellings than Tideline does. A form is shown each cell of a column with the value that Tideline
// gave it, and finds a conversion in SQL that agrees on every one.
namespace tideline::sql {

class NumberForm {
public:
    /// `value` is nothing for a cell that is missing or unreadable. False once no conversion agrees.
    bool see(std::string_view cell, const std::optional<Decimal>& value);
    /// Makes room for a value that the column is compared with.
    void allow(Decimal value);
    /// A DECIMAL, or NULL.
    std::string conversion(const std::string& text, const Dialect& dialect) const;
    int scale() const { return scale_; }

private:
    enum Style : std::uint8_t { Plain, DecoratedPoint, DecoratedComma };

    std::array<bool, 3> agrees_{true, true, true};
    bool hasOtherText_ = false;
    int scale_ = 0;
    Int128 largest_ = 0;
};

class TimeForm {
public:
    explicit TimeForm(Zone zone) : zone_(std::move(zone)) {}

    bool see(std::string_view cell, const std::optional<Instant>& value);
    /// An instant, or NULL.
    std::string conversion(const std::string& text, const Dialect& dialect) const;

private:
    enum Style : std::uint8_t { WithOffset, Local, NumericDate, Epoch, Other };

    Style styleOf(std::string_view cell);
    bool seeEpoch(std::string_view cell, const std::optional<Instant>& value);
    bool seeWritten(Style style, std::string_view cell, const std::optional<Instant>& value);
    std::string conversion(Style style, const std::string& text, const Dialect& dialect) const;

    Zone zone_;
    /// By the cell with every digit made a 0.
    std::map<std::string, Style> known_;
    std::set<Style> styles_;
    bool hasOtherText_ = false;
    bool padded_ = false;
    std::array<bool, namesOf(TimeUnit{}).size()> unitAgrees_{true, true, true, true};
    bool dayFirstAgrees_ = true;
    bool monthFirstAgrees_ = true;
};

} // namespace tideline::sql
