#include "core/base/decimal.h"

#include "core/base/error.h"
#include "core/base/text.h"

#include <algorithm>
#include <array>
#include <cstdint>

namespace tideline {
namespace {

constexpr int maxDigits = 38;

constexpr auto powers = [] {
    std::array<Int128, maxDigits + 1> table{1};
    for (std::size_t i = 1; i < table.size(); ++i)
        table[i] = table[i - 1] * 10;
    return table;
}();

bool takeSign(std::string_view& text) {
    const bool negative = text.starts_with('-');
    if (negative || text.starts_with('+'))
        text.remove_prefix(1);
    return negative;
}

std::optional<int> takeExponent(std::string_view& text) {
    const std::size_t mark = text.find_first_of("eE");
    if (mark == std::string_view::npos)
        return 0;
    std::string_view digits = text.substr(mark + 1);
    text = text.substr(0, mark);
    const bool negative = takeSign(digits);
    if (!allDigits(digits) || digits.size() > 4)
        return std::nullopt;
    return std::stoi(std::string(digits)) * (negative ? -1 : 1);
}

[[gnu::noinline]] std::optional<Decimal> parseLong(std::string_view text, bool* rounded) {
    const std::optional<int> exponent = takeExponent(text);
    std::string digits(text);
    std::int64_t scale = -exponent.value_or(0);
    if (const std::size_t point = digits.find('.'); point != std::string::npos) {
        digits.erase(point, 1);
        scale += static_cast<std::int64_t>(digits.size() - point);
    }
    if (!exponent || !allDigits(digits))
        return std::nullopt;

    std::string excess;
    if (scale < 0) {
        digits.append(static_cast<std::size_t>(-scale), '0');
    } else if (scale > maxInputScale) {
        const auto cut = static_cast<std::size_t>(scale - maxInputScale);
        digits.insert(0, cut, '0');
        excess = digits.substr(digits.size() - cut);
        digits.erase(digits.size() - cut);
        excess.erase(excess.find_last_not_of('0') + 1);
    }
    digits.erase(0, digits.find_first_not_of('0'));
    if (digits.size() > maxDigits)
        return std::nullopt;

    Int128 units = 0;
    for (const char digit : digits)
        units = units * 10 + (digit - '0');
    if (excess > "5" || (excess == "5" && units % 2 == 1))
        ++units;
    if (rounded && !excess.empty())
        *rounded = true;
    return Decimal{units, static_cast<int>(std::clamp<std::int64_t>(scale, 0, maxInputScale))};
}

} // namespace

Int128 powerOfTen(int exponent) {
    return powers.at(static_cast<std::size_t>(exponent));
}

void refuseOverflow() {
    throw Error("an amount needs more than 38 digits, counting its column's decimal places");
}

Int128 checkedProduct(Int128 a, Int128 b) {
    Int128 product = 0;
    if (__builtin_mul_overflow(a, b, &product))
        refuseOverflow();
    return product;
}

std::optional<Decimal> parseDecimal(std::string_view text, bool* rounded) {
    const bool negative = takeSign(text);
    // Nearly every amount is a few digits around a point, which needs no 128-bit arithmetic.
    std::uint64_t units = 0;
    const char* next = text.data();
    const char* const end = next + text.size();
    const auto takeDigits = [&] {
        const char* const first = next;
        for (; next != end && absl::ascii_isdigit(*next); ++next)
            units = units * 10 + static_cast<unsigned>(*next - '0');
        return static_cast<int>(next - first);
    };
    if (text.size() <= 18) {
        const int whole = takeDigits();
        next += next != end && *next == '.' ? 1 : 0;
        if (const int places = takeDigits(); next == end && whole + places > 0)
            return Decimal{static_cast<std::int64_t>(units) * (negative ? -1 : 1), places};
    }
    std::optional<Decimal> value = parseLong(text, rounded);
    if (value && negative)
        value->units = -value->units;
    return value;
}

Quotient productOver(Int128 a, Int128 b, Int128 divisor) {
    if (Int128 product = 0; !__builtin_mul_overflow(a, b, &product))
        return {product / divisor, product % divisor};
    // Long multiplication, a bit of `b` at a time. The remainder stays below the divisor, so nothing overflows.
    const auto sum = [divisor](Quotient x, Quotient y) -> Quotient {
        const bool carries = x.remainder >= divisor - y.remainder;
        return {checkedSum(x.whole, y.whole) + (carries ? 1 : 0),
                carries ? x.remainder - (divisor - y.remainder) : x.remainder + y.remainder};
    };
    Quotient result;
    for (int bit = 126; bit >= 0; --bit) {
        result = sum(result, result);
        if ((b >> bit & 1) != 0)
            result = sum(result, {a / divisor, a % divisor});
    }
    return result;
}

Decimal divided(Decimal value, Int128 divisor, int extraPlaces) {
    const Int128 magnitude = value.units < 0 ? -value.units : value.units;
    auto [units, left] = productOver(magnitude, powerOfTen(extraPlaces), divisor);
    if (left > divisor - left || (left == divisor - left && units % 2 == 1))
        ++units;
    return {value.units < 0 ? -units : units, value.scale + extraPlaces};
}

Decimal withoutTrailingZeros(Decimal value) {
    while (value.scale > 0 && value.units % 10 == 0)
        value = {value.units / 10, value.scale - 1};
    return value;
}

std::strong_ordering operator<=>(Decimal a, Decimal b) {
    if (a.scale == b.scale)
        return a.units <=> b.units;
    // Whole parts first: bringing both to one scale could overflow.
    const Int128 aOne = powerOfTen(a.scale);
    const Int128 bOne = powerOfTen(b.scale);
    if (a.units / aOne != b.units / bOne)
        return a.units / aOne <=> b.units / bOne;
    const int scale = std::max(a.scale, b.scale);
    return unitsAt({a.units % aOne, a.scale}, scale) <=> unitsAt({b.units % bOne, b.scale}, scale);
}

bool operator==(Decimal a, Decimal b) {
    return std::is_eq(a <=> b);
}

void appendDecimal(std::string& out, Decimal value) {
    if (value.units < 0)
        out += '-';
    const auto first = static_cast<std::ptrdiff_t>(out.size());
    Int128 rest = value.units < 0 ? -value.units : value.units;
    for (int place = 0; rest > 0 || place <= value.scale; ++place) {
        if (place == value.scale && place > 0)
            out += '.';
        out += static_cast<char>('0' + static_cast<int>(rest % 10));
        rest /= 10;
    }
    std::reverse(out.begin() + first, out.end());
}

std::string toString(Decimal value) {
    std::string text;
    appendDecimal(text, value);
    return text;
}

double toDouble(Decimal value) {
    return static_cast<double>(value.units) / static_cast<double>(powerOfTen(value.scale));
}

bool roundsTo(Decimal exact, Decimal shown, int places) {
    if (exact.scale <= places)
        return exact == shown;
    const Decimal half = places < 0 ? Decimal{5 * powerOfTen(-places - 1)} : Decimal{5, places + 1};
    return exact >= shown - half && exact <= shown + half;
}

} // namespace tideline
