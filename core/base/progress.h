#pragma once

#include <atomic>
#include <cstddef>
#include <exception>
#include <functional>
#include <string_view>
#include <utility>

namespace tideline {

class Cancelled : public std::exception {
public:
    const char* what() const noexcept override { return "cancelled"; }
};

/// Whether parallelFor started this thread.
bool onHelperThread();

/// Lets long work say how far it is, and lets any thread stop it. The listener hears only the thread that began the
/// work, so it needs no lock.
class Progress {
public:
    using Listener = std::function<void(std::string_view stage, double fraction)>;

    Progress() = default;
    explicit Progress(Listener listener) : listener_(std::move(listener)) {}

    void cancel() { cancelled_ = true; }

    /// Throws Cancelled once cancel() has been called.
    void report(std::string_view stage, std::size_t done, std::size_t total) const {
        if (cancelled_)
            throw Cancelled();
        if (listener_ && !onHelperThread())
            listener_(stage, total == 0 ? 0.0 : static_cast<double>(done) / static_cast<double>(total));
    }

    /// For tight loops: reports only now and then.
    void tick(std::string_view stage, std::size_t done, std::size_t total) const {
        if (done % tickEvery == 0)
            report(stage, done, total);
    }

    static constexpr std::size_t tickEvery = 16384;

private:
    Listener listener_;
    std::atomic<bool> cancelled_ = false;
};

} // namespace tideline
