#pragma once

#include <cstdint>
#include <memory>

namespace tideline::ui {

/// Trimming the heap holds up every thread that allocates, so it is only for what grows with the whole log.
enum class TrimHeap : std::uint8_t { No, Yes };

void releaseAsync(std::shared_ptr<const void> object, TrimHeap trim);

/// The same object, destroyed on another thread than the one that lets go of it last. Giving back the results of a
/// long log takes longer than the GUI thread may block.
template <typename T>
std::shared_ptr<T> withAsyncDeleter(std::shared_ptr<T> object, TrimHeap trim = TrimHeap::No) {
    T* pointer = object.get();
    return {pointer, [trim, owner = std::move(object)](T*) mutable { releaseAsync(std::move(owner), trim); }};
}

} // namespace tideline::ui
