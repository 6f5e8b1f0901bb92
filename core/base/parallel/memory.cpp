#include "core/base/parallel/memory.h"

#include "core/base/error.h"
#include "core/base/parallel/parallel.h"
#include "core/base/text.h"

#include <fmt/format.h>

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <limits>
#include <malloc.h>
#include <optional>
#include <string>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

namespace tideline {
namespace {

constexpr std::size_t megabyte = std::size_t{1} << 20U;
constexpr std::size_t unlimited = std::numeric_limits<std::size_t>::max();

/// The number after `label` in one of the kernel's files, or with no label its first word.
std::optional<std::size_t> numberIn(const std::string& path, std::string_view label = {}) {
    std::ifstream file(path);
    for (std::string word; word != label && file >> word;) {
    }
    std::size_t number = 0;
    return file >> number ? std::optional(number) : std::nullopt;
}

std::size_t leftOf(std::size_t limit, std::size_t used) {
    return limit - std::min(limit, used);
}

/// A container's or a service's limit. Cached files do not count as used, since they give way.
std::size_t leftInControlGroups() {
    std::ifstream membership("/proc/self/cgroup");
    std::filesystem::path group = "/";
    for (std::string line; std::getline(membership, line);) {
        if (line.starts_with("0::"))
            group = line.substr(3);
    }
    std::size_t left = leftOf(numberIn("/sys/fs/cgroup/memory/memory.limit_in_bytes").value_or(unlimited),
                              numberIn("/sys/fs/cgroup/memory/memory.stat", "total_rss").value_or(0));
    for (bool top = false; !top; group = group.parent_path()) {
        const std::string folder = "/sys/fs/cgroup" + group.string();
        if (const auto limit = numberIn(folder + "/memory.max"))
            left = std::min(left, leftOf(*limit, numberIn(folder + "/memory.stat", "anon").value_or(0)));
        top = !group.has_relative_path();
    }
    return left;
}

/// Of a `ulimit`. Linux does not enforce -m itself, and passing -v or -d would fail an allocation with no word of why.
std::size_t leftOfLimit(int resource, std::string_view usedLabel) {
    rlimit limit{};
    if (::getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY)
        return unlimited;
    return leftOf(limit.rlim_cur, numberIn("/proc/self/status", usedLabel).value_or(0) * 1024);
}

/// A virtual machine may hand its free huge pages back to its host. Getting one again then takes a hundred times as
/// long as clearing it, while small pages mostly come from the gaps that the machine keeps.
bool hostTakesFreeHugePages() {
    constexpr std::size_t hugePageOrder = 9;
    static const bool takes =
        numberIn("/sys/module/page_reporting/parameters/page_reporting_order").value_or(unlimited) <= hugePageOrder;
    return takes;
}

} // namespace

void requireMemory(std::size_t bytes, std::string_view purpose, std::string_view advice) {
    if (bytes < 16 * megabyte)
        return;
    const std::size_t available = std::min(
        {numberIn("/proc/meminfo", "MemAvailable:").value_or(unlimited / 1024) * 1024, leftInControlGroups(),
         leftOfLimit(RLIMIT_RSS, "RssAnon:"), leftOfLimit(RLIMIT_AS, "VmSize:"), leftOfLimit(RLIMIT_DATA, "VmData:")});
    if (bytes > available) {
        constexpr std::string_view shrinkLog =
            "cut out some keys or a period with tideline slice, spread it with run --spark, or narrow it with --where";
        throw Error(fmt::format("{} needs about {} MB more memory and {} MB is free; {}", purpose,
                                grouped(bytes / megabyte), grouped(available / megabyte),
                                advice.empty() ? shrinkLog : advice));
    }
}

void returnFreeMemory() {
#ifdef __GLIBC__
    ::malloc_trim(0);
#endif
}

void takePages([[maybe_unused]] void* start, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_POPULATE_WRITE
    static const auto page = static_cast<std::size_t>(::sysconf(_SC_PAGESIZE));
    if (bytes < 8 * page)
        return;
    const std::size_t before = reinterpret_cast<std::uintptr_t>(start) % page;
    constexpr std::size_t each = 2 * megabyte;
    parallelFor((before + bytes + each - 1) / each, [&](std::size_t part) {
        // Each call keeps the other threads from mapping memory, so it must be short.
        const std::size_t end = std::min((part + 1) * each, before + bytes);
        for (std::size_t at = part * each; at < end; at += each / 16)
            ::madvise(static_cast<char*>(start) - before + at, std::min(each / 16, end - at), MADV_POPULATE_WRITE);
    });
#endif
}

void preferHugePages(void* start, std::size_t bytes) {
    if (bytes < 4 * megabyte || hostTakesFreeHugePages())
        return;
    const auto page = static_cast<std::size_t>(::sysconf(_SC_PAGESIZE));
    const std::size_t skipped = page - reinterpret_cast<std::uintptr_t>(start) % page;
    ::madvise(static_cast<char*>(start) + skipped, (bytes - skipped) / page * page, MADV_HUGEPAGE);
}

} // namespace tideline
