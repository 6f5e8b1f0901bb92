#include "core/source/csv/line_splitter.h"

#include <algorithm>
#include <bit>

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace tideline {
namespace {

constexpr std::size_t blockBytes = 32;
/// The processor does not read ahead from one page into the next by itself.
constexpr std::size_t readAhead = 2048;
constexpr std::size_t longestLine = std::size_t{1} << 16U;

/// A bit for each byte of a block.
struct Marks {
    std::uint32_t separators = 0;
    /// Newlines and quotes.
    std::uint32_t stops = 0;
};

template <Marks (*marksOf)(const char*, char, char)>
inline std::size_t splitWith(std::string_view text, char separator, char newline, std::span<std::string_view> cells) {
    const char* const first = text.data();
    const char* cell = first;
    auto next = cells.begin();
    for (std::size_t at = 0; at + blockBytes <= std::min(text.size(), longestLine); at += blockBytes) {
        __builtin_prefetch(first + at + readAhead);
        const Marks marks = marksOf(first + at, separator, newline);
        const std::uint32_t beforeStop = (marks.stops & (0 - marks.stops)) - 1;
        for (std::uint32_t left = marks.separators & beforeStop; left != 0; left &= left - 1) {
            if (next == cells.end())
                return std::string_view::npos;
            const char* end = first + at + static_cast<unsigned>(std::countr_zero(left));
            *next++ = {cell, end};
            cell = end + 1;
        }
        if (marks.stops != 0) {
            const char* end = first + at + std::countr_zero(marks.stops);
            if (*end != newline || cells.end() - next != 1)
                return std::string_view::npos;
            *next = {cell, end};
            return static_cast<std::size_t>(end - first);
        }
    }
    return std::string_view::npos;
}

Marks plainMarks(const char* block, char separator, char newline) {
    Marks marks;
    for (unsigned i = 0; i < blockBytes; ++i) {
        marks.separators |= (block[i] == separator ? 1U : 0U) << i;
        marks.stops |= (block[i] == newline || block[i] == '"' ? 1U : 0U) << i;
    }
    return marks;
}

#ifdef __x86_64__
Marks sse2Marks(const char* block, char separator, char newline) {
    const auto where = [block](char wanted) {
        const auto half = [wanted](const char* bytes) {
            const __m128i loaded = _mm_loadu_si128(reinterpret_cast<const __m128i*>(bytes));
            return static_cast<std::uint32_t>(_mm_movemask_epi8(_mm_cmpeq_epi8(loaded, _mm_set1_epi8(wanted))));
        };
        return half(block) | half(block + blockBytes / 2) << 16U;
    };
    return {where(separator), where(newline) | where('"')};
}

[[gnu::target("avx2")]] Marks avx2Marks(const char* block, char separator, char newline) {
    const __m256i bytes = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(block));
    const __m256i stops = _mm256_or_si256(_mm256_cmpeq_epi8(bytes, _mm256_set1_epi8(newline)),
                                          _mm256_cmpeq_epi8(bytes, _mm256_set1_epi8('"')));
    return {static_cast<std::uint32_t>(_mm256_movemask_epi8(_mm256_cmpeq_epi8(bytes, _mm256_set1_epi8(separator)))),
            static_cast<std::uint32_t>(_mm256_movemask_epi8(stops))};
}

[[gnu::target("avx2"), gnu::flatten]] std::size_t splitWithAvx2(std::string_view text, char separator, char newline,
                                                                std::span<std::string_view> cells) {
    return splitWith<avx2Marks>(text, separator, newline, cells);
}
#endif

} // namespace

const std::vector<LineSplitter>& lineSplitters() {
    static const std::vector<LineSplitter> splitters = [] {
        std::vector<LineSplitter> runnable;
#ifdef __x86_64__
        if (__builtin_cpu_supports("avx2"))
            runnable.push_back(splitWithAvx2);
        runnable.push_back(splitWith<sse2Marks>);
#endif
        runnable.push_back(splitWith<plainMarks>);
        return runnable;
    }();
    return splitters;
}

} // namespace tideline
