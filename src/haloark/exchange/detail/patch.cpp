#include "haloark/exchange/detail/patch.hpp"

#include <algorithm>
#include <array>

#include "haloark/core/detail/fail.hpp"

namespace haloark::detail {
namespace {

constexpr int absent = -1;

/// Which index of a View counts each thing.
struct AxisRoles {
  std::array<int, 3> grid{absent, absent, absent};
  int component = absent;
  int block = absent;
};

AxisRoles default_roles(const ViewHandle& view, const StridedArray& array, int dimensions) {
  if (array.rank != dimensions && array.rank != dimensions + 1) {
    fail(view.name(), " is ", shape_text(array.extents, array.rank),
         ", but a field on this grid has rank ", dimensions, ", or ", dimensions + 1,
         " with components");
  }
  AxisRoles roles;
  for (int axis = 0; axis < dimensions; ++axis) roles.grid[axis] = axis;
  if (array.rank > dimensions) roles.component = dimensions;
  return roles;
}

AxisRoles roles_of(const ViewHandle& view, const StridedArray& array, const FieldOptions& options,
                   int dimensions) {
  if (options.axes == decltype(options.axes){}) return default_roles(view, array, dimensions);
  const auto index_of = [&](Axis axis) {
    const auto index =
        static_cast<int>(std::ranges::find(options.axes, axis) - options.axes.begin());
    return index < array.rank ? index : absent;
  };
  const AxisRoles roles{{index_of(Axis::x), index_of(Axis::y), index_of(Axis::z)},
                        index_of(Axis::component),
                        index_of(Axis::block)};
  bool sound =
      std::ssize(options.axes) - std::ranges::count(options.axes, Axis::none) == array.rank;
  for (int axis = 0; axis < 3; ++axis) sound &= (roles.grid[axis] != absent) == (axis < dimensions);
  if (!sound ||
      dimensions + (roles.component != absent ? 1 : 0) + (roles.block != absent ? 1 : 0) !=
          array.rank) {
    fail("the axes given for ", view.name(), " must name each of its ", array.rank,
         " indices once, with the grid's ", dimensions, " among them");
  }
  return roles;
}

void select_components(const ViewHandle& view, const Components& wanted, StridedArray& array) {
  const std::int64_t all = array.extents[Patch::component_axis];
  const bool starts_inside = wanted.first >= 0 && wanted.first <= all;
  const std::int64_t count =
      starts_inside && wanted.count == Components::rest ? all - wanted.first : wanted.count;
  if (!starts_inside || count < 1 || count > all - wanted.first) {
    fail(view.name(), " has ", all, all == 1 ? " component" : " components", ", so ", count,
         " from number ", wanted.first, " on cannot be taken");
  }
  array.narrow(Patch::component_axis, wanted.first, count);
}

/// One block's View, and what the BlockSet asks of it.
struct BlockView {
  const ViewHandle& view;
  const StridedArray& array;
  const AxisRoles& roles;
  const FieldOptions& options;
  const BlockSet& set;
  Box3 points;

  std::int64_t extent(int axis) const { return array.extents[roles.grid[axis]]; }
  bool is_placed(int axis) const { return options.first_owned[axis] != FieldOptions::after_ghosts; }

  /// The View's index of the first owned cell.
  std::int64_t first_owned(int axis) const {
    const Widths ghosts = set.ghosts.value_or(Widths{});
    const std::int64_t spare = extent(axis) - points.extent(axis);
    const std::int64_t first = options.first_owned[axis];
    if (is_placed(axis)) {
      if (first < ghosts.lower[axis]) {
        fail("the first owned index of ", view.name(), " is ", first, " on axis ", axis, ", but ",
             ghosts.lower[axis], " ghost layers lie below it");
      }
      if (first > spare - ghosts.upper[axis]) refuse();
      return first;
    }
    if (set.ghosts ? spare != ghosts.lower[axis] + ghosts.upper[axis] : spare < 0 || spare % 2 != 0)
      refuse();
    return set.ghosts ? ghosts.lower[axis] : spare / 2;
  }

  [[noreturn]] void refuse() const {
    const Widths ghosts = set.ghosts.value_or(Widths{});
    auto expected = array.extents;
    bool placed = false;
    for (int axis = 0; axis < set.grid.dimensions; ++axis) {
      const std::int64_t below =
          is_placed(axis) ? std::min(options.first_owned[axis], max_cells) : ghosts.lower[axis];
      expected[roles.grid[axis]] = below + points.extent(axis) + ghosts.upper[axis];
      placed |= is_placed(axis);
    }
    fail(view.name(), " is ", shape_text(array.extents, array.rank), ", but must be ",
         placed ? "at least " : "", shape_text(expected, array.rank), " to hold ",
         set.grid.text(points), set.ghosts ? " and its ghosts" : "",
         set.ghosts || placed ? "" : ", plus as many ghost layers below as above",
         set.ghosts || placed ? "" : how_to_state_ghosts);
  }

  /// Throws if a Halo, the grid's size or the field's earlier blocks speak against symmetric
  /// ghosts.
  void infer_ghosts(Index3& widths) const {
    for (int axis = 0; axis < set.grid.dimensions; ++axis) {
      if (is_placed(axis)) continue;
      const std::int64_t width = first_owned(axis);
      if (widths[axis] >= 0 && widths[axis] != width) {
        fail(view.name(), " would have ", width, " ghost layers along axis ", axis,
             ", and the field's other blocks ", widths[axis], how_to_state_ghosts);
      }
      widths[axis] = width;
    }
    if (!set.halos) return;
    bool has_halo = false;
    for (const Widths& halo : set.halos()) {
      bool fits = true;
      bool differs = false;
      for (int axis = 0; axis < set.grid.dimensions; ++axis) {
        if (is_placed(axis)) continue;
        fits &= halo.lower[axis] + halo.upper[axis] == 2 * widths[axis];
        differs |= halo.lower[axis] != widths[axis];
      }
      if (fits && differs) {
        fail(view.name(), " fits a Halo with other ghosts below than above", how_to_state_ghosts);
      }
      has_halo |= fits;
    }
    if (!has_halo && is_as_large_as_the_grid(widths)) {
      fail(view.name(), " is as large as the whole grid, of which this block is ",
           set.grid.text(points), how_to_state_ghosts);
    }
  }

  bool is_as_large_as_the_grid(const Index3& widths) const {
    const Box3 all = set.grid.all_points(options.centring);
    for (int axis = 0; axis < set.grid.dimensions; ++axis) {
      if (extent(axis) != all.extent(axis)) return false;
    }
    return std::ranges::max(widths) > 0;
  }

  Patch patch(std::int64_t block) const {
    Patch found{{.data = array.data,
                 .element = array.element,
                 .rank = max_rank,
                 .place = array.place,
                 .writable = array.writable,
                 .lanes = array.lanes},
                points.lo,
                grown(points, set.ghosts.value_or(Widths{}))};
    const auto take = [&](int axis, int index) {
      found.array.extents[axis] = array.extents[index];
      found.array.strides[axis] = array.strides[index];
    };
    for (int axis = 0; axis < set.grid.dimensions; ++axis) {
      take(axis, roles.grid[axis]);
      found.origin[axis] -= first_owned(axis);
    }
    if (roles.component != absent) take(Patch::component_axis, roles.component);
    if (roles.block != absent) found.array.data += block * array.strides[roles.block];
    select_components(view, options.components, found.array);
    return found;
  }
};

void check_block_count(const Field& field, const BlockSet& set, bool indexed) {
  const auto views = field.views();
  const std::size_t blocks = set.blocks.size();
  if (indexed ? views.size() == 1 : views.size() == blocks) return;
  fail("this rank has ", blocks, blocks == 1 ? " block" : " blocks", ", but a field has ",
       views.size(), views.size() == 1 ? concat(" View (", views.front()->name(), ')') : " Views",
       "; give Field::per_block one View for each, or give one View an Axis::block");
}

}  // namespace

DenseLayout Patch::layout() const {
  int fastest = absent;
  int slowest = absent;
  for (int axis = 0; axis < 3; ++axis) {
    if (array.extents[axis] == 1) continue;
    if (fastest == absent || array.strides[axis] < array.strides[fastest]) fastest = axis;
    if (slowest == absent || array.strides[axis] > array.strides[slowest]) slowest = axis;
  }
  return {fastest < slowest ? first_fastest : last_fastest,
          fastest != absent && components() > 1 &&
              array.strides[component_axis] > array.strides[fastest]};
}

Index3 append_patches(const Field& field, const BlockSet& set, const Executor& executor,
                      bool for_writing, std::vector<Patch>& patches) {
  const FieldOptions& options = field.options();
  const bool indexed = std::ranges::count(options.axes, Axis::block) > 0;
  std::int64_t components = 0;
  Index3 inferred = not_inferred;
  for (std::int64_t block = 0; block < std::ssize(set.blocks); ++block) {
    if (set.blocks[block].empty()) {
      patches.emplace_back();
      continue;
    }
    check_block_count(field, set, indexed);
    const ViewHandle& view = *field.views()[indexed ? 0 : block];
    const StridedArray array = view.describe();
    view.check_access(executor, array, for_writing);
    const AxisRoles roles = roles_of(view, array, options, set.grid.dimensions);
    if (array.is_slice() && (!set.has_rows || roles.grid[0] != 0))
      fail(view.name(), " is a slice, which can hold particles but no field");
    if (indexed && array.extents[roles.block] < std::ssize(set.blocks)) {
      fail(view.name(), " has room for ", array.extents[roles.block], " blocks, and this rank has ",
           set.blocks.size());
    }
    const Box3 points = set.grid.held_points(set.blocks[block], options.centring);
    const BlockView located{view, array, roles, options, set, points};
    const Patch& patch = patches.emplace_back(located.patch(block));
    if (!set.ghosts) located.infer_ghosts(inferred);
    if (patch.empty()) fail(view.name(), " has no storage");
    if (components != 0 && patch.components() != components) {
      fail(view.name(), " has ", patch.components(),
           " components, and the field's other blocks have ", components);
    }
    components = patch.components();
  }
  return inferred;
}

}  // namespace haloark::detail
