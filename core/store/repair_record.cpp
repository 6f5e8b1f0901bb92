#include "core/store/repair_record.h"

#include "core/base/duration_text.h"
#include "core/base/text.h"

#include <fmt/core.h>

namespace tideline {

// Written as text, not through a JSON library, so that the source row's numbers keep their digits.
std::string repairRecord(const Replay& replay, const LateRecord& late) {
    const EventLog& log = *replay.log;
    const Instant watermark = replay.staircase().metBy(late.row);
    const Span window = late.window.value_or(Span{});
    std::string channel;
    appendJsonString(channel, replay.pipeline.repairChannel);
    const std::string publishedAt = late.published ? '"' + isoTime(replay.timeOf(*late.published)) + '"' : "null";
    return fmt::format(R"({{"repairChannel":{},"record":{},"group":{{"start":"{}","end":"{}","publishedAt":{}}},)"
                       R"("claimWhenItArrived":"{}","lateBy":"{}"}})",
                       channel, log.source->json(log.place[late.row]), isoTime(window.start), isoTime(window.end),
                       publishedAt, isoTime(watermark), isoDuration(watermark - log.eventTime[late.row]));
}

} // namespace tideline
