#pragma once

#include "haloark/formats/detail/earlier_file.hpp"
#include "haloark/formats/detail/openpmd_layout.hpp"

// What an iteration must know of the series that it joins.
namespace haloark::detail {

/// Collective.
bool is_variable_based(const Communicator& comm, const EarlierFile& earlier);

/// Changes only groups and attributes, so one rank is enough. Throws if the series is of another
/// kind, or has one of the iterations.
void fit_to_series(OpenPmdLayout& layout, const EarlierFile& earlier);

}  // namespace haloark::detail
