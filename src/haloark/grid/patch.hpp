#pragma once

#include <optional>
#include <vector>

#include "haloark/grid/field.hpp"
#include "haloark/plan/grid.hpp"

namespace haloark::detail {

class Layout;

/// The order of a dense copy of some cells.
struct CellOrder {
  bool first_fastest = false;  // or the last of the grid's axes
  bool planar = false;         // the component axis is slowest, not fastest

  friend bool operator==(const CellOrder&, const CellOrder&) = default;
};

/// One block of a field, whatever its description: an array whose axes are x, y, z and component.
struct Patch {
  static constexpr int component_axis = 3;

  Descriptor array;
  Index3 origin{};  // the global index of element 0

  bool empty() const { return array.data == nullptr; }
  std::int64_t components() const { return array.extents[component_axis]; }
  Descriptor cells(const Box3& box) const { return within(array, shifted(box, -origin)); }

  /// The order that follows the memory most closely.
  CellOrder order() const;

  friend bool operator==(const Patch&, const Patch&) = default;
};

/// An array of the same shape as part of a patch, without gaps, at `data`.
Descriptor dense_cells(Descriptor shape, std::byte* data, CellOrder order);

/// What a rank's fields must hold.
struct Frame {
  Grid grid;
  std::vector<Box3> blocks;
  /// Without these, a plain View may have any number of ghosts, as many below as above.
  std::optional<Widths> ghosts{};
  const Layout* layout = nullptr;  // whose Halos may speak against that
};

/// Along an axis, the ghosts were given, or this rank holds nothing of the field.
inline constexpr Index3 not_inferred = Index3::filled(-1);

/// Ends the refusal of a View whose ghosts are in doubt.
inline constexpr const char* how_to_state_ghosts =
    ". If it was made for another decomposition, redistribute it. Otherwise say where its cells "
    "are, with field(name, halo, view) or the option first_owned";

/// Appends a patch for each block, empty if the block is. Throws if the field does not fit.
/// Gives the ghost layers that it has inferred.
Index3 locate(const Field& field, const Frame& frame, const Device& device, bool for_writing,
              std::vector<Patch>& patches);

}  // namespace haloark::detail
