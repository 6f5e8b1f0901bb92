#pragma once

#include "core/source/io/mapping_guard.h"

#include <csignal>

namespace tideline::app {

/// A log that shrinks while it is read then gives an Error. Any other SIGBUS still ends the program.
inline void handleBusErrors() {
    struct sigaction action {};
    action.sa_flags = SA_SIGINFO;
    action.sa_sigaction = [](int signal, siginfo_t* fault, void* /*context*/) {
        if (!recoverFromBusError(fault->si_addr)) {
            std::signal(signal, SIG_DFL);
            std::raise(signal);
        }
    };
    ::sigaction(SIGBUS, &action, nullptr);
}

} // namespace tideline::app
