#include "core/source/io/input.h"

#include "core/base/error_context.h"
#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/source/io/compression.h"
#include "core/source/io/encoding.h"
#include "core/source/io/workbook.h"

#include <openssl/sha.h>

#include "core/source/io/folders.h"
#include <absl/strings/str_replace.h>
#include <algorithm>
#include <fmt/ranges.h>
#include <mutex>
#include <unistd.h>

namespace tideline {
namespace {

std::string sha256Of(const Bytes& bytes) {
    std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
    SHA256(reinterpret_cast<const unsigned char*>(bytes.view().data()), bytes.view().size(), digest.data());
    bytes.verifyUnchanged();
    return fmt::format("{:02x}", fmt::join(digest, ""));
}

/// Nothing needs it before the results are written, so it gives way to other threads and fills the time that they
/// leave.
std::string sha256InSpareTime(const Bytes& bytes) {
    [[maybe_unused]] const int niceness = ::nice(10); // of this thread alone
    return sha256Of(bytes);
}

/// Standard input can be read only once, but the desktop app reads its log again when a source setting changes.
Bytes standardInput(const Progress& progress) {
    static std::mutex mutex;
    static std::optional<Bytes> kept;
    const std::scoped_lock lock(mutex);
    if (!kept) {
        const Progress uninterrupted;
        kept = Bytes::of(File(::dup(STDIN_FILENO), "standard input"), uninterrupted);
    }
    progress.report("Receiving", 1, 1);
    return *kept;
}

Bytes csvOf(const Sheet& sheet) {
    std::size_t width = 0;
    for (const std::vector<std::string>& row : sheet.rows)
        width = std::max(width, row.size());
    if (width * static_cast<std::size_t>(std::ranges::count(sheet.rows, false, &std::vector<std::string>::empty)) >
        limits::workbookCells)
        throw Error("the sheet " + inQuotes(sheet.name) +
                    " spans more cells than the limit for a workbook; save it as CSV");
    SpillBuffer csv(sheet.name);
    for (const std::vector<std::string>& row : sheet.rows) {
        for (std::size_t i = 0; i < row.size(); ++i) {
            csv.append(i == 0 ? "" : ",");
            const bool plain = row[i].find_first_of(",\"\r\n") == std::string::npos && trimmed(row[i]) == row[i];
            csv.append(plain ? row[i] : '"' + absl::StrReplaceAll(row[i], {{"\"", "\"\""}}) + '"');
        }
        csv.append(std::string(row.empty() ? 0 : width - row.size(), ',') + '\n');
    }
    return csv.finish();
}

std::vector<InputText> sheetsOf(InputText file, std::string_view workbook, const std::string& chosen,
                                const Progress& progress) {
    std::vector<InputText> texts;
    std::vector<std::string> names;
    for (const Sheet& sheet : readWorkbook(workbook, progress, CellDetail::Stored)) {
        names.push_back(sheet.name);
        if (chosen.empty() ? sheet.rows.empty() : lowered(sheet.name) != lowered(chosen))
            continue;
        file.sheet = sheet.name.empty() ? "Sheet" : sheet.name;
        file.text = csvOf(sheet);
        texts.push_back(file);
    }
    if (texts.empty() && !chosen.empty())
        throw Error("--sheet: there is no visible sheet " + inQuotes(chosen) +
                    "; the sheets are: " + listed(names, 20));
    if (texts.empty())
        throw Error("its visible sheets are empty");
    return texts;
}

std::vector<InputText> textsOf(const std::string& name, Bytes bytes, const SourceSettings& source,
                               const Progress& progress) {
    InputText file;
    file.name = name;
    file.storedBytes = bytes.view().size();
    const bool worthAThread = file.storedBytes > (std::size_t{8} << 20U);
    file.sha256 = worthAThread ? std::async(std::launch::async, sha256InSpareTime, bytes)
                               : std::async(std::launch::deferred, sha256Of, bytes);
    bytes = unpacked(bytes, name, file.wrappers, progress);
    if (isWorkbook(bytes.view())) {
        return inContext(inQuotes(name), [&] { return sheetsOf(file, bytes.view(), source.sheet, progress); });
    }
    file.fromParquet = isParquet(bytes.view());
    if (file.fromParquet) {
        file.text = parquetAsCsv(bytes.view(), name, file.parquetTypes, progress);
        return {file};
    }
    const DecodedText decoded = decodeText(bytes, source.paths.empty() ? "" : source.encoding, name, progress);
    if (!decoded.encoding.empty())
        file.wrappers.push_back(decoded.encoding);
    file.lineFormat = insistsOnTable(source) ? std::nullopt : lineFormatOf(decoded.text.view());
    file.text = file.lineFormat ? asJsonLines(decoded.text.view(), *file.lineFormat, name, progress) : decoded.text;
    return {file};
}

} // namespace

Input openInput(const SourceSettings& source, const Progress& progress) {
    Input input;
    const auto add = [&](const std::string& name, const Bytes& bytes) {
        std::ranges::move(bytes.whileUnchanged([&] { return textsOf(name, bytes, source, progress); }),
                          std::back_inserter(input.files));
    };
    if (source.paths.empty()) {
        if (source.events.empty())
            throw Error("no log is named");
        add("the scenario's events", Bytes(source.events));
    }
    const std::vector<std::string> paths = expandPaths(source.paths, input.notes);
    input.protection = {paths, InputKind::Data};
    for (const std::string& path : paths) {
        if (path == "-")
            add("standard input", standardInput(progress));
        else
            add(path, Bytes::of(File::open(path), progress));
    }
    if (!source.sheet.empty() && std::ranges::all_of(input.files, &std::string::empty, &InputText::sheet))
        throw Error("--sheet names a sheet of a workbook, and the log is not one");
    return input;
}

} // namespace tideline
