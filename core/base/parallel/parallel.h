#pragma once

#include "core/base/progress.h"

#include <cstddef>
#include <functional>
#include <future>
#include <string_view>
#include <vector>

// Work is cut into tasks by the data alone, never by the number of threads, so no result depends on that number.
namespace tideline {

/// What setThreadCount gave, or else TIDELINE_THREADS, or else the cores that this process may use.
unsigned threadCount();
/// Zero restores the default.
void setThreadCount(unsigned count);

/// Calls `task` with each index below `count` and returns when all are done. Tasks start in ascending order, on this
/// thread and others. Inside a task it is a plain loop. It throws what the lowest failing task threw.
void parallelFor(std::size_t count, const std::function<void(std::size_t)>& task);
/// Also reports the tasks done, and starts no more once cancelled.
void parallelFor(std::size_t count, const Progress& progress, std::string_view stage,
                 const std::function<void(std::size_t)>& task);

/// A plain loop unless the work `pays` for starting threads.
void parallelForIf(bool pays, std::size_t count, const std::function<void(std::size_t)>& task);

/// Lets tasks write their items straight into buckets, where they stand in the tasks' order. Each task first adds up in
/// `count` how many it has for each bucket. `makeRoom` gets the sum, and `place` the index of the task's next item in
/// each. Gives where the buckets start, and the last one ends.
using BucketPass = std::function<void(std::size_t task, std::size_t* perBucket)>;
std::vector<std::size_t> partition(std::size_t tasks, std::size_t buckets, const BucketPass& count,
                                   const std::function<void(std::size_t items)>& makeRoom, const BucketPass& place);

/// The part of a task that must come after those of all lower tasks, such as appending to a file.
using OrderedStep = std::function<void()>;

/// Runs `prepare` for each index on any thread, and the steps that it returns one at a time, by index. Only a few
/// steps wait at once, so their buffers stay in the cache. What `prepare` throws is thrown in its step's turn.
void parallelInOrder(std::size_t count, const Progress& progress, std::string_view stage,
                     const std::function<OrderedStep(std::size_t)>& prepare);

/// On two threads, if the work is on enough `items` to pay for starting one.
void parallelInvoke(std::size_t items, const std::function<void()>& one, const std::function<void()>& other);

/// For std::async: a thread of its own if the work is on enough `items`, and otherwise that of whoever asks for the
/// result.
std::launch launchFor(std::size_t items);

/// How many bytes or items make one task: `usual`, unless tasks are shrunk.
std::size_t taskSize(std::size_t usual);
/// Divides every task's size, so that a test's small log is cut as often as a large one. 1 restores them.
void shrinkTasks(std::size_t divisor);

} // namespace tideline
