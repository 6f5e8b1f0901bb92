#include "app/bus_errors.h"
#include "core/base/version.h"
#include "core/shard/worker/stages.h"

#include <csignal>
#include <iostream>
#include <string_view>

int main(int argc, char** argv) {
    const std::string_view stage = argc == 2 ? argv[1] : "";
    if (stage == "--version") {
        std::cout << "tideline-worker " << tideline::version() << '\n';
        return 0;
    }
    // When Spark abandons a task, the write should fail, so that the scratch folder is removed.
    std::signal(SIGPIPE, SIG_IGN);
    tideline::app::handleBusErrors();
    std::ios::sync_with_stdio(false);
    std::cin.tie(nullptr);
    try {
        tideline::stages::run(stage, std::cin, std::cout);
        return std::cout.flush() ? 0 : 1;
    } catch (const std::exception& error) {
        std::cerr << "tideline-worker: " << error.what() << '\n';
        return 1;
    }
}
