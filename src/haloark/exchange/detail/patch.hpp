#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "haloark/archive/detail/selection.hpp"
#include "haloark/exchange/field.hpp"
#include "haloark/plan/detail/grid.hpp"

namespace haloark::detail {

/// One block of a field, whatever its description: an array whose axes are x, y, z and up to
/// three of components. Beside rows, z may hold a fourth.
struct Patch {
  static constexpr int component_axis = 3;

  StridedArray array;
  Index3 origin{};  // the global index of element 0
  Box3 box{};       // the points that take part
  int dimensions = 3;

  bool empty() const { return array.data == nullptr; }
  /// The extents of the component indices.
  Index<4> shape() const {
    return {array.extents[3], array.extents[4], array.extents[5],
            dimensions < 3 ? array.extents[2] : 1};
  }
  std::int64_t components() const { return Box<4>{{}, shape()}.size(); }
  std::string shape_text() const;
  StridedArray select(const Selection& selection) const { return selection.of(array, origin); }

  /// The dense layout that follows the memory most closely.
  DenseLayout layout() const;

  friend bool operator==(const Patch&, const Patch&) = default;
};

/// The one axis of a BlockSet counts particles or listed rows, which a slice may hold. A second
/// block has the ghost rows, which may be in the first one's View or in another.
struct RowSet {
  bool may_be_longer = false;
  /// A row that is in both blocks' lists, so that they need two Views.
  std::optional<std::int64_t> sent_and_received{};
};

/// What a rank's fields must hold.
struct BlockSet {
  Grid grid;
  std::vector<Box3> blocks;
  /// Without these, a plain View may have any number of ghosts, as many below as above.
  std::optional<Widths> ghosts{};
  /// The widths of the Halos on this grid, which may speak against those inferred ghosts.
  std::function<std::vector<Widths>()> halos{};
  /// So may the ratio, if the blocks come from finer ones.
  Index3 coarsened_by{1, 1, 1};
  /// Whether every rank holds cells, so that all infer ghosts and messages can compare them.
  bool on_every_rank = false;
  std::optional<RowSet> rows{};
};

/// Blocks that are ranges of rows.
BlockSet blocks_of_rows(const std::vector<Box<1>>& ranges, const RowSet& rows);

/// Along an axis, the ghosts were given, or this rank holds nothing of the field.
inline constexpr Index3 not_inferred = Index3::filled(-1);

/// Ends the refusal of a View whose ghosts are in doubt.
inline constexpr const char* how_to_state_ghosts =
    ". If it was made for another decomposition, redistribute it. Otherwise say where its cells "
    "are, with field(name, halo, view) or the option first_owned";

/// Appends a patch for each block, empty if the block is. Throws if the field does not fit.
/// Gives the ghost layers that it has inferred.
Index3 append_patches(const Field& field, const BlockSet& set, const Executor& executor,
                      bool for_writing, std::vector<Patch>& patches);

}  // namespace haloark::detail
