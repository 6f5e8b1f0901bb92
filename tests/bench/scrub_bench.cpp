// Times the real window on one scenario: frames, a changed setting, explanations, stalls and memory.
#include "core/base/error.h"
#include "core/store/scenario_file.h"
#include "ui/charts/waterfall.h"
#include "ui/pages/explain_page.h"
#include "ui/shell/main_window.h"

#include <QApplication>
#include <QElapsedTimer>
#include <QFile>
#include <QThread>

#include <algorithm>
#include <ctime>
#include <iostream>
#include <random>

using namespace tideline;
using namespace std::chrono_literals;

namespace {

double millisOf(const QElapsedTimer& timer) {
    return static_cast<double>(timer.nsecsElapsed()) / 1e6;
}

/// This thread's own time, which other programs on the machine cannot add to.
double cpuMillis() {
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return static_cast<double>(time.tv_sec) * 1e3 + static_cast<double>(time.tv_nsec) / 1e6;
}

/// Says where a frame's time goes.
class TimedApplication : public QApplication {
public:
    using QApplication::QApplication;

    bool notify(QObject* receiver, QEvent* event) override {
        if (event->type() != QEvent::Paint)
            return QApplication::notify(receiver, event);
        const double start = cpuMillis();
        const bool handled = QApplication::notify(receiver, event);
        const bool viewport = receiver->objectName() == "qt_scrollarea_viewport";
        painting[(viewport ? receiver->parent() : receiver)->metaObject()->className()] += cpuMillis() - start;
        return handled;
    }

    static inline std::map<std::string, double> painting;
};

/// What the process holds now that no file backs, so without the mapped log.
qint64 residentBytes() {
    QFile status("/proc/self/status");
    const QByteArray text = status.open(QIODevice::ReadOnly) ? status.readAll() : QByteArray();
    return text.mid(text.indexOf("RssAnon:") + 8).simplified().split(' ').front().toLongLong() * 1024;
}

class Bench {
public:
    Bench() {
        window_.setWindowState({});
        window_.resize(1600, 1000);
        window_.show();
        QApplication::processEvents();
    }

    bool open(const std::string& path) {
        const Scenario scenario = loadScenario(path);
        QElapsedTimer timer;
        timer.start();
        document_.open({scenario});
        waitForFirstPicture();
        std::cout << "open, the first picture: " << qRound(millisOf(timer)) << " ms\n";
        untilShown([] {});
        std::cout << "open: " << qRound(millisOf(timer)) << " ms\n";
        if (!document_.snapshot())
            return false;
        waitFor([this] { return document_.inspection() != nullptr; });
        reportMemory("after opening");
        return true;
    }

    /// Jumps to seeded moments and times each until the whole window has painted.
    void timeFrames(const char* label) {
        constexpr int frames = 200;
        std::vector<double> millis;
        std::map<std::string, double>& parts = TimedApplication::painting;
        parts.clear();
        for (int frame = 0; frame < frames; ++frame) {
            QElapsedTimer timer;
            timer.start();
            const double start = cpuMillis();
            workspace_.playhead.seek(anyMoment());
            parts["looking up"] += cpuMillis() - start;
            QApplication::processEvents();
            millis.push_back(millisOf(timer));
            parts["ALL"] += cpuMillis() - start;
        }
        report(std::string("frame, ") + label, millis);
        std::cout << "    mean CPU ms:";
        for (const auto& [part, total] : parts) {
            if (total / frames >= 0.4)
                std::cout << " " << part.substr(part.rfind(':') + 1) << " " << qRound(10 * total / frames) / 10.0;
        }
        std::cout << '\n';
    }

    void timeZooms() {
        ui::Viewport& viewport = workspace_.viewport;
        timeFrames("the overview");
        workspace_.layout.showExactly({View::Lanes, View::Sent, View::Consumers});
        QApplication::processEvents();
        timeFrames("the lanes as opened");
        viewport.fit();
        timeFrames("whole log");
        for (const char* label : {"1/10 of it", "1/100", "1/1000"}) {
            viewport.zoom(0.1, viewport.span().start);
            timeFrames(label);
        }
        viewport.fit();
        workspace_.layout.showExactly({View::Clocks, View::Sent, View::Repair});
        timeFrames("the two clocks, whole log");
        viewport.fit();
    }

    void timeSetting() {
        std::vector<double> millis;
        std::vector<double> keysInView;
        std::vector<double> allCharts;
        workspace_.layout.showExactly({View::Lanes, View::Missing, View::Sent});
        workspace_.playhead.seek(anyMoment(), ui::PlayheadMove::Jump);
        waitForPaint();
        for (int change = 0; change < 5; ++change) {
            PipelineSettings pipeline = document_.pipeline();
            pipeline.delay += 1s;
            QElapsedTimer timer;
            timer.start();
            document_.edit(document_.scenario().source, pipeline);
            waitForFirstPicture();
            keysInView.push_back(millisOf(timer));
            waitFor([&] { return document_.snapshot()->pipeline.delay == pipeline.delay; });
            waitForPaint();
            millis.push_back(millisOf(timer));
            untilShown([] {});
            allCharts.push_back(millisOf(timer));
            waitFor([this] { return document_.inspection() != nullptr; });
        }
        report("a changed delay, the keys in view", keysInView);
        report("a changed delay", millis);
        report("a changed delay, with the other policies", allCharts);
        reportMemory("after changing it");
    }

    /// What a figure's first questions work out serves those that follow.
    void timeFirstQuestions() {
        showLastFigure();
        timeQuestions("the first question", 1min, 1);
        timeQuestions("first to the settled answer", endless, 1, "settled");
        timeQuestions("later, to the end", endless, 3);
    }

    void timeExplaining() {
        timeQuestions("the first question", 1min, 1);
        timeQuestions("all keys, 5 min apart", 5min);
        timeQuestions("all keys, 1 h apart", 1h);
        showLastFigure();
        waitFor([this] { return !explainer().busy(); });
        timeQuestions("the last figure, all keys, 5 min apart", 5min);
        timeQuestions("the last figure, all keys, 1 h apart", 1h);
        reportMemory("after explaining");
        timeQuestions("the last figure, all keys, to the end", endless);
        reportMemory("after explaining to the end");
        timeQuestions("the last figure, all keys, first to the settled answer", endless, 1, "settled");
        const ui::ReplaySnapshot& snapshot = *document_.snapshot();
        untilShown([&] {
            document_.show({.key = std::string(snapshot.log.keys.text(snapshot.navigation.keyOrder.front()))});
        });
        waitFor([this] { return !explainer().busy(); });
        timeQuestions("one key, 12 h apart", 12h);
        reportMemory("after explaining to the settled answer");
    }

private:
    ui::ExplainController& explainer() { return window_.findChild<ui::ExplainPage*>()->controller(); }

    void showLastFigure() {
        untilShown([this] { document_.show({.figure = document_.pipeline().figures.back().name}); });
    }

    std::vector<std::string> amountsShown() const {
        std::vector<std::string> amounts;
        for (const WaterfallStep& step : window_.findChild<ui::Waterfall*>()->steps()) {
            if (step.from != step.to)
                amounts.push_back(step.amount);
        }
        return amounts;
    }

    /// Until the waterfall has painted, and until the whole answer has.
    std::pair<double, double> timeQuestion(Duration apart, const QString& last) {
        ui::ExplainController& controller = explainer();
        const Instant from = anyMoment();
        const ui::ExplainInput asked{QString::fromStdString(isoTime(from)),
                                     apart == endless ? last : QString::fromStdString(isoTime(from + apart))};
        bool found = false;
        const QObject listener;
        QObject::connect(&controller, &ui::ExplainController::amountsFound, &listener, [&found] { found = true; });
        QElapsedTimer timer;
        timer.start();
        controller.ask(asked);
        Q_EMIT workspace_.pageWanted(Page::Explain, "changes");
        waitFor([&] { return found || !controller.busy(); });
        waitForPaint();
        const double amounts = millisOf(timer);
        const std::vector<std::string> first = amountsShown();
        untilShown([&] { waitFor([&controller] { return !controller.busy(); }); });
        if (controller.asked() != asked || !controller.result() || first != amountsShown())
            throw Error("the question was not answered as it was asked, or its amounts changed");
        return {amounts, millisOf(timer)};
    }

    void timeQuestions(const char* label, Duration apart, std::size_t count = 15, const char* last = "end") {
        std::vector<double> amounts(count);
        std::vector<double> whole(count);
        for (std::size_t i = 0; i < count; ++i)
            std::tie(amounts[i], whole[i]) = timeQuestion(apart, last);
        report(std::string("the amounts, ") + label, amounts);
        report(std::string("explain, ") + label, whole);
    }

    Instant anyMoment() {
        const Span arrivals = document_.snapshot()->arrivals;
        return arrivals.start + arrivals.length() / 10'000 * static_cast<int>(random_() % 10'000);
    }

    /// Runs the event loop, noting its longest turn and the most memory in use.
    void waitFor(const std::function<bool()>& done) {
        for (int turn = 0; !done(); ++turn) {
            QThread::usleep(500);
            QElapsedTimer timer;
            timer.start();
            QApplication::processEvents();
            longestStall_ = std::max(longestStall_, millisOf(timer));
            if (turn % 20 == 0)
                peakBytes_ = std::max(peakBytes_, residentBytes());
        }
    }

    void waitForFirstPicture() {
        waitFor([this, before = document_.snapshot()] {
            return document_.preview() || document_.snapshot() != before || !document_.jobs().busy();
        });
        waitForPaint();
    }

    void waitForPaint() {
        waitFor([turns = 0]() mutable { return turns++ == 2; });
    }

    double untilShown(const std::function<void()>& change) {
        QElapsedTimer timer;
        timer.start();
        change();
        waitFor([this] { return !document_.jobs().busy(); });
        waitForPaint();
        return millisOf(timer);
    }

    void report(const std::string& label, std::vector<double> millis) {
        std::ranges::sort(millis);
        std::cout << label << ": median " << qRound(millis[millis.size() / 2]) << " ms, p99 "
                  << qRound(millis[(millis.size() * 99 - 1) / 100]) << " ms" << std::endl;
    }

    void reportMemory(const char* when) {
        const qint64 events = std::max<qint64>(document_.snapshot()->log.size(), 1);
        std::cout << when << ": " << residentBytes() / events << " bytes an event, at the peak "
                  << std::exchange(peakBytes_, 0) / events << "; the GUI thread's longest turn "
                  << qRound(std::exchange(longestStall_, 0)) << " ms" << std::endl;
    }

    ui::MainWindow window_;
    ui::Workspace& workspace_ = window_.workspace();
    ui::Document& document_ = workspace_.document;
    std::mt19937 random_{1};
    double longestStall_ = 0;
    qint64 peakBytes_ = 0;
};

int measure(const QStringList& arguments) {
    if (arguments.size() < 2)
        throw Error("usage: scrub_bench SCENARIO [frames] [setting] [explain], or SCENARIO first");
    Bench bench;
    if (!bench.open(arguments[1].toStdString()))
        return 2;
    const auto wanted = [&arguments](const char* part) { return arguments.size() == 2 || arguments.contains(part); };
    if (wanted("frames"))
        bench.timeZooms();
    if (wanted("setting"))
        bench.timeSetting();
    if (wanted("explain"))
        bench.timeExplaining();
    if (arguments.contains("first"))
        bench.timeFirstQuestions();
    return 0;
}

} // namespace

int main(int count, char** arguments) {
    const TimedApplication application(count, arguments);
    try {
        return measure(QApplication::arguments());
    } catch (const std::exception& error) {
        std::cerr << error.what() << '\n';
        return 2;
    }
}
