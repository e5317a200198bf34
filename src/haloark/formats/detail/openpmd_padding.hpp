#pragma once

#include <string>
#include <utility>
#include <vector>

#include "haloark/formats/detail/openpmd_layout.hpp"

namespace haloark::detail {

/// The path and the entry of each component of one record.
using MeshComponents = std::vector<std::pair<std::string, const Entry*>>;

/// Between walls a staggered component has a point less or more than the others, and readers
/// take only records whose components have one shape.
void pad_components(OpenPmdLayout& layout, const OpenPmd& format, const std::string& record,
                    const MeshComponents& components);

}  // namespace haloark::detail
