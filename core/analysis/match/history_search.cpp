#include "core/analysis/match/history_search.h"

#include "core/analysis/match/chance.h"
#include "core/analysis/match/hypotheses.h"
#include "core/analysis/match/misfit.h"
#include "core/base/error.h"
#include "core/settings/setting_table.h"

#include <absl/strings/str_join.h>

#include <cmath>
#include <deque>

// A search, best first. It takes the story that leaves least unexplained, asks each hypothesis for a way on from there,
// and replays them all.
namespace tideline {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t mostIncidents = 3;
constexpr std::size_t mostStoriesFollowed = 14;
constexpr int mostFollowedOnceSolved = 4;
/// In replayed events, so that a search ends alike on every machine. A long log still gets the fewest replays.
constexpr std::size_t replayBudget = 3'000'000;
constexpr std::size_t fewestReplays = 16;
constexpr std::size_t mostReplays = 900;
/// One of the five kinds of incident.
const double bitsOfKind = std::log2(namesOf(IncidentKind{}).size());

/// A job that was replayed. Only the replays of the few that are followed are kept.
struct Story {
    PipelineSettings pipeline;
    Misfit misfit;
    std::vector<Incident> incidents;
    /// What the choices since the base used up, apart from the incidents' kinds and moments.
    double bits = 0;
    /// What the last step gained on rows that differed, whatever it spoilt.
    double gained = 0;
    /// Its settings and its kinds of incident, without their moments.
    std::string outline;

    /// An incident costs about what it has to earn.
    double cost() const {
        return misfit.bits() + bits + static_cast<double>(incidents.size()) * (bitsOfKind + bitsBeyondChance + 4);
    }
    /// A step that spoils as many rows as it gives may only lack a second one, as an outage lacks its backfill.
    double rank() const { return cost() - gained / 2; }
};

std::string fingerprintOf(const PipelineSettings& pipeline) {
    std::string text;
    for (const Setting<PipelineSettings>& setting : settingTable<PipelineSettings>())
        text += absl::StrJoin(setting.get(pipeline), "\n") + "\n";
    return text;
}

std::size_t countOf(const PipelineSettings& pipeline) {
    return pipeline.restarts.size() + pipeline.backfills.size();
}

/// Two stories are the same if they differ only in their moments and amounts of time.
std::string outlineOf(const Story& story) {
    std::string text(nameOf(story.pipeline.engine));
    for (const Incident& incident : story.incidents) {
        text += nameOf(incident.kind);
        for (const auto& [name, value] :
             incident.restarts() ? story.pipeline.restarts[incident.index].changes : Assignments())
            text += name + (name == "select" ? value : "");
    }
    return text;
}

class HistorySearch {
public:
    HistorySearch(const Fit& base, const LogFacts& facts, const TryPipeline& tryPipeline, const Progress& progress)
        : base_(base), facts_(facts), log_(*base.replay->log), try_(tryPipeline), progress_(progress),
          budget_(std::clamp(replayBudget / std::max<std::size_t>(log_.size(), 1), fewestReplays, mostReplays)) {
        stories_.push_back({base.replay->pipeline, Misfit(base.match)});
        tried_.insert(fingerprintOf(base.replay->pipeline));
    }

    Fit run() {
        int leftOnceSolved = mostFollowedOnceSolved;
        while (followed_.size() < mostStoriesFollowed && replays_ < budget_ && (!solvedWith_ || leftOnceSolved-- > 0)) {
            const auto rankOf = [this](const Story& story) {
                return isWorthFollowing(story) ? story.rank() : HUGE_VAL;
            };
            const Story& next = *std::ranges::min_element(stories_, {}, rankOf);
            if (!isWorthFollowing(next))
                break;
            follow(next);
        }
        std::ranges::stable_sort(stories_, {}, [](const Story& story) {
            return std::tuple(!story.misfit.empty(), story.misfit.empty() ? story.incidents.size() : 0, story.cost());
        });
        constexpr std::size_t mostWeighed = 4;
        for (std::size_t i = 0; i < std::min(stories_.size(), isLong() ? 1 : mostWeighed) && stories_[i].bits > 0;
             ++i) {
            if (std::optional<Fit> fit = weigh(stories_[i]))
                return std::move(*fit);
        }
        return base_;
    }

private:
    bool isLong() const { return budget_ < 100; }

    /// Whether it would still be news if this gave every row.
    bool isWanted(const PipelineSettings& pipeline) const {
        const std::size_t found = countOf(pipeline) - countOf(base_.replay->pipeline);
        return !solvedWith_ || found < *solvedWith_ || (found == *solvedWith_ && !solvedBy_.contains(pipeline.engine));
    }

    bool isWorthFollowing(const Story& story) const {
        // Once a story gives every row, one with fewer incidents would win, and one with as many is worth naming.
        const bool canWin = !solvedWith_ || (story.incidents.size() < *solvedWith_ && !isLong());
        const auto isLike = [&story](const Story* other) {
            const bool leavesTheSame = other->pipeline.engine == story.pipeline.engine &&
                                       other->misfit.bits() == story.misfit.bits() &&
                                       other->misfit.distance() == story.misfit.distance();
            return other->incidents.size() == story.incidents.size() &&
                   (leavesTheSame || (other->misfit.bits() <= story.misfit.bits() && other->outline == story.outline));
        };
        // Incidents can patch up any wrong start, so the fullest stories must not use up the search.
        const auto isFull = [](const Story* each) { return each->incidents.size() == mostIncidents; };
        return !story.misfit.empty() && canWin && (!isFull(&story) || std::ranges::count_if(followed_, isFull) < 2) &&
               std::ranges::none_of(followed_, isLike);
    }

    /// Nothing if the engine refuses it.
    std::optional<Story> replayed(const PipelineSettings& pipeline, double bits = 0) {
        progress_.report("Looking for incidents", std::min(replays_++, budget_), budget_);
        try {
            const Match match = try_(pipeline, 0).match;
            // An incident can shrink the rows that an export lacks until it looks like a list of the largest.
            if (!std::ranges::equal(match.exports, base_.match.exports, std::less_equal(), &ExportMatch::onlyLargest,
                                    &ExportMatch::onlyLargest))
                return std::nullopt;
            return Story{pipeline, Misfit(match), foundIncidents(pipeline, log_), bits};
        } catch (const Error&) { // a guess may be a history that makes no sense, and then it is simply wrong
            return std::nullopt;
        }
    }

    bool changesWhatIsKnown(const PipelineSettings& pipeline) const {
        return std::ranges::any_of(settingTable<PipelineSettings>(), [&](const Setting<PipelineSettings>& setting) {
            return groupOf(setting.name) != SettingGroup::History && facts_.known.has(setting.name) &&
                   setting.get(pipeline) != setting.get(base_.replay->pipeline);
        });
    }

    void keep(Story story, const Story& parent) {
        story.gained = std::min(parent.misfit.bitsBeyond(&story.misfit), stories_.front().misfit.bits());
        // Another kind of job that gives about as much is a start of its own.
        const bool isRival =
            story.pipeline.engine != parent.pipeline.engine && story.misfit.bits() < 2 * parent.misfit.bits();
        if ((story.gained == 0 && !isRival) || changesWhatIsKnown(story.pipeline))
            return;
        if (story.misfit.empty()) {
            solvedWith_ = std::min(solvedWith_.value_or(mostIncidents), story.incidents.size());
            solvedBy_.insert(story.pipeline.engine);
        }
        story.outline = fingerprintOf(withOnly({}, story.pipeline)) + outlineOf(story);
        stories_.push_back(std::move(story));
    }

    /// Gives those that were replayed.
    std::vector<Story> tryAll(const Guesses& guesses, const Story& parent, double bits) {
        std::vector<Story> results;
        for (const Guess& guess : guesses) {
            if (replays_ >= budget_ || (solvedWith_ && isLong()))
                break;
            if ((guess.rows == 0 && !isWanted(guess.pipeline)) ||
                countOf(guess.pipeline) > countOf(base_.replay->pipeline) + mostIncidents ||
                !tried_.insert(fingerprintOf(guess.pipeline)).second)
                continue;
            // No step is free, so that the base is told from all others.
            if (std::optional<Story> story = replayed(guess.pipeline, bits + guess.bits + 1e-3))
                keep(results.emplace_back(std::move(*story)), parent);
        }
        return results;
    }

    void follow(const Story& parent) {
        followed_.push_back(&parent);
        const Fit fit = &parent == &stories_.front() ? base_ : try_(parent.pipeline, 0);
        const Evidence evidence(*fit.replay, fit.match, &facts_, progress_);
        Guesses guesses;
        for (const Hypothesis* hypothesis : hypotheses)
            std::ranges::move(hypothesis->test(evidence), std::back_inserter(guesses));
        std::ranges::stable_sort(guesses, std::greater(), &Guess::rows);
        std::vector<Story> results = tryAll(guesses, parent, parent.bits);
        const auto gainOf = [&parent](const Story& story) {
            const bool splits =
                story.incidents.size() == parent.incidents.size() && story.misfit.bitsBeyond(&parent.misfit) > 0;
            return splits ? parent.misfit.bitsBeyond(&story.misfit) : 0;
        };
        std::ranges::stable_sort(results, std::greater(), gainOf);
        for (std::size_t i = 0; i < std::min<std::size_t>(results.size(), 2) && gainOf(results[i]) > bitsBeyondChance;
             ++i) {
            const Story& other = results[i];
            const bool isLater = parent.misfit.placeBeyond(other.misfit) > other.misfit.placeBeyond(parent.misfit);
            polishNearest(tryAll(deploysBetween((isLater ? parent : other).pipeline,
                                                (isLater ? other : parent).pipeline, evidence),
                                 parent, other.bits),
                          parent);
        }
        polishNearest(results, parent);
        // Its own moments were chosen under settings that may since have changed.
        if (!parent.incidents.empty())
            polish(parent, {}, parent);
    }

    /// Where no sum gives a moment away, the nearest guess is moved in ever smaller steps.
    void polishNearest(const std::vector<Story>& results, const Story& parent) {
        const Story* nearest = nullptr;
        for (const Story& each : results) {
            if (each.incidents.size() > parent.incidents.size() &&
                each.misfit.distance() < (nearest ? *nearest : parent).misfit.distance())
                nearest = &each;
        }
        if (nearest)
            polish(*nearest, parent.incidents, parent);
    }

    void polish(Story best, std::span<const Incident> fixed, const Story& parent) {
        const std::size_t atFirst = improvements_;
        // If no long step helps a new guess, it is the wrong one.
        const bool isNew = best.incidents.size() > parent.incidents.size();
        const auto finest = [&]() -> std::ptrdiff_t {
            return improvements_ == atFirst && isNew ? log_.size() / 128 : 0;
        };
        for (std::ptrdiff_t step = log_.size() / 8 + 1;
             !isLong() && step > finest() && replays_ < budget_ && isWanted(best.pipeline) && !best.misfit.empty();) {
            const std::size_t before = improvements_;
            for (std::size_t i = 0; i < best.incidents.size(); ++i) {
                const auto isOld = [&](const Incident& old) {
                    return old.kind == best.incidents[i].kind && old.at == best.incidents[i].at;
                };
                if (std::ranges::none_of(fixed, isOld))
                    nudge(best, i, step);
            }
            step = improvements_ == before ? step / 2 : step;
        }
        if (tried_.insert(fingerprintOf(best.pipeline)).second)
            keep(std::move(best), parent);
    }

    void nudge(Story& story, std::size_t index, std::ptrdiff_t step) {
        const Incident incident = story.incidents[index];
        std::vector<PipelineSettings> tries;
        for (const std::ptrdiff_t by : {step, -step}) {
            tries.push_back(withIncidentAt(story.pipeline, log_, incident, arrivalNear(incident.at, by)));
            if (incident.restarts() && incident.resumed != incident.at)
                tries.emplace_back(story.pipeline).restarts[incident.index].skipTo =
                    isoTime(arrivalNear(incident.resumed, by));
        }
        for (const PipelineSettings& pipeline : tries) {
            if (std::optional<Story> moved = replayed(pipeline, story.bits);
                moved && moved->misfit.distance() < story.misfit.distance()) {
                story = std::move(*moved);
                ++improvements_;
                return;
            }
        }
    }

    /// That of the event which is so many after the last one by `moment`.
    Instant arrivalNear(LogMoment moment, std::ptrdiff_t by) const {
        return log_.arrivalTime[Row{static_cast<std::uint32_t>(
            std::clamp<std::ptrdiff_t>(std::ptrdiff_t{moment.rows} - 1 + by, 0, log_.size() - 1))}];
    }

    /// How many events the incident can be moved past, one way, before a row that agrees no longer does. On a long log
    /// it stops early, with a number that may be too large.
    std::ptrdiff_t leewayOf(const Story& story, const Incident& incident, int direction) {
        const std::ptrdiff_t room =
            direction > 0 ? log_.size() - incident.at.rows : std::ptrdiff_t{incident.at.rows} - 1;
        const auto fits = [&](std::ptrdiff_t by) {
            const std::optional<Story> moved =
                replayed(withIncidentAt(story.pipeline, log_, incident, arrivalNear(incident.at, by * direction)));
            return moved && moved->misfit.bitsBeyond(&story.misfit) == 0;
        };
        std::ptrdiff_t good = 0;
        std::ptrdiff_t bad = 1;
        for (; bad <= room && fits(bad); bad *= isLong() ? 16 : 4)
            good = bad;
        bad = std::min(bad, room + 1);
        for (int halvings = isLong() ? 2 : 64; bad - good > 1 && halvings > 0; --halvings) {
            const std::ptrdiff_t middle = (good + bad) / 2;
            (fits(middle) ? good : bad) = middle;
        }
        return bad - 1;
    }

    /// From the last moment that is known not to fit, or that fits, to the first after it that does not.
    Span rangeOf(const Story& story, const Incident& incident, std::ptrdiff_t& events) {
        const std::ptrdiff_t back = leewayOf(story, incident, -1);
        const std::ptrdiff_t on = leewayOf(story, incident, 1);
        events = back + on + 1;
        // A batch job's runs fall between arrivals, and so may the true bound.
        const bool byRuns = story.pipeline.recomputeEvery.has_value();
        return {std::min(incident.at.time, arrivalNear(incident.at, -back - (byRuns ? 1 : 0))),
                std::max(incident.at.time, arrivalNear(incident.at, on + 1))};
    }

    /// An earlier deploy under a shorter lookback rewrites the same periods, and so does a later one under a longer.
    Span widenedByLookback(Span range, const Story& story, const Incident& incident) {
        const std::optional<Duration> lookback = story.pipeline.lookback;
        if (incident.kind != IncidentKind::Deploy || !lookback || lookback == endless || facts_.known.has("lookback") ||
            isLong())
            return range;
        const Duration unit = std::max<Duration>(*story.pipeline.recomputeEvery, *lookback % 24h == 0s ? 24h : 1h);
        const Span own = range;
        for (const Duration step : {-unit, unit}) {
            for (Duration by = step; std::chrono::abs(by) <= 3 * unit && *lookback + by > 0s; by += step) {
                PipelineSettings pipeline = withIncidentAt(story.pipeline, log_, incident, incident.at.time + by);
                pipeline.lookback = *lookback + by;
                const std::optional<Story> twin = replayed(pipeline);
                if (!twin || twin->misfit.bitsBeyond(&story.misfit) > 0)
                    break;
                range = hullOf(range, {own.start + by, own.end + by});
            }
        }
        return range;
    }

    /// Nothing if one of its incidents does not earn its place.
    std::optional<Fit> weigh(const Story& story) {
        PipelineSettings pipeline = story.pipeline;
        double bits = story.bits;
        for (const Incident& incident : story.incidents) {
            std::vector<Incident> others = incidentsOf(story.pipeline, log_);
            std::erase_if(others, [&](const Incident& each) {
                return each.restarts() == incident.restarts() && each.index == incident.index;
            });
            const std::optional<Story> without = replayed(withOnly(others, story.pipeline));
            if (!without)
                return std::nullopt;
            std::ptrdiff_t eventsInRange = 1;
            const Span range = widenedByLookback(rangeOf(story, incident, eventsInRange), story, incident);
            // A moment has no more outcomes than the rows have events, or than its range fits into the log.
            const double outcomes = std::min(without->misfit.eventsBeyond(story.misfit, log_),
                                             static_cast<double>(log_.size()) / static_cast<double>(eventsInRange));
            // Backfills that are each aimed at a few periods could patch up any wrong schedule.
            const double bitsOfPeriods =
                incident.starts == allTime || story.pipeline.backfills.size() == 1 ? 0 : std::log2(base_.match.rows());
            const double cost =
                bitsOfKind + bitsOfPeriods + (incident.resumed > incident.at ? 2 : 1) * std::log2(1 + outcomes);
            if (without->misfit.bitsBeyond(&story.misfit) - story.misfit.bitsBeyond(&without->misfit) <
                cost + bitsBeyondChance)
                return std::nullopt;
            bits += cost;
            (incident.restarts()
                 ? pipeline.restarts[incident.index].possible
                 : pipeline.backfills[incident.index].possible) = {isoTime(range.start), isoTime(range.end)};
        }
        // They must also beat the best job without any, lest they only mend what the story's own settings spoil.
        const double needed = bits - story.bits + bitsBeyondChance;
        if (!story.incidents.empty() && std::ranges::any_of(stories_, [&](const Story& plain) {
                return plain.incidents.empty() && plain.misfit.bits() - story.misfit.bits() < needed;
            }))
            return std::nullopt;
        Fit fit = try_(pipeline, base_.match.searchBits + bits);
        if (!fit.match.isBeyondChance() && !story.incidents.empty())
            return std::nullopt;
        fit.leeway.gaps =
            sameSettings(pipeline, base_.replay->pipeline, {SettingGroup::Windows}) ? base_.leeway.gaps : std::nullopt;
        std::set<std::string> outlines{outlineOf(story)};
        for (const Story& other : stories_) {
            if (other.misfit.empty() && !story.incidents.empty() && other.incidents.size() == story.incidents.size() &&
                outlines.insert(outlineOf(other)).second)
                fit.match.otherStories.push_back(otherStoryOf(*fit.replay, other.pipeline, progress_));
        }
        return fit;
    }

    const Fit& base_;
    const LogFacts& facts_;
    const EventLog& log_;
    const TryPipeline& try_;
    const Progress& progress_;
    const std::size_t budget_;
    std::size_t replays_ = 0;
    std::size_t improvements_ = 0;
    /// They stay in place as it grows.
    std::deque<Story> stories_;
    std::vector<const Story*> followed_;
    std::set<std::string> tried_;
    /// The fewest incidents with which a story gives every row.
    std::optional<std::size_t> solvedWith_;
    std::set<Engine> solvedBy_;
};

} // namespace

Fit searchHistory(const Fit& base, const LogFacts& facts, const TryPipeline& tryPipeline, const Progress& progress) {
    return HistorySearch(base, facts, tryPipeline, progress).run();
}

} // namespace tideline
