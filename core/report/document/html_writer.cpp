#include "core/report/document/report_document.h"

#include "core/base/version.h"

#include <absl/strings/escaping.h>
#include <algorithm>
#include <array>
#include <fmt/format.h>
#include <openssl/evp.h>

namespace tideline {
namespace {

/// The page may run this one script, so that nothing in a log could ever run as another.
std::string scriptPolicy(std::string_view script) {
    std::string digest(32, '\0');
    EVP_Digest(script.data(), script.size(), reinterpret_cast<unsigned char*>(digest.data()), nullptr, EVP_sha256(),
               nullptr);
    return "; script-src 'sha256-" + absl::Base64Escape(digest) + "'";
}

struct HtmlWriter {
    std::string operator()(const ReportDocument::Heading& heading) {
        if (heading.folds) {
            ending = "</details>\n";
            return "<details class=\"rest\"><summary>" + markupEscaped(heading.text) + "</summary>\n";
        }
        return fmt::format("<h{0}{1}>{2}</h{0}>\n", heading.minor ? 3 : 2, heading.startsPage ? " class=\"page\"" : "",
                           markupEscaped(heading.text));
    }

    std::string operator()(const ReportDocument::Paragraph& paragraph) const {
        constexpr std::array classes{"", " class=\"lead\"", " class=\"note\"", " class=\"lead alarm\""};
        return fmt::format("<p{}>{}</p>\n", classes.at(static_cast<std::size_t>(paragraph.tone)),
                           markupEscaped(paragraph.text));
    }

    std::string operator()(const ReportDocument::Code& code) const {
        return "<pre>" + markupEscaped(code.text) + "</pre>\n";
    }

    std::string operator()(const Summary& facts) const {
        std::string html = "<dl>\n";
        for (const SummaryLine& line : facts) {
            html += line.label.empty() ? "" : "<dt>" + markupEscaped(line.label) + "</dt>";
            html += "<dd>" + markupEscaped(line.text) + "</dd>\n";
        }
        return html + "</dl>\n";
    }

    std::string operator()(const TextTable& table) const {
        const auto row = [&table](const std::vector<std::string>& cells, const char* tag) {
            std::string html = "<tr>";
            for (std::size_t i = 0; i < cells.size(); ++i)
                html += fmt::format("<{0}{1}>{2}</{0}>", tag, i >= table.firstNumber ? " class=\"n\"" : "",
                                    markupEscaped(cells[i]));
            return html + "</tr>\n";
        };
        std::string html = "<div class=\"table\"><table><thead>" + row(table.header, "th") + "</thead><tbody>\n";
        for (const std::vector<std::string>& cells : table.rows)
            html += row(cells, "td");
        html += "</tbody></table></div>\n";
        return table.omitted == 0
                   ? html
                   : html +
                         (*this)(ReportDocument::Paragraph{omissionText(table), ReportDocument::Paragraph::Tone::Note});
    }

    std::string operator()(const ReportDocument::Picture& picture) const {
        return fmt::format("<figure role=\"img\" aria-label=\"{}\">{}</figure>\n",
                           markupEscaped(report.pictures[picture.slot].description), pictures.at(picture.slot));
    }

    /// The address names the step, so links and the browser's Back work, also where scripts are blocked.
    std::string operator()(const ReportDocument::Steps& steps) const {
        constexpr std::size_t linksEachWay = 7;
        std::string html = "<div class=\"steps\">\n";
        for (std::size_t i = 0; i < steps.size(); ++i) {
            const auto link = [&](std::size_t to, const std::string& text, const char* kind) {
                return fmt::format("<a class=\"{}\"{}>{}</a>", kind,
                                   to < steps.size() ? fmt::format(" href=\"#stop-{}\"", to + 1) : "", text);
            };
            std::string links;
            for (std::size_t to = i - std::min(i, linksEachWay); to < std::min(steps.size(), i + linksEachWay + 1);
                 ++to)
                links += link(to, std::to_string(to + 1), to == i ? "here" : "stop");
            html += fmt::format(
                "<section id=\"stop-{}\" data-rows=\"{}\"><nav aria-label=\"Stops\">{}<span>{}{}</span></nav>\n"
                "<h3>{}. {}</h3>\n{}</section>\n",
                i + 1, steps[i].position.rows, links, link(i - 1, "←<i> Back</i>", "back"),
                link(i + 1, "Next →", "next"), i + 1, markupEscaped(steps[i].title), contentOf(steps[i], i + 1));
        }
        return html + "</div>\n";
    }

    /// Every frame is in the page, and the script only swaps them. Without it the last one shows, and the steps as a
    /// list.
    std::string operator()(const ReportDocument::Player& player) const {
        const auto frameOf = [this](const ReportDocument::Player::Frame& frame) {
            return fmt::format("<p class=\"caption\"><time>{}</time> {}</p>{}", markupEscaped(frame.time),
                               markupEscaped(frame.caption), (*this)(frame.picture));
        };
        const ReportDocument::Player::Track& first = player.tracks[player.firstTrack];
        std::string policies;
        std::string frames;
        std::string texts;
        for (const ReportDocument::Player::Track& track : player.tracks) {
            const auto number = &track - player.tracks.data();
            policies += fmt::format("<label><input type=\"radio\" name=\"policy\" value=\"{}\"{}> {}</label>", number,
                                    &track == &first ? " checked" : "", markupEscaped(track.name));
            texts += fmt::format("<ol{}>\n", &track == &first ? "" : " hidden");
            for (const ReportDocument::Player::Frame& frame : track.frames) {
                if (&frame != &first.frames.back())
                    frames += fmt::format("<template data-track=\"{}\">{}</template>\n", number, frameOf(frame));
                texts += fmt::format("<li data-rows=\"{}\"><time>{}</time> {}</li>\n",
                                     report.pictures[frame.picture.slot].position.rows, markupEscaped(frame.time),
                                     markupEscaped(frame.caption));
            }
            texts += "</ol>";
        }
        return fmt::format(
            "<div id=\"player\">\n<form hidden><button type=\"button\" name=\"play\">Play</button>"
            "<button type=\"button\" name=\"back\">‹ Step</button><button type=\"button\" name=\"forward\">Step "
            "›</button>"
            "<input type=\"range\" name=\"position\" min=\"0\" max=\"{}\" value=\"0\" aria-label=\"Step of the "
            "replay\">"
            "<fieldset aria-label=\"Policy for late events\">{}</fieldset></form>\n"
            "<div id=\"frame\" data-track=\"{}\" aria-live=\"polite\">{}</div>\n{}"
            "<details><summary>Every step as text</summary>{}</details>\n</div>\n",
            first.frames.size() - 1, policies, player.firstTrack, frameOf(first.frames.back()), frames, texts);
    }

    std::string operator()(const ReportDocument::Attachment& file) const {
        return fmt::format("<p class=\"note\"><a download=\"{0}\" "
                           "href=\"data:application/octet-stream;base64,{1}\">{0}</a>: {2}</p>\n",
                           markupEscaped(file.name), absl::Base64Escape(file.content), markupEscaped(file.description));
    }

    std::string markupOf(const std::vector<ReportDocument::Exhibit>& exhibits) const {
        std::string html;
        for (const ReportDocument::Exhibit& exhibit : exhibits)
            html += std::visit(*this, exhibit);
        return html;
    }

    /// The style sheet shows the answer in place of the scene once a radio button is checked.
    std::string contentOf(const ReportDocument::Step& step, std::size_t number) const {
        const auto shown = [&](const char* verdicts) {
            return fmt::format("<p class=\"caption\">{}{}</p>\n{}", verdicts, markupEscaped(step.caption),
                               markupOf(step.exhibits));
        };
        if (step.predict.empty())
            return shown("");
        std::string choices;
        for (const std::string& choice :
             step.choices.empty() ? std::vector<std::string>{"Show the answer"} : step.choices) {
            const char* kind = step.choices.empty() || step.answer.empty() ? "open"
                               : choice == step.answer                     ? "right"
                                                                           : "wrong";
            choices += fmt::format(
                "<input type=\"radio\" name=\"q{0}\" id=\"q{0}-{1}\" class=\"{2}\"><label for=\"q{0}-{1}\">{3}</label>",
                number, choices.size(), kind, markupEscaped(choice));
        }
        return fmt::format("<p class=\"predict\"><b>Predict:</b> {}</p>\n{}\n<div class=\"scene\">{}</div>\n"
                           "<div class=\"answer\" aria-live=\"polite\">{}</div>\n",
                           markupEscaped(step.predict), choices, markupOf(step.scene),
                           shown("<b class=\"right\">Right. </b><b class=\"wrong\">Not quite. </b>"));
    }

    const ReportDocument& report;
    const std::vector<std::string>& pictures;
    /// Closes what a heading has opened.
    std::string ending;
};

} // namespace

std::string reportHtml(const ReportDocument& report, const std::vector<std::string>& pictures,
                       std::string_view styleSheet, std::string_view script) {
    const bool plays = std::ranges::any_of(report.blocks, [](const ReportDocument::Block& block) {
        return std::holds_alternative<ReportDocument::Player>(block);
    });
    std::string html = fmt::format("<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
                                   "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                                   "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
                                   "style-src 'unsafe-inline'; img-src data:{3}\">\n"
                                   "<title>{1} – {0}</title>\n<style>\n{2}</style>\n</head>\n<body>\n<main>\n<p "
                                   "class=\"kind\">{0}</p>\n<h1>{1}</h1>\n",
                                   markupEscaped(report.kind), markupEscaped(report.title), styleSheet,
                                   plays ? scriptPolicy(script) : "");
    HtmlWriter writer{report, pictures};
    for (const ReportDocument::Block& block : report.blocks)
        html += std::visit(writer, block);
    return html + writer.ending +
           fmt::format("<footer>Made with Tideline {}</footer>\n</main>\n{}</body>\n</html>\n", version(),
                       plays ? "<script>" + std::string(script) + "</script>\n" : "");
}

} // namespace tideline
