#include "core/report/text/requirement_text.h"

#include "core/base/text.h"
#include "core/report/format/words.h"

#include <fmt/format.h>

#include <array>
#include <chrono>

namespace tideline {
namespace {

/// A "{}" stands for what the target allows.
struct LimitWords {
    const char* name;
    const char* mark;
    const char* failure;
    const char* clause;
    const char* loosening;
    const char* button;
};

const LimitWords& wordsFor(Limit limit) {
    static constexpr std::array<LimitWords, namesOf(Limit{}).size()> words{{
        {"Complete", "M", "too much missing", "is {} complete", "keep {}", "Keep {}"},
        {"First figure", "W", "too long a wait", "is first published within {}", "wait {} for a first figure",
         "Wait {}"},
        {"Final", "F", "final too late", "is final within {}", "be final within {}", "Final within {}"},
        {"Changed", "C", "too many change", "changes in at most {} of windows", "let {} of windows change",
         "Let {} change"},
        {"Open windows", "O", "too many open", "needs at most {} open windows", "allow {} open windows",
         "Allow {} open"},
    }};
    return words[static_cast<std::size_t>(limit)];
}

std::string withPercentSign(Decimal percent) {
    return toString(withoutTrailingZeros(percent)) + "%";
}

std::string joinedWithAnd(const std::vector<std::string>& parts) {
    if (parts.size() < 2)
        return absl::StrJoin(parts, "");
    return absl::StrJoin(parts.begin(), parts.end() - 1, ", ") + " and " + parts.back();
}

bool isWait(Limit limit) {
    return limit == Limit::Wait || limit == Limit::Final;
}

/// From the scale of allowedBy().
std::string valueText(Limit limit, Decimal value) {
    if (isWait(limit))
        return exactWords(Duration(static_cast<Duration::rep>(value.units)));
    if (limit == Limit::Open)
        return amountText(value);
    return withPercentSign(limit == Limit::Completeness ? Decimal{100} - value : value);
}

std::string withAllowed(const char* form, Limit limit, const Target& target) {
    return fmt::format(fmt::runtime(form), valueText(limit, allowedBy(target, limit).value()));
}

std::string loosening(Limit limit, const Target& from, const Target& to) {
    const Decimal more = *allowedBy(to, limit) - *allowedBy(from, limit);
    const std::string points = toString(withoutTrailingZeros(more)) + (more == Decimal{1} ? " point" : " points");
    return fmt::format("{} ({} {})", withAllowed(wordsFor(limit).loosening, limit, to),
                       isWait(limit) || limit == Limit::Open ? valueText(limit, more) : points,
                       limit == Limit::Completeness ? "less" : "more");
}

} // namespace

std::string shareText(Ratio share, int places) {
    return withPercentSign(share.percent(places));
}

std::string missingText(Ratio share, int places) {
    return withPercentSign(share.restPercent(places));
}

std::string exactWords(Duration duration) {
    using namespace std::chrono_literals;
    if (inWords(duration) == shortWords(duration))
        return shortWords(duration);
    for (const Duration unit : std::initializer_list<Duration>{24h, 1h, 1min, 1s}) {
        if (duration > unit)
            return shortWords(duration - duration % unit) + " " + exactWords(duration % unit);
    }
    return shortWords(duration);
}

std::string settingText(const SweepCell& cell) {
    const auto part = [](const char* name, Duration duration) {
        if (duration == endless)
            return fmt::format("an endless {}", name);
        return duration == Duration::zero() ? fmt::format("no {}", name)
                                            : fmt::format("a {} of {}", name, exactWords(duration));
    };
    std::vector parts{part("delay", cell.delay),
                      cell.lookback ? part("lookback", *cell.lookback) : part("grace", cell.grace)};
    if (cell.idleAfter)
        parts.push_back("an idle timeout of " + exactWords(*cell.idleAfter));
    return joinedWithAnd(parts);
}

std::string limitMarks(const std::vector<Limit>& failed) {
    std::string marks;
    for (const Limit limit : failed)
        marks += wordsFor(limit).mark;
    return marks;
}

std::string failureText(Limit limit) {
    return wordsFor(limit).failure;
}

std::string measuredText(Limit limit, const Target& target, const SweepCell& cell) {
    std::optional<Decimal> value = measureOf(target, limit, cell);
    if (value && isWait(limit)) {
        // Rounded up, so that a wait that is too long never reads as the limit itself.
        const Int128 second = 1'000'000;
        const Int128 unit = value->units < 10 * second ? 1000 : value->units < 3600 * second ? second : 60 * second;
        value->units = (value->units + unit - 1) / unit * unit;
    }
    return value ? valueText(limit, *value) : amountText({});
}

std::string failuresText(const Target& target, const SweepCell& cell, const TimeWriter& times) {
    std::vector<std::string> failures;
    for (const Limit limit : failedLimits(target, cell)) {
        std::string& text = failures.emplace_back(failureText(limit) + " (" + measuredText(limit, target, cell));
        if (const Evidence& evidence = cell.of(limit); evidence.failing > 0 && evidence.worst)
            text += fmt::format("; {}, the worst {}{}", counted(evidence.failing, "window"),
                                evidence.worst->key.empty() ? "" : printable(evidence.worst->key) + " ",
                                times.span(evidence.worst->window));
        text += cell.of(limit).worst && cell.of(limit).worst->cutOff ? ", still waiting when the log ends)" : ")";
    }
    return joinedWithAnd(failures);
}

std::string requirementText(const Target& target, const std::string& noun) {
    std::vector<std::string> clauses;
    for (const Limit limit : limitsOf(target))
        clauses.push_back(withAllowed(wordsFor(limit).clause, limit, target));
    clauses.front() += target.firstFigure ? " at first" : " when final";
    clauses.front() += target.everyWindow ? " in every window"
                       : target.everyDay  ? " on every day"
                                          : " over the whole log";
    return fmt::format("The figure for {} {}.", noun, joinedWithAnd(clauses));
}

TextTable verdictTable(const Target& target, const std::string& title) {
    TextTable table{{title}};
    for (std::size_t i = 0; i < namesOf(Limit{}).size(); ++i) {
        const auto limit = static_cast<Limit>(i);
        table.header.emplace_back(wordsFor(limit).name);
        if (allowedBy(target, limit))
            table.header.back() += withAllowed(limit == Limit::Completeness ? " ≥ {}" : " ≤ {}", limit, target);
    }
    table.header.emplace_back("Most changes");
    return table;
}

void addVerdicts(TextTable& table, const Target& target, const std::string& title, const SweepCell* cell) {
    std::vector<std::string>& row = table.rows.emplace_back(table.header.size(), "not run");
    row.front() = title;
    for (std::size_t i = 0; cell && i < namesOf(Limit{}).size(); ++i) {
        const auto limit = static_cast<Limit>(i);
        const char* mark = !allowedBy(target, limit) ? "" : meets(target, limit, *cell) ? "✓ " : "✗ FAIL ";
        const bool unknown = allowedBy(target, limit) && !measureOf(target, limit, *cell);
        row[i + 1] = unknown ? "no verdict" : mark + measuredText(limit, target, *cell);
        row.back() = grouped(cell->mostChanges);
    }
}

std::string relaxationText(const Target& target, const Relaxation& relaxation) {
    std::vector<std::string> parts;
    parts.reserve(relaxation.limits.size());
    for (const Limit limit : relaxation.limits)
        parts.push_back(loosening(limit, target, relaxation.target));
    return joinedWithAnd(parts);
}

std::string relaxationLabel(const Relaxation& relaxation) {
    if (relaxation.limits.size() > 1)
        return "Relax " + counted(relaxation.limits.size(), "limit");
    const Limit limit = relaxation.limits.front();
    return withAllowed(wordsFor(limit).button, limit, relaxation.target);
}

} // namespace tideline
