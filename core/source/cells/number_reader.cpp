#include "core/source/cells/number_reader.h"

#include "core/base/error.h"
#include "core/base/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

namespace tideline {
namespace {

constexpr auto currencies = std::to_array<std::string_view>({"$", "€", "£", "¥", "₹"});
constexpr auto groupSpaces = std::to_array<std::string_view>({" ", "\u00A0", "\u202F", "\u2009", "'", "’"});

struct UndecoratedNumber {
    /// With '_' wherever a space or an apostrophe grouped the digits.
    std::string digits;
    bool negative = false;
    std::string_view currency;
};

UndecoratedNumber undecorated(std::string_view text) {
    UndecoratedNumber bare;
    const auto strip = [&text](std::string_view affix) {
        const bool front = text.starts_with(affix);
        if (!front && !text.ends_with(affix))
            return false;
        text = trimmed(front ? text.substr(affix.size()) : text.substr(0, text.size() - affix.size()));
        return true;
    };
    const auto stripSign = [&] {
        if (bare.negative)
            return;
        if (text.starts_with('(') && text.ends_with(')')) // how accountants write a loss
            bare.negative = strip("(") && strip(")");
        else
            bare.negative = strip("-") || strip("−");
    };
    stripSign();
    for (const std::string_view currency : currencies) {
        if (bare.currency.empty() && strip(currency))
            bare.currency = currency;
    }
    stripSign();
    if (text.starts_with('+'))
        text.remove_prefix(1);
    while (!text.empty()) {
        // Full-width digits and marks, as East Asian keyboards type them, lie at a fixed distance from ASCII's.
        if (text.size() > 2 && text.starts_with("\xEF\xBC") && text[2] >= '\x8C' && text[2] <= '\x99') {
            bare.digits += static_cast<char>(text[2] - '\x90' + '0');
            text.remove_prefix(3);
            continue;
        }
        const auto* space = std::ranges::find_if(groupSpaces, [text](auto s) { return text.starts_with(s); });
        bare.digits += space == groupSpaces.end() ? text.front() : '_';
        text.remove_prefix(space == groupSpaces.end() ? 1 : space->size());
    }
    return bare;
}

/// Groups of three, or of two before the last as in India.
bool wellGrouped(std::string_view whole, char grouping) {
    const std::vector<std::string> groups = splitTrimmed(whole, grouping);
    if (groups.front().empty() || groups.front().size() > 3 || groups.front().starts_with('0') ||
        groups.back().size() != 3)
        return false;
    return std::all_of(groups.begin() + 1, groups.end(), [](const std::string& group) {
        return allDigits(group) && group.size() >= 2 && group.size() <= 3;
    });
}

std::optional<Decimal> readWith(const std::string& digits, DecimalMark mark, bool* rounded = nullptr) {
    const std::size_t point = digits.find(mark == DecimalMark::Point ? '.' : ',');
    std::string whole = digits.substr(0, point);
    const char grouping = contains(whole, "_") ? '_' : (mark == DecimalMark::Point ? ',' : '.');
    if (whole.starts_with('-') || whole.starts_with('+') ||
        (whole.find(grouping) != std::string::npos && !wellGrouped(whole, grouping)))
        return std::nullopt;
    std::erase(whole, grouping);
    return parseDecimal(point == std::string::npos ? whole : whole + "." + digits.substr(point + 1), rounded);
}

/// 1.234 could also be one thousand two hundred and thirty-four.
bool couldBeGrouped(Decimal value) {
    const Int128 magnitude = value.units < 0 ? -value.units : value.units;
    return value.scale == 3 && magnitude >= 1000 && magnitude < 1'000'000;
}

} // namespace

NumberReader::NumberReader(std::string column, std::optional<DecimalMark> chosen,
                           std::function<bool(std::size_t)> distrustsPoint, CellScan scan)
    : column_(std::move(column)), chosen_(chosen), decided_(chosen), distrustsPoint_(std::move(distrustsPoint)),
      scan_(std::move(scan)) {}

std::optional<Decimal> NumberReader::read(std::string_view cell, std::size_t file) {
    if (std::exchange(file_, file) != file)
        decided_ = chosen_;
    std::optional<Decimal> value = chosen_ == DecimalMark::Comma ? std::nullopt : parseDecimal(cell, &rounded_);
    if (!value || (decided_ != DecimalMark::Point && couldBeGrouped(*value)))
        value = isMissing(trimmed(cell)) ? std::nullopt : readDecorated(trimmed(cell));
    return value;
}

[[gnu::flatten]] std::size_t NumberReader::readColumn(std::span<const std::string_view> cells, std::size_t file,
                                                      std::span<std::optional<Decimal>> values) {
    for (std::size_t i = 0; i < cells.size(); ++i) {
        try {
            // Made in its place, since a copy would wait for the parts that have just been written.
            new (&values[i]) std::optional<Decimal>(read(cells[i], file));
        } catch (const BadCell&) {
            return i;
        }
    }
    return cells.size();
}

[[gnu::noinline]] std::optional<Decimal> NumberReader::readDecorated(std::string_view cell) {
    const UndecoratedNumber bare = undecorated(cell);
    const auto withPoint = readWith(bare.digits, DecimalMark::Point);
    const auto withComma = readWith(bare.digits, DecimalMark::Comma);
    DecimalMark mark = chosen_.value_or(withPoint ? DecimalMark::Point : DecimalMark::Comma);
    if (withPoint && withComma && withPoint->scale != withComma->scale)
        mark = decided_ ? *decided_ : decide(cell);

    std::optional<Decimal> value = readWith(bare.digits, mark, &rounded_);
    if (!value) {
        const bool tooLong = std::ranges::count_if(cell, absl::ascii_isdigit) > 38 || contains(lowered(cell), "e+");
        throw BadCell(column_, cell, tooLong ? "is not a number of at most 38 digits" : "is not a number");
    }
    if (!bare.currency.empty() && !currency_.empty() && bare.currency != currency_)
        throw BadCell(column_, cell, fmt::format("is not in {}, as the rows before it are", currency_));
    if (!bare.currency.empty())
        currency_ = bare.currency;
    sawDecimalComma_ = sawDecimalComma_ || (mark == DecimalMark::Comma && contains(cell, ","));
    value->units *= bare.negative ? -1 : 1;
    return value;
}

DecimalMark NumberReader::decide(std::string_view cell) {
    std::size_t forPoint = 0;
    std::size_t forComma = 0;
    scan_(file_, [&](std::string_view other) {
        const std::string digits = undecorated(trimmed(other)).digits;
        const bool point = readWith(digits, DecimalMark::Point).has_value();
        const bool comma = readWith(digits, DecimalMark::Comma).has_value();
        forPoint += point && !comma ? 1 : 0;
        forComma += comma && !point ? 1 : 0;
        return forPoint + forComma < 10'000;
    });
    const bool plainPoint = forComma == 0 && !distrustsPoint_(file_) && contains(cell, ".");
    if ((forPoint > 0) == (forComma > 0) && !plainPoint) {
        throw Error(fmt::format("{} {} can be read with a decimal point or a decimal comma, and the column {}; "
                                "choose with --decimal-mark point or --decimal-mark comma",
                                printable(column_), inQuotes(cell), forPoint > 0 ? "uses both" : "does not say which"));
    }
    ++marksDecided_;
    decided_ = forComma > 0 ? DecimalMark::Comma : DecimalMark::Point;
    return *decided_;
}

std::string_view currencyIn(std::string_view cell) {
    return undecorated(trimmed(cell)).currency;
}

} // namespace tideline
