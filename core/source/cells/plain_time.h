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
    /// The time without its "Z", which the caller has taken off if there was one.
    [[gnu::always_inline]] std::optional<LocalTime> parse(std::string_view text) {
        if (text.size() < secondsEnd || text.size() > secondsEnd + 7 || std::endian::native != std::endian::little)
            return std::nullopt;
        if (std::memcmp(text.data(), date_.data(), date_.size()) != 0 && !turnTo(text))
            return std::nullopt;
        std::uint64_t clock = 0;
        std::memcpy(&clock, text.data() + date_.size(), sizeof clock);
        // Each digit becomes its value and each colon 0. Adding the rest carries a byte that is too large to its top.
        clock ^= 0x30'30'3A'30'30'3A'30'30U;
        if (((clock | (clock + 0x76'7A'7F'76'7A'7F'76'7DU)) & 0x80'80'80'80'80'80'80'80U) != 0)
            return std::nullopt;
        clock = clock * 10 + (clock >> 8U);
        const std::uint64_t hours = clock & 0xFFU;
        const std::optional<Duration> fraction = fractionOf(text.substr(secondsEnd));
        if (hours > 23 || !fraction || !midnight_)
            return std::nullopt;
        return *midnight_ + std::chrono::seconds(hours * 3600 + (clock >> 24U & 0xFFU) * 60 + (clock >> 48U & 0xFFU)) +
               *fraction;
    }

private:
    static constexpr std::size_t secondsEnd = 19;

    static std::optional<Duration> fractionOf(std::string_view text) {
        if (text.empty())
            return Duration::zero();
        constexpr std::array<int, 8> microsPerUnit{0, 0, 100'000, 10'000, 1000, 100, 10, 1};
        bool valid = text.size() > 1 && text.front() == '.';
        int units = 0;
        for (const char digit : text.substr(1)) {
            valid = valid && absl::ascii_isdigit(digit);
            units = units * 10 + (digit - '0');
        }
        return valid ? std::optional(Duration(units * microsPerUnit[text.size()])) : std::nullopt;
    }

    bool turnTo(std::string_view text) {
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
