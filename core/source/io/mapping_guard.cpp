#include "core/source/io/mapping_guard.h"

#include <atomic>
#include <mutex>
#include <sys/mman.h>
#include <unistd.h>

namespace tideline {

/// A signal handler can take no lock, so ranges are reused and never freed.
struct MappingGuard::Range {
    std::atomic<char*> begin = nullptr;
    std::atomic<std::size_t> size = 0;
    std::atomic<bool> gaveZeros = false;
    Range* next = nullptr;
};

namespace {

std::atomic<MappingGuard::Range*> firstRange = nullptr;
std::size_t pageBytes = 0;

MappingGuard::Range* claimRange(char* begin, std::size_t size) {
    static std::mutex mutex;
    const std::scoped_lock lock(mutex);
    if (!firstRange)
        pageBytes = static_cast<std::size_t>(::sysconf(_SC_PAGESIZE));
    MappingGuard::Range* range = firstRange;
    while (range && range->begin)
        range = range->next;
    if (!range)
        firstRange = range = new MappingGuard::Range{.next = firstRange};
    range->gaveZeros = false;
    range->size = size;
    range->begin = begin;
    return range;
}

} // namespace

bool recoverFromBusError(const void* faultAddress) {
    const char* address = static_cast<const char*>(faultAddress);
    for (MappingGuard::Range* range = firstRange; range; range = range->next) {
        char* begin = range->begin;
        if (!begin || address < begin || address >= begin + range->size)
            continue;
        const std::size_t kept = static_cast<std::size_t>(address - begin) / pageBytes * pageBytes;
        range->gaveZeros = true;
        return ::mmap(begin + kept, range->size - kept, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) !=
               MAP_FAILED;
    }
    return false;
}

MappingGuard::MappingGuard(void* address, std::size_t size) : range_(claimRange(static_cast<char*>(address), size)) {}

MappingGuard::~MappingGuard() {
    range_->begin = nullptr;
}

bool MappingGuard::gaveZeros() const {
    return range_->gaveZeros;
}

} // namespace tideline
