#pragma once

#include "tests/support/helpers.h"

namespace tideline::test {

/// A complaint made up from a seed: a log, and exports of a pipeline that the fit is not told.
struct Ticket {
    enum class Flaw : std::uint8_t { None, OneRowAltered, AllScaled, OtherLog };

    /// Writes its files into `folder`.
    Ticket(unsigned seed, const Scratch& folder, Flaw flaw = Flaw::None);

    /// One of a stream or a batch job, to which up to that many incidents happen.
    Ticket(unsigned seed, const Scratch& folder, int incidents);

    std::string log;
    std::vector<PublishedFile> exports;
    /// The settings behind the exports.
    Flags madeWith;
};

} // namespace tideline::test
