#include "core/base/version.h"

namespace tideline {

std::string_view version() {
    return TIDELINE_VERSION;
}

} // namespace tideline
