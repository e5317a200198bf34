#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <type_traits>

#include "haloark/archive/indices.hpp"
#include "haloark/device/execution.hpp"
#include "haloark/grid/decomposition.hpp"
#include "haloark/particles/domain.hpp"

namespace haloark {

/// Which bin each particle belongs to. Make it with one of the `by_` functions.
struct SortOrder {
  // For haloark's own use.
  detail::DecompositionHandle grid{};
  std::optional<Domain<3>> domain{};
  detail::Index3 tile{1, 1, 1};
  bool is_morton = false;
  std::optional<Indices> keys{};
  std::int64_t bins = 0;
};

/// A bin for each tile of that many cells, block after block. Tiles start at a block's corner, and
/// count last axis fastest. Particles that are passed as cells need no domain.
template <int Dim>
SortOrder by_tile(const Decomposition<Dim>& grid, const std::type_identity_t<Domain<Dim>>& domain,
                  const std::type_identity_t<Index<Dim>>& tile) {
  return {grid.impl(), detail::padded(domain), detail::resized<3>(tile, std::int64_t{1})};
}
template <int Dim>
SortOrder by_tile(const Decomposition<Dim>& grid, const std::type_identity_t<Index<Dim>>& tile) {
  return {grid.impl(), {}, detail::resized<3>(tile, std::int64_t{1})};
}

/// The same with a bin for each cell.
template <int Dim>
SortOrder by_cell(const Decomposition<Dim>& grid, const std::type_identity_t<Domain<Dim>>& domain) {
  return {grid.impl(), detail::padded(domain)};
}
template <int Dim>
SortOrder by_cell(const Decomposition<Dim>& grid) {
  return {grid.impl()};
}

/// A bin for each cell, along a Z curve through each block, whose extents are rounded up to powers
/// of two.
template <int Dim>
SortOrder by_morton(const Decomposition<Dim>& grid,
                    const std::type_identity_t<Domain<Dim>>& domain) {
  return {.grid = grid.impl(), .domain = detail::padded(domain), .is_morton = true};
}
template <int Dim>
SortOrder by_morton(const Decomposition<Dim>& grid) {
  return {.grid = grid.impl(), .is_morton = true};
}

/// Each particle's bin is its key, from 0 to `bins - 1`. The keys are sorted only if they are among
/// the Views too.
inline SortOrder by_key(const Indices& keys, std::int64_t bins) {
  return {.keys = keys, .bins = bins};
}

/// The settings of `sort`.
struct SortOptions {
  /// Views of 32- or 64-bit integers, which get each bin's first index and its number of particles.
  /// Short ones grow.
  std::optional<Attribute> starts{};
  std::optional<Attribute> counts{};
  /// Numbers cells, tiles and the bits of a Morton code with the first axis fastest, as LayoutLeft
  /// does.
  bool first_axis_fastest = false;
  /// Takes scratch for the largest View only, and two launches for each.
  bool view_by_view = false;
};

/// Orders the first `count` particles of all the Views by bin, and gives the number of bins. Those
/// of one bin keep their order, so the result is the same on every back end. Positions or cells
/// come first, as for a Migration, and must be in this rank's blocks.
///
/// It is not collective. It follows the work queued on `exec`, and is finished on return. A refused
/// call throws Error on this rank, and moves no particle.
std::size_t sort(const Execution& exec, const SortOrder& order, std::size_t count,
                 const Attributes& views, const SortOptions& options = {});

}  // namespace haloark
