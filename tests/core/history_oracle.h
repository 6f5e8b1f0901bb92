#pragma once

#include "tests/support/helpers.h"

#include <set>

// The rules of docs/history.md as plain loops that share no code with the engine.
namespace tideline::test {

/// A seeded log, and a job over it with a few incidents. Times are seconds, and a restart's moments are rows.
struct HistoryCase {
    struct Event {
        std::string id;
        std::string key;
        long time = 0;
        long arrival = 0;
        bool flagged = false;
    };
    struct Settings {
        /// A session's gap if `slide` is 0.
        long size = 0;
        long slide = 0;
        long delay = 0;
        long grace = 0;
        long lookback = 0;
        bool onlyFlagged = false;
        bool dedupes = false;
    };
    struct Stop {
        std::size_t at = 0;
        std::size_t checkpoint = 0;
        std::size_t skipTo = 0;
        bool lost = false;
        Settings settings;
    };
    struct Refill {
        long at = 0;
        long from = 0;
        long to = 0;
    };

    HistoryCase(unsigned seed, bool isBatch);

    std::vector<Event> events;
    bool batch;
    bool running = false;
    long every = 0;
    Settings first;
    std::vector<Stop> stops;
    std::vector<Refill> refills;
    Scenario scenario;
};

/// "time key start end: rows" for each time that a window is published, with "end" for the flush.
std::multiset<std::string> publicationsOf(const HistoryCase& job);

} // namespace tideline::test
