#pragma once

#include "core/base/decimal.h"
#include "core/base/time/timestamp_text.h"
#include "core/settings/source_settings.h"
#include "core/source/cells/cell.h"
#include "core/source/cells/plain_time.h"
#include "core/source/cells/time_numbers.h"

#include <bitset>
#include <span>

namespace tideline {

/// Reads one column's times. The epoch unit and the order of day and month are decided once for each file, never cell
/// by cell.
class TimeReader {
public:
    /// `ownCells` decide the unit. `dateCells` decide the date order, and may cover every time column of the file.
    TimeReader(std::string column, const SourceSettings& source, CellScan ownCells, CellScan dateCells);

    /// For Debezium, which writes a date as days since 1970.
    void takeSmallNumbersAsDays() { smallNumbersAreDays_ = true; }

    /// Nothing for a missing value. The two instants differ for a local time at a change of the clocks.
    /// Throws BadCell, or Error when the column is ambiguous.
    std::optional<Zone::Meaning> read(std::string_view cell, std::size_t file = 0);
    /// The same without a copy of the result, which takes as long as reading a plain time.
    [[gnu::always_inline]] void readInto(std::optional<Zone::Meaning>& time, std::string_view cell, std::size_t file) {
        if (Instant utc; knowsUtc(file) && plain_.parseUtc(cell, utc))
            time.emplace(Zone::Meaning{utc, utc});
        else
            readOtherThanUtc(time, cell, file);
    }
    /// Reads cells until one is not exactly one instant, and gives how many it has read.
    std::size_t readColumn(std::span<const std::string_view> cells, std::size_t file, std::span<Instant> times);
    /// As read(), for a column that nothing else in the file can settle.
    std::optional<Instant> readCertain(std::string_view cell, std::size_t file = 0);

    [[noreturn]] void refuseClockChange(std::string_view cell, bool skipped) const;

    /// How the cells so far were read, such as "epoch milliseconds".
    std::string detail() const;
    /// The numbers are so small that their unit cannot be told from their size.
    bool unitAssumed() const { return unitAssumed_; }

    /// How many things it has decided or noticed; see RowParser.
    std::size_t formatDecisionCount() const { return decisions_; }

private:
    /// The first four are in the order of TimeUnit.
    enum Form : std::uint8_t {
        Seconds,
        Millis,
        Micros,
        Nanos,
        DotNetTicks,
        FileTime,
        Days,
        WithOffset,
        WithoutOffset,
        DayFirst,
        MonthFirst,
        FormCount
    };

    /// What is known of the file that is being read.
    struct FileStyle {
        std::size_t index = 0;
        std::optional<TimeNumbers> numbers;
        std::optional<bool> exactDoubles;
        std::optional<DateOrder> order;
        bool sawEpoch = false;
    };

    /// Once a form has been read the long way, it has nothing more to teach.
    bool knowsUtc(std::size_t file) const { return file == file_.index && forms_[WithOffset]; }
    void note(Form form);
    void readOtherThanUtc(std::optional<Zone::Meaning>& time, std::string_view cell, std::size_t file);
    std::optional<Instant> readPlainEpoch(std::string_view cell) const;
    std::optional<Zone::Meaning> readAnyForm(std::string_view cell);
    std::optional<Zone::Meaning> readNumber(std::string_view cell, Decimal number);
    void requireAllDigits(std::string_view cell, Decimal number, TimeUnit unit);
    Instant readEpoch(std::string_view cell, Decimal number);
    Instant instantOf(std::string_view cell, Int128 micros) const;
    std::optional<Zone::Meaning> readWritten(std::string_view cell);
    DateOrder decideOrder(std::string_view cell) const;

    std::string column_;
    Zone zone_;
    std::optional<TimeUnit> chosenUnit_;
    std::optional<DateOrder> chosenOrder_;
    std::optional<ClockChange> clockChange_;
    PlainTimeParser plain_;
    CellScan ownCells_;
    CellScan dateCells_;
    FileStyle file_;
    /// Those that any file has shown.
    std::bitset<FormCount> forms_;
    std::size_t decisions_ = 0;
    bool unitAssumed_ = false;
    bool smallNumbersAreDays_ = false;
};

/// One time typed by a user, in any form that a column may have. Throws Error.
Instant parseInstant(std::string_view text, const Zone& zone, std::optional<TimeUnit> unit = std::nullopt);

/// The same, but a date may lack its year, as in "16 Dec 09:00". It then gets the one that puts it nearest to `near`.
Instant parseInstantNear(std::string_view text, const Zone& zone, Instant near);

} // namespace tideline
