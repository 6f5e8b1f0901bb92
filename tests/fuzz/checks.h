#pragma once

#include "core/base/error.h"

#include <cstdlib>

namespace tideline {

inline void require(bool holds) {
    if (!holds)
        std::abort();
}

template <typename Parse>
void attempt(Parse parse) {
    try {
        parse();
    } catch (const Error&) { // the right answer to bad input; any other exception is a fault
    }
}

} // namespace tideline
