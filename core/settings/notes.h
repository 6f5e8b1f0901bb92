#pragma once

#include "core/settings/pipeline_settings.h"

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

enum class Page : std::uint8_t { Replay, Explain, Periods, Compare, Tune };
constexpr auto namesOf(Page) {
    return std::to_array<std::string_view>({"replay", "explain", "periods", "compare", "tune"});
}

/// A captioned moment of a lesson.
struct Stop {
    /// An arrival time, "start", "end", or "#3" for just after the third event.
    std::string at = "start";
    /// Empty for the first.
    std::string pipeline;
    Page page = Page::Replay;
    /// Which part of the page: a unit of Periods, what Compare compares, or a topic of Tune.
    std::string topic;
    std::string figure;
    std::string key;
    /// Put to the class before the replay moves here.
    std::string predict;
    std::string caption;
};

} // namespace tideline
