#include "core/base/text_column.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <memory_resource>

namespace tideline {

std::optional<TextId> TextColumn::find(std::string_view wanted) const {
    TextId low = 0;
    for (auto high = static_cast<TextId>(distinct()); low < high;) {
        const TextId middle = low + (high - low) / 2;
        if (text(middle) < wanted)
            low = middle + 1;
        else
            high = middle;
    }
    return low < distinct() && text(low) == wanted ? std::optional(low) : std::nullopt;
}

struct TextColumnBuilder::State {
    std::pmr::monotonic_buffer_resource arena;
    absl::flat_hash_map<std::string_view, TextId> known;
    PerRow<TextId> ids;
};

TextColumnBuilder::TextColumnBuilder() : state_(std::make_unique<State>()) {}
TextColumnBuilder::TextColumnBuilder(TextColumnBuilder&&) noexcept = default;
TextColumnBuilder& TextColumnBuilder::operator=(TextColumnBuilder&&) noexcept = default;
TextColumnBuilder::~TextColumnBuilder() = default;

void TextColumnBuilder::append(std::string_view text) {
    const auto next = static_cast<TextId>(state_->known.size());
    const auto entry = state_->known.lazy_emplace(text, [&](const auto& construct) {
        auto* copy = static_cast<char*>(state_->arena.allocate(text.size() + 1, 1));
        std::ranges::copy(text, copy);
        construct(std::string_view(copy, text.size()), next);
    });
    state_->ids.values.push_back(entry->second);
}

void TextColumnBuilder::reserve(std::size_t rows) {
    state_->ids.values.reserve(rows);
}

void TextColumnBuilder::append(const Grouped<char>& texts) {
    for (std::size_t i = 0; i < texts.groups(); ++i)
        append(std::string_view(texts[i].begin(), texts[i].end()));
}

TextColumn TextColumnBuilder::finish() {
    std::vector<std::pair<std::string_view, TextId>> sorted(state_->known.begin(), state_->known.end());
    std::ranges::sort(sorted);
    TextColumn column;
    std::vector<TextId> rank(sorted.size());
    for (const auto& [text, id] : sorted) {
        rank[id] = static_cast<TextId>(column.distinct());
        column.texts.items.insert(column.texts.items.end(), text.begin(), text.end());
        column.texts.closeGroup();
    }
    column.ids = std::move(state_->ids);
    for (TextId& id : column.ids.values)
        id = rank[id];
    state_ = std::make_unique<State>();
    return column;
}

} // namespace tideline
