#pragma once

#include "core/base/error.h"

#include <string>

namespace tideline {

/// What `work` gives. An Error of its gets `context` and a colon in front, such as a flag or a file's name.
template <typename Work>
auto inContext(const std::string& context, Work work) {
    try {
        return work();
    } catch (const Error& error) {
        throw Error(context + ": " + error.what());
    }
}

} // namespace tideline
