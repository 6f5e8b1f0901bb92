#include "core/store/watermark_table.h"

#include "core/store/csv_writer.h"

namespace tideline {

void writeWatermarks(const std::vector<RecordedStep>& steps, File file) {
    CsvWriter out(std::move(file));
    const bool hasRows = steps.empty() || steps.front().row;
    out.word(hasRows ? "row,at,watermark" : "at,watermark").endRow();
    for (const auto& [row, at, watermark] : steps) {
        if (hasRows)
            out.count(row.value_or(0));
        out.time(at).time(watermark == Instant::min() ? std::nullopt : std::optional(watermark)).endRow();
    }
    out.close();
}

} // namespace tideline
