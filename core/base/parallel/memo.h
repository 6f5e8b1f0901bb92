#pragma once

#include <algorithm>
#include <deque>
#include <memory>
#include <mutex>

namespace tideline {

/// Keeps the last few results of a slow function. Threads may share it.
template <typename Key, typename Value>
class MemoCache {
public:
    explicit MemoCache(std::size_t maximum) : maximum_(maximum) {}

    /// `make` runs without the lock, so a job that was cancelled cannot hold up the next.
    template <typename Make>
    std::shared_ptr<const Value> get(const Key& key, Make make) {
        if (auto found = find(key))
            return found;
        auto made = std::make_shared<const Value>(make());
        put(key, made);
        return made;
    }

    /// Null unless it is kept.
    std::shared_ptr<const Value> find(const Key& key) {
        const std::lock_guard lock(mutex_);
        const auto found = std::ranges::find(kept_, key, &Entry::first);
        return found == kept_.end() ? nullptr : found->second;
    }

    /// For a result that was made elsewhere.
    void put(const Key& key, std::shared_ptr<const Value> value) {
        const std::lock_guard lock(mutex_);
        std::erase_if(kept_, [&key](const Entry& entry) { return entry.first == key; });
        kept_.emplace_front(key, std::move(value));
        kept_.resize(std::min(kept_.size(), maximum_));
    }

private:
    using Entry = std::pair<Key, std::shared_ptr<const Value>>;

    std::size_t maximum_;
    std::mutex mutex_;
    std::deque<Entry> kept_;
};

} // namespace tideline
