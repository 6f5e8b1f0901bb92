#include "core/source/published/read_columns.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/source/cells/number_reader.h"
#include "core/source/cells/record.h"

#include <algorithm>
#include <fmt/format.h>
#include <set>

namespace tideline {

namespace {

using namespace std::chrono_literals;

bool namesEnd(const std::string& column) {
    const std::string name = looseName(column);
    return name == "to" || name.ends_with("end") || name.starts_with("end") ||
           hasWord(column, {"end", "ending", "until"});
}

/// With room to add many of them up.
constexpr int mostDigits = 28;

int digitsOf(Decimal number) {
    return static_cast<int>(toString(Decimal{number.units < 0 ? -number.units : number.units}).size());
}

/// A sum of floating-point numbers ends in noise, as 0.30000000000000004 does.
Decimal withoutFloatNoise(Decimal number) {
    constexpr int trustedDigits = 12;
    const int noise = number.scale > 6 ? std::min(digitsOf(number) - trustedDigits, number.scale - 6) : 0;
    return noise > 0 ? Decimal{divided({number.units}, powerOfTen(noise), 0).units, number.scale - noise} : number;
}

bool isSpreadsheetError(std::string_view cell) {
    return cell.starts_with('#') && contains("!?#", cell.substr(cell.size() - 1));
}

/// "12 kWh" is an amount, and must not pass for text that is not compared.
void dropUnit(PublishedColumn& column) {
    std::set<std::string> units;
    for (const std::string& cell : column.cells) {
        if (isBlankCell(cell))
            continue;
        const std::size_t space = cell.rfind(' ');
        if (space == std::string::npos || looksLikeNumber(cell) || !looksLikeNumber(cell.substr(0, space)) ||
            std::ranges::any_of(cell.substr(space), absl::ascii_isdigit))
            return;
        units.insert(cell.substr(space + 1));
    }
    if (units.size() > 1)
        throw Error(fmt::format("{} is in several units, such as {} and {}; export it unformatted, or leave it out "
                                "with --column ignore=COL",
                                printable(column.name), printable(*units.begin()), printable(*units.rbegin())));
    for (std::string& cell : column.cells)
        cell.resize(isBlankCell(cell) ? 0 : cell.rfind(' '));
}

class ColumnReader {
public:
    ColumnReader(PublishedTable& table, const ExportContext& context, bool suggestsDecimalComma)
        : table_(table), context_(context), decimalComma_(suggestsDecimalComma) {}

    void read() {
        const std::optional<PublishedColumn> start =
            takeTimeColumn("window_start", [](const std::string& name) { return !namesEnd(name); });
        const std::optional<PublishedColumn> end = takeTimeColumn("window_end", namesEnd);
        if (!start && !end)
            throw Error("no column says which period a row is for; name it with --column window_start=COL");
        table_.starts = start ? instantsOf(*start) : std::vector<Instant>();
        table_.ends = end ? instantsOf(*end) : std::vector<Instant>();
        addHours();
        splitKey();
        for (PublishedColumn& column : table_.columns) {
            if (column.role != "key" && !namesPeriod(column.name) &&
                !ExportHints{.keys = context_.keys}.isKeyValue(column.cells.front()))
                dropUnit(column);
            if (column.role != "key" && !isPlainlyText(column))
                readNumbers(column, context_.format.decimalMark);
        }
        if (std::ranges::all_of(table_.columns, [](const PublishedColumn& column) { return column.numbers.empty(); }))
            throw Error("no column holds only numbers, so it has no figure to compare");
    }

private:
    bool holdsTimes(const PublishedColumn& column, bool named) const {
        const auto sample = std::span(column.cells).first(std::min(table_.size(), sampleRows));
        const auto isTime = [&](const std::string& cell) { return parser_.parse(cell, named).has_value(); };
        return 2 * std::ranges::count_if(sample, isTime) > std::ssize(sample) - std::ranges::count(sample, "");
    }

    int rankOf(const PublishedColumn& column) const {
        if (!holdsTimes(column, namesPeriod(column.name)))
            return &column == table_.columns.data() && holdsTimes(column, true) ? 1 : 0;
        if (hasWord(column.name,
                    {"updated", "export", "exported", "published", "refresh", "refreshed", "loaded", "written"}))
            return 1;
        return hasWord(column.name, {"start", "begin"}) ? 3 : 2;
    }

    template <typename Fits>
    std::optional<PublishedColumn> takeTimeColumn(std::string_view role, Fits fits) {
        std::vector<PublishedColumn>& columns = table_.columns;
        auto best = std::ranges::find(columns, role, &PublishedColumn::role);
        int bestRank = best == columns.end() ? 0 : 4;
        for (auto column = columns.begin(); column != columns.end(); ++column) {
            if (const int rank = column->role.empty() && fits(column->name) ? rankOf(*column) : 0; rank > bestRank)
                std::tie(best, bestRank) = std::pair(column, rank);
        }
        if (best == columns.end())
            return std::nullopt;
        PublishedColumn taken = std::move(*best);
        columns.erase(best);
        return taken;
    }

    std::vector<Instant> instantsOf(const PublishedColumn& column) {
        std::vector<Instant> dayFirst;
        std::vector<Instant> monthFirst;
        std::optional<WrittenTime> time;
        for (std::size_t row = 0; row < table_.size(); ++row) {
            if (row == 0 || column.cells[row] != column.cells[row - 1])
                time = parser_.parse(column.cells[row], true);
            if (!time)
                throw Error(fmt::format("line {}: {} {} is not a date or a time", table_.lines[row],
                                        printable(column.name), inQuotes(column.cells[row])));
            table_.zoned = table_.zoned || time->offset;
            for (const auto& [local, reading] :
                 {std::pair(time->dayFirst, &dayFirst), std::pair(time->monthFirst, &monthFirst)}) {
                if (local)
                    reading->emplace_back(local->time_since_epoch() - time->offset.value_or(Duration{}));
            }
        }
        return putsDayFirst(column, dayFirst, monthFirst) ? dayFirst : monthFirst;
    }

    bool putsDayFirst(const PublishedColumn& column, const std::vector<Instant>& dayFirst,
                      const std::vector<Instant>& monthFirst) const {
        const auto fit = [this](const std::vector<Instant>& reading) {
            const auto within = [&](Duration slack) {
                const Span around{context_.times.start - slack, context_.times.end + slack};
                return std::ranges::count_if(reading, [around](Instant time) { return around.contains(time); });
            };
            return std::tuple(reading.size() == table_.size(), within(31 * 24h), within(24h));
        };
        if (std::max(dayFirst.size(), monthFirst.size()) < table_.size())
            throw Error(printable(column.name) + " has the day first in some rows and the month first in others");
        if (context_.format.dateOrder && dayFirst.size() == monthFirst.size())
            return context_.format.dateOrder == DateOrder::DayFirst;
        if (dayFirst != monthFirst && fit(dayFirst) == fit(monthFirst) &&
            !contains(column.cells.front().substr(0, 3), "."))
            throw Error(fmt::format(
                "{} {} can be day/month or month/day, and the log does not say which; write the dates like 2026-06-02",
                printable(column.name), inQuotes(column.cells.front())));
        return fit(dayFirst) >= fit(monthFirst);
    }

    /// For an export with a column of dates and another of hours.
    void addHours() {
        const auto column = std::ranges::find_if(table_.columns, [](const PublishedColumn& each) {
            return each.role.empty() && (looseName(each.name) == "time" || hasWord(each.name, {"hour"}));
        });
        if (column == table_.columns.end() || !table_.ends.empty())
            return;
        std::vector<Instant> starts = table_.starts;
        for (std::size_t row = 0; row < starts.size(); ++row) {
            const std::optional<WrittenTime> clock = parser_.parse("1970-01-01 " + column->cells[row], false);
            if (!clock || floorTo(starts[row], 24h) != starts[row])
                return;
            starts[row] += clock->dayFirst->time_since_epoch();
        }
        table_.starts = starts;
        table_.columns.erase(column);
    }

    /// A run folder writes a key of several columns as "a|b".
    void splitKey() {
        std::vector<PublishedColumn>& columns = table_.columns;
        const auto key = std::ranges::find(columns, "key", [](const PublishedColumn& column) {
            return column.role.empty() ? lowered(column.name) : column.role;
        });
        if (key == columns.end() || std::ranges::all_of(key->cells, &std::string::empty))
            return;
        key->role = "key";
        const auto bars = [](const std::string& cell) {
            return static_cast<std::size_t>(std::ranges::count(cell, '|'));
        };
        const std::size_t count = bars(std::ranges::min(key->cells, {}, bars)) + 1;
        if (count == 1 || count > context_.keys.size() ||
            ExportHints{.keys = context_.keys}.isKeyValue(key->cells.front()))
            return;
        std::vector<PublishedColumn> parts(count, {.name = key->name, .role = "key"});
        for (const std::string& cell : key->cells) {
            const std::vector<std::string> cells = cellsOfKey(cell, count);
            for (std::size_t i = 0; i < count; ++i)
                parts[i].cells.push_back(cells[i]);
        }
        columns.insert(columns.erase(key), parts.begin(), parts.end());
    }

    /// Spares a long column of text an error for each of its cells.
    static bool isPlainlyText(const PublishedColumn& column) {
        const auto sample = std::span(column.cells).first(std::min(column.cells.size(), sampleRows));
        const auto isText = [](const std::string& cell) {
            return !isBlankCell(cell) && !cell.starts_with('#') && !looksLikeNumber(cell);
        };
        return column.role.empty() &&
               2 * std::ranges::count_if(sample, isText) > static_cast<std::ptrdiff_t>(sampleRows);
    }

    void readNumbers(PublishedColumn& column, std::optional<DecimalMark> mark) {
        const CellScan cells = [&column](std::size_t, const auto& visit) {
            static_cast<void>(std::ranges::all_of(
                column.cells, [&](const std::string& cell) { return visit(withoutUnits(cell).text); }));
        };
        NumberReader reader(
            column.name, mark, [this](std::size_t) { return decimalComma_; }, cells);
        PublishedColumn read{column.name};
        std::string firstProblem;
        std::size_t unreadable = 0;
        std::size_t errors = 0;
        const bool isFigure =
            !column.role.empty() || std::ranges::count(context_.figures, looseName(column.name), looseName) > 0;
        // With more than a fifth unreadable it is a column of text, but a spreadsheet's errors stand only for numbers.
        for (std::size_t row = 0; row < table_.size() && (unreadable - errors) * 5 <= table_.size(); ++row) {
            const std::string& cell = column.cells[row];
            try {
                addNumber(read, cell, reader);
            } catch (const BadCell& bad) {
                errors += static_cast<std::size_t>(isFigure || isSpreadsheetError(cell));
                if (unreadable++ == 0)
                    firstProblem = fmt::format("line {}: {}", table_.lines[row], bad.what());
            } catch (const Error&) { // the decimal mark is in doubt, and the comparison will show a wrong choice
                if (mark)
                    throw;
                table_.notes.push_back(fmt::format("{} is read with a decimal {}, as the file's separator suggests.",
                                                   printable(column.name), decimalComma_ ? "comma" : "point"));
                readNumbers(column, decimalComma_ ? DecimalMark::Comma : DecimalMark::Point);
                return;
            }
        }
        if ((unreadable - errors) * 5 > table_.size() ||
            (errors == 0 && !isFigure &&
             std::ranges::none_of(read.numbers, [](const auto& number) { return number.has_value(); })))
            return;
        if (unreadable > 0)
            throw Error(firstProblem +
                        (read.places == 0 && errors == 0 ? "; if it is a key, say so with --column key=COL" : ""));
        if (!hasOwnPlaces(read))
            read.ownPlaces.clear();
        read.cells = std::move(column.cells);
        read.role = column.role;
        column = std::move(read);
    }

    static void addNumber(PublishedColumn& column, const std::string& cell, NumberReader& reader) {
        const UnitlessNumber bare = parseDecimal(cell) ? UnitlessNumber{cell} : withoutUnits(cell);
        std::optional<Decimal> number = isBlankCell(cell) ? std::nullopt : reader.read(bare.text);
        int places = 0;
        // An id such as 4e35b passes for a number with an exponent and an abbreviation.
        if (number && digitsOf(*number) + bare.exponent > mostDigits)
            throw BadCell(column.name, cell, "is too large for a figure");
        if (number) {
            number = withoutFloatNoise(*number);
            places = number->scale - bare.exponent;
            number = timesPowerOfTen(*number, bare.exponent);
        }
        column.numbers.push_back(number);
        column.ownPlaces.push_back(static_cast<std::int8_t>(places));
        column.places = std::max(column.places, places);
        column.isPercent = column.isPercent || bare.isPercent;
        column.currency = column.currency.empty() ? bare.currency : column.currency;
    }

    /// Otherwise a short number has only lost its trailing zeros. Grafana shows three digits, wherever the point is.
    static bool hasOwnPlaces(const PublishedColumn& column) {
        const auto hasThreeDigits = [](const std::optional<Decimal>& number) {
            return !number || number->units == 0 || digitsOf(*number) == 3;
        };
        return std::ranges::min(column.ownPlaces) < 0 ||
               (column.numbers.size() >= 8 && std::ranges::all_of(column.numbers, hasThreeDigits));
    }

    PublishedTable& table_;
    const ExportContext& context_;
    PeriodParser parser_{context_.times, context_.format.timeUnit};
    bool decimalComma_;
};

} // namespace

void readColumns(PublishedTable& table, CellTable cells, const ExportContext& context, bool suggestsDecimalComma) {
    std::vector<std::string> names;
    table.lines = std::move(cells.lines);
    for (CellTable::Column& column : cells.columns) {
        names.push_back(column.name);
        if (const std::string role = context.roles.of(column.name); role != "ignore")
            table.columns.push_back({.name = column.name, .cells = std::move(column.cells), .role = role});
    }
    names.resize(5);
    table.isRunOutput = names == std::vector<std::string>{"key", "window_start", "window_end", "status", "missed"};
    if (cells.setAside > 0)
        table.notes.push_back("Set aside as totals or remarks: " + counted(cells.setAside, "row") + ".");
    ColumnReader(table, context, suggestsDecimalComma).read();
}

} // namespace tideline
