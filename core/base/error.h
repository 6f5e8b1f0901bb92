#pragma once

#include <stdexcept>

namespace tideline {

/// A fault in the user's flags or input. The message is one line that says what to change.
class Error : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

} // namespace tideline
