#pragma once

#include "core/base/log/event_log.h"
#include "core/base/parallel/memory.h"

#include <cstring>

namespace tideline {

/// For each revision, the events that are new in it. Two lists that begin at one address share their beginning.
class AddedRows {
public:
    std::span<const Row> operator[](std::size_t revision) const {
        return std::span(rows_).subspan(lists_[revision].first, lists_[revision].size);
    }

    /// For the next revision.
    void add(std::span<const Row> rows) {
        lists_.push_back({indexOf(rows_.size()), indexOf(rows.size())});
        rows_.insert(rows_.end(), rows.begin(), rows.end());
    }
    /// The same for a cumulating window, whose list nearly always continues that of the step before.
    void addContinuing(std::span<const Row> rows) {
        if (rows.size() < shared_.size || rows.size() > room_ ||
            (shared_.size > 0 && std::memcmp(rows.data(), &rows_[shared_.first], shared_.size * sizeof(Row)) != 0)) {
            shared_ = {indexOf(rows_.size()), 0};
            room_ = 2 * rows.size();
            rows_.resize(rows_.size() + room_);
        }
        std::ranges::copy(rows.subspan(shared_.size), rows_.begin() + shared_.first + shared_.size);
        shared_.size = indexOf(rows.size());
        lists_.push_back(shared_);
    }
    /// Adds empty lists until there are that many.
    void fillTo(std::size_t revisions) { lists_.resize(revisions); }
    void append(const AddedRows& later, double share) {
        makeRoom(lists_, later.lists_.size(), share);
        for (const List list : later.lists_)
            lists_.push_back({indexOf(rows_.size() + list.first), list.size});
        appendAll(rows_, later.rows_, share);
    }

private:
    struct List {
        std::uint32_t first = 0;
        std::uint32_t size = 0;
    };

    static std::uint32_t indexOf(std::size_t place) {
        if (place > UINT32_MAX)
            throw Error("the windows hold more than four billion events in all; use fewer windows for each event");
        return static_cast<std::uint32_t>(place);
    }

    std::vector<Row> rows_;
    std::vector<List> lists_;
    /// The last that addContinuing() gave, and how long it can grow in place.
    List shared_;
    std::size_t room_ = 0;
};

} // namespace tideline
