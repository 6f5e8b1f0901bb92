#include "core/source/io/bytes.h"

#include "core/base/limits.h"
#include "core/base/text.h"

#include "core/source/io/mapping_guard.h"
#include <sys/mman.h>
#include <sys/stat.h>
#include <tuple>
#include <unistd.h>

namespace tideline {
namespace {

constexpr std::size_t largestInMemory = std::size_t{8} << 20U;

struct stat statusOf(const File& file) {
    struct stat status {};
    if (::fstat(file.descriptor(), &status) != 0)
        throwFileError("read", file.name());
    return status;
}

auto versionOf(const struct stat& status) {
    return std::tuple(status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
}

} // namespace

class Bytes::Mapping {
public:
    explicit Mapping(File file)
        : file_(std::move(file)), status_(statusOf(file_)),
          address_(::mmap(nullptr, size(), PROT_READ, MAP_PRIVATE, file_.descriptor(), 0)) {
        if (address_ == MAP_FAILED)
            throwFileError("map", file_.name());
        guard_.emplace(address_, size());
    }
    Mapping(const Mapping&) = delete;
    Mapping& operator=(const Mapping&) = delete;
    ~Mapping() {
        guard_.reset();
        ::munmap(address_, size());
    }

    std::string_view view() const { return {static_cast<const char*>(address_), size()}; }

    void verifyUnchanged() const {
        if (guard_->gaveZeros() || versionOf(statusOf(file_)) != versionOf(status_))
            throw Error(inQuotes(file_.name()) + " has changed since it was opened; open it again, or use a copy");
    }

private:
    std::size_t size() const { return static_cast<std::size_t>(status_.st_size); }

    File file_;
    struct stat status_;
    void* address_;
    std::optional<MappingGuard> guard_;
};

Bytes::Bytes(std::string text) : memory_(std::make_shared<const std::string>(std::move(text))), view_(*memory_) {}

Bytes Bytes::mapped(File file) {
    Bytes bytes;
    bytes.mapping_ = std::make_shared<const Mapping>(std::move(file));
    bytes.view_ = bytes.mapping_->view();
    return bytes;
}

Bytes Bytes::of(File file, const Progress& progress) {
    const struct stat status = statusOf(file);
    const bool wholeFile = S_ISREG(status.st_mode) && ::lseek(file.descriptor(), 0, SEEK_CUR) == 0;
    if (wholeFile && static_cast<std::size_t>(status.st_size) > largestInMemory)
        return mapped(std::move(file));
    SpillBuffer spill(file.name());
    for (std::string buffer; file.read(buffer);) {
        progress.report("Receiving", 0, 0);
        spill.append(buffer);
    }
    return spill.finish();
}

Bytes Bytes::withoutPrefix(std::size_t count) const {
    Bytes rest = *this;
    rest.view_.remove_prefix(count);
    return rest;
}

void Bytes::verifyUnchanged() const {
    if (mapping_)
        mapping_->verifyUnchanged();
}

void SpillBuffer::append(std::string_view bytes) {
    buffer_ += bytes;
    if (buffer_.size() <= largestInMemory)
        return;
    if (!file_) {
        file_.emplace(File::temporary());
        if (buffer_.substr(0, 16).find_first_of("[{") != std::string::npos)
            lineStart_.reset();
    }
    if (const std::size_t end = buffer_.find_last_of("\r\n"); lineStart_ && end != std::string::npos)
        lineStart_ = written_ + end;
    written_ += buffer_.size();
    if (lineStart_ && written_ - *lineStart_ > limits::recordBytes + 1)
        throw Error(inQuotes(name_) + " has a row that is longer than the limit of 16 MiB");
    file_->write(buffer_);
    buffer_.clear();
}

Bytes SpillBuffer::finish() {
    if (!file_)
        return Bytes(std::move(buffer_));
    file_->write(buffer_);
    return Bytes::mapped(std::move(*file_));
}

} // namespace tideline
