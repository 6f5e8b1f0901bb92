#include "core/analysis/match/misfit.h"

#include "core/analysis/match/chance.h"

#include <cmath>
#include <set>

namespace tideline {
namespace {

/// A row that should be there is taken to be missing for some other reason once in sixteen times.
constexpr double bitsOfAbsence = 4;

} // namespace

Misfit::Misfit(const Match& match) {
    for (const ExportMatch& taken : match.exports) {
        for (const MatchedRow& row : taken.rows) {
            if (taken.givesRow(row))
                continue;
            Entry& entry = rows_[{static_cast<std::size_t>(&taken - match.exports.data()), row.key(), row.period}];
            // A ratio may follow from the other columns.
            std::array<double, 2> bits{};
            for (std::size_t i = 0; i < row.values.size(); ++i) {
                const Decimal shown = row.values[i].published.value_or(Decimal{});
                const Decimal replayed = row.values[i].replayed.value_or(Decimal{});
                const int places = std::min(row.values[i].places, std::max(shown.scale, replayed.scale));
                if (!taken.figures[i].isGiven)
                    continue;
                // A value that has gone wrong could be anything up to what it should be.
                bits.at(taken.figures[i].isRatio ? 1 : 0) += std::max(bitsOf(shown, places), bitsOf(replayed, places));
                entry.shown += toDouble(shown);
                distance_ += std::abs(toDouble(shown - replayed)) /
                             (std::abs(toDouble(shown)) + std::abs(toDouble(replayed)) + 1e-9);
            }
            entry.bits = entry.shown == 0 ? std::min(bitsOfAbsence, std::ranges::max(bits)) : std::ranges::max(bits);
            entry.group = row.group;
        }
    }
}

double Misfit::bitsBeyond(const Misfit* other) const {
    std::set<std::tuple<std::string, Span, double>> seen;
    double bits = 0;
    for (const auto& [place, entry] : rows_) {
        if ((!other || !other->rows_.contains(place)) &&
            seen.emplace(std::get<1>(place), std::get<2>(place), entry.shown).second)
            bits += entry.bits;
    }
    return bits;
}

double Misfit::placeBeyond(const Misfit& other) const {
    double sum = 0;
    double count = 0;
    for (const auto& [place, entry] : rows_) {
        if (other.rows_.contains(place))
            continue;
        sum += static_cast<double>(std::get<0>(place)) * 1e7 +
               static_cast<double>(std::get<2>(place).start.time_since_epoch() / std::chrono::seconds(1));
        ++count;
    }
    return sum / std::max(count, 1.0);
}

Span Misfit::periodsBeyond(const Misfit& other) const {
    Span periods{allTime.end, allTime.start};
    for (const auto& [place, entry] : rows_)
        periods = other.rows_.contains(place) ? periods : hullOf(periods, std::get<2>(place));
    return periods;
}

double Misfit::eventsBeyond(const Misfit& other, const EventLog& log) const {
    std::map<Span, std::set<const KeyGroup*>> periods;
    for (const auto& [place, entry] : rows_) {
        if (!other.rows_.contains(place))
            periods[std::get<2>(place)].insert(entry.group.get());
    }
    double events = 0;
    for (Row row; row.index < log.size(); ++row.index) {
        const auto past = periods.upper_bound({log.eventTime[row], allTime.end});
        const auto holds = [&](const KeyGroup* group) {
            return !group || std::ranges::binary_search(group->keys, log.keyOf(row));
        };
        if (past != periods.begin() && std::prev(past)->first.contains(log.eventTime[row]) &&
            std::ranges::any_of(std::prev(past)->second, holds))
            ++events;
    }
    return events;
}

} // namespace tideline
