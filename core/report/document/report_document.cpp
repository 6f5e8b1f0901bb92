#include "core/report/document/report_document.h"

#include "core/base/text.h"

namespace tideline {

void ReportDocument::say(std::string text, Paragraph::Tone tone) {
    if (!text.empty())
        blocks.emplace_back(Paragraph{std::move(text), tone});
}

ReportDocument::Picture ReportDocument::picture(PictureSlot slot) {
    pictures.push_back(std::move(slot));
    return {pictures.size() - 1};
}

void ReportDocument::show(const std::vector<Exhibit>& exhibits) {
    for (const Exhibit& exhibit : exhibits)
        std::visit([this](const auto& block) { blocks.emplace_back(block); }, exhibit);
}

std::string omissionText(const TextTable& table) {
    return table.omitted == 0 ? "" : "… and " + counted(table.omitted, "more row") + ".";
}

std::string markupEscaped(std::string_view text) {
    std::string escaped;
    for (const char c : withControlsEscaped(text, " \t\r\n")) {
        switch (c) {
        case '&': escaped += "&amp;"; break;
        case '<': escaped += "&lt;"; break;
        case '>': escaped += "&gt;"; break;
        case '"': escaped += "&quot;"; break;
        default: escaped += c;
        }
    }
    return escaped;
}

} // namespace tideline
