#pragma once

#include "core/analysis/consumer/figure_selection.h"
#include "core/engine/watermark/watermark_trace.h"
#include "core/report/format/text_table.h"
#include "core/report/text/summary.h"
#include "core/report/text/waterfall_step.h"
#include "core/settings/notes.h"

#include <variant>

// A report apart from its format. All its strings are plain text; each format escapes them.
namespace tideline {

struct OptionComparison;
struct GapAnalysis;
struct SweepNarrator;
struct Replay;

/// A place for a picture, which the window's own views draw.
struct PictureSlot {
    enum class View : std::uint8_t {
        /// Lanes and clocks over the whole log.
        Overview,
        /// The lanes around the latest event.
        Moment,
        /// The same with what was sent and the repair channel, for the player.
        Frame,
        /// The lanes of one option of a comparison, low enough to be stacked.
        OptionLanes,
        Options,
        Waterfall,
        HeatMap,
        TradeOffs,
        Intervals,
        GapMetrics,
    };

    View view = View::Overview;
    /// For a reader who cannot see it.
    std::string description;
    Position position;
    /// Which of the scenario's pipelines it shows, if not the report's own.
    std::optional<std::size_t> pipeline;
    /// Its lane is brought into view.
    std::optional<KeyId> key;

    /// A lesson's stop, whose views, lanes and zoom it takes, and that stop's figure and key.
    std::optional<Stop> stop;
    std::optional<FigureSelection> selection;
    /// The stop of the question that it is the scene of.
    std::optional<Stop> question;
    /// The same moment under other settings. It is drawn in place of the pipeline's own, on that one's time axis.
    std::shared_ptr<const Replay> replay;
    Position positionInReplay;

    // What the other views draw.
    std::shared_ptr<const OptionComparison> comparison;
    std::shared_ptr<const SweepNarrator> sweep;
    std::shared_ptr<const GapAnalysis> gap;
    std::vector<WaterfallStep> steps;
};

struct ReportDocument {
    struct Heading {
        std::string text;
        bool startsPage = false;
        bool minor = false;
        /// HTML shows the rest of the report only on request.
        bool folds = false;
    };
    struct Paragraph {
        enum class Tone : std::uint8_t { Plain, Lead, Note, Alarm };
        std::string text;
        Tone tone = Tone::Plain;
    };
    struct Code {
        std::string text;
    };
    struct Picture {
        std::size_t slot = 0;
    };
    using Exhibit = std::variant<Paragraph, TextTable, Picture>;
    struct Step {
        std::string title;
        std::string caption;
        std::vector<Exhibit> exhibits;
        /// Where the player goes with it.
        Position position;
        /// Put to the reader before the rest is shown. It comes with `scene`, and `answer` is one of the `choices`.
        std::string predict;
        std::vector<Exhibit> scene;
        std::vector<std::string> choices;
        std::string answer;
    };
    /// Only HTML can step through them.
    using Steps = std::vector<Step>;
    /// The replay step by step, under each policy. Only HTML can play it.
    struct Player {
        struct Frame {
            std::string time;
            std::string caption;
            Picture picture;
        };
        struct Track {
            std::string name;
            /// As many in each track.
            std::vector<Frame> frames;
        };
        std::vector<Track> tracks;
        std::size_t firstTrack = 0;
    };
    /// A file that goes with the report, where the format can carry one.
    struct Attachment {
        std::string name;
        std::string description;
        std::string content;
    };
    using Block = std::variant<Heading, Paragraph, Code, Summary, TextTable, Picture, Steps, Player, Attachment>;

    /// "Scenario report".
    std::string kind;
    std::string title;
    std::vector<Block> blocks;
    std::vector<PictureSlot> pictures;

    void heading(std::string text) { blocks.emplace_back(Heading{std::move(text)}); }
    void subheading(std::string text) { blocks.emplace_back(Heading{.text = std::move(text), .minor = true}); }
    /// These leave out an empty text.
    void say(std::string text, Paragraph::Tone tone = Paragraph::Tone::Plain);
    void lead(std::string text) { say(std::move(text), Paragraph::Tone::Lead); }
    void note(std::string text) { say(std::move(text), Paragraph::Tone::Note); }
    /// Has it drawn, for a block to show.
    Picture picture(PictureSlot slot);
    void show(PictureSlot slot) { blocks.emplace_back(picture(std::move(slot))); }
    void show(const std::vector<Exhibit>& exhibits);
};

/// "… and 12 more rows"; empty for a whole table.
std::string omissionText(const TextTable& table);

/// For HTML and SVG, in content and in quoted attributes. Control characters, which XML forbids, are shown as escapes.
std::string markupEscaped(std::string_view text);

/// One file that needs no network, and reads without scripts. `pictures` holds two `<svg>` elements for each slot, a
/// wide one and one for a phone. `script` drives the player, and is left out where there is none.
std::string reportHtml(const ReportDocument& report, const std::vector<std::string>& pictures,
                       std::string_view styleSheet, std::string_view script = {});

/// Writes the Markdown to `path`, and its PNG `pictures` and attachments to a folder beside it, NAME-files.
/// Throws Error, and then leaves an earlier report and its files as they were.
void writeMarkdown(const ReportDocument& report, const std::vector<std::string>& pictures, const std::string& path);

} // namespace tideline
