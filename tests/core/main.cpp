#include "app/bus_errors.h"
#include "tests/support/registry.h"

int main(int count, char** arguments) {
    tideline::app::handleBusErrors();
    return tideline::test::runTests(count, arguments);
}
