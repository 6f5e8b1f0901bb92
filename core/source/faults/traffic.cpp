#include "core/source/faults/traffic.h"

#include "core/base/decimal.h"
#include "core/base/enum_names.h"
#include "core/base/error_context.h"
#include "core/base/parallel/memory.h"
#include "core/base/text.h"

#include <algorithm>

namespace tideline {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t maxFaults = 100;
constexpr std::size_t maxCopiesOfAnEvent = 20;

void shift(Instant& time, Duration by) {
    time = std::clamp(time + by, earliestTime, latestTime);
}

/// It waited at the sender, so it was also sent later.
void holdBack(Delivery& delivery, Duration by) {
    shift(delivery.sent, by);
    shift(delivery.arrived, by);
}

class FaultInjector {
public:
    FaultInjector(Traffic& traffic, const Fault& fault, const SplitMix64& random, const SendersOf& sendersOf)
        : span_(traffic.span), deliveries_(traffic.deliveries), fault_(withDefaults(fault)), random_(random),
          sendersOf_(sendersOf) {}

    void apply(std::uint8_t number) {
        switch (fault_.kind) {
        case FaultKind::Offline: return cutOff(3, 4);
        case FaultKind::Outage: return cutOff(2, 16);
        case FaultKind::SilentPartition: return cutOff(3, 4);
        case FaultKind::WrongClock: return setClocksWrong();
        case FaultKind::Retries: return addCopies(Delivery::Kind::Retry, 0);
        case FaultKind::PowerUser: return addCopies(Delivery::Kind::PowerUser, number);
        case FaultKind::SlowNetwork: return slowDown();
        }
    }

private:
    /// About that fraction of the log, as a round figure.
    Duration fraction(int oneIn) const {
        const Duration exact = span_.length() / oneIn;
        const Duration unit = exact >= 10min ? Duration(1min) : exact >= 10s ? Duration(1s) : Duration(1ms);
        return std::max(exact / unit * unit, unit);
    }

    /// A power user counts as one more sender, after all the others.
    static std::size_t senderOf(const Delivery& delivery, const TextColumn& senders) {
        return delivery.user > 0 ? senders.distinct() : senders.ids[delivery.origin];
    }

    /// The share is met exactly and is at least one sender, so that a fault shows in a small log too.
    std::vector<bool> struck(const TextColumn& senders) const {
        const bool everyone = fault_.who.empty() && fault_.share && fault_.share->millionths == Percentage::whole;
        std::vector<bool> struck(senders.distinct() + 1, everyone);
        if (!fault_.who.empty()) {
            const std::optional<TextId> named = senders.find(fault_.who);
            if (!named)
                throw Error("no event comes from " + inQuotes(fault_.who));
            struck[*named] = true;
            return struck;
        }
        std::vector<std::pair<std::uint64_t, TextId>> lots;
        for (TextId id = 0; id < senders.distinct(); ++id)
            lots.emplace_back(random_.of(senders.text(id)).next(), id);
        std::ranges::sort(lots);
        const std::uint64_t millionths = fault_.share.value_or(Percentage{1}).millionths;
        const std::size_t count =
            fault_.share ? (lots.size() * millionths + Percentage::whole / 2) / Percentage::whole : 1;
        for (std::size_t i = 0; millionths > 0 && i < std::max<std::size_t>(count, 1); ++i)
            struck[lots[i].second] = true;
        return struck;
    }

    /// Phones go offline in the middle of something: each at one of its own events.
    std::vector<Instant> startsOf(const TextColumn& senders, int startsAfter) const {
        std::vector starts(senders.distinct() + 1, span_.start + fault_.at.value_or(fraction(startsAfter)));
        if (fault_.at || fault_.kind != FaultKind::Offline)
            return starts;
        std::vector<std::uint64_t> best(starts.size());
        for (const Delivery& delivery : deliveries_) {
            const std::size_t sender = senderOf(delivery, senders);
            if (const std::uint64_t lot = random_.of(delivery.origin.index).next(); lot > best[sender]) {
                best[sender] = lot;
                starts[sender] = delivery.arrived;
            }
        }
        return starts;
    }

    void cutOff(int startsAfter, int lasts) {
        const TextColumn& senders = sendersOf_(fault_);
        const std::vector<bool> isStruck = struck(senders);
        const std::vector<Instant> starts = startsOf(senders, startsAfter);
        const Duration length = fault_.length.value_or(fraction(lasts));
        const Duration burst = std::min<Duration>(2s, length / 20);
        std::vector<Delivery*> latest(starts.size());
        for (Delivery& delivery : deliveries_) {
            const std::size_t sender = senderOf(delivery, senders);
            const Span silence{starts[sender], starts[sender] + length};
            if (delivery.lost || !isStruck[sender] || !silence.contains(delivery.arrived))
                continue;
            // A backlog goes out in its order, within a moment.
            const Int128 waited = (delivery.arrived - silence.start).count();
            const std::chrono::milliseconds turn(static_cast<std::int64_t>(waited * (burst / 1ms) / length.count()));
            holdBack(delivery, silence.end + random_.of("back").of(sender).upTo(burst) + turn - delivery.arrived);
            delivery.lost = fault_.then != Resume::Backlog;
            if (!latest[sender] || delivery.happened >= latest[sender]->happened)
                latest[sender] = &delivery;
        }
        for (Delivery* delivery : latest) {
            if (delivery && fault_.then == Resume::Latest)
                delivery->lost = false;
        }
    }

    void setClocksWrong() {
        const TextColumn& senders = sendersOf_(fault_);
        const std::vector<bool> isStruck = struck(senders);
        const Span during{span_.start + *fault_.at, span_.start + *fault_.at + fault_.length.value_or(endless)};
        const Duration error = fault_.behind ? -*fault_.behind : fault_.ahead.value_or(fraction(12));
        for (Delivery& delivery : deliveries_) {
            if (isStruck[senderOf(delivery, senders)] && during.contains(delivery.arrived)) {
                shift(delivery.happened, error);
                shift(delivery.sent, error);
            }
        }
    }

    void addCopies(Delivery::Kind kind, std::uint8_t user) {
        const std::size_t count = deliveries_.size();
        const std::size_t expected = count + count * fault_.share->millionths / Percentage::whole;
        // Copies are copied too, so a few such faults would double the log again and again.
        const auto own =
            static_cast<std::size_t>(std::ranges::count(deliveries_, Delivery::Kind::Own, &Delivery::kind));
        if (expected > maxCopiesOfAnEvent * own)
            throw Error("with the faults before it, it would make the log over " + grouped(maxCopiesOfAnEvent) +
                        " times as long, which is the limit");
        requireMemory(expected * sizeof(Delivery), "a log of about " + counted(expected, "event"),
                      "use a smaller share");
        for (std::size_t i = 0; i < count; ++i) {
            SplitMix64 random = random_.of(i);
            Delivery copy = deliveries_[i];
            if (copy.lost || !random.chance(*fault_.share) || (user > 0 && copy.kind != Delivery::Kind::Own))
                continue;
            copy.kind = kind;
            copy.user = std::max(copy.user, user);
            holdBack(copy, random.upTo(fault_.upTo.value_or(Duration{})));
            deliveries_.push_back(copy);
        }
    }

    void slowDown() {
        for (std::size_t i = 0; i < deliveries_.size(); ++i) {
            if (SplitMix64 random = random_.of(i); random.chance(*fault_.share))
                shift(deliveries_[i].arrived, random.upTo(*fault_.upTo));
        }
    }

    Span span_;
    std::vector<Delivery>& deliveries_;
    Fault fault_;
    SplitMix64 random_;
    const SendersOf& sendersOf_;
};

} // namespace

void applyFaults(Traffic& traffic, const std::vector<Fault>& faults, const SplitMix64& random,
                 const SendersOf& sendersOf) {
    if (faults.size() > maxFaults)
        throw Error("a log takes at most " + counted(maxFaults, "fault"));
    // Counted by kind, so that a fault strikes the same senders whichever others are switched on.
    std::array<std::uint64_t, namesOf(FaultKind{}).size()> earlier{};
    for (std::size_t i = 0; i < faults.size() && !traffic.deliveries.empty(); ++i) {
        const Fault& fault = faults[i];
        const SplitMix64 own =
            random.of(nameOf(fault.kind)).of(earlier[static_cast<std::size_t>(fault.kind)]++).of(fault.seed);
        inContext("the fault " + inQuotes(toString(fault)),
                  [&] { FaultInjector(traffic, fault, own, sendersOf).apply(static_cast<std::uint8_t>(i + 1)); });
    }
}

} // namespace tideline
