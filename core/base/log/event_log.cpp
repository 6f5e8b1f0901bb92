#include "core/base/log/event_log.h"

#include "core/base/error.h"
#include "core/base/text.h"

namespace tideline {
namespace {

template <typename Column>
const Column& columnIn(const std::map<std::string, Column>& columns, const std::string& name) {
    const auto found = columns.find(name);
    if (found == columns.end())
        throw Error("the log was read for a pipeline that does not use " + inQuotes(name) +
                    "; read it again for this one");
    return found->second;
}

} // namespace

const NumberColumn& EventLog::numbersOf(const std::string& column) const {
    return columnIn(numbers, column);
}

const TextColumn& EventLog::textsOf(const std::string& column) const {
    return columnIn(texts, column);
}

const PerRow<bool>& EventLog::matchesOf(const std::string& condition) const {
    return columnIn(matches, condition);
}

const std::vector<RecordedStep>& EventLog::recordingOf(const std::string& path) const {
    return columnIn(recordings, path);
}

Row EventLog::rowOfEvent(std::uint64_t number) const {
    const auto rows = changes.empty()
                          ? static_cast<std::ptrdiff_t>(number)
                          : std::ranges::upper_bound(originalRow.values, number) - originalRow.values.begin();
    return Row{static_cast<std::uint32_t>(rows - 1)};
}

} // namespace tideline
