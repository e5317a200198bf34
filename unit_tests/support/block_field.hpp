#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "haloark/exchange/field.hpp"
#include "haloark/grid/decomposition.hpp"
#include "support/array.hpp"
#include "support/drawn_grid.hpp"
#include "support/ranks.hpp"

namespace support {

/// This rank's share of drawn blocks.
std::vector<Box3> own_boxes(const std::vector<Block>& blocks);

template <int Dim>
haloark::Decomposition<Dim> decomposition_of(const Grid& grid, const std::vector<Block>& blocks) {
  using haloark::detail::resized;
  return haloark::Decomposition<Dim>::from_boxes(MPI_COMM_WORLD, resized<Dim>(grid.cells),
                                                 resized<Dim>(grid.periodic),
                                                 resized<Dim>(own_boxes(blocks)));
}

/// A field of 64-bit integers with a View for each block, held in a drawn way: in any layout and
/// order of axes, padded, and perhaps among components that are not part of it.
class BlockField {
 public:
  using Values = std::function<std::int64_t(const Box3& block, const Index3& point, int component)>;

  /// It makes the same draws on every rank, and each rank makes something else of them.
  BlockField(const Grid& grid, std::vector<Box3> blocks, const GhostRegion& region, int components);

  haloark::Field field() const { return haloark::Field::per_block(arrays_, options_); }

  void assign(const Values& values) const;
  /// Also false if padding or another component has changed.
  bool equals(const Values& values) const;
  /// The sum of the field's values times `weights`, modulo 2^64.
  std::uint64_t dot(const Values& weights) const;

 private:
  std::vector<std::int64_t> elements(std::size_t block, const Values& values,
                                     std::int64_t elsewhere) const;

  Grid grid_;
  std::vector<Box3> blocks_;
  GhostRegion region_;
  haloark::FieldOptions options_;
  std::vector<Array<std::int64_t>> arrays_;
};

}  // namespace support
