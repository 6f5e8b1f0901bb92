#include "tests/core/history_oracle.h"

#include <absl/strings/str_join.h>
#include <fmt/format.h>

#include <random>

namespace tideline::test {
namespace {

using JobSettings = HistoryCase::Settings;
/// Key, start and end.
using Identity = std::tuple<std::string, long, long>;
using Members = std::set<std::size_t>;

constexpr long beforeAll = -1'000'000;
constexpr long afterAll = 1'000'000;

std::string publicationText(long time, const Identity& window, const Members& rows) {
    return fmt::format("{} {} {} {}: {}", time == afterAll ? "end" : std::to_string(time), std::get<0>(window),
                       std::get<1>(window), std::get<2>(window), absl::StrJoin(rows, " "));
}

std::vector<Identity> ownWindows(const HistoryCase::Event& event, const JobSettings& settings) {
    if (settings.slide == 0)
        return {{event.key, event.time, event.time + settings.size}};
    std::vector<Identity> windows;
    for (long start = event.time / settings.slide * settings.slide; start + settings.size > event.time;
         start -= settings.slide)
        windows.emplace_back(event.key, start, start + settings.size);
    return windows;
}

/// The windows that `own` becomes one with, and what they become.
template <typename Windows>
std::pair<std::vector<Identity>, Identity> joined(const Windows& windows, Identity own, const JobSettings& settings) {
    std::vector<Identity> parts;
    Identity whole = own;
    for (const auto& entry : windows) {
        const auto& [key, start, end] = entry.first;
        if (settings.slide > 0 ? entry.first == own
                               : key == std::get<0>(own) && start <= std::get<2>(own) && end >= std::get<1>(own)) {
            parts.push_back(entry.first);
            whole = {key, std::min(start, std::get<1>(whole)), std::max(end, std::get<2>(whole))};
        }
    }
    return {parts, whole};
}

/// Flink's window operator with its timers, one row at a time.
class PlainStream {
public:
    explicit PlainStream(const HistoryCase& job) : job_(job), settings_(job.first) {}

    std::multiset<std::string> run() {
        std::map<std::size_t, State> checkpoints{{0, {}}};
        std::size_t next = 0;
        const auto readUpTo = [&](std::size_t end, std::optional<long> at) {
            for (; next < end; checkpoints[++next] = state_)
                read(next, at.value_or(job_.events[next].arrival));
        };
        for (const HistoryCase::Stop& stop : job_.stops) {
            readUpTo(stop.at, std::nullopt);
            state_ = checkpoints[stop.checkpoint] = stop.lost ? State() : checkpoints[stop.checkpoint];
            std::tie(settings_, watermark_, next) = std::tuple(stop.settings, beforeAll, stop.checkpoint);
            readUpTo(stop.at, job_.events[stop.at - 1].arrival);
            while (next < stop.skipTo)
                checkpoints[++next] = state_;
        }
        readUpTo(job_.events.size(), std::nullopt);
        advance(afterAll, afterAll);
        return published_;
    }

private:
    struct Window {
        Members rows;
        bool fires = false;
        std::set<long> cleanUps;
    };
    struct State {
        std::map<Identity, Window> windows;
        std::set<std::string> ids;
    };

    void read(std::size_t row, long now) {
        const HistoryCase::Event& event = job_.events[row];
        if (settings_.dedupes && !state_.ids.insert(event.id).second)
            return;
        for (const Identity& own : ownWindows(event, settings_)) {
            if (event.flagged || !settings_.onlyFlagged)
                offer(own, row, now);
        }
        advance(std::max(watermark_, event.time - settings_.delay), now);
    }

    void offer(const Identity& own, std::size_t row, long now) {
        const auto [parts, whole] = joined(state_.windows, own, settings_);
        const long end = std::get<2>(whole);
        if (end + settings_.grace <= watermark_) {
            if (settings_.slide == 0 && parts == std::vector{whole})
                state_.windows.erase(whole);
            return;
        }
        Window window = state_.windows[whole];
        for (const Identity& part : parts)
            window.rows.merge(state_.windows.extract(part).mapped().rows);
        window.rows.insert(row);
        window.cleanUps.insert(end + settings_.grace);
        window.fires = !job_.running && end > watermark_;
        if (!window.fires)
            published_.insert(publicationText(now, whole, window.rows));
        state_.windows[whole] = window;
    }

    void advance(long watermark, long now) {
        watermark_ = watermark;
        for (auto entry = state_.windows.begin(); entry != state_.windows.end();) {
            Window& window = entry->second;
            const long end = std::get<2>(entry->first);
            if (end <= watermark && std::exchange(window.fires, false)) {
                published_.insert(publicationText(now, entry->first, window.rows));
                window.cleanUps.insert(end);
            }
            const bool forgets = end + settings_.grace <= watermark && window.cleanUps.contains(end + settings_.grace);
            std::erase_if(window.cleanUps, [watermark](long due) { return due <= watermark; });
            entry = forgets ? state_.windows.erase(entry) : std::next(entry);
        }
    }

    const HistoryCase& job_;
    JobSettings settings_;
    State state_;
    long watermark_ = beforeAll;
    std::multiset<std::string> published_;
};

std::map<Identity, Members> queryAt(const HistoryCase& job, const JobSettings& settings, long now) {
    std::map<Identity, Members> windows;
    std::set<std::string> ids;
    for (std::size_t row = 0; row < job.events.size() && job.events[row].arrival <= now; ++row) {
        const HistoryCase::Event& event = job.events[row];
        if ((!ids.insert(event.id).second && settings.dedupes) || (settings.onlyFlagged && !event.flagged))
            continue;
        for (const Identity& own : ownWindows(event, settings)) {
            const auto [parts, whole] = joined(windows, own, settings);
            Members rows{row};
            for (const Identity& part : parts)
                rows.merge(windows.extract(part).mapped());
            windows[whole] = rows;
        }
    }
    return windows;
}

/// Every run works the whole answer out again.
std::multiset<std::string> runPlainBatch(const HistoryCase& job) {
    std::multiset<std::string> published;
    std::map<Identity, Members> table;
    JobSettings settings = job.first;
    const auto run = [&](long now, long label, const auto& reaches) {
        const auto covers = [&](const Identity& window) {
            return reaches(window) && (job.running || label == afterAll || std::get<2>(window) + settings.delay <= now);
        };
        const std::map<Identity, Members> answer = queryAt(job, settings, now);
        std::erase_if(table, [&](const auto& held) { return covers(held.first) && !answer.contains(held.first); });
        for (const auto& [window, rows] : answer) {
            if (covers(window) && table[window] != rows)
                published.insert(publicationText(label, window, table[window] = rows));
        }
    };
    const long last = job.events.back().arrival;
    long downUntil = beforeAll;
    for (long now = job.events.front().arrival;; ++now) {
        const bool isDue = now % job.every == 0 && now >= downUntil;
        if (isDue)
            run(now, now > last ? afterAll : now,
                [&](const Identity& window) { return std::get<2>(window) > now - settings.lookback; });
        if (isDue && now > last)
            return published;
        for (const HistoryCase::Stop& stop : job.stops) {
            if (job.events[stop.at - 1].arrival == now)
                std::tie(settings, downUntil) = std::pair(stop.settings, job.events[stop.skipTo - 1].arrival);
        }
        for (const HistoryCase::Refill& refill : job.refills) {
            if (refill.at == now)
                run(now, now, [&](const Identity& window) {
                    return std::get<1>(window) >= refill.from && std::get<1>(window) < refill.to;
                });
        }
    }
}

Flags flagsOf(const JobSettings& settings, bool batch) {
    return {{"window", settings.slide == 0 ? fmt::format("session:{}s", settings.size)
                                           : fmt::format("sliding:{}s/{}s", settings.size, settings.slide)},
            {"delay", fmt::format("{}s", settings.delay)},
            {batch ? "lookback" : "grace", fmt::format("{}s", batch ? settings.lookback : settings.grace)},
            {"select", settings.onlyFlagged ? "flagged=yes" : ""},
            {"dedupe", settings.dedupes ? "endless" : ""}};
}

std::string restartFlag(const HistoryCase::Stop& stop, const JobSettings& before, bool batch) {
    std::string text = fmt::format("at=#{},skip-to=#{}", stop.at, stop.skipTo);
    if (stop.skipTo == stop.at)
        text = fmt::format("at=#{}", stop.at);
    if (!batch)
        text +=
            fmt::format(",checkpoint={},state={}", stop.checkpoint == 0 ? "start" : fmt::format("#{}", stop.checkpoint),
                        stop.lost ? "lost" : "restored");
    for (const auto& flag : flagsOf(stop.settings, batch)) {
        if (std::ranges::count(flagsOf(before, batch), flag) == 0)
            text += "," + flag.first + "=" + flag.second;
    }
    return text;
}

std::string secondText(long second) {
    return isoTime(Instant(1s * second));
}

std::string drawLog(std::vector<HistoryCase::Event>& events, const std::function<long(long)>& below) {
    // Each row's value is its own power of two, so that a sum changes whenever the rows do.
    std::string text = "id,key,time,arrival,flagged,value\n";
    for (long arrival = 1000; events.size() < 40; arrival += 1 + below(12)) {
        HistoryCase::Event event{fmt::format("e{}", events.size()), below(3) == 0 ? "b" : "a",
                                 arrival - (below(4) == 0 ? below(120) : below(5)), arrival, below(4) > 0};
        if (!events.empty() && below(8) == 0)
            event.id = events[static_cast<std::size_t>(below(std::ssize(events)))].id;
        text += fmt::format("{},{},{},{},{},{}\n", event.id, event.key, secondText(event.time), secondText(arrival),
                            event.flagged ? "yes" : "no", 1ULL << events.size());
        events.push_back(event);
    }
    return text;
}

} // namespace

HistoryCase::HistoryCase(unsigned seed, bool isBatch) : batch(isBatch) {
    std::mt19937 random(seed);
    const auto below = [&random](long bound) {
        return static_cast<long>(random() % static_cast<unsigned long>(bound));
    };
    const std::string text = drawLog(events, below);
    const auto drawWindows = [&](Settings& settings, bool sessions) {
        settings.size = sessions ? 5 + 5 * below(3) : 20 + 20 * below(2);
        settings.slide = sessions ? 0 : settings.size / (1 + below(2));
    };
    drawWindows(first, below(2) == 0);
    std::tie(first.delay, first.grace, first.lookback) = std::tuple{5 * below(3), 15 * below(3), 10 + 30 * below(4)};
    first.onlyFlagged = below(4) == 0;
    first.dedupes = below(2) == 0;
    running = below(2) == 0;
    every = 10 + 15 * below(3);
    Flags flags{{"engine", batch ? "batch" : "flink"},
                {"event-time", "time"},
                {"arrival-time", "arrival"},
                {"id", "id"},
                {"key", "key"},
                {"figure", "total=sum(value)"},
                {"figure", "ids=distinct(id)"},
                {"emit", running ? "running" : "on-time"},
                batch ? std::pair("recompute-every"s, fmt::format("{}s", every)) : std::pair("policy"s, "restate"s)};
    std::ranges::copy_if(flagsOf(first, batch), std::back_inserter(flags),
                         [](const auto& flag) { return !flag.second.empty(); });
    std::size_t sameWindowsFrom = 0;
    for (auto at = static_cast<std::size_t>(3 + below(25)); at < 35; at = stops.back().skipTo + 1 + below(20)) {
        const Settings before = stops.empty() ? first : stops.back().settings;
        Stop stop{at, at, at + (below(4) == 0 ? below(5) : 0), below(3) == 0, before};
        stop.checkpoint -= below(2) == 0 ? below(static_cast<long>(at - (stop.lost ? 0 : sameWindowsFrom)) + 1) : 0;
        switch (below(8)) {
        case 0: stop.settings.delay = 5 * below(3); break;
        case 1:
        case 2:
            std::tie(stop.settings.grace, stop.settings.lookback) = std::pair{15 * below(3), 10 + 30 * below(4)};
            break;
        case 3: stop.settings.onlyFlagged = !before.onlyFlagged; break;
        case 4: stop.settings.dedupes = !before.dedupes; break;
        case 5:
            if (stop.lost || batch)
                drawWindows(stop.settings, before.slide == 0);
            sameWindowsFrom = at;
            break;
        default: break;
        }
        flags.emplace_back("restart", restartFlag(stop, before, batch));
        stops.push_back(stop);
    }
    for (long at = 1050 + below(400); at < events.back().arrival; at += 1 + below(300)) {
        const long from = below(2) == 0 ? 0 : 900 + below(200);
        refills.push_back({at, from, from == 0 ? 2000 : from + 100});
        flags.emplace_back("backfill", fmt::format("at={},from={},to={}", secondText(at), secondText(from),
                                                   secondText(refills.back().to)));
    }
    scenario = overText(text, flags);
}

std::multiset<std::string> publicationsOf(const HistoryCase& job) {
    return job.batch ? runPlainBatch(job) : PlainStream(job).run();
}

} // namespace tideline::test
