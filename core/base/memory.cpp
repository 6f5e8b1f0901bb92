#include "core/base/memory.h"

#include "core/base/error.h"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <limits>
#include <string>

namespace tideline {
namespace {

constexpr std::size_t megabyte = std::size_t{1} << 20U;

std::size_t availableBytes() {
    std::size_t available = std::numeric_limits<std::size_t>::max();
    std::ifstream system("/proc/meminfo");
    for (std::string word; system >> word;) {
        if (std::size_t kilobytes = 0; word == "MemAvailable:" && system >> kilobytes)
            available = kilobytes * 1024;
    }
    if (std::size_t containerLimit = 0; std::ifstream("/sys/fs/cgroup/memory.max") >> containerLimit)
        available = std::min(available, containerLimit);
    return available;
}

} // namespace

void requireMemory(std::size_t bytes, std::string_view purpose) {
    if (bytes < 64 * megabyte)
        return;
    if (const std::size_t available = availableBytes(); bytes > available) {
        throw Error(fmt::format("{} needs about {} MB more memory and {} MB is free; narrow the log with --where",
                                purpose, bytes / megabyte, available / megabyte));
    }
}

} // namespace tideline
