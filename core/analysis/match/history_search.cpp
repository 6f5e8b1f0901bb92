#include "core/analysis/match/history_search.h"

#include "core/analysis/match/chance.h"
#include "core/analysis/match/hypotheses.h"
#include "core/analysis/match/story.h"
#include "core/settings/setting_table.h"

#include <absl/strings/str_join.h>

#include <cmath>
#include <deque>

// A search, best first. It takes the story that leaves least unexplained, asks each hypothesis for a way on from there,
// and replays them all.
namespace tideline {
namespace {

constexpr std::size_t mostIncidents = 3;
/// Incidents can patch up any wrong start. So each kind of job has its own share of the search, for each number of
/// them.
constexpr std::array<std::size_t, mostIncidents + 1> mostStreamsFollowed{4, 4, 2, 1};
constexpr std::array<std::size_t, mostIncidents + 1> mostBatchesFollowed{6, 5, 2, 1};
constexpr std::size_t mostFollowedOnceSolved = 3;
/// On a long log, so that the budget reaches a second incident.
constexpr std::size_t mostDearGuesses = 7;

/// A story that the search may go on from.
struct Lead : Story {
    /// The lowest is followed first.
    double rank = 0;
    /// Its settings, and its outline.
    std::string job;
    /// A hypothesis vouches for it, however many rows it leaves.
    bool isStart = false;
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

bool haveSameKinds(const Story& a, const Story& b) {
    return std::ranges::equal(a.incidents, b.incidents, {}, &Incident::kind, &Incident::kind);
}

class HistorySearch {
public:
    explicit HistorySearch(StoryReplayer& replayer) : replayer_(replayer), first_(replayer.base.replay->pipeline) {
        leads_.push_back({{first_, Misfit(replayer.base.match)}});
        tried_ = started_ = {fingerprintOf(first_)};
    }

    Fit run() {
        while (!replayer_.isSpent()) {
            const auto rankOf = [this](const Lead& lead) { return isWorthFollowing(lead) ? lead.rank : HUGE_VAL; };
            const Lead& next = *std::ranges::min_element(leads_, {}, rankOf);
            if (!isWorthFollowing(next))
                break;
            follow(next);
        }
        return bestThatHolds();
    }

private:
    Fit bestThatHolds() {
        std::ranges::stable_sort(leads_, {}, [](const Story& story) {
            return std::pair(story.misfit.empty() ? story.complexity() : std::pair(SIZE_MAX, SIZE_MAX), story.cost());
        });
        const std::size_t mostWeighed = replayer_.isLong() ? 1 : 4;
        for (std::size_t i = 0; i < std::min(leads_.size(), mostWeighed) && leads_[i].bits > 0; ++i) {
            if (std::optional<Fit> fit =
                    weighed(leads_[i], leadOverPlainJobs(leads_[i]), twinsOf(leads_[i]), replayer_)) {
                fit->match.otherStories = rivalsOf(leads_[i], *fit->replay);
                return std::move(*fit);
            }
        }
        return replayer_.base;
    }

    /// How many bits more it gives than any job without incidents. One that took more choices must pay for those.
    double leadOverPlainJobs(const Story& story) const {
        double least = HUGE_VAL;
        for (const Story& plain : leads_) {
            if (plain.incidents.empty())
                least = std::min(least, plain.misfit.bits() + std::max(plain.bits - story.bits, 0.0));
        }
        return least - story.misfit.bits();
    }

    /// Those that give every row with the same incidents under other schedules, and so may put them at other times.
    std::vector<const Story*> twinsOf(const Story& story) const {
        const auto scheduleOf = [](const PipelineSettings& job) {
            return std::pair(job.recomputeEvery, job.recomputeAt);
        };
        std::set schedules{scheduleOf(story.pipeline)};
        std::vector<const Story*> twins;
        for (const Story& other : leads_) {
            if (other.misfit.empty() && other.outline() == story.outline() && haveSameKinds(other, story) &&
                schedules.insert(scheduleOf(other.pipeline)).second)
                twins.push_back(&other);
        }
        return twins;
    }

    std::vector<OtherStory> rivalsOf(const Story& story, const Replay& replay) const {
        std::vector<OtherStory> rivals;
        std::set<std::string> outlines{story.outline()};
        for (const Story& other : leads_) {
            if (!other.misfit.empty() || story.incidents.empty() || other.incidents.size() != story.incidents.size())
                continue;
            const bool onlyAddsFilters = other.complexity() > story.complexity() && haveSameKinds(other, story);
            if (!onlyAddsFilters && outlines.insert(other.outline()).second)
                rivals.push_back(otherStoryOf(replay, other.pipeline, replayer_.progress));
        }
        return rivals;
    }

    /// Whether it would still be news if a story with so many incidents gave every row. One with fewer would win, and
    /// another kind of job with as many is worth naming.
    bool isWanted(std::size_t incidents, Engine engine) const {
        return !solvedWith_ || (!replayer_.isLong() && incidents < *solvedWith_ + (solvedBy_.contains(engine) ? 0 : 1));
    }
    std::size_t foundIn(const PipelineSettings& pipeline) const { return countOf(pipeline) - countOf(first_); }

    bool isWorthFollowing(const Lead& lead) const {
        const std::size_t incidents = lead.incidents.size();
        if (lead.misfit.empty() || (solvedWith_ && incidents >= *solvedWith_) ||
            !isWanted(incidents, lead.pipeline.engine))
            return false;
        std::size_t peers = 0;
        for (std::size_t i = 0; i < followed_.size(); ++i) {
            const Lead* other = followed_[i];
            if (other->incidents.size() != incidents || other->pipeline.engine != lead.pipeline.engine ||
                other->pipeline.reportZone.name() != lead.pipeline.reportZone.name())
                continue;
            const bool leavesTheSame =
                other->misfit.bits() == lead.misfit.bits() && other->misfit.distance() == lead.misfit.distance();
            const bool isWorse = other->misfit.bits() <= lead.misfit.bits() && other->job == lead.job;
            if (other == &lead || (leavesTheSame && other->job == lead.job) ||
                (!lead.isStart && (leavesTheSame || isWorse)))
                return false;
            peers += i >= sharedFrom_ ? 1 : 0;
        }
        const std::size_t share =
            (lead.pipeline.engine == Engine::Batch ? mostBatchesFollowed : mostStreamsFollowed).at(incidents);
        return peers < (solvedWith_ ? std::min(share, mostFollowedOnceSolved) : share);
    }

    bool changesWhatIsKnown(const PipelineSettings& pipeline) const {
        return std::ranges::any_of(settingTable<PipelineSettings>(), [&](const Setting<PipelineSettings>& setting) {
            return groupOf(setting.name) != SettingGroup::History && replayer_.facts.known.has(setting.name) &&
                   setting.get(pipeline) != setting.get(first_);
        });
    }

    void keep(const Story& story, const Story& parent, std::optional<double> expectedMisfit = std::nullopt) {
        // A start that needs more than the base lacks is none.
        if (expectedMisfit)
            expectedMisfit = std::min(*expectedMisfit, story.misfit.bits());
        if (expectedMisfit > leads_.front().misfit.bits() + 4 * bitsBeyondChance)
            expectedMisfit.reset();
        const double gained = std::min(parent.misfit.bitsBeyond(&story.misfit), leads_.front().misfit.bits());
        // A step that spoils as many rows as it gives may only lack a second one, as an outage lacks its backfill.
        const double rank = story.cost() - (expectedMisfit ? story.misfit.bits() - *expectedMisfit : gained / 2);
        const bool isHopeless = story.misfit.bits() > 3 * leads_.front().misfit.bits() + 10 * bitsBeyondChance;
        const bool isSimpler = story.misfit.empty() || story.incidents.size() < parent.incidents.size();
        if (!expectedMisfit && (isHopeless || (gained == 0 && !isSimpler)))
            return;
        leads_.push_back(
            {story, rank, fingerprintOf(withOnly({}, story.pipeline)) + story.outline(), expectedMisfit.has_value()});
        if (story.misfit.empty() && isWanted(story.incidents.size(), story.pipeline.engine))
            lookForSimpler(story);
    }

    /// One of its incidents may only make up for a setting that is a little off, so the search has a new share.
    void lookForSimpler(const Story& solved) {
        if (solved.incidents.size() != solvedWith_)
            solvedBy_.clear();
        solvedWith_ = solved.incidents.size();
        solvedBy_.insert(solved.pipeline.engine);
        if (solved.incidents.size() > 1) {
            sharedFrom_ = followed_.size();
            replayer_.allowMore();
        }
        tryAll(withFewerFilters(solved.pipeline), solved, solved.bits);
        Guesses simpler = withoutEachIncident(solved.pipeline, replayer_.log);
        std::ranges::move(withIncidentsFolded(solved.pipeline, replayer_.log), std::back_inserter(simpler));
        for (Guess& guess : solved.incidents.size() > 1 ? simpler : std::span<Guess>())
            guess.expectedMisfit = HUGE_VAL;
        tryAll(simpler, solved, solved.bits);
    }

    /// Gives those that were replayed.
    std::vector<Story> tryAll(const Guesses& guesses, const Story& parent, double bits) {
        std::vector<Story> results;
        for (const Guess& guess : guesses) {
            if (replayer_.isSpent() || (replayer_.isLong() && (solvedWith_ || results.size() == mostDearGuesses)))
                break;
            // A guess that the rows speak for may be another story with as many incidents.
            const std::size_t incidents = foundIn(guess.pipeline);
            const bool mayRival = guess.rows > 0 && incidents == solvedWith_;
            if (incidents > mostIncidents || (!mayRival && !isWanted(incidents, guess.pipeline.engine)) ||
                changesWhatIsKnown(guess.pipeline) ||
                !(guess.expectedMisfit ? started_ : tried_).insert(fingerprintOf(guess.pipeline)).second)
                continue;
            // No step is free, so that the base is told from all others.
            if (std::optional<Story> story = replayer_.replayed(guess.pipeline, bits + guess.bits + 1e-3))
                keep(results.emplace_back(std::move(*story)), parent, guess.expectedMisfit);
        }
        return results;
    }

    void follow(const Lead& parent) {
        followed_.push_back(&parent);
        const Fit fit = &parent == &leads_.front() ? replayer_.base : replayer_.tryPipeline(parent.pipeline, 0);
        const Evidence evidence(*fit.replay, fit.match, &replayer_.facts, replayer_.progress);
        Guesses guesses = withoutEachIncident(parent.pipeline, replayer_.log);
        // An incident was placed under settings and other incidents that may since have changed, so it is sought anew.
        for (Guess& guess : guesses)
            guess.expectedMisfit = parent.misfit.bits() + 2 * bitsBeyondChance;
        std::ranges::move(withIncidentsFolded(parent.pipeline, replayer_.log), std::back_inserter(guesses));
        for (const Hypothesis* hypothesis : hypotheses)
            std::ranges::move(hypothesis->test(evidence), std::back_inserter(guesses));
        std::ranges::stable_sort(guesses, std::greater(), &Guess::rows);
        std::vector<Story> results = tryAll(guesses, parent, parent.bits);
        tryAsDeploys(results, parent, evidence);
        if (!evidence.hasSums())
            polishNearest(results, parent);
        if (!parent.incidents.empty() && !(evidence.hasSums() && fit.replay->isBatch()))
            polish(parent, {}, parent, evidence.hasSums() ? 4 : longestStep());
    }

    /// A setting that gives some rows and spoils others may have held for only a part of the time.
    void tryAsDeploys(std::vector<Story> results, const Story& parent, const Evidence& evidence) {
        const auto gainOf = [&parent](const Story& story) {
            const bool splits = story.incidents.size() == parent.incidents.size() &&
                                story.pipeline.engine == parent.pipeline.engine &&
                                story.misfit.bitsBeyond(&parent.misfit) > 0;
            return splits ? parent.misfit.bitsBeyond(&story.misfit) : 0;
        };
        std::ranges::stable_sort(results, std::greater(), gainOf);
        for (const Story& other : std::span(results).first(std::min<std::size_t>(results.size(), 2))) {
            if (gainOf(other) <= bitsBeyondChance)
                return;
            const bool isLater = parent.misfit.placeBeyond(other.misfit) > other.misfit.placeBeyond(parent.misfit);
            const Guesses deploys =
                deploysBetween((isLater ? parent : other).pipeline, (isLater ? other : parent).pipeline, evidence);
            polishNearest(tryAll(deploys, parent, other.bits), parent);
        }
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
            polish(*nearest, parent.incidents, parent, longestStep());
    }

    /// In events.
    std::ptrdiff_t longestStep() const { return static_cast<std::ptrdiff_t>(replayer_.log.size()) / 8 + 1; }

    void polish(Story best, std::span<const Incident> fixed, const Story& parent, std::ptrdiff_t firstStep) {
        // If no long step helps a new guess, it is the wrong one.
        std::ptrdiff_t finest = best.incidents.size() > parent.incidents.size() ? firstStep / 16 : 0;
        for (std::ptrdiff_t step = firstStep; step > finest && !replayer_.isLong() && !replayer_.isSpent() &&
                                              isWanted(best.incidents.size(), best.pipeline.engine) &&
                                              !best.misfit.empty();) {
            bool improved = false;
            for (std::size_t i = 0; i < best.incidents.size(); ++i) {
                const auto isOld = [&](const Incident& old) {
                    return old.kind == best.incidents[i].kind && old.at == best.incidents[i].at;
                };
                improved = (std::ranges::none_of(fixed, isOld) && nudge(best, i, step)) || improved;
            }
            finest = improved ? 0 : finest;
            step = improved ? step : step / 2;
        }
        if (tried_.insert(fingerprintOf(best.pipeline)).second)
            keep(best, parent);
    }

    /// Whether that brought it nearer.
    bool nudge(Story& story, std::size_t index, std::ptrdiff_t step) {
        const Incident incident = story.incidents[index];
        std::vector<PipelineSettings> tries;
        for (const std::ptrdiff_t by : {step, -step}) {
            tries.push_back(
                withIncidentAt(story.pipeline, replayer_.log, incident, replayer_.arrivalNear(incident.at, by)));
            if (incident.restarts() && incident.resumed != incident.at)
                tries.emplace_back(story.pipeline).restarts[incident.index].skipTo =
                    isoTime(replayer_.arrivalNear(incident.resumed, by));
        }
        for (const PipelineSettings& pipeline : tries) {
            if (std::optional<Story> moved = replayer_.replayed(pipeline, story.bits);
                moved && moved->misfit.distance() < story.misfit.distance()) {
                story = std::move(*moved);
                return true;
            }
        }
        return false;
    }

    StoryReplayer& replayer_;
    const PipelineSettings& first_;
    /// They stay in place as it grows.
    std::deque<Lead> leads_;
    std::vector<const Lead*> followed_;
    /// Those followed before it do not count against a share.
    std::size_t sharedFrom_ = 0;
    std::set<std::string> tried_;
    /// One that was tried as a step may come again as a start.
    std::set<std::string> started_;
    /// The fewest incidents with which a story gives every row, and the kinds of job that do.
    std::optional<std::size_t> solvedWith_;
    std::set<Engine> solvedBy_;
};

} // namespace

Fit searchHistory(const Fit& base, const LogFacts& facts, const TryPipeline& tryPipeline, const Progress& progress) {
    StoryReplayer replayer(base, facts, tryPipeline, progress);
    return HistorySearch(replayer).run();
}

} // namespace tideline
