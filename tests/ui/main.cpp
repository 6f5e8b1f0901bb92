#include "tests/support/registry.h"

#include <QApplication>
#include <QSettings>
#include <QTemporaryDir>

int main(int count, char** arguments) {
    const QApplication application(count, arguments);
    QApplication::setOrganizationName("tideline");
    QApplication::setAttribute(Qt::AA_DontUseNativeDialogs);
    const QTemporaryDir settings;
    QSettings::setPath(QSettings::NativeFormat, QSettings::UserScope, settings.path());
    return tideline::test::runTests(count, arguments);
}
