#include "core/store/scenario_file.h"
#include "ui/window/main_window.h"

#include <QApplication>
#include <QElapsedTimer>

#include <algorithm>
#include <iostream>
#include <random>

using namespace tideline;

namespace {

/// Jumps to seeded moments and times each until the whole window has painted.
void timeFrames(ui::MainWindow& window, const char* label) {
    ui::Workspace& workspace = window.workspace();
    const Span arrivals = workspace.study()->arrivals;
    std::mt19937 random(1);
    std::vector<double> millis;
    for (int frame = 0; frame < 200; ++frame) {
        QElapsedTimer timer;
        timer.start();
        workspace.playhead.seek(arrivals.start + arrivals.length() / 10'000 * static_cast<int>(random() % 10'000));
        QApplication::processEvents();
        millis.push_back(static_cast<double>(timer.nsecsElapsed()) / 1e6);
    }
    std::ranges::sort(millis);
    std::cout << label << ": median " << qRound(millis[99]) << " ms, p99 " << qRound(millis[197]) << " ms\n";
}

int measure(const std::string& path) {
    ui::MainWindow window;
    window.setWindowState({});
    window.resize(1600, 1000);
    window.show();
    ui::Document& document = window.workspace().document;
    QElapsedTimer timer;
    timer.start();
    document.open({loadScenario(path)});
    while (document.jobs().busy())
        QApplication::processEvents(QEventLoop::WaitForMoreEvents);
    if (!document.study())
        return 2;
    std::cout << "open: " << timer.elapsed() << " ms\n";
    while (!document.inspection())
        QApplication::processEvents(QEventLoop::WaitForMoreEvents);
    timeFrames(window, "as opened");
    window.workspace().viewport.fit();
    timeFrames(window, "whole log");
    return 0;
}

} // namespace

int main(int count, char** arguments) {
    const QApplication application(count, arguments);
    try {
        return measure(count == 2 ? arguments[1] : "give one scenario file");
    } catch (const std::exception& error) {
        std::cerr << error.what() << '\n';
        return 2;
    }
}
