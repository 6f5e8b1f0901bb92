#include "tests/support/registry.h"

#include <QFileInfo>

#include <map>
#include <memory>

namespace tideline::test {
namespace {

std::map<QString, QObject* (*)()>& tests() {
    static std::map<QString, QObject* (*)()> all;
    return all;
}

} // namespace

bool registerTest(const char* file, QObject* (*make)()) noexcept {
    return tests().emplace(QFileInfo(file).baseName(), make).second;
}

int runTests(int count, char** arguments) {
    int failures = 0;
    int ran = 0;
    for (const auto& [name, make] : tests()) {
        if (count > 1 && name != arguments[1])
            continue;
        const std::unique_ptr<QObject> test(make());
        failures += count > 1 ? QTest::qExec(test.get(), count - 1, arguments + 1) : QTest::qExec(test.get());
        ++ran;
    }
    return failures > 0 || ran == 0 ? 1 : 0;
}

} // namespace tideline::test
