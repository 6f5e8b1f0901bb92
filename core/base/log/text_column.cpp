#include "core/base/log/text_column.h"

#include "core/base/parallel/radix_sort.h"

#include <absl/hash/hash.h>
#include <absl/strings/string_view.h>

#include <algorithm>
#include <array>
#include <cstring>

namespace tideline {
namespace {

std::string_view textAt(const JaggedArray<char>& texts, std::size_t index) {
    return {texts.items.data() + texts.starts[index], texts.starts[index + 1] - texts.starts[index]};
}

template <typename Word>
Word wordAt(const char* bytes) {
    Word word = 0;
    std::memcpy(&word, bytes, sizeof word);
    return word;
}

/// The ids in the byte order of their texts.
std::vector<std::pair<std::uint64_t, TextId>> inByteOrder(const JaggedArray<char>& texts) {
    // Keys tend to share a prefix, and what follows it tells them apart.
    std::string_view prefix = texts.groups() == 0 ? "" : textAt(texts, 0);
    for (TextId id = 0; id < texts.groups(); ++id) {
        const std::string_view text = textAt(texts, id);
        if (!text.empty())
            prefix = {prefix.begin(), std::ranges::mismatch(prefix, text).in1};
    }
    std::vector<std::pair<std::uint64_t, TextId>> order;
    reserveLarge(order, texts.groups());
    for (TextId id = 0; id < texts.groups(); ++id) {
        const std::string_view text = textAt(texts, id);
        std::uint64_t head = 0;
        for (std::size_t at = prefix.size(); at < prefix.size() + sizeof head; ++at)
            head = head << 8U | (at < text.size() ? static_cast<unsigned char>(text[at]) : 0U);
        order.emplace_back(head, id);
    }
    radixSort(
        order, [](const auto& entry) { return entry.first; },
        [&texts](const auto& a, const auto& b) {
            return a.first != b.first ? a.first < b.first : textAt(texts, a.second) < textAt(texts, b.second);
        });
    return order;
}

} // namespace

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

/// A hash table of our own, since a look-up waits for memory and only this way can many overlap.
struct TextColumnBuilder::State {
    /// A place in the hash table. A short text is told from all others by its slot alone, and a long one has its hash
    /// there.
    struct Slot {
        static constexpr std::uint32_t longSize = 12;

        std::uint64_t head = 0;
        /// Three more bytes, and above them the size plus one. It is zero in a free slot.
        std::uint32_t tail = 0;
        TextId id = 0;

        static Slot of(std::string_view text) {
            const auto size = static_cast<std::uint32_t>(std::min<std::size_t>(text.size(), longSize));
            const auto byteAt = [text](std::size_t at) { return std::uint32_t{static_cast<unsigned char>(text[at])}; };
            Slot slot{.tail = (size + 1) << 24U};
            if (size == longSize)
                slot.head = absl::Hash<absl::string_view>()({text.data(), text.size()});
            else if (size >= 8)
                slot.head = wordAt<std::uint64_t>(text.data());
            else if (size >= 4)
                slot.head = wordAt<std::uint32_t>(text.data());
            // The last three bytes, or all of a shorter text.
            if (size > 0 && size < longSize)
                slot.tail |=
                    byteAt(std::max(size, 3U) - 3) << 16U | byteAt(std::max(size, 2U) - 2) << 8U | byteAt(size - 1);
            return slot;
        }

        bool isFree() const { return tail == 0; }
        bool isLong() const { return tail >> 24U > longSize; }
        bool matches(const Slot& other) const { return head == other.head && tail == other.tail; }
        std::size_t hash() const { return absl::HashOf(head, tail); }
    };

    std::vector<Slot> slots = std::vector<Slot>(16);
    /// In the order of first appearance.
    JaggedArray<char> texts;
    PerRow<TextId> ids;

    Slot* homeOf(std::size_t hash) { return &slots[hash & (slots.size() - 1)]; }
    Slot* after(Slot* slot) { return slot == &slots.back() ? slots.data() : slot + 1; }

    /// The first from `slot` on that matches or is free.
    Slot* probe(Slot* slot, const Slot& wanted) {
        while (!slot->matches(wanted) && !slot->isFree())
            slot = after(slot);
        return slot;
    }

    TextId intern(std::string_view text, const Slot& wanted, std::size_t hash) {
        Slot* slot = probe(homeOf(hash), wanted);
        while (slot->isLong() && textAt(texts, slot->id) != text)
            slot = probe(after(slot), wanted);
        return slot->isFree() ? add(text, *slot = wanted) : slot->id;
    }

    [[gnu::noinline]] TextId add(std::string_view text, Slot& slot) {
        const TextId id = slot.id = static_cast<TextId>(texts.groups());
        texts.items.insert(texts.items.end(), text.begin(), text.end());
        texts.closeGroup();
        if (texts.groups() * 3 > slots.size() * 2)
            grow();
        return id;
    }

    void grow() {
        requireMemory(2 * (slots.size() * 2 * sizeof(Slot) + texts.items.size()), "keeping this many different values");
        reserveLarge(texts.starts, 2 * texts.starts.size() + 2);
        reserveLarge(texts.items, texts.items.size() / 2 * 5);
        for (const Slot old : std::exchange(slots, largeVector<Slot>(2 * slots.size()))) {
            if (!old.isFree())
                *probe(homeOf(old.hash()), Slot()) = old;
        }
    }
};

TextColumnBuilder::TextColumnBuilder() : state_(std::make_unique<State>()) {}
TextColumnBuilder::TextColumnBuilder(TextColumnBuilder&&) noexcept = default;
TextColumnBuilder& TextColumnBuilder::operator=(TextColumnBuilder&&) noexcept = default;
TextColumnBuilder::~TextColumnBuilder() = default;

void TextColumnBuilder::reserve(std::size_t rows) {
    reserveLarge(state_->ids.values, rows);
}

void TextColumnBuilder::append(std::string_view text) {
    const State::Slot wanted = State::Slot::of(text);
    state_->ids.values.push_back(state_->intern(text, wanted, wanted.hash()));
}

[[gnu::flatten]] void TextColumnBuilder::append(const JaggedArray<char>& texts) {
    State& state = *state_;
    std::vector<TextId>& ids = state.ids.values;
    reserveToFill(ids, std::min(ids.size() + texts.groups(), ids.capacity()));
    std::array<State::Slot, 256> wanted{};
    std::array<std::size_t, wanted.size()> hashes{};
    for (std::size_t first = 0; first < texts.groups(); first += wanted.size()) {
        const std::size_t count = std::min(wanted.size(), texts.groups() - first);
        bool anyLong = false;
        for (std::size_t i = 0; i < count; ++i) {
            wanted[i] = State::Slot::of(textAt(texts, first + i));
            hashes[i] = wanted[i].hash();
            anyLong = anyLong || wanted[i].isLong();
        }
        for (std::size_t i = 0; i < count; ++i)
            __builtin_prefetch(state.homeOf(hashes[i]));
        // A long text is compared with the one that its slot names, which is two more look-ups away.
        for (std::size_t i = 0; anyLong && i < count; ++i) {
            wanted[i].id = state.probe(state.homeOf(hashes[i]), wanted[i])->id;
            __builtin_prefetch(&state.texts.starts[wanted[i].id]);
        }
        for (std::size_t i = 0; anyLong && i < count; ++i)
            __builtin_prefetch(state.texts.items.data() + state.texts.starts[wanted[i].id]);
        for (std::size_t i = 0; i < count; ++i)
            ids.push_back(state.intern(textAt(texts, first + i), wanted[i], hashes[i]));
    }
}

TextColumn TextColumnBuilder::finish() {
    const std::unique_ptr<State> state = std::exchange(state_, std::make_unique<State>());
    state->slots = std::vector<State::Slot>();
    const auto order = inByteOrder(state->texts);
    TextColumn column{std::move(state->ids)};
    reserveLarge(column.texts.items, state->texts.items.size());
    reserveLarge(column.texts.starts, order.size() + 1);
    std::vector<TextId> rank = largeVector<TextId>(order.size());
    for (std::size_t i = 0; i < order.size(); ++i) {
        if (constexpr std::size_t ahead = 16; i + 2 * ahead < order.size()) {
            __builtin_prefetch(&state->texts.starts[order[i + 2 * ahead].second]);
            __builtin_prefetch(state->texts.items.data() + state->texts.starts[order[i + ahead].second]);
            __builtin_prefetch(&rank[order[i + ahead].second]);
        }
        const std::string_view text = textAt(state->texts, order[i].second);
        rank[order[i].second] = static_cast<TextId>(i);
        column.texts.items.insert(column.texts.items.end(), text.begin(), text.end());
        column.texts.closeGroup();
    }
    for (TextId& id : column.ids.values)
        id = rank[id];
    return column;
}

void TextColumn::dropUnused() {
    std::vector<bool> used(distinct());
    for (const TextId id : ids.values)
        used[id] = true;
    if (std::ranges::count(used, false) == 0)
        return;
    JaggedArray<char> kept;
    std::vector<TextId> renumbered(distinct());
    for (TextId id = 0; id < distinct(); ++id) {
        renumbered[id] = static_cast<TextId>(kept.groups());
        if (!used[id])
            continue;
        kept.items.insert(kept.items.end(), text(id).begin(), text(id).end());
        kept.closeGroup();
    }
    for (TextId& id : ids.values)
        id = renumbered[id];
    texts = std::move(kept);
}

} // namespace tideline
