#pragma once

#include "core/base/text.h"
#include "core/base/time/time.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string_view>

namespace tideline {

/// Reads the one form that most logs have throughout, "2026-06-02T09:00:00.250Z", eight bytes at a time.
/// All that it declines, valid or not, is left to parseTimestamp.
class PlainTimeParser {
public:
    /// A time without an offset. g++ passes an optional through memory, which takes longer than the parsing.
    [[gnu::always_inline]] bool parse(std::string_view text, LocalTime& time) {
        if (text.size() < secondsEnd || text.size() > secondsEnd + 7 || std::endian::native != std::endian::little)
            return false;
        if (std::memcmp(text.data(), date_.data(), date_.size()) != 0 && !turnTo(text))
            return false;
        std::uint64_t clock = 0;
        std::memcpy(&clock, text.data() + date_.size(), sizeof clock);
        // Each digit becomes its value and each colon 0. Adding the rest carries a byte that is too large to its top.
        clock ^= 0x30'30'3A'30'30'3A'30'30U;
        if (((clock | (clock + 0x76'7A'7F'76'7A'7F'76'7DU)) & 0x80'80'80'80'80'80'80'80U) != 0)
            return false;
        clock = clock * 10 + (clock >> 8U);
        const std::uint64_t hours = clock & 0xFFU;
        const std::optional<Duration> fraction = fractionOf(text);
        if (hours > 23 || !fraction || !midnight_)
            return false;
        time = *midnight_ + std::chrono::seconds(hours * 3600 + (clock >> 24U & 0xFFU) * 60 + (clock >> 48U & 0xFFU)) +
               *fraction;
        return true;
    }

    [[gnu::always_inline]] bool parseUtc(std::string_view text, Instant& time) {
        LocalTime utc;
        if (!text.ends_with('Z') || !parse({text.data(), text.size() - 1}, utc))
            return false;
        time = Instant(utc.time_since_epoch());
        return true;
    }

private:
    static constexpr std::size_t secondsEnd = 19;

    static std::optional<Duration> fractionOf(std::string_view text) {
        if (text.size() == secondsEnd)
            return Duration::zero();
        const std::size_t places = text.size() - secondsEnd - 1;
        if (text[secondsEnd] != '.' || places == 0)
            return std::nullopt;
        // The first digit goes to the third of eight bytes, so that all eight spell the microseconds.
        std::uint64_t digits = 0;
        std::memcpy(&digits, text.data() + text.size() - sizeof digits, sizeof digits);
        digits = (digits ^ 0x30'30'30'30'30'30'30'30U) >> 8 * (sizeof digits - places) << 16U;
        if (((digits | (digits + 0x76'76'76'76'76'76'76'76U)) & 0x80'80'80'80'80'80'80'80U) != 0)
            return std::nullopt;
        digits = digits * 10 + (digits >> 8U);
        return Duration((digits >> 16U & 0xFFU) * 10'000 + (digits >> 32U & 0xFFU) * 100 + (digits >> 48U & 0xFFU));
    }

    [[gnu::noinline]] bool turnTo(std::string_view text) {
        const auto number = [text](std::size_t at, std::size_t digits) {
            int value = 0;
            for (const char digit : text.substr(at, digits))
                value = absl::ascii_isdigit(digit) && value >= 0 ? value * 10 + (digit - '0') : -1;
            return value;
        };
        const int year = number(0, 4);
        const std::chrono::year_month_day date =
            std::chrono::year(year) / std::max(number(5, 2), 0) / std::max(number(8, 2), 0);
        // The first and last years are left out, since a zone can push them out of range.
        if (year <= 1 || year >= 9999 || !date.ok() || text[4] != '-' || text[7] != '-' ||
            (text[10] != 'T' && text[10] != ' '))
            return false;
        text.copy(date_.data(), date_.size());
        midnight_ = std::chrono::local_days(date);
        return true;
    }

    /// The last date, with the letter or space after it.
    std::array<char, 11> date_{};
    std::optional<LocalTime> midnight_;
};

} // namespace tideline
