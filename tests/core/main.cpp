#include "tests/support/registry.h"

int main(int count, char** arguments) {
    return tideline::test::runTests(count, arguments);
}
