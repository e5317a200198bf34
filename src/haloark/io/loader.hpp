#pragma once

#include <span>

#include "haloark/io/load_result.hpp"
#include "haloark/io/record.hpp"

namespace haloark::detail {

class Source;

/// Collective. Loads records from a file of any format. Nothing changes until every rank has found
/// all that it asks for.
LoadResult load_from(const Device& device, const Communicator& comm, Source& source,
                     std::span<const Record> records);

}  // namespace haloark::detail
