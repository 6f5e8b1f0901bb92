#include "tests/support/tickets.h"

#include "core/base/text.h"
#include "core/base/time/time_writer.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>
#include <random>

namespace tideline::test {

namespace {

using std::to_string;

class TicketDice {
public:
    explicit TicketDice(unsigned seed) : random_(seed) {}
    long below(long bound) { return static_cast<long>(random_() % static_cast<unsigned long>(bound)); }
    bool oneIn(long count) { return below(count) == 0; }
    std::string pick(const std::vector<std::string>& choices) { return choices[random_() % choices.size()]; }

private:
    std::mt19937_64 random_;
};

const Instant firstEvent = std::chrono::sys_days(std::chrono::year(2026) / 3 / 24); // the clocks change in Europe

/// Visits of a few orders each, with stragglers, a burst from one build, retries and perhaps later versions.
std::string ordersLog(unsigned seed, Duration length, bool amends) {
    TicketDice dice(seed);
    std::multimap<Instant, std::string> rows;
    for (int order = 0; order < 2500;) {
        const std::string buyer = to_string(dice.below(400));
        const std::string country = dice.pick({"DE", "FR", "IT", "PL"});
        Instant time = firstEvent + 1s * dice.below(length / 1s);
        for (long left = 1 + dice.below(4); left > 0; --left, time += 1s * dice.below(2400)) {
            const bool inBurst =
                time > firstEvent + length * 6 / 10 && time < firstEvent + length * 65 / 100 && dice.oneIn(2);
            Instant arrival = time + 1s * (dice.oneIn(15) ? dice.below(length / 4s) : dice.below(20));
            arrival = inBurst ? firstEvent + length * 8 / 10 + 1s * dice.below(900) : arrival;
            const std::string id = "o" + to_string(++order) + "," + isoTime(time) + ",";
            const std::string channel = dice.pick({"web", "app", "till"});
            const std::string build = inBurst ? "7.1" : dice.pick({"6.8", "6.9"});
            const std::string facts = absl::StrCat(",", country, ",", channel, ",", build, ",",
                                                   dice.oneIn(8) ? "yes" : "no", ",b", buyer, ",");
            const auto amount = [&dice] { return "," + toString({500 + dice.below(9000), 2}) + "\n"; };
            const auto later = [&] {
                const std::string state = facts + dice.pick({"changed", "void"});
                return state + amount();
            };
            const std::string placed = facts + "placed" + amount();
            rows.emplace(arrival, absl::StrCat(id, isoTime(arrival), placed));
            const Instant again = arrival + 1s * (30 + dice.below(amends ? length / 5s : 1500));
            if (dice.oneIn(amends ? 8 : 25))
                rows.emplace(again, absl::StrCat(id, isoTime(again), amends ? later() : placed));
        }
    }
    std::string text = "order_id,placed_at,received_at,country,channel,build,staff,buyer,state,total\n";
    for (const auto& [arrival, row] : rows)
        text += row;
    return text;
}

struct Dashboard {
    Zone zone;
    /// The periods of its rows; zero for days.
    Duration size{};
    /// It shows this many of the pipeline's key columns.
    std::size_t keys = 0;
    std::vector<std::string> figures;
    bool rounds = false;
    bool fillsZeros = false;
    /// 0 is plain, 1 is German, 2 is American with a title and a total, and 3 is a sink table.
    long style = 0;
};

using Totals = std::map<std::pair<Instant, std::string>, std::vector<Decimal>>;

/// Adds the ledger up as a consumer that retracts would.
Totals totalsAt(const Rows& ledger, const Dashboard& board, Instant taken) {
    std::map<std::array<std::string, 3>, std::map<std::string, std::string>> standing;
    for (const auto& line : ledger) {
        if (line.at("row") == "end" || at(line.at("at")) > taken)
            break;
        const std::array identity{line.at("key"), line.at("window_start"), line.at("window_end")};
        standing[identity] = line;
        if (line.at("change") == "retract")
            standing.erase(identity);
    }
    Totals totals;
    for (const auto& [identity, line] : standing) {
        const Instant start =
            board.size == 0s ? board.zone.periodOf(at(identity[1]), CalendarUnit::Day).start : at(identity[1]);
        std::vector<std::string> key = splitTrimmed(identity[0], '|');
        key.resize(board.keys);
        std::vector<Decimal>& values = totals[{start, absl::StrJoin(key, "|")}];
        values.resize(board.figures.size());
        for (std::size_t i = 0; i < values.size(); ++i)
            values[i] = values[i] + (line.contains(board.figures[i])
                                         ? parseDecimal(line.at(board.figures[i])).value_or(Decimal{})
                                         : Decimal{1});
    }
    for (const auto& [place, values] : board.fillsZeros&& board.keys == 1 ? Totals(totals) : Totals())
        totals.try_emplace({place.first, "UK"}, values.size());
    return totals;
}

std::string periodText(Instant start, const Dashboard& board) {
    const TimeWriter times(board.zone, {});
    if (board.style == 3)
        return isoTime(start) + "," +
               isoTime(board.size == 0s ? board.zone.periodOf(start, CalendarUnit::Day).end : start + board.size);
    const std::vector<std::string> parts = splitTrimmed(times.isoDate(start), '-');
    const std::array dates{times.isoDate(start), parts[2] + "." + parts[1] + "." + parts[0],
                           parts[1] + "/" + parts[2] + "/" + parts[0]};
    return dates.at(static_cast<std::size_t>(board.style)) + (board.size == 0s ? "" : " " + times.clock(start));
}

std::string exportText(const Totals& totals, const Dashboard& board) {
    const std::string separator = board.style == 1 ? ";" : ",";
    std::vector<std::string> header{board.style == 3 ? "window_start,window_end" : "Period", "Market", "Channel"};
    header.resize(1 + board.keys);
    header.insert(header.end(), board.figures.begin(), board.figures.end());
    std::string text = (board.style == 2 ? "Sales report\n\n" : "") + absl::StrJoin(header, separator) + "\n";
    for (const auto& [place, values] : totals) {
        text +=
            periodText(place.first, board) +
            (board.keys == 0 ? ""
                             : separator + absl::StrReplaceAll(board.style == 1 ? lowered(place.second) : place.second,
                                                               {{"|", separator}}));
        for (const Decimal value : values) {
            const std::string plain =
                toString(board.rounds ? divided({value.units}, powerOfTen(value.scale), 0) : value);
            const std::array cells{plain, absl::StrReplaceAll(grouped(plain), {{",", "."}, {".", ","}}),
                                   "\"" + grouped(plain) + "\"", plain};
            text += separator + cells.at(static_cast<std::size_t>(board.style));
        }
        text += "\n";
    }
    return board.style == 2 ? text + "Total" + std::string(board.keys + board.figures.size(), ',') + "1\n" : text;
}

void chooseWindows(TicketDice& dice, Dashboard& board, Flags& flags) {
    const std::string window = dice.pick({"calendar:day", "calendar:day", "calendar:day", "tumbling:1h", "tumbling:30m",
                                          "session:20m", "session:30m", "hours of a day", "sliding:2h/1h"});
    const bool sessions = window.starts_with("session");
    const bool rolledUp = window == "hours of a day";
    board.zone =
        Zone(dice.pick({"UTC", "Europe/Berlin", "America/Chicago", "Asia/Tokyo", rolledUp ? "UTC" : "Asia/Kolkata"}));
    board.size = sessions || rolledUp || window == "calendar:day" ? 0s : parseWindow(window).size;
    board.style = window.starts_with("sliding") ? 3 : dice.below(4);
    board.keys = static_cast<std::size_t>(dice.below(sessions || board.size > 0s ? 2 : 3));
    flags = {{"window", rolledUp ? "tumbling:1h" : window}, {"report-zone", board.zone.name()}, {"id", "order_id"}};
    for (std::size_t i = 0; i < board.keys; ++i)
        flags.emplace_back("key", i == 0 ? "country" : "channel");
    if (sessions)
        flags.emplace_back("key", "buyer");
    const std::vector<std::vector<std::string>> sets{{"orders", "revenue"}, {"revenue"},          {"orders"},
                                                     {"buyers", "revenue"}, {"orders", "buyers"}, {"orders", "basket"}};
    board.figures = sessions ? std::vector{"sessions"s} : sets[static_cast<std::size_t>(dice.below(rolledUp ? 3 : 6))];
    for (const char* figure : {"orders=count", "revenue=sum(total)", "buyers=distinct(buyer)", "basket=mean(total)"})
        flags.emplace_back("figure", figure);
}

/// What the job does, before anything happens to it.
void chooseJob(TicketDice& dice, bool batch, bool daily, Flags& flags) {
    const auto choose = [&](const char* name, const std::vector<std::string>& choices) {
        if (const std::string value = dice.pick(choices); !value.empty())
            flags.emplace_back(name, value);
    };
    choose("emit", {"", "running"});
    choose("select", {"", "", "", "channel!=till"});
    choose("dedupe", {"", "1h"});
    if (batch) {
        flags.emplace_back("engine", "batch");
        choose("recompute-every",
               daily ? std::vector<std::string>{"1d", "1d", "6h"} : std::vector<std::string>{"1h", "2h"});
        choose("recompute-at",
               daily ? std::vector<std::string>{"2h", "5h", "3h30m"} : std::vector<std::string>{"", "15m"});
        choose("lookback",
               daily ? std::vector<std::string>{"1d", "2d", "3d"} : std::vector<std::string>{"2h", "3h", "6h"});
        return;
    }
    flags.emplace_back("policy", "restate");
    choose("delay", {"0s", "30s", "10m"});
    choose("grace",
           daily ? std::vector<std::string>{"0s", "10h", "2d", "3d"} : std::vector<std::string>{"0s", "2h", "6h"});
}

/// Gives its flag, and moves `at` past its end.
std::pair<std::string, std::string> chooseIncident(TicketDice& dice, bool batch, bool daily, const Flags& job,
                                                   Instant& at) {
    const Duration period = daily ? 24h : 1h;
    const auto has = [&job](const char* name) { return std::ranges::count(job, name, &Flags::value_type::first) > 0; };
    const std::string when = "at=" + isoTime(at);
    switch (dice.below(batch ? 4 : 7)) {
    case 0:
        if (dice.oneIn(2))
            return {"backfill", when};
        return {"backfill", absl::StrCat(when, ",from=", isoTime(at - 5 * period), ",to=", isoTime(at - period))};
    case 1:
        return {"restart", when + (has("select") ? ",select=" : ",select=" + dice.pick({"staff=no", "channel!=app"}))};
    case 2:
        if (dice.oneIn(2))
            return {"restart", when + (has("dedupe") ? ",dedupe=" : ",dedupe=1h")};
        [[fallthrough]];
    case 3:
        at += 1s * (batch ? (period + period * dice.below(150) / 100) / 1s : 1200 + dice.below(3 * 3600));
        return {"restart", when + ",skip-to=" + isoTime(at)};
    case 4: return {"restart", when + ",checkpoint=" + isoTime(at - 1min * dice.below(90))};
    default: return {"restart", when + ",state=lost"};
    }
}

} // namespace

Ticket::Ticket(unsigned seed, const Scratch& folder, int incidents) {
    TicketDice dice(seed);
    const bool daily = !dice.oneIn(3);
    const bool batch = dice.oneIn(3);
    const Duration length = daily ? 10 * 24h : 48h;
    const std::vector<std::vector<std::string>> sets{
        {"orders", "revenue"}, {"orders", "revenue"}, {"revenue"}, {"buyers", "revenue"}};
    const Dashboard board{.zone = Zone(dice.pick({"UTC", "Europe/Berlin", "America/Chicago", "Asia/Tokyo"})),
                          .size = daily ? 0s : 1h,
                          .keys = static_cast<std::size_t>(dice.oneIn(4) ? 0 : 1),
                          .figures = sets[static_cast<std::size_t>(dice.below(4))],
                          .style = dice.below(4)};
    madeWith = {{"window", daily ? "calendar:day" : "tumbling:1h"},
                {"report-zone", board.zone.name()},
                {"id", "order_id"},
                {"event-time", "placed_at"},
                {"arrival-time", "received_at"},
                {"key", board.keys == 0 ? "none" : "country"},
                {"figure", "orders=count"},
                {"figure", "revenue=sum(total)"},
                {"figure", "buyers=distinct(buyer)"}};
    chooseJob(dice, batch, daily, madeWith);
    const Flags job = madeWith;
    Instant at = firstEvent + length * 4 / 10;
    for (long left = incidents == 0 ? 0 : 1 + dice.below(incidents); left > 0; --left) {
        at += 1s * dice.below(length / 4s);
        madeWith.push_back(chooseIncident(dice, batch, daily, job, at));
    }
    log = folder.write("log.csv", ordersLog(seed, length, false));
    const Scenario scenario = overFiles({log}, madeWith);
    Rows lines = rowsOf(scenario, "ledger.csv");
    if (scenario.pipelines.front().hasRecomputeJob())
        std::ranges::copy(rowsOf(scenario, "corrections.csv"), std::back_inserter(lines));
    std::erase_if(lines, [](const auto& line) { return line.at("change") == "final" || line.at("row") == "end"; });
    std::ranges::stable_sort(lines, {}, [](const auto& line) { return test::at(line.at("at")); });
    for (const int tenths : {6, 10}) {
        const Instant taken = firstEvent + length * tenths / 10 + 1min * (dice.below(120) - 130);
        exports.push_back(
            {folder.write("export-" + to_string(tenths) + ".csv", exportText(totalsAt(lines, board, taken), board)),
             isoTime(taken)});
    }
}

Ticket::Ticket(unsigned seed, const Scratch& folder, Flaw flaw) {
    TicketDice dice(seed);
    Dashboard board;
    chooseWindows(dice, board, madeWith);
    const bool sessions = board.figures.front() == "sessions";
    const bool amends = !sessions && dice.oneIn(3);
    const Duration length = board.size == 0s ? 10 * 24h : 48h;
    board.rounds = dice.oneIn(5) && flaw == Flaw::None;
    board.fillsZeros = dice.oneIn(4);
    const auto choose = [&](const char* name, const std::vector<std::string>& choices) {
        if (const std::string value = dice.pick(choices); !value.empty())
            madeWith.emplace_back(name, value);
    };
    madeWith.emplace_back("policy", "restate");
    choose("delay", {"0s", "30s", "10m"});
    choose("grace", sessions ? std::vector{"endless"s} : std::vector<std::string>{"0s", "2h", "10h", "2d", "endless"});
    choose("emit", {"", "", "running"});
    choose(dice.oneIn(5) ? "where" : "select", {"", "", "staff=no", board.keys == 2 ? "" : "channel!=till"});
    madeWith.emplace_back("event-time", !amends && dice.oneIn(8) ? "received_at" : "placed_at");
    madeWith.emplace_back("arrival-time", "received_at");
    if (amends)
        madeWith.emplace_back("record", "order_id");
    choose(amends ? "deleted" : "dedupe", {"", amends ? "state=void" : "1h"});

    log = folder.write("log.csv", ordersLog(seed, length, amends));
    const Rows ledger = rowsOf(overFiles({log}, madeWith), "ledger.csv");
    if (flaw == Flaw::OtherLog)
        folder.write("log.csv", ordersLog(seed + 1000, length, amends));
    for (int tenths = dice.oneIn(4) ? 10 : 7; tenths <= 10; tenths += 3) {
        const Instant taken = firstEvent + length * tenths / 10 + 1min * (dice.below(120) - 130);
        Totals totals = totalsAt(ledger, board, taken);
        if (flaw == Flaw::OneRowAltered && tenths == 10)
            std::next(totals.begin(), std::ssize(totals) / 2)->second.back().units += 70'001;
        for (auto& [place, values] : totals)
            values.back().units += flaw == Flaw::AllScaled ? values.back().units / 5 + 2 : 0;
        exports.push_back({folder.write("export-" + to_string(tenths) + ".csv", exportText(totals, board)),
                           dice.oneIn(4) ? "" : isoTime(taken)});
    }
}

} // namespace tideline::test
