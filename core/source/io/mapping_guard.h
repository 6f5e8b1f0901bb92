#pragma once

#include <cstddef>

namespace tideline {

/// For a program's handler of SIGBUS, which reading a mapped file beyond its end raises. If the address is in a guarded
/// mapping, that gives zeros from there on, so the reader gets as far as its next check, which reports the change.
bool recoverFromBusError(const void* faultAddress);

class MappingGuard {
public:
    MappingGuard(void* address, std::size_t size);
    MappingGuard(const MappingGuard&) = delete;
    MappingGuard& operator=(const MappingGuard&) = delete;
    ~MappingGuard();

    bool gaveZeros() const;

    struct Range;

private:
    Range* range_;
};

} // namespace tideline
