#include "core/settings/setting_codec.h"

namespace tideline {

template <>
const std::vector<Setting<Review>>& settingTable() {
    using R = Review;
    static const std::vector<Setting<R>> table{
        describe(&R::bearsChange, "bears-change", "Can readers bear a changed number?",
                 "Whether a published figure may be corrected later"),
        describe(&R::recordMatters, "record-matters", "Does one record matter?",
                 "Whether a single lost event is a problem, as a payment is"),
        describe(&R::repairRead, "repair-read", "Will anyone read a repair channel?",
                 "Whether somebody will act on diverted events"),
        describe(&R::destination, "destination", "What can the destination do?",
                 "retract: update and delete rows; upsert: update them only; append: add them only"),
        describe(&R::owner, "owner", "Repair channel's owner", "Who acts on diverted events", "NAME"),
        describe(&R::meaning, "correction-means", "What a correction means",
                 "What the business does when a published figure changes", "TEXT"),
        describe(&R::notes, "notes", "Notes", "Anything else that the review should keep", "TEXT"),
    };
    return table;
}

template <>
const std::vector<Setting<Stop>>& settingTable() {
    using S = Stop;
    static const std::vector<Setting<S>> table{
        describe(&S::at, "at", "Moment", "An arrival time, start, end, or #3 for just after the third event"),
        describe(&S::pipeline, "pipeline", "Pipeline", "The pipeline to show"),
        describe(&S::page, "page", "Page", "The page to show"),
        describe(&S::topic, "topic", "Topic", "Which part of that page to show"),
        describe(&S::figure, "figure", "Figure", "The figure that the charts follow"),
        describe(&S::key, "key", "Key", "The key that the charts follow"),
        describe(&S::predict, "predict", "Question", "Put to the class before the replay moves here"),
        describe(&S::caption, "caption", "Caption", "What to see here"),
    };
    return table;
}

} // namespace tideline
