#pragma once

#include "core/settings/pipeline_settings.h"
#include <vector>

// What a scenario says beside its source and pipelines. None of it changes a result.
namespace tideline {

enum class Reply : std::uint8_t { Yes, No };
constexpr auto namesOf(Reply) {
    return std::to_array<std::string_view>({"yes", "no"});
}

/// A design review's answers.
struct Review {
    std::optional<Reply> bearsChange;
    std::optional<Reply> recordMatters;
    std::optional<Reply> repairRead;
    /// The most that the destination can do; unset, it is the pipeline's consumer.
    std::optional<Consumer> destination;
    std::string owner;
    /// What a correction means to the business.
    std::string meaning;
    std::string notes;
};

/// A file of figures as production showed them.
struct PublishedFile {
    std::string path;
    /// When it was taken, on the arrival clock, as someone typed it. Empty if that is to be found.
    std::string taken;
    bool operator==(const PublishedFile&) const = default;
};

/// What a stakeholder asked, as `explain` takes it, and the words of the reply that are not worked out.
struct Complaint {
    std::string figure;
    std::string key;
    /// The period's start and end.
    std::vector<std::string> between;
    std::string from;
    std::string to;
    std::string saw;
    std::string groupBy;
    std::string title;
    std::string note;
    std::string currency;
    /// If a search found the settings, it chose among two to this power. A match has to outweigh that.
    std::uint32_t searchBits = 0;
    /// Each NAME=COL, for the exports.
    std::vector<std::string> columns;
    /// Empty for UTF-8, or for what a byte order mark says.
    std::string exportEncoding;
    /// Each CAUSE=WORDS, as in "deleted=were refunded".
    std::vector<std::string> causeNames;
    /// Each "SENTENCE => OWN WORDS". It holds only while the reply has that very sentence, so no stale figure stays.
    std::vector<std::string> wording;
    /// Other histories that a search found to give the same rows, each as its settings: NAME=VALUE,...
    std::vector<std::string> otherStories;
};

enum class Page : std::uint8_t { Replay, Explain, Periods, Compare, Tune };
constexpr auto namesOf(Page) {
    return std::to_array<std::string_view>({"replay", "explain", "periods", "compare", "tune"});
}

/// A view of the Replay page. Those before Sent are large, and the others stand beside them.
enum class View : std::uint8_t {
    Lanes,
    Clocks,
    Lateness,
    Missing,
    OpenWindows,
    Figures,
    SessionSql,
    Sent,
    Consumers,
    Repair,
    Rejected,
    Moments,
    Events,
};
constexpr auto namesOf(View) {
    return std::to_array<std::string_view>({"lanes", "clocks", "lateness", "missing", "open-windows", "figures",
                                            "session-sql", "sent", "consumers", "repair", "rejected", "moments",
                                            "events"});
}
constexpr bool isLarge(View view) {
    return view < View::Sent;
}

/// A captioned moment of a lesson.
struct Stop {
    /// An arrival time, "start", "end", or "#3" for just after the third event.
    std::string at = "start";
    /// Empty for the first.
    std::string pipeline;
    Page page = Page::Replay;
    /// Which part of the page: a consumer of Replay, a unit of Periods, what Compare compares, or a topic of Tune.
    std::string topic;
    std::string figure;
    std::string key;
    /// Put to the class before the replay moves here.
    std::string predict;
    std::string caption;
    /// What the class can answer, and the one that is right.
    std::vector<std::string> choices;
    std::string answer;
    /// Empty for the usual ones. On the Compare page, Lanes stacks the options' lanes.
    std::vector<View> views;
    /// The keys whose lanes are shown. Empty for `key`, or else for all.
    std::vector<std::string> lanes;
    /// The first and the last event time in view. Empty for the whole log.
    std::vector<std::string> zoom;
};

} // namespace tideline
