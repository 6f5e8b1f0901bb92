#include "core/sql/dialect.h"

#include "core/base/enum_names.h"
#include "core/base/text.h"
#include "core/base/time/timestamp_text.h"

#include <fmt/format.h>

#include <absl/strings/str_replace.h>
#include <algorithm>

namespace tideline::sql {
namespace {

std::string doubling(std::string_view text, char quote) {
    return quote + absl::StrReplaceAll(abslView(text), {{std::string(1, quote), std::string(2, quote)}}) + quote;
}

std::optional<Duration> fixedOffsetOf(const Zone& zone) {
    return zone.name() == "UTC" ? Duration{} : parseUtcOffset(zone.name());
}

std::string shifted(const std::string& instant, Duration by) {
    return by == Duration{} ? instant
                            : fmt::format("({} {} {})", instant, by.count() < 0 ? '-' : '+', std::abs(by.count()));
}

} // namespace

std::string Dialect::preamble() const {
    // Spark would otherwise expand ${...} even inside quotes, and turn an overflow into NULL.
    return spark_ ? "SET TIME ZONE 'UTC';\nSET spark.sql.ansi.enabled = true;\n"
                    "SET spark.sql.variable.substitute = false;\n"
                  : "SET TimeZone = 'UTC';\n";
}

std::string Dialect::name(std::string_view identifier) const {
    return doubling(identifier, spark_ ? '`' : '"');
}

std::string Dialect::literal(std::string_view text) const {
    if (!spark_)
        return doubling(text, '\'');
    std::string quoted = "'";
    for (const char c : text) {
        if (static_cast<unsigned char>(c) < ' ')
            quoted += fmt::format("\\u{:04x}", static_cast<int>(c));
        else
            quoted.append(c == '\'' || c == '\\' ? 1 : 0, '\\').append(1, c);
    }
    return quoted + "'";
}

std::string Dialect::literals(const std::vector<std::string>& texts) const {
    std::vector<std::string> quoted(texts.size());
    std::ranges::transform(texts, quoted.begin(), [this](const std::string& text) { return literal(text); });
    return absl::StrJoin(quoted, ", ");
}

std::string Dialect::asText(const std::string& value) const {
    return fmt::format("CAST({} AS {})", value, spark_ ? "STRING" : "VARCHAR");
}

std::string Dialect::matches(const std::string& text, std::string_view pattern) const {
    return fmt::format("{}({}, {})", spark_ ? "regexp_like" : "regexp_matches", text, literal(pattern));
}

std::string Dialect::replaced(const std::string& text, std::string_view pattern, std::string replacement) const {
    if (spark_)
        std::ranges::replace(replacement, '\\', '$');
    return fmt::format("regexp_replace({}, {}, {}{})", text, literal(pattern), literal(replacement),
                       spark_ ? "" : ", 'g'");
}

std::string Dialect::jsonStep(const std::string& json, const std::string& step) const {
    if (!spark_) {
        const std::string pointer = "/" + absl::StrReplaceAll(step, {{"~", "~0"}, {"/", "~1"}});
        return fmt::format("json_extract_string(try_cast({} AS JSON), {})", json, literal(pointer));
    }
    // Unlike get_json_object, this keeps a number's digits and takes any key.
    std::string member = fmt::format("from_json({}, 'map<string,string>')[{}]", json, literal(step));
    if (!allDigits(step) || step.size() > 9)
        return member;
    return fmt::format("coalesce({}, get(from_json({}, 'array<string>'), {}))", member, json, step);
}

std::string Dialect::microsOf(const std::string& timestamp) const {
    return fmt::format("{}({})", spark_ ? "unix_micros" : "epoch_us", timestamp);
}

std::string Dialect::timestampOf(const std::string& instant) const {
    return fmt::format("{}({})", spark_ ? "timestamp_micros" : "make_timestamp", instant);
}

std::string Dialect::instantOf(const std::string& text) const {
    return microsOf(fmt::format("try_cast({} AS {})", text, spark_ ? "TIMESTAMP" : "TIMESTAMPTZ"));
}

std::string Dialect::instantInZone(const std::string& localTime, const Zone& zone) const {
    if (const auto offset = fixedOffsetOf(zone))
        return shifted(microsOf(localTime), -*offset);
    return microsOf(spark_ ? fmt::format("to_utc_timestamp({}, {})", localTime, literal(zone.name()))
                           : fmt::format("timezone({}, {})", literal(zone.name()), localTime));
}

std::string Dialect::instantOfLocal(const std::string& text, const Zone& zone) const {
    return instantInZone(fmt::format("try_cast({} AS TIMESTAMP)", text), zone);
}

std::string Dialect::localPeriod(const std::string& instant, const Zone& zone, CalendarUnit unit) const {
    const auto offset = fixedOffsetOf(zone);
    std::string local = timestampOf(shifted(instant, offset.value_or(Duration{})));
    if (!offset) {
        local = spark_ ? fmt::format("from_utc_timestamp({}, {})", local, literal(zone.name()))
                       : fmt::format("timezone({}, CAST({} AS TIMESTAMPTZ))", literal(zone.name()), local);
    }
    return fmt::format("CAST(date_trunc('{}', {}) AS TIMESTAMP)", nameOf(unit), local);
}

std::string Dialect::firstInstantOf(const std::string& localTime, const Zone& zone) const {
    if (spark_ || fixedOffsetOf(zone))
        return instantInZone(localTime, zone);
    // Where midnight comes twice, DuckDB would take the second.
    return instantInZone(localTime + " - INTERVAL 1 MICROSECOND", zone) + " + 1";
}

std::string Dialect::isoText(const std::string& instant) const {
    const std::string written =
        spark_ ? fmt::format("date_format({}, {})", timestampOf(instant), literal("yyyy-MM-dd'T'HH:mm:ss.SSSSSS"))
               : fmt::format("strftime({}, '%Y-%m-%dT%H:%M:%S.%f')", timestampOf(instant));
    return replaced(written, "([.]000)?000$", "") + " || 'Z'";
}

std::string Dialect::floorTo(const std::string& instant, Duration step) const {
    return spark_ ? fmt::format("{0} - pmod({0}, {1})", instant, step.count())
                  : fmt::format("{0} - ({0} % {1} + {1}) % {1}", instant, step.count());
}

std::string Dialect::countDown(const std::string& first, const std::string& last, Duration step) const {
    return spark_ ? fmt::format("explode(sequence({}, {}, -{}L))", first, last, step.count())
                  : fmt::format("unnest(generate_series({}, {}, -{}))", first, last, step.count());
}

std::string Dialect::rowOrder() const {
    return spark_ ? "monotonically_increasing_id()" : "row_number() OVER ()";
}

std::string Dialect::fold(const std::string& value, const std::string& window, const std::string& step) const {
    return spark_ ? fmt::format("aggregate(collect_list({}) OVER ({}),\n      CAST(NULL AS BIGINT), "
                                "(state, item) -> coalesce({}, item))",
                                value, window, step)
                  : fmt::format("list_reduce(list({}) OVER ({}),\n      lambda state, item: {})", value, window, step);
}

std::string Dialect::unitsOf(const std::string& amount, int scale, int morePlaces) const {
    // A product in DuckDB keeps every decimal place, and would overflow.
    return spark_ ? fmt::format("CAST({} * 1{} AS DECIMAL(38, 0))", amount, std::string(scale + morePlaces, '0'))
                  : fmt::format("CAST(replace({}, '.', '') || '{}' AS HUGEINT)", asText(amount),
                                std::string(morePlaces, '0'));
}

std::string Dialect::exactQuotient(const std::string& dividend, const std::string& divisor) const {
    return fmt::format("({}) {} {}", dividend, spark_ ? "/" : "//", divisor);
}

} // namespace tideline::sql
