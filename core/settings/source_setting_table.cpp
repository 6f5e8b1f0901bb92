#include "core/settings/edit.h"
#include "core/settings/setting_codec.h"
#include "core/settings/simulation.h"

namespace tideline {
namespace {

/// Refuses what `parse` does, and keeps the rest in its standard spelling.
template <typename Parse>
Setting<SourceSettings> checkedBy(Parse parse, Setting<SourceSettings> setting) {
    setting.set = [parse, setTexts = setting.set](SourceSettings& source, SettingValue texts) {
        for (std::string& text : texts)
            text = toString(parse(text));
        setTexts(source, texts);
    };
    return setting;
}

} // namespace

template <>
const std::vector<Setting<SourceSettings>>& settingTable() {
    using S = SourceSettings;
    static const std::vector<Setting<S>> table{
        describe(&S::eventTime, "event-time", "Event time", "When each event happened", "COL"),
        describe(&S::arrivalTime, "arrival-time", "Arrival time",
                 "When it reached the pipeline; none takes the file's order", "COL|none"),
        describe(&S::id, "id", "Id", "What names an event; none takes its line number", "COL|none"),
        describe(&S::keys, "key", "Key", "What each window belongs to, such as the user", "COL|none"),
        describe(&S::partition, "partition", "Partition", "Each partition holds the watermark back", "COL"),
        describe(&S::sentTime, "sent-time", "Sent time",
                 "The client's clock at sending; corrects event time by arrival minus sent", "COL"),
        describe(&S::rowNumber, "row-number", "Row number", "In a slice: each event's row in the whole log", "COL"),
        describe(&S::timeUnit, "time-unit", "Epoch unit", "The unit of times written as numbers"),
        describe(&S::zone, "zone", "Time zone", "The zone of times written without an offset", "ZONE"),
        describe(&S::dateOrder, "date-order", "Date order", "Whether 02/06/2026 has the day or the month first"),
        describe(&S::clockChange, "clock-change", "Clock change",
                 "Which instant a local time means when the clocks repeat or skip it"),
        describe(&S::decimalMark, "decimal-mark", "Decimal mark", "Whether 1,234 is a fraction (comma) or not (point)"),
        describe(&S::separator, "separator", "Separator", "What divides the cells of a CSV file"),
        describe(&S::header, "header", "Header", "Whether a CSV file names its columns"),
        describe(&S::encoding, "encoding", "Encoding", "The file's character set, such as windows-1251", "NAME"),
        commaSeparated(describe(&S::emptyCells, "empty-cells", "Empty cells",
                                "Text that stands for an empty cell in every column, such as NA", "A,B")),
        describe(&S::rows, "rows", "Rows at", "The array of events inside one JSON document", "PATH"),
        describe(&S::strict, "strict", "Strict", "Stop at a row that cannot be read instead of setting it aside"),
        checkedBy(parseFault, describe(&S::faults, "fault", "Faults",
                                       "Injects offline, outage, wrong-clock, retries, silent-partition, power-user or "
                                       "slow-network, as in offline:share=20%,for=3h,then=latest",
                                       "KIND")),
        checkedBy(parseEdit, describe(&S::edits, "edit", "Edits",
                                      "Changes events, never the file: 'change 12 set user=u2', 'delete 12' or "
                                      "'add user=u1,...'",
                                      "EDIT")),
    };
    return table;
}

} // namespace tideline
