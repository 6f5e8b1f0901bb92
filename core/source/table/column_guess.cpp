#include "core/source/table/column_guess.h"

#include "core/base/decimal.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/base/time/timestamp_text.h"
#include "core/source/cells/cell.h"

#include "core/source/cells/time_reader.h"
#include "core/source/table/change_log.h"
#include <algorithm>
#include <set>

namespace tideline {
namespace {

using Names = std::vector<std::string>;
using Words = std::initializer_list<std::string_view>;

/// A tracker's own column names, best first, as looseName() writes them.
struct KnownSchema {
    /// The server's clock, which also tells the layout apart.
    Names arrival;
    Names event;
    /// The uncorrected clock, for when a sent time will correct it.
    Names clientEvent;
    Names id;
    Names key;
};

const std::vector<KnownSchema>& layouts() {
    static const std::vector<KnownSchema> known{
        // Snowplow
        {{"collectortstamp"},
         {"derivedtstamp", "dvcecreatedtstamp"},
         {"dvcecreatedtstamp"},
         {"eventid"},
         {"domainuserid", "userid"}},
        // Amplitude
        {{"serverreceivedtime", "serveruploadtime"},
         {"eventtime", "clienteventtime"},
         {"clienteventtime"},
         {"insertid", "uuid"},
         {"amplitudeid", "userid", "deviceid"}},
        // Segment
        {{"receivedat"},
         {"timestamp", "originaltimestamp"},
         {"originaltimestamp"},
         {"messageid", "id"},
         {"userid", "anonymousid"}},
    };
    return known;
}

std::string leafOf(const std::string& column) {
    return looseName(column.substr(column.find_last_of('.') + 1));
}

bool mentions(const std::string& column, Words words) {
    return std::ranges::any_of(words, [loose = looseName(column)](auto word) { return contains(loose, word); });
}

bool namedLikeArrival(const std::string& column) {
    return mentions(column, {"arriv", "receiv", "recv", "ingest", "collect", "process", "server", "append", "loadedat",
                             "insertedat"}) &&
           !mentions(column, {"uploadedat"});
}

/// "bytes_received" and "processing_time_total" can be as large as an epoch time, and are none.
bool namedLikeMeasure(const std::string& column) {
    const std::string leaf = leafOf(column);
    return std::ranges::any_of(Words{"bytes", "packets", "size", "amount", "total", "duration", "latency", "elapsed",
                                     "uptime", "counter"},
                               [&leaf](auto word) { return contains(leaf, word); }) ||
           (leaf.ends_with("count") && !leaf.ends_with("account")) || leaf.ends_with("offset");
}

/// Where a dump of a Kafka topic has each record's own timestamp.
struct RecordTimestamp {
    std::string column;
    /// The broker set it on arrival. Otherwise it is the producer's clock.
    bool ofBroker = false;
};

class ColumnGuesser {
public:
    ColumnGuesser(const TableSample& sample, SourceSettings source)
        : sample_(sample), source_(std::move(source)), times_(timeColumns(sample)),
          recordTimestamp_(findRecordTimestamp()), changeLog_(changeLogOf(sample)) {
        for (const DateAndTime& both : sample.datesAndTimes) {
            std::erase(times_, both.time);
            if (both.certain)
                std::erase(times_, both.date);
        }
    }

    GuessedColumns guess(bool guessKey) {
        if (changeLog_)
            fillFrom(*changeLog_);
        const KnownSchema* layout = findLayout();
        if (layout) {
            fill(source_.arrivalTime, layout->arrival);
            fill(source_.eventTime, source_.sentTime.empty() ? layout->event : layout->clientEvent);
        }
        if (source_.eventTime.empty())
            source_.eventTime = guessEventTime();
        if (source_.arrivalTime.empty())
            source_.arrivalTime = guessArrival();
        if (layout)
            fill(source_.id, layout->id);
        if (source_.id.empty())
            source_.id = guessId();
        if (source_.partition.empty() && sample_.namesPartitions && hasColumn("partition"))
            source_.partition = "partition";
        if (const std::string key = guessKey && source_.keys.empty() ? guessKeyOf(layout) : ""; !key.empty())
            source_.keys = {key};
        return {source_, freeTimes([this](const std::string& column) { return couldBeArrival(column); }), notes_};
    }

private:
    void fillFrom(const ChangeLog& changeLog) {
        if (source_.arrivalTime.empty() && hasColumn(changeLog.arrivalTime))
            source_.arrivalTime = changeLog.arrivalTime;
        if (source_.eventTime.empty() && hasColumn(changeLog.sourceTime))
            source_.eventTime = changeLog.sourceTime;
        if (source_.id.empty() && source_.hasRecords()) {
            source_.id = source_.record.front() == changeLog.row ? noColumn : source_.record.front();
            source_.moreIds.assign(source_.record.begin() + 1, source_.record.end());
        }
    }

    const KnownSchema* findLayout() const {
        const auto has = [this](const Names& names) { return !fullest(names).empty(); };
        const auto found = std::ranges::find_if(layouts(), [&](const KnownSchema& layout) {
            // "received_at" and "timestamp" are plain names too; Segment has more than those.
            const bool plain =
                layout.arrival.front() == "receivedat" && !has({"messageid", "anonymousid", "originaltimestamp"});
            return has(layout.arrival) && has(layout.event) && !plain;
        });
        return found == layouts().end() ? nullptr : &*found;
    }

    /// `kcat -J`, Spark's Kafka source and the console consumer each have their own names for it.
    RecordTimestamp findRecordTimestamp() const {
        const auto mostly = [this](const std::string& column, Words words) {
            const std::multiset<std::string> values = valuesOf(column);
            const auto isOne = [&words](const std::string& value) { return std::ranges::count(words, value) > 0; };
            return static_cast<std::size_t>(std::ranges::count_if(values, isOne)) * 2 > values.size();
        };
        if (hasColumn("topic") && hasColumn("offset") && hasColumn("ts"))
            return {"ts", !hasColumn("tstype") || !mostly("tstype", {"create", "unknown"})};
        for (const char* type : {"timestampType", "timestamp_type"}) {
            if (hasColumn(type) && hasColumn("timestamp") && (hasColumn("offset") || sample_.namesPartitions))
                return {"timestamp", mostly(type, {"1", "LogAppendTime", "LOG_APPEND_TIME"})};
        }
        return {};
    }

    std::size_t indexOf(const std::string& column) const {
        return static_cast<std::size_t>(std::ranges::find(sample_.columns, column) - sample_.columns.begin());
    }
    bool hasColumn(const std::string& name) const { return std::ranges::count(sample_.columns, name) > 0; }

    bool inUse(const std::string& column) const {
        return column == source_.eventTime || column == source_.arrivalTime || column == source_.sentTime ||
               column == source_.id || column == source_.partition || std::ranges::count(source_.keys, column) > 0;
    }

    std::multiset<std::string> valuesOf(const std::string& column) const {
        const std::size_t index = indexOf(column);
        std::multiset<std::string> values;
        for (const auto& row : sample_.rows) {
            if (index < row.size() && !isMissing(trimmed(row[index])))
                values.insert(row[index]);
        }
        return values;
    }

    /// The free column with one of these names that is filled most often; the first on a tie.
    std::string fullest(const Names& names) const {
        std::string best;
        for (const std::string& name : names) {
            for (const std::string& column : sample_.columns) {
                const std::string loose = looseName(column);
                if (loose != name && loose != "payload" + name && loose != "value" + name)
                    continue;
                if (best.empty() || valuesOf(column).size() > valuesOf(best).size())
                    best = column;
            }
        }
        return best;
    }

    void fill(std::string& role, const Names& names) const {
        if (const std::string column = fullest(names); role.empty() && !inUse(column))
            role = column;
    }

    template <typename Predicate>
    Names freeTimes(Predicate holds) const {
        Names found;
        std::ranges::copy_if(times_, std::back_inserter(found),
                             [&](const auto& name) { return !inUse(name) && holds(name); });
        return found;
    }

    std::string guessEventTime() const {
        const auto leafIs = [](Words words) {
            return [names = Names(words.begin(), words.end())](const std::string& column) {
                return std::ranges::count(names, leafOf(column)) > 0;
            };
        };
        const auto ofEvent = [this](const std::string& column) {
            return !namedLikeArrival(column) && !mentions(column, {"sent", "send"}) &&
                   column != recordTimestamp_.column;
        };
        const auto plainName = leafIs({"timestamp", "time", "ts", "datetime"});
        for (const Names& candidates :
             {freeTimes(leafIs(
                  {"eventtime", "eventts", "eventtimestamp", "eventtimems", "eventat", "occurredat", "happenedat"})),
              freeTimes(ofEvent), freeTimes([&](const auto& column) { return ofEvent(column) && plainName(column); }),
              freeTimes([](const auto&) { return true; })}) {
            if (candidates.size() == 1)
                return candidates.front();
        }
        if (times_.empty()) {
            throw Error("no column looks like a time; name the event time with --event-time. The columns are: " +
                        listed(sample_.columns, 60));
        }
        throw Error("cannot tell which column is the event time; name it with --event-time. These hold times: " +
                    listed(times_, 20) +
                    (std::ranges::any_of(times_, [](const std::string& path) { return contains(path, ".1."); })
                         ? "; if each element of an array is an event, name the array with --rows"
                         : ""));
    }

    /// The middle of the delays that the first rows would have with this arrival time. Nothing if they do not say.
    std::optional<Duration> usualDelay(const std::string& column) const {
        const std::size_t event = indexOf(source_.eventTime);
        const std::size_t arrival = indexOf(column);
        std::vector<Duration> delays;
        for (std::size_t i = 0; event < sample_.columns.size() && i < sample_.rows.size();
             i += sample_.rows.size() / 25 + 1) {
            try {
                const Instant happened = parseInstant(sample_.rows[i][event], source_.zone, source_.timeUnit);
                if (!isOddDate(happened))
                    delays.push_back(parseInstant(sample_.rows[i][arrival], source_.zone, source_.timeUnit) - happened);
            } catch (const Error&) { // a cell that is empty, or that only its whole column can settle, is no evidence
            }
        }
        std::ranges::sort(delays);
        return delays.empty() ? std::nullopt : std::optional(delays[delays.size() / 2]);
    }

    bool couldBeArrival(const std::string& column) const {
        if (column == recordTimestamp_.column)
            return recordTimestamp_.ofBroker;
        // A wrong zone can put arrivals a day before their events, but no more.
        const Duration delay = usualDelay(column).value_or(Duration{});
        if (delay < -std::chrono::hours(26))
            return false;
        // A backfill comes much later, but a number that is not named as a time is more likely a counter.
        const std::multiset<std::string> values = valuesOf(column);
        const bool bare = !values.empty() && parseDecimal(*values.begin()) &&
                          !mentions(column, {"time", "stamp", "date", "epoch", "arriv"}) &&
                          std::ranges::none_of(Words{"at", "ts", "ms", "us", "ns"},
                                               [&](auto end) { return leafOf(column).ends_with(end); });
        return !bare || delay < std::chrono::days(30);
    }

    std::string guessArrival() {
        if (!recordTimestamp_.column.empty() && !inUse(recordTimestamp_.column)) {
            if (recordTimestamp_.ofBroker)
                return recordTimestamp_.column;
            notes_.push_back(printable(recordTimestamp_.column) +
                             " is the producer's clock, so it is not taken as the arrival time.");
        }
        Names candidates = freeTimes(namedLikeArrival);
        // A time in the row itself says nothing of when a change to it arrived.
        std::erase_if(candidates, [this](const std::string& column) {
            return changeLog_ && (changeLog_->isOfRow(column) || column.starts_with(changeLog_->oldRow + "."));
        });
        std::erase_if(candidates, [this](const std::string& column) {
            const bool implausible = !couldBeArrival(column);
            if (implausible)
                notes_.push_back(printable(column) +
                                 " is not taken as the arrival time, since its values do not fit the event times.");
            return implausible;
        });
        Names plainest = candidates;
        std::erase_if(plainest, [](const auto& column) { return !mentions(column, {"arriv", "receiv"}); });
        if (candidates.size() <= 1 || plainest.size() == 1)
            return candidates.empty() ? "" : (candidates.size() == 1 ? candidates : plainest).front();
        throw Error("cannot tell which column is the arrival time; name it with --arrival-time: " +
                    listed(candidates, 20));
    }

    std::string guessId() const {
        for (const char* name : {"eventid", "messageid", "insertid", "id"}) {
            std::string column = fullest({name});
            if (inUse(column))
                continue;
            // A column called "id" that repeats all the time names a device or a user, not an event.
            const std::multiset<std::string> values = valuesOf(column);
            if (std::set(values.begin(), values.end()).size() * 2 >= values.size())
                return column;
        }
        return {};
    }

    /// All events without a value would share one key, so a column that is nearly full beats a better name.
    std::string guessKeyOf(const KnownSchema* layout) {
        Names candidates{layout ? fullest(layout->key) : ""};
        for (const char* name :
             {"userid", "user", "username", "uid", "visitorid", "visitor", "anonymousid", "distinctid", "userpseudoid",
              "customerid", "customer", "clientid", "accountid", "deviceid", "device", "key", "uuid"})
            candidates.push_back(fullest({name}));
        std::erase_if(candidates,
                      [this](const std::string& column) { return inUse(column) || valuesOf(column).empty(); });
        for (const std::size_t percent : {90U, 50U}) {
            for (const std::string& column : candidates) {
                if (valuesOf(column).size() * 100 > sample_.rows.size() * percent)
                    return column;
            }
        }
        if (!candidates.empty())
            notes_.push_back(printable(candidates.front()) +
                             " is mostly empty, so it is not taken as the key; --key names one.");
        return {};
    }

    const TableSample& sample_;
    SourceSettings source_;
    Names times_;
    RecordTimestamp recordTimestamp_;
    std::optional<ChangeLog> changeLog_;
    Names notes_;
};

bool readsAsTime(std::string_view cell, bool named) {
    if (const auto number = parseDecimal(cell)) {
        // A long number may as well be an id, so without a telling name it must fall between 2001 and 2096.
        const std::string whole = toString({number->units / powerOfTen(number->scale), 0});
        return named || (whole.size() >= 10 && whole.size() % 3 == 1 && whole.front() >= '1' && whole.front() <= '3');
    }
    return parseTimestamp(cell) || (named && std::ranges::count_if(cell, absl::ascii_isdigit) >= 6);
}

/// A pair that is in doubt stands beside its date, so that the user is asked.
TableSample withDatesAndTimesJoined(TableSample sample) {
    for (const DateAndTime& both : sample.datesAndTimes) {
        const auto rivals = [&both](const DateAndTime& other) {
            return other.certain && (other.date == both.date || other.time == both.time);
        };
        const auto placeOf = [&sample](const std::string& column) {
            return static_cast<std::size_t>(std::ranges::find(sample.columns, column) - sample.columns.begin());
        };
        if ((!both.certain && std::ranges::any_of(sample.datesAndTimes, rivals)) ||
            placeOf(both.name()) < sample.columns.size())
            continue;
        for (std::vector<std::string>& row : sample.rows)
            row.push_back(DateAndTime::joined(row[placeOf(both.date)], row[placeOf(both.time)]));
        sample.columns.push_back(both.name());
    }
    return sample;
}

} // namespace

std::vector<std::string> timeColumns(const TableSample& sample) {
    Names certain;
    Names smallNumbers;
    for (std::size_t i = 0; i < sample.columns.size(); ++i) {
        const std::string& column = sample.columns[i];
        const bool named = namedLikeTime(column);
        const bool isMeasure = namedLikeMeasure(column);
        std::size_t filled = 0;
        std::size_t times = 0;
        std::size_t small = 0;
        for (const auto& row : sample.rows) {
            const std::string_view cell = trimmed(row[i]);
            filled += isMissing(cell) ? 0 : 1;
            times += readsAsTime(cell, named) && !(isMeasure && parseDecimal(cell)) ? 1 : 0;
            small += cell.size() < 8 ? 1 : 0;
        }
        const bool idLike =
            !named && (looseName(column).ends_with("id") || mentions(column, {"offset", "phone", "user"}));
        if (sample.rows.empty() ? named : times * 2 > filled && !idLike)
            (small * 2 > sample.rows.size() && times + small > sample.rows.size() ? smallNumbers : certain)
                .push_back(column);
    }
    // "time_on_page" holds no time, unless the log counts all its times from zero.
    return certain.empty() ? smallNumbers : certain;
}

GuessedColumns guessColumns(const TableSample& sample, SourceSettings source, bool guessKey) {
    if (sample.datesAndTimes.empty())
        return ColumnGuesser(sample, std::move(source)).guess(guessKey);
    return ColumnGuesser(withDatesAndTimesJoined(sample), std::move(source)).guess(guessKey);
}

} // namespace tideline
