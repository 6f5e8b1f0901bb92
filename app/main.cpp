#include "app/bus_errors.h"
#include "app/cli/command.h"
#include "core/base/progress.h"
#include "core/base/text.h"

#include <csignal>
#include <iostream>

namespace {

using namespace tideline::app;

constexpr int badInput = 2;
constexpr int interrupted = 130;

int fail(const char* message, int status) {
    std::cerr << "tideline: " << tideline::withControlsEscaped(message) << '\n';
    return status;
}

} // namespace

int main(int argc, char** argv) {
    // A file size limit should fail the write, as a full disk does, so that the half-written folder is removed.
    std::signal(SIGXFSZ, SIG_IGN);
    handleBusErrors();
    try {
        const std::optional<Request> request = parseFlags({argv + 1, argv + argc});
        const int status = request ? commands().at(request->command).run(*request) : 0;
        return std::cout.flush() ? status : fail("cannot write to standard output", badInput);
    } catch (const tideline::Cancelled&) {
        return fail("interrupted; nothing was written", interrupted);
    } catch (const std::bad_alloc&) {
        return fail("out of memory; narrow the log with --where, or use fewer windows", badInput);
    } catch (const std::exception& error) {
        return fail(error.what(), badInput);
    }
}
