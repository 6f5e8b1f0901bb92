#include "core/base/time.h"

#include <cstdint>

namespace tideline {
namespace {

void appendPadded(std::string& out, std::int64_t value, std::size_t width) {
    out.append(width, '0');
    for (std::size_t at = out.size(); value > 0; value /= 10)
        out[--at] = static_cast<char>('0' + value % 10);
}

} // namespace

void appendIsoTime(std::string& out, Instant time) {
    const auto day = std::chrono::floor<std::chrono::days>(time);
    const std::chrono::year_month_day date(day);
    const std::chrono::hh_mm_ss clock(time - day);
    // A window's bounds can lie just outside the years that an event may have.
    const int year = static_cast<int>(date.year());
    if (year < 0 || year > 9999)
        out += year < 0 ? '-' : '+';
    appendPadded(out, year < 0 ? -year : year, year < 0 || year > 9999 ? 5 : 4);
    const auto field = [&out](char before, std::int64_t value, std::size_t width = 2) {
        out += before;
        appendPadded(out, value, width);
    };
    field('-', static_cast<unsigned>(date.month()));
    field('-', static_cast<unsigned>(date.day()));
    field('T', clock.hours().count());
    field(':', clock.minutes().count());
    field(':', clock.seconds().count());
    if (const std::int64_t micros = clock.subseconds().count(); micros % 1000 != 0)
        field('.', micros, 6);
    else if (micros != 0)
        field('.', micros / 1000, 3);
    out += 'Z';
}

std::string isoTime(Instant time) {
    std::string text;
    appendIsoTime(text, time);
    return text;
}

} // namespace tideline
