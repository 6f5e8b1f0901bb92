#pragma once

#include "core/analysis/tune/requirement.h"
#include "core/engine/replay.h"
#include "core/engine/settled.h"

#include <map>
#include <vector>

namespace tideline {

/// Measures replays of one log that have the same windows and guards, and so the same settled answer.
class CellMeter {
public:
    enum class Detail : std::uint8_t { WhatIsLimited, All };

    /// `sample` is one of those replays. `figure` is the one whose completeness counts; nothing counts events.
    CellMeter(const Replay& sample, const Target& target, std::optional<std::size_t> figure, const Progress& progress);

    SweepCell measure(const Replay& replayed, Detail detail, const Progress& progress) const;
    const EventWeight& eventWeight() const { return eventWeight_; }
    /// The days of event time that have any weight.
    std::size_t days() const { return whole_.byDay.size(); }

private:
    struct Weights {
        /// For each settled window.
        std::vector<Int128> byWindow;
        /// By the start of the day on which the events happened.
        std::map<Instant, Int128> byDay;
        Span lastDay;
    };

    std::optional<std::size_t> indexOf(KeyId key, Span window) const;
    void addToDay(Weights& weights, Row row, Int128 weight) const;
    void add(Weights& missing, std::optional<std::size_t> window, Row row) const;
    void addWhatIsNotHeld(Weights& missing, const Replay& replayed, const Progress& progress) const;
    void addAfterFirstFigure(Weights& missing, const Replay& replayed) const;
    Completeness completenessLeft(const Weights& missing) const;
    void judgeWindows(SweepCell& cell, const Weights& missing, const Replay& replayed, Detail detail) const;

    std::shared_ptr<const EventLog> log_;
    PipelineSettings pipeline_;
    Target target_;
    EventWeight eventWeight_;
    Settled settled_;
    Weights whole_;
};

} // namespace tideline
