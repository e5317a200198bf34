#pragma once

#include <span>

#include "haloark/device/execution.hpp"
#include "haloark/io/load_result.hpp"
#include "haloark/io/record.hpp"

namespace haloark::detail {

class FileReader;

/// Collective. Loads records from a file of any format. Nothing changes until every rank has found
/// all that it asks for.
LoadResult load_from(const Execution& exec, const Communicator& comm, FileReader& reader,
                     std::span<const Record> records);

}  // namespace haloark::detail
