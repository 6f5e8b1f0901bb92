#include "core/report/document/report_document.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/store/own_output.h"
#include "core/store/staging.h"

#include <fmt/format.h>
#include <zlib.h>

#include "core/base/protected_inputs.h"
#include <filesystem>
#include <fstream>
#include <map>

namespace tideline {
namespace {

namespace fs = std::filesystem;

std::string escaped(std::string_view written) {
    const std::string safe = withControlsEscaped(written, "\t\r\n");
    const std::string_view text = safe;
    std::string out;
    for (std::size_t i = 0; i < text.size(); ++i) {
        const char c = text[i];
        const bool startsList =
            (i == 0 && contains("-+=", {&c, 1})) ||
            (contains(".)", {&c, 1}) && allDigits(text.substr(0, i)) && text.substr(i + 1).starts_with(' '));
        const bool startsLink = text.substr(i).starts_with("://") || (c == '.' && text.substr(0, i).ends_with("www"));
        if (c == '<' || c == '>' || c == '&')
            out += markupEscaped({&c, 1});
        else if (c >= 0 && c < ' ')
            out += ' ';
        else if (startsList || startsLink || contains("\\`*_[]|~#$@", {&c, 1}))
            out += {'\\', c};
        else
            out += c;
    }
    return out;
}

std::string linkTarget(std::string_view path) {
    std::string out;
    for (const char c : path)
        out += absl::ascii_isalnum(c) || contains("-_./", {&c, 1})
                   ? std::string(1, c)
                   : fmt::format("%{:02X}", static_cast<unsigned char>(c));
    return out;
}

struct MarkdownWriter {
    std::string operator()(const ReportDocument::Heading& heading) const {
        return (heading.minor ? "### " : "## ") + escaped(heading.text) + "\n";
    }

    std::string operator()(const ReportDocument::Paragraph& paragraph) const {
        std::vector<std::string> lines = splitTrimmed(paragraph.text, '\n');
        std::erase(lines, "");
        const bool quoted = paragraph.tone == ReportDocument::Paragraph::Tone::Lead ||
                            paragraph.tone == ReportDocument::Paragraph::Tone::Alarm;
        for (std::string& line : lines)
            line = (quoted ? "> " : "") + escaped(line) + "\n";
        return absl::StrJoin(lines, quoted ? ">\n" : "\n");
    }

    std::string operator()(const ReportDocument::Code& code) const {
        std::string fence = "```";
        while (contains(code.text, fence))
            fence += '`';
        return fmt::format("{0}\n{1}\n{0}\n", fence, withControlsEscaped(code.text, "\t\n"));
    }

    std::string operator()(const Summary& facts) const {
        std::string text;
        for (const SummaryLine& line : facts)
            text += (line.label.empty() ? "  - " : "- **" + escaped(line.label) + ":** ") + escaped(line.text) + "\n";
        return text;
    }

    std::string operator()(const TextTable& table) const {
        const auto row = [](const std::vector<std::string>& cells) {
            std::string line = "|";
            for (const std::string& cell : cells)
                line += " " + escaped(cell) + " |";
            return line + "\n";
        };
        std::string text = row(table.header) + "|";
        for (std::size_t i = 0; i < table.header.size(); ++i)
            text += i < table.firstNumber ? "---|" : "--:|";
        text += "\n";
        for (const std::vector<std::string>& cells : table.rows)
            text += row(cells);
        return table.omitted == 0 ? text : text + "\n" + omissionText(table) + "\n";
    }

    std::string operator()(const ReportDocument::Picture& picture) const {
        return fmt::format("![{}]({})\n", escaped(report.pictures[picture.slot].description),
                           link(fmt::format("picture-{}.png", picture.slot + 1), pictures.at(picture.slot)));
    }

    std::string operator()(const ReportDocument::Steps& /*steps*/) const { return {}; }
    std::string operator()(const ReportDocument::Player& /*player*/) const { return {}; }

    std::string operator()(const ReportDocument::Attachment& file) const {
        return fmt::format("[{}]({}): {}\n", escaped(file.name), link(file.name, file.content),
                           escaped(file.description));
    }

    /// A file's name carries its checksum, so a new report never overwrites what an earlier one shows.
    std::string link(std::string name, std::string_view content) const {
        const auto checksum = crc32_z(0, reinterpret_cast<const Bytef*>(content.data()), content.size());
        name.insert(name.find('.'), fmt::format("-{:08x}", checksum));
        files[name] = content;
        return linkTarget(folder + "/" + name);
    }

    const ReportDocument& report;
    const std::vector<std::string>& pictures;
    std::string folder;
    std::map<std::string, std::string_view>& files;
};

std::string earlierText(const std::string& path) {
    std::error_code ignored;
    std::string text;
    if (fs::is_regular_file(path, ignored))
        std::getline(std::ifstream(path), text, '\0');
    return text;
}

/// "picture-1-0a1b2c3d.png", as opposed to a file that someone has added.
bool carriesChecksum(const std::string& name) {
    const std::string stem = name.substr(0, name.find('.'));
    return stem.size() > 9 && stem.find_last_not_of("0123456789abcdef") == stem.size() - 9 &&
           stem[stem.size() - 9] == '-';
}

} // namespace

void writeMarkdown(const ReportDocument& report, const std::vector<std::string>& pictures, const std::string& path) {
    const std::string folderName = fs::path(path).stem().string() + "-files";
    const fs::path folder = fs::path(path).parent_path() / folderName;
    std::map<std::string, std::string_view> files;
    std::string text = fmt::format("# {}\n\n{}\n", escaped(report.title), escaped(report.kind));
    for (const ReportDocument::Block& block : report.blocks)
        text += "\n" + std::visit(MarkdownWriter{report, pictures, folderName, files}, block);

    requireReplaceable(path);
    const std::string earlier = earlierText(path);
    std::error_code failure;
    std::vector<fs::path> made;
    if (fs::create_directory(folder, failure))
        made.push_back(folder);
    if (failure)
        throw Error("cannot write " + inQuotes(folder.string()) + ": " + lowered(failure.message()));
    try {
        for (const auto& [name, content] : files) {
            if (!fs::exists(folder / name, failure))
                made.insert(made.begin(), folder / name);
            replaceFile(folder / name, content);
        }
        replaceFile(path, withMarkdownMark(text));
    } catch (const Error&) {
        for (const fs::path& each : made)
            fs::remove(each, failure);
        throw;
    }
    // What only the replaced report showed must go, above all when this one is masked and that one was not.
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, failure)) {
        const std::string name = entry.path().filename();
        if (!files.contains(name) && carriesChecksum(name) && !ProtectedInputs::covers(entry.path(), InputKind::Data) &&
            contains(earlier, linkTarget((fs::path(folderName) / name).string())))
            fs::remove(entry.path(), failure);
    }
}

} // namespace tideline
