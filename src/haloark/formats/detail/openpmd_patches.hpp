#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "haloark/formats/detail/container.hpp"
#include "haloark/io/detail/file_reader.hpp"

namespace haloark::detail {

/// Each writer's first element and then the end, and each writer's cells if the file tells.
struct StoredRanges {
  std::vector<std::int64_t> starts;
  std::vector<Box3> cells{};

  WriterRanges writer_ranges() const;
};

/// All the numbers of an array, or nothing if it is missing, too long or not of numbers. Beyond the
/// default, a species counts as one writer's.
std::vector<Wide> read_list(ContainerReader& container, const Tree& tree, const std::string& path,
                            std::int64_t longest = 1 << 20);

/// The writers' ranges, if these numbers rise from 0 to `total`.
std::optional<StoredRanges> ranges_from(const std::vector<Wide>& starts, std::int64_t total);

/// Reads the writers' ranges from a species' `particlePatches`, or old PIConGPU's `particles_info`.
/// Nothing if they are absent or do not account for its `count` particles.
std::optional<StoredRanges> read_patches(ContainerReader& container, const Tree& tree,
                                         const std::string& species, std::int64_t count);

bool is_index(Wide number);

}  // namespace haloark::detail
