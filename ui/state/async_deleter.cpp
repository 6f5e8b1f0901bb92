#include "ui/state/async_deleter.h"

#include "core/base/parallel/memory.h"

#include <QThreadPool>

#include <mutex>
#include <queue>

namespace tideline::ui {
namespace {

struct Unwanted {
    std::shared_ptr<const void> object;
    TrimHeap trim = TrimHeap::No;
};

// ThreadSanitizer cannot see Qt's own locks, so the objects are handed over here and not in the pool's task.
std::mutex waitingMutex;
std::queue<Unwanted> waiting;

Unwanted takeNext() {
    const std::scoped_lock lock(waitingMutex);
    Unwanted next = std::move(waiting.front());
    waiting.pop();
    return next;
}

void releaseNext() {
    Unwanted next = takeNext();
    next.object.reset();
    if (next.trim == TrimHeap::Yes)
        returnFreeMemory();
}

} // namespace

void releaseAsync(std::shared_ptr<const void> object, TrimHeap trim) {
    {
        const std::scoped_lock lock(waitingMutex);
        waiting.push({std::move(object), trim});
    }
    QThreadPool::globalInstance()->start([] { releaseNext(); });
}

} // namespace tideline::ui
