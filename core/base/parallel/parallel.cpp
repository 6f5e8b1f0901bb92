#include "core/base/parallel/parallel.h"

#include "core/base/error.h"
#include "core/base/text.h"

#include <algorithm>
#include <atomic>
#include <charconv>
#include <condition_variable>
#include <cstdlib>
#include <exception>
#include <map>
#include <mutex>
#include <sched.h>
#include <system_error>
#include <thread>
#include <utility>
#include <vector>

namespace tideline {
namespace {

constexpr unsigned maxThreads = 1024;

std::atomic<unsigned> chosenCount = 0;
thread_local bool insideTask = false;
thread_local bool helping = false;

unsigned defaultCount() {
    if (const char* variable = std::getenv("TIDELINE_THREADS"); variable && *variable != '\0') {
        const std::string_view text(variable);
        unsigned count = 0;
        const auto [end, fault] = std::from_chars(text.begin(), text.end(), count);
        if (fault != std::errc() || end != text.end() || count == 0 || count > maxThreads)
            throw Error("TIDELINE_THREADS is " + inQuotes(text) + "; it must be a whole number from 1 to 1024");
        return count;
    }
    cpu_set_t cores;
    if (::sched_getaffinity(0, sizeof cores, &cores) == 0)
        return static_cast<unsigned>(CPU_COUNT(&cores));
    return std::max(1U, std::thread::hardware_concurrency());
}

} // namespace

bool onHelperThread() {
    return helping;
}

unsigned threadCount() {
    const unsigned chosen = chosenCount;
    return chosen != 0 ? chosen : defaultCount();
}

void setThreadCount(unsigned count) {
    chosenCount = std::min(count, maxThreads);
}

void parallelFor(std::size_t count, const std::function<void(std::size_t)>& task) {
    const std::size_t threads = insideTask || count < 2 ? 1 : std::min<std::size_t>(count, threadCount());
    if (threads == 1) {
        for (std::size_t index = 0; index < count; ++index)
            task(index);
        return;
    }
    std::atomic<std::size_t> next = 0;
    std::mutex mutex;
    std::map<std::size_t, std::exception_ptr> failures;
    const auto drain = [&](bool helper) {
        helping = helper;
        insideTask = true;
        for (std::size_t index = next++; index < count; index = next++) {
            try {
                task(index);
            } catch (...) { // every lower task has started, so the lowest failure is still found
                next = count;
                const std::lock_guard lock(mutex);
                failures[index] = std::current_exception();
            }
        }
        insideTask = false;
    };
    std::vector<std::jthread> helpers;
    try {
        while (helpers.size() + 1 < threads)
            helpers.emplace_back(drain, true);
    } catch (const std::system_error&) { // the threads that did start do all the work
    }
    drain(false);
    helpers.clear();
    if (!failures.empty())
        std::rethrow_exception(failures.begin()->second);
}

void parallelFor(std::size_t count, const Progress& progress, std::string_view stage,
                 const std::function<void(std::size_t)>& task) {
    std::atomic<std::size_t> done = 0;
    parallelFor(count, [&](std::size_t index) {
        progress.report(stage, done, count);
        task(index);
        ++done;
    });
}

void parallelForIf(bool pays, std::size_t count, const std::function<void(std::size_t)>& task) {
    if (pays)
        parallelFor(count, task);
    for (std::size_t index = 0; !pays && index < count; ++index)
        task(index);
}

std::vector<std::size_t> partition(std::size_t tasks, std::size_t buckets, const BucketPass& count,
                                   const std::function<void(std::size_t)>& makeRoom, const BucketPass& place) {
    std::vector<std::vector<std::size_t>> perTask(tasks, std::vector<std::size_t>(buckets));
    parallelFor(tasks, [&](std::size_t task) { count(task, perTask[task].data()); });
    std::vector<std::size_t> bounds(buckets + 1);
    for (std::size_t bucket = 0, total = 0; bucket < buckets; bounds[++bucket] = total) {
        for (std::vector<std::size_t>& own : perTask)
            total += std::exchange(own[bucket], total);
    }
    makeRoom(bounds.back());
    parallelFor(tasks, [&](std::size_t task) { place(task, perTask[task].data()); });
    return bounds;
}

namespace {

std::atomic<std::size_t> taskDivisor = 1;

/// Whoever hands in the step that is due runs it, and all that were waiting for it.
class OrderedStepQueue {
public:
    explicit OrderedStepQueue(std::size_t maxWaiting) : waiting_(maxWaiting) {}

    /// False once a step has failed.
    bool awaitRoom(std::size_t index) {
        std::unique_lock lock(mutex_);
        room_.wait(lock, [&] { return failure_ || index < due_ + waiting_.size(); });
        return !failure_;
    }

    void handIn(std::size_t index, OrderedStep step) {
        std::unique_lock lock(mutex_);
        waiting_[index % waiting_.size()] = std::move(step);
        if (index != due_)
            return;
        while (!failure_ && waiting_[due_ % waiting_.size()]) {
            OrderedStep next = std::exchange(waiting_[due_ % waiting_.size()], nullptr);
            lock.unlock();
            const std::exception_ptr failure = attempt(std::move(next));
            lock.lock();
            failure_ = failure;
            ++due_;
            room_.notify_all();
        }
    }

    void throwFailure() const {
        if (failure_)
            std::rethrow_exception(failure_);
    }

private:
    static std::exception_ptr attempt(OrderedStep&& step) {
        try {
            std::exchange(step, nullptr)();
            return nullptr;
        } catch (...) {
            return std::current_exception();
        }
    }

    std::mutex mutex_;
    std::condition_variable room_;
    std::vector<OrderedStep> waiting_;
    std::size_t due_ = 0;
    std::exception_ptr failure_;
};

} // namespace

void parallelInOrder(std::size_t count, const Progress& progress, std::string_view stage,
                     const std::function<OrderedStep(std::size_t)>& prepare) {
    OrderedStepQueue turns(count < 2 ? 1 : std::size_t{4} * threadCount());
    parallelFor(count, [&](std::size_t index) {
        if (!turns.awaitRoom(index))
            return;
        OrderedStep step;
        try {
            progress.report(stage, index, count);
            step = prepare(index);
        } catch (...) {
            step = [failure = std::current_exception()] { std::rethrow_exception(failure); };
        }
        turns.handIn(index, std::move(step));
    });
    turns.throwFailure();
}

void parallelInvoke(std::size_t items, const std::function<void()>& one, const std::function<void()>& other) {
    if (items > taskSize(1U << 15U)) {
        parallelFor(2, [&](std::size_t index) { (index == 0 ? one : other)(); });
        return;
    }
    one();
    other();
}

std::launch launchFor(std::size_t items) {
    // With both flags, the work is deferred where no thread can be started.
    const bool pays = items > taskSize(1U << 16U) && threadCount() > 1;
    return pays ? std::launch::async | std::launch::deferred : std::launch::deferred;
}

std::size_t taskSize(std::size_t usual) {
    return std::max<std::size_t>(usual / taskDivisor, 1);
}

void shrinkTasks(std::size_t divisor) {
    taskDivisor = std::max<std::size_t>(divisor, 1);
}

} // namespace tideline
