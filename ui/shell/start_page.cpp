#include "ui/shell/start_page.h"

#include "core/source/write/editing.h"
#include "ui/charts/chart_points.h"
#include "ui/charts/history_cards.h"
#include "ui/charts/step_chart.h"
#include "ui/shell/main_window.h"
#include "ui/shell/menus.h"
#include "ui/state/samples.h"
#include "ui/timeline/lanes_view.h"
#include "ui/timeline/scrubber.h"
#include "ui/widgets/qt_text.h"
#include "ui/widgets/theme.h"
#include "ui/widgets/widgets.h"

#include <QBoxLayout>
#include <QFileInfo>
#include <QPushButton>

namespace tideline::ui {
namespace {

/// Of the first sample.
constexpr std::uint32_t mergingEvent = 14;

struct Link {
    QString text;
    std::function<void()> follow;
};

QLayout* rowOfLinks(const std::vector<Link>& links, bool primary = false) {
    auto* row = new QHBoxLayout;
    for (const Link& link : links) {
        QPushButton* button = makeLinkButton(QString(link.text).replace("&", "&&"));
        button->setFlat(!primary);
        setStyleFlag(button, "primary", primary);
        QObject::connect(button, &QPushButton::clicked, button, link.follow);
        row->addWidget(button);
    }
    row->addStretch();
    return row;
}

Card* wayIn(const QString& title, const QString& text, const Link& first, const std::vector<Link>& others) {
    auto* card = new Card(title);
    card->body()->setContentsMargins(18, 12, 18, 10);
    card->body()->addWidget(makeParagraph(text, "words"), 1);
    card->body()->addSpacing(4);
    card->body()->addLayout(rowOfLinks({first}, true));
    card->body()->addLayout(rowOfLinks(others));
    return card;
}

} // namespace

StartPage::StartPage(MainWindow& window) : window_(window) {
    setObjectName("startPage");
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(32, 12, 32, 12);
    layout->setSpacing(10);
    layout->addWidget(makeLabel(tr("See why a published number changed"), "headline"));
    layout->addWidget(makeLabel(
        tr("Replay an event log through windows, watermarks and late events. Drop a log anywhere to begin."), "words"));
    layout->addWidget(makeReplay(), 1);
    layout->addLayout(makeWaysIn());
    std::vector<Link> recent;
    for (const QString& path : recentFiles().mid(0, 4))
        recent.push_back({qs(printable(QFileInfo(path).baseName().toStdString(), 24)),
                          [&window, path] { window.files().openPaths({path}); }});
    auto* bottom = new QHBoxLayout;
    bottom->addWidget(makeLabel(recent.empty() ? QString() : tr("Recent:"), "words"));
    bottom->addLayout(rowOfLinks(recent), 1);
    if (const Document& open = window.workspace().document; open.snapshot())
        bottom->addLayout(rowOfLinks(
            {{tr("Back to %1").arg(qs(printable(open.title().toStdString(), 40))), [this] { Q_EMIT backWanted(); }}}));
    layout->addLayout(bottom);
    connect(&window.workspace().document, &Document::snapshotChanged, this, [this] {
        if (destination_)
            Q_EMIT window_.workspace().pageWanted(*destination_, "changes");
    });
}

StartPage::~StartPage() {
    // The views refer to the workspace, so they go first.
    qDeleteAll(findChildren<QWidget*>(Qt::FindDirectChildrenOnly));
}

QWidget* StartPage::makeReplay() {
    auto* scrubber = new Scrubber(replay_);
    auto* grid = new QGridLayout;
    grid->setHorizontalSpacing(24);
    auto* lanes = new LanesView(replay_);
    lanes->hideSources();
    grid->addWidget(lanes, 0, 0, 4, 1);
    grid->addWidget(scrubber, 4, 0);
    grid->addWidget(makeLabel(tr("Sessions published for u1, under each policy"), "title"), 0, 1);
    grid->addLayout(makePolicyChart(Policy::Drop, tr("loses the late event")), 1, 1);
    grid->addLayout(makePolicyChart(Policy::Divert, tr("sets it aside to repair")), 2, 1);
    grid->addLayout(makePolicyChart(Policy::Restate, tr("corrects the number")), 3, 1);
    for (const int row : {1, 2, 3})
        grid->setRowStretch(row, 1);
    grid->setColumnStretch(0, 2);
    grid->setColumnStretch(1, 1);
    auto* card = new Card({});
    card->body()->addLayout(grid);

    // It rests on the merge, and then plays the events that lead up to it, until someone takes the scrubber.
    auto* timer = new QTimer(this);
    const auto goTo = [this, timer](std::uint32_t number) {
        replay_.showStop({.at = "#" + std::to_string(number), .lanes = {"u1", "u2"}, .zoom = {"09:28", "11:20"}});
        timer->start(number == mergingEvent ? 8000 : 1000);
    };
    connect(timer, &QTimer::timeout, this, [=, this] {
        if (!scrubber->hasFocus() && window_.workspace().animator.enabled())
            goTo(replay_.position().rows < mergingEvent ? replay_.position().rows + 1 : mergingEvent - 6);
    });
    connect(&replay_.document, &Document::scenarioChanged, this, [=, this] {
        replay_.document.show({.key = "u1"});
        goTo(mergingEvent);
    });
    replay_.document.open({samples().front()});
    return card;
}

QLayout* StartPage::makePolicyChart(Policy policy, const QString& promise) {
    StepChart* chart = makeSeekingChart(replay_, "policyChart", promise);
    QLabel* reading = makeLabel({});
    reading->setTextFormat(Qt::RichText);
    reading->setFixedWidth(9 * fontMetrics().height());
    const auto published = [this, policy]() -> const StepSeries& {
        return replay_.document.comparison()->policies[static_cast<std::size_t>(policy)].published;
    };
    const auto read = [=, this] {
        reading->setText(QString("<b>%1: %2</b><br>%3")
                             .arg(qs(capitalised(std::string(nameOf(policy)))),
                                  qs(amountText(published().at(replay_.position()))), promise));
    };
    connect(&replay_, &Workspace::positionChanged, reading, read);
    connect(&replay_.document, &Document::comparisonChanged, chart, [=, this] {
        const ReplaySnapshot& snapshot = *replay_.snapshot();
        chart->setContent({.curves = {{stepPoints(published(), snapshot), theme().of(policy)}}, .ticks = {0, 1, 2}},
                          snapshot);
        read();
    });
    auto* row = new QHBoxLayout;
    row->addWidget(chart, 1);
    row->addWidget(reading);
    return row;
}

QLayout* StartPage::makeWaysIn() {
    const auto open = [this](const Scenario& scenario, std::optional<Page> page = {}) {
        return [this, scenario, page] {
            if (!window_.files().confirmLeaving())
                return;
            destination_ = page;
            window_.workspace().document.open({withExportsOnDisk(scenario)});
        };
    };
    const auto choose = [this](Page page) {
        return [this, page] { destination_ = window_.files().chooseFiles() ? std::optional(page) : std::nullopt; };
    };
    const Scenario& payments = *std::ranges::find(samples(), "Yesterday's revenue changed", &Scenario::title);
    const Scenario& sales = *std::ranges::find(samples(), "Monday's revenue fell", &Scenario::title);
    auto* row = new QHBoxLayout;
    row->setSpacing(14);
    for (Card* card :
         {wayIn(tr("Learn or teach"),
                tr("Short lessons on watermarks, merging sessions and late events, to present or hand out."),
                {tr("Start the first lesson"), open(lessons().front())},
                {{tr("All lessons"), [this] { showLessonGallery(window_); }},
                 {tr("Type in your own events"), open(emptyScenario())}}),
          wayIn(tr("Answer a complaint"),
                tr("Bring the log and the report’s exports. Get the cause, the events behind it and a reply to send."),
                {tr("Choose the files…"), choose(Page::Explain)},
                {{tr("Try it: yesterday’s revenue changed"), open(payments, Page::Explain)},
                 {tr("or it fell"), open(sales, Page::Explain)}}),
          wayIn(tr("Settle a design"),
                tr("State how complete and how fast a figure must be. Get the delay and the grace that meet it."),
                {tr("Choose a log…"), choose(Page::Tune)},
                {{tr("Try it: how long to wait for payments"), open(payments, Page::Tune)}})})
        row->addWidget(card, 1);
    return row;
}

} // namespace tideline::ui
