#include "haloark/exchange/detail/axis_roles.hpp"

#include <algorithm>

#include "haloark/core/detail/fail.hpp"

namespace haloark::detail {
namespace {

AxisRoles default_roles(const ViewHandle& view, const AnyRankArray& array, int dimensions,
                        int most_components, int row_index) {
  if (array.rank < dimensions || array.rank > dimensions + most_components) {
    fail(view.name(), " is ", shape_text(array.extents, array.rank),
         ", but a field on this grid has rank ", dimensions, ", or up to ",
         dimensions + most_components, " with components");
  }
  if (row_index < -array.rank || row_index >= array.rank)
    fail(view.name(), " has rank ", array.rank, ", so its `row_index` cannot be ", row_index);
  const int first = row_index < 0 ? row_index + array.rank : row_index;
  AxisRoles roles;
  for (int index = 0; index < array.rank; ++index) {
    if (index >= first && index < first + dimensions) {
      roles.grid[index - first] = index;
    } else {
      roles.components[roles.component_count++] = index;
    }
  }
  return roles;
}

}  // namespace

AxisRoles roles_of(const ViewHandle& view, const AnyRankArray& array, const FieldOptions& options,
                   int dimensions, bool has_rows) {
  const int most = AxisRoles::most_components + (has_rows ? 1 : 0);
  const bool names_axes = options.axes != decltype(options.axes){};
  if (options.row_index != 0 && (names_axes || !has_rows))
    fail(view.name(),
         " has a `row_index`, which is for an unstructured mesh, and goes without `axes`");
  if (!names_axes) return default_roles(view, array, dimensions, most, options.row_index);

  const auto count = [&](Axis axis) { return std::ranges::count(options.axes, axis); };
  const auto index_of = [&](Axis axis) {
    const auto index =
        static_cast<int>(std::ranges::find(options.axes, axis) - options.axes.begin());
    return index < array.rank ? index : AxisRoles::absent;
  };
  AxisRoles roles{.grid = {index_of(Axis::x), index_of(Axis::y), index_of(Axis::z)},
                  .block = index_of(Axis::block)};
  bool sound = std::ssize(options.axes) - count(Axis::none) == array.rank &&
               index_of(Axis::none) == AxisRoles::absent && count(Axis::component) <= most &&
               dimensions + count(Axis::component) + (roles.block != AxisRoles::absent ? 1 : 0) ==
                   array.rank;
  for (int axis = 0; axis < 3; ++axis)
    sound &= (roles.grid[axis] != AxisRoles::absent) == (axis < dimensions);
  if (!sound) {
    fail("the axes given for ", view.name(), " must name each of its ", array.rank,
         " indices once, with the grid's ", dimensions, " among them, and up to ", most,
         " of components");
  }
  for (int index = 0; index < array.rank; ++index) {
    if (options.axes[index] == Axis::component) roles.components[roles.component_count++] = index;
  }
  return roles;
}

}  // namespace haloark::detail
