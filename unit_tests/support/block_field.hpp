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
haloark::Decomposition<Dim> decomposition_of(const Grid& grid, const std::vector<Block>& blocks,
                                             const haloark::DecompositionOptions& options = {}) {
  using haloark::detail::resized;
  return haloark::Decomposition<Dim>::from_boxes(MPI_COMM_WORLD, resized<Dim>(grid.cells),
                                                 resized<Dim>(grid.periodic),
                                                 resized<Dim>(own_boxes(blocks)), options);
}

/// A field of 64-bit integers with a View for each block, held in a drawn way: in any layout and
/// order of axes, padded, and perhaps among components that are not part of it.
class BlockField {
 public:
  using Values = std::function<std::int64_t(const Box3& block, const Index3& point, int component)>;

  /// The same by the block's number, where blocks may be alike.
  using NumberedValues = std::function<std::int64_t(int block, const Index3& point, int component)>;

  /// It makes the same draws on every rank, and each rank makes something else of them. `further`
  /// has the extents of any more component indices.
  BlockField(const Grid& grid, std::vector<Box3> blocks, const GhostRegion& region, int components,
             const Extents& further = {});

  /// Says that a component points along an axis.
  void set_along(int axis, int component);
  void set_odd(int axis, int component);

  haloark::Field field() const { return haloark::Field::per_block(arrays_, options_); }

  void assign(const Values& values) const { assign_numbered(numbered(values)); }
  void assign_numbered(const NumberedValues& values) const;
  /// Also false if padding or another component has changed.
  bool equals(const Values& values) const { return equals_numbered(numbered(values)); }
  bool equals_numbered(const NumberedValues& values) const;
  /// The sum of the field's values times `weights`, modulo 2^64.
  std::uint64_t dot(const Values& weights) const;

 private:
  NumberedValues numbered(const Values& values) const {
    return [this, values](int block, const Index3& point, int component) {
      return values(blocks_[block], point, component);
    };
  }
  /// In the Views, which may have others before the field's.
  int number_of(int component) const {
    return static_cast<int>(options_.components.first * inner_) + component;
  }
  std::vector<std::int64_t> elements(std::size_t block, const NumberedValues& values,
                                     std::int64_t elsewhere) const;

  Grid grid_;
  std::vector<Box3> blocks_;
  GhostRegion region_;
  std::int64_t inner_ = 1;  // components for each of the first index
  haloark::FieldOptions options_;
  std::vector<Array<std::int64_t>> arrays_;
};

}  // namespace support
