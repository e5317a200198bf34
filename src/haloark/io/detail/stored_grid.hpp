#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "haloark/plan/detail/partition.hpp"

namespace haloark::detail {

/// A decomposition, as the writers had it. Copies share it.
struct StoredGrid {
  static StoredGrid of(std::shared_ptr<const Partition> partition);
  /// The blocks are fetched and checked only when `partition` is first called. They come by rank.
  void list_lazily(std::function<std::vector<Block>()> fetch, const std::filesystem::path& path);

  /// The least box around a writer's blocks.
  Box3 hull_of(int writer) const;

  Grid grid;
  bool has_gaps = false;
  std::optional<Index3> ranks{};  // along each axis, if it is uniform
  std::int64_t blocks = 0;
  std::function<const Partition&()> partition{};
};

}  // namespace haloark::detail
