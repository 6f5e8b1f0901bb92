#include "tests/support/registry.h"

int main(int count, char** arguments) {
    const QCoreApplication application(count, arguments);
    return tideline::test::runTests(count, arguments);
}
