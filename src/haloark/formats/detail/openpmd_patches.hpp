#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "haloark/formats/detail/container.hpp"
#include "haloark/io/detail/file_reader.hpp"

namespace haloark::detail {

/// All the numbers of a short array, or nothing if it is missing, long or not of numbers.
std::vector<Wide> read_list(ContainerReader& container, const Tree& tree, const std::string& path);

/// The writers' ranges, if these numbers rise from 0 to `total`.
std::optional<WriterRanges> ranges_from(const std::vector<Wide>& starts, std::int64_t total);

/// Reads the writers' ranges from a species' `particlePatches`, or old PIConGPU's `particles_info`.
/// Nothing if they are absent or do not account for its `count` particles.
std::optional<WriterRanges> read_patches(ContainerReader& container, const Tree& tree,
                                         const std::string& species, std::int64_t count);

}  // namespace haloark::detail
