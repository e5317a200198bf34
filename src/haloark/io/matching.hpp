#pragma once

#include <cstddef>
#include <vector>

#include "haloark/io/share.hpp"
#include "haloark/io/source.hpp"

namespace haloark::detail {

/// The record that `share` asks for, or one record for each of its components. What it throws says
/// what the file has.
std::vector<std::size_t> match(const Source& source, const Share& share);

/// The rows of a record that this rank takes.
Box3 rows_of(const Portion& portion, const Division& division, const Communicator& comm);
Box3 rows_of(const Holder& holder, const Division& division, const Communicator& comm);

/// Turns a field's parts from global points into boxes of the stored record, leaving out the wall
/// layers that it lacks.
void place_in(const Entry& stored, Share& share);

}  // namespace haloark::detail
