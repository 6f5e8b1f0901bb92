#pragma once

#include "core/base/file.h"

#include <functional>
#include <string>

// Output appears whole or not at all: it is written under a hidden name beside its place, and then renamed.
namespace tideline {

class StagedFolder {
public:
    /// Throws Error if `path` exists or cannot be made.
    explicit StagedFolder(std::string path);
    StagedFolder(const StagedFolder&) = delete;
    StagedFolder& operator=(const StagedFolder&) = delete;
    /// Removes what was written, unless it was committed.
    ~StagedFolder();

    /// `name` may lie in a subfolder.
    File create(const std::string& name);
    void commit();

private:
    void discard() noexcept;

    std::string path_;
    std::string staging_;
    /// The outermost folder that had to be made above `path_`.
    std::string madeParent_;
    bool committed_ = false;
};

/// Replaces the file. If that fails, the earlier one is intact.
void replaceFile(const std::string& path, std::string_view content);
void replaceFile(const std::string& path, const std::function<void(File&)>& write);

} // namespace tideline
