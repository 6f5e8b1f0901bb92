#include "core/source/cells/time_reader.h"

#include "core/base/error.h"
#include "core/base/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

namespace tideline {
TimeReader::TimeReader(std::string column, const SourceSettings& source, CellScan ownCells, CellScan dateCells)
    : column_(std::move(column)), zone_(source.zone), chosenUnit_(source.timeUnit), chosenOrder_(source.dateOrder),
      clockChange_(source.clockChange), ownCells_(std::move(ownCells)), dateCells_(std::move(dateCells)) {}

std::optional<Zone::Meaning> TimeReader::read(std::string_view cell, std::size_t file) {
    std::optional<Zone::Meaning> time;
    readInto(time, cell, file);
    return time;
}

std::size_t TimeReader::readColumn(std::span<const std::string_view> cells, std::size_t file,
                                   std::span<Instant> times) {
    std::size_t done = 0;
    while (done < cells.size() && knowsUtc(file) && plain_.parseUtc(cells[done], times[done]))
        ++done;
    try {
        for (std::optional<Zone::Meaning> time; done < cells.size(); times[done++] = time->earlier) {
            readInto(time, cells[done], file);
            if (!time || time->earlier != time->later)
                break;
        }
    } catch (const BadCell&) {
        return done;
    }
    return done;
}

void TimeReader::readOtherThanUtc(std::optional<Zone::Meaning>& time, std::string_view cell, std::size_t file) {
    if (file != file_.index)
        file_ = {file};
    time.reset();
    if (forms_[WithoutOffset] && !clockChange_) {
        if (LocalTime local; plain_.parse(cell, local))
            time = zone_.meaningOf(local);
    } else if (file_.sawEpoch) {
        if (const std::optional<Instant> epoch = readPlainEpoch(cell))
            time = Zone::Meaning{*epoch, *epoch};
    }
    if (!time)
        time = readAnyForm(cell);
}

void TimeReader::note(Form form) {
    if (!forms_.test(form))
        ++decisions_;
    forms_.set(form);
}

std::optional<Instant> TimeReader::readPlainEpoch(std::string_view cell) const {
    constexpr std::array<std::uint64_t, 4> microsPerUnit{1'000'000, 1000, 1, 1};
    std::uint64_t count = 0;
    const auto [end, fault] = std::from_chars(cell.begin(), cell.end(), count);
    const std::uint64_t factor = microsPerUnit[static_cast<std::size_t>(file_.numbers->unit)];
    count /= file_.numbers->unit == TimeUnit::Nanos ? 1000 : 1;
    Duration::rep micros = 0;
    if (fault != std::errc() || end != cell.end() || __builtin_mul_overflow(count, factor, &micros) ||
        Instant(Duration(micros)) > latestTime)
        return std::nullopt;
    return Instant(Duration(micros));
}

std::optional<Zone::Meaning> TimeReader::readAnyForm(std::string_view cell) {
    cell = trimmed(cell);
    if (isMissing(cell))
        return std::nullopt;
    const std::optional<Decimal> number = epochNumber(cell);
    std::optional<Zone::Meaning> time = number ? readNumber(cell, *number) : readWritten(cell);
    if (!time)
        throw BadCell(column_, cell, "is not a time");
    if (time->earlier < earliestTime || time->later > latestTime)
        throw BadCell(column_, cell, "lies outside the years 1 to 9999");
    if (clockChange_)
        time->earlier = time->later = clockChange_ == ClockChange::Earlier ? time->earlier : time->later;
    return time;
}

std::optional<Instant> TimeReader::readCertain(std::string_view cell, std::size_t file) {
    const auto time = read(cell, file);
    if (time && time->earlier != time->later)
        refuseClockChange(cell, time->skipped);
    return time ? std::optional(time->earlier) : std::nullopt;
}

void TimeReader::refuseClockChange(std::string_view cell, bool skipped) const {
    throw Error(
        fmt::format("{} {} {} in {}, where the clocks changed, and the file does not say which instant is meant; "
                    "check --zone, or choose with --clock-change earlier or --clock-change later",
                    printable(column_), inQuotes(cell), skipped ? "never occurred" : "occurred twice", zone_.name()));
}

std::optional<Zone::Meaning> TimeReader::readNumber(std::string_view cell, Decimal number) {
    if (!file_.numbers) {
        file_.numbers =
            chosenUnit_ ? TimeNumbers{.unit = *chosenUnit_} : classifyTimeNumbers(column_, ownCells_, file_.index);
        if (file_.numbers->assumed && smallNumbersAreDays_)
            file_.numbers = {TimeNumbers::Kind::Days};
        unitAssumed_ = unitAssumed_ || file_.numbers->assumed;
        ++decisions_;
    }
    using namespace std::chrono;
    const auto ticksSince = [&](year first) {
        const Int128 micros =
            number.units / powerOfTen(number.scale) / 10 + Instant(sys_days(first / 1 / 1)).time_since_epoch().count();
        return instantOf(cell, micros);
    };
    Instant time;
    switch (file_.numbers->kind) {
    case TimeNumbers::Kind::CompactDate: return readWritten(punctuatedDate(cell).value_or(""));
    case TimeNumbers::Kind::DotNetTicks:
        requireAllDigits(cell, number, TimeUnit::Micros);
        note(DotNetTicks);
        note(WithoutOffset);
        return zone_.meaningOf(LocalTime(ticksSince(year(1)).time_since_epoch()));
    case TimeNumbers::Kind::FileTime:
        requireAllDigits(cell, number, TimeUnit::Micros);
        note(FileTime);
        time = ticksSince(year(1601));
        break;
    case TimeNumbers::Kind::Days:
        note(Days);
        note(WithoutOffset);
        time = instantOf(cell, std::clamp<Int128>(number.units / powerOfTen(number.scale), INT32_MIN, INT32_MAX) *
                                   Duration(days(1)).count());
        return zone_.meaningOf(LocalTime(time.time_since_epoch()));
    case TimeNumbers::Kind::Epoch: time = readEpoch(cell, number); break;
    }
    return Zone::Meaning{time, time};
}

void TimeReader::requireAllDigits(std::string_view cell, Decimal number, TimeUnit unit) {
    if (!lacksDigits(cell, number, unit))
        return;
    if (!file_.exactDoubles) {
        file_.exactDoubles = writesDoublesExactly(ownCells_, file_.index, unit);
        ++decisions_;
    }
    if (!*file_.exactDoubles)
        throw BadCell(column_, cell, "has lost its last digits, as when a spreadsheet saves a long number");
}

Instant TimeReader::readEpoch(std::string_view cell, Decimal number) {
    const TimeUnit unit = file_.numbers->unit;
    requireAllDigits(cell, number, unit);
    note(static_cast<Form>(unit));
    file_.sawEpoch = true;
    const int shift = 6 - placesOf(unit) - number.scale;
    const Int128 one = powerOfTen(std::abs(shift));
    const Int128 bound = powerOfTen(30);
    const Int128 units = std::clamp(number.units, -bound, bound);
    return instantOf(cell, shift >= 0 ? units * one : units / one - (units % one < 0 ? 1 : 0));
}

Instant TimeReader::instantOf(std::string_view cell, Int128 micros) const {
    if (micros < earliestTime.time_since_epoch().count() || micros > latestTime.time_since_epoch().count())
        throw BadCell(column_, cell, "lies outside the years 1 to 9999; check --time-unit");
    return Instant(Duration(static_cast<Duration::rep>(micros)));
}

std::optional<Zone::Meaning> TimeReader::readWritten(std::string_view cell) {
    const std::optional<WrittenTime> written = parseTimestamp(cell);
    if (!written)
        return std::nullopt;
    if (!file_.order && (chosenOrder_ || written->dayFirst != written->monthFirst)) {
        file_.order = chosenOrder_ ? *chosenOrder_ : decideOrder(cell);
        note(file_.order == DateOrder::DayFirst ? DayFirst : MonthFirst);
        ++decisions_;
    }
    const bool monthFirst = file_.order == DateOrder::MonthFirst;
    const std::optional<LocalTime> local = monthFirst ? written->monthFirst : written->dayFirst;
    if (!local)
        throw BadCell(column_, cell, monthFirst ? "is no month/day date" : "is no day/month date");
    note(written->offset ? WithOffset : WithoutOffset);
    if (!written->offset)
        return zone_.meaningOf(*local);
    const Instant time(local->time_since_epoch() - *written->offset);
    return Zone::Meaning{time, time};
}

DateOrder TimeReader::decideOrder(std::string_view cell) const {
    std::string dayFirst;
    std::string monthFirst;
    dateCells_(file_.index, [&](std::string_view other) {
        if (const auto written = parseTimestamp(trimmed(other)); written && !(written->dayFirst && written->monthFirst))
            (written->dayFirst ? dayFirst : monthFirst) = other;
        return dayFirst.empty() || monthFirst.empty();
    });
    if (dayFirst.empty() != monthFirst.empty())
        return dayFirst.empty() ? DateOrder::MonthFirst : DateOrder::DayFirst;
    // No country writes the month first with dots.
    if (dayFirst.empty() && contains(cell.substr(0, 3), "."))
        return DateOrder::DayFirst;
    const std::string cause =
        dayFirst.empty()
            ? fmt::format("{} can be day/month or month/day, and no date in the file says which", inQuotes(cell))
            : fmt::format("has the day first in {} but the month first in {}", inQuotes(dayFirst),
                          inQuotes(monthFirst));
    throw Error(fmt::format("{} {}; choose with --date-order dmy or --date-order mdy", printable(column_), cause));
}

std::string TimeReader::detail() const {
    const std::array<std::string, FormCount> names{
        "epoch seconds",     "epoch milliseconds", "epoch microseconds",
        "epoch nanoseconds", ".NET ticks",         "Windows file time",
        "days since 1970",   "with offset",        "no offset, read as " + zone_.name(),
        "day first",         "month first"};
    std::vector<std::string> parts;
    for (std::size_t form = 0; form < names.size(); ++form) {
        if (forms_[form])
            parts.push_back(names[form]);
    }
    return absl::StrJoin(parts, "; ");
}

Instant parseInstant(std::string_view text, const Zone& zone, std::optional<TimeUnit> unit) {
    SourceSettings settings;
    settings.zone = zone;
    settings.timeUnit = unit;
    const CellScan itself = [text](std::size_t, const auto& visit) { visit(text); };
    try {
        if (const auto time = TimeReader("the time", settings, itself, itself).readCertain(text))
            return *time;
    } catch (const std::runtime_error&) { // the column flags that these messages offer do not apply to a typed time
    }
    throw Error(inQuotes(text) + " is not one certain time; write it like 2026-06-02T09:00:00Z");
}

Instant parseInstantNear(std::string_view text, const Zone& zone, Instant near) {
    using namespace std::chrono;
    const int year = static_cast<int>(year_month_day(floor<days>(near)).year());
    std::optional<Instant> nearest;
    for (int each = year - 1; each <= year + 1 && !parseTimestamp(trimmed(text)); ++each) {
        const std::string whole = fmt::format("{} {}", trimmed(text), each);
        if (const auto written = parseTimestamp(whole); !written || written->dayFirst != written->monthFirst)
            continue;
        if (const Instant time = parseInstant(whole, zone); !nearest || abs(time - near) < abs(*nearest - near))
            nearest = time;
    }
    return nearest ? *nearest : parseInstant(text, zone);
}

} // namespace tideline
