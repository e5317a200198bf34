#include "haloark/exchange/detail/patch.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "haloark/core/detail/fail.hpp"
#include "haloark/exchange/detail/axis_roles.hpp"

namespace haloark::detail {
namespace {

constexpr int absent = AxisRoles::absent;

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

void check_signed_components(const ViewHandle& view, const FieldOptions& options,
                             const Patch& patch) {
  const auto& [x, y, z] = options.along;
  std::uint64_t named = x.bits() | y.bits() | z.bits();
  if (named == 0 && !options.odd.names_any()) return;
  if (std::popcount(named) !=
      std::popcount(x.bits()) + std::popcount(y.bits()) + std::popcount(z.bits()))
    fail("a component of ", view.name(), " is said to lie `along` two axes");
  for (int mirror = 0; mirror < 6; ++mirror) named |= options.odd.odd_at(mirror);
  const ElementType& element = patch.array.element;
  const std::int64_t scalars = patch.components() * element.components;
  if (std::cmp_greater(std::bit_width(named), scalars)) {
    fail(view.name(), " has ", scalars, scalars == 1 ? " component" : " components", ", so number ",
         std::bit_width(named) - 1, " cannot change sign; they count from 0 in each View");
  }
  if (named != 0 && (!element.can_be_summed() || element.number == Number::unsigned_integer))
    fail(view.name(), " holds ", type_name(element), ", which cannot change sign");
}

/// One block's View, and what the BlockSet asks of it.
struct BlockView {
  const ViewHandle& view;
  const AnyRankArray& array;
  const AxisRoles& roles;
  const FieldOptions& options;
  const BlockSet& set;
  Box3 points;
  Index3 placed_at = options.first_owned;

  std::int64_t extent(int axis) const { return array.extents[roles.grid[axis]]; }
  bool is_placed(int axis) const { return placed_at[axis] != FieldOptions::after_ghosts; }

  /// The View's index of the first owned cell.
  std::int64_t first_owned(int axis) const {
    const Widths ghosts = set.ghosts.value_or(Widths{});
    const std::int64_t spare = extent(axis) - points.extent(axis);
    const std::int64_t first = placed_at[axis];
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
    bool fits_a_centring = set.ghosts && !set.rows && options.centring == Centring::cell();
    for (int axis = 0; axis < set.grid.dimensions; ++axis) {
      const std::int64_t below =
          is_placed(axis) ? std::min(placed_at[axis], max_cells) : ghosts.lower[axis];
      expected[roles.grid[axis]] = below + points.extent(axis) + ghosts.upper[axis];
      placed |= is_placed(axis);
      const std::int64_t spare = extent(axis) - expected[roles.grid[axis]];
      fits_a_centring &= spare == 0 || spare == 1;
    }
    const bool infers = !set.ghosts && !placed;
    fail(view.name(), " is ", shape_text(array.extents, array.rank), ", but must be ",
         placed ? "at least " : "", shape_text(expected, array.rank), " to hold ",
         set.rows ? "the rows " : "", set.grid.text(points),
         ghosts != Widths{} ? " and its ghosts" : "",
         infers ? concat(", plus as many ghost layers below as above", how_to_state_ghosts) : "",
         fits_a_centring
             ? "; if it lies on nodes, edges or faces, pass a Field with that `centring`"
             : "");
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
    if (!has_halo && holds_the_finer_block(widths)) {
      fail(view.name(), " has room for the fine cells that ", set.grid.text(points),
           " was coarsened from, so it may not have been restricted", how_to_state_ghosts);
    }
  }

  bool holds_the_finer_block(const Index3& widths) const {
    if (set.coarsened_by == Index3{1, 1, 1}) return false;
    for (int axis = 0; axis < set.grid.dimensions; ++axis) {
      const std::int64_t cells = points.extent(axis) - (options.centring.nodal[axis] ? 1 : 0);
      if (2 * widths[axis] < cells * (set.coarsened_by[axis] - 1)) return false;
    }
    return true;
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
                 .rank = Patch::component_axis +
                         std::clamp(roles.component_count, 1, AxisRoles::most_components),
                 .place = array.place,
                 .writable = array.writable,
                 .lanes = array.lanes},
                points.lo,
                grown(points, set.ghosts.value_or(Widths{})),
                set.grid.dimensions};
    const auto take = [&](int axis, int index) {
      found.array.extents[axis] = array.extents[index];
      found.array.strides[axis] = array.strides[index];
    };
    for (int axis = 0; axis < set.grid.dimensions; ++axis) {
      take(axis, roles.grid[axis]);
      found.origin[axis] -= first_owned(axis);
    }
    for (int i = 0; i < roles.component_count; ++i)
      take(i < AxisRoles::most_components ? Patch::component_axis + i : 2, roles.components[i]);
    if (roles.component_count > AxisRoles::most_components)
      found.box.hi[2] = found.array.extents[2];
    if (roles.block != absent) found.array.data += block * array.strides[roles.block];
    check_signed_components(view, options, found);
    select_components(view, options.components, found.array);
    if (found.empty() || found.components() == 0) fail(view.name(), " has no storage");
    return found;
  }
};

/// Finds a field's patches, one at a time.
struct PatchFinder {
  const Field& field;
  const BlockSet& set;
  const Executor& executor;
  bool for_writing;
  Index3 inferred = not_inferred;

  Patch find(const ViewHandle& view, const Box3& cells, std::int64_t block,
             const Index3& first_owned) {
    const FieldOptions& options = field.options();
    const AnyRankArray array = view.describe_any_rank();
    view.check_access(executor, array, for_writing);
    const AxisRoles roles =
        roles_of(view, array, options, set.grid.dimensions, set.rows.has_value());
    if (array.is_slice() && (!set.rows || roles.grid[0] != 0))
      fail(view.name(), " is a slice, which can hold particles but no field");
    const std::int64_t blocks = set.rows ? 1 : std::ssize(set.blocks);
    if (roles.block != absent && array.extents[roles.block] < blocks)
      fail(view.name(), " has room for ", array.extents[roles.block], " blocks, and this rank has ",
           blocks);
    const BlockView located{view,       array, roles,
                            options,    set,   set.grid.held_points(cells, options.centring),
                            first_owned};
    const Patch patch = located.patch(block);
    if (!set.ghosts) located.infer_ghosts(inferred);
    return patch;
  }
};

void check_alike(const ViewHandle& view, const Patch& patch, const Patch& other) {
  if (patch.empty() || other.empty()) return;
  if (patch.array.element != other.array.element) {
    fail(view.name(), " holds ", type_name(patch.array.element), ", and the field's other View ",
         type_name(other.array.element));
  }
  if (patch.shape() == other.shape()) return;
  fail(view.name(), " has ", patch.shape_text(), " components, and the field's other Views have ",
       other.shape_text());
}

void append_row_patches(PatchFinder& finder, const RowSet& rows, std::vector<Patch>& patches) {
  const std::vector<Box3>& ranges = finder.set.blocks;
  const auto views = finder.field.views();
  const Index3 unless_given = Index3::filled(rows.may_be_longer ? 0 : FieldOptions::after_ghosts);
  const Index3& given = finder.field.options().first_owned;
  const auto find = [&](std::size_t view, const Box3& range) {
    if (range.empty()) return Patch();
    const bool is_given = view == 0 && given[0] != FieldOptions::after_ghosts;
    return finder.find(*views[view], range, 0, is_given ? given : unless_given);
  };
  if (finder.field.has_ghost_view() && ranges.size() == 2) {
    patches.insert(patches.end(), {find(0, ranges[0]), find(1, ranges[1])});
    return check_alike(*views[1], patches.back(), patches[patches.size() - 2]);
  }
  const Box3 all = hull(ranges.front(), ranges.back());
  if (views.size() != 1 && !all.empty()) fail("a field of rows has one View, not ", views.size());
  if (rows.sent_and_received) {
    fail("row ", *rows.sent_and_received, " of ", views[0]->name(),
         " is both sent and received; if the ghosts are in another View, pass Field::with_ghosts");
  }
  patches.insert(patches.end(), ranges.size(), find(0, all));
}

void check_block_count(const Field& field, const BlockSet& set, bool indexed) {
  if (field.has_ghost_view()) fail("Field::with_ghosts is for an IndexHalo");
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

std::string Patch::shape_text() const {
  return detail::shape_text(shape(), array.rank - component_axis + (shape()[3] > 1 ? 1 : 0));
}

BlockSet blocks_of_rows(const std::vector<Box<1>>& ranges, const RowSet& rows) {
  BlockSet set{.grid = {.dimensions = 1}, .blocks = {}, .ghosts = Widths{}, .rows = rows};
  for (const Box<1>& range : ranges) set.blocks.push_back(resized<3>(range));
  return set;
}

Index3 append_patches(const Field& field, const BlockSet& set, const Executor& executor,
                      bool for_writing, std::vector<Patch>& patches) {
  PatchFinder finder{field, set, executor, for_writing};
  if (set.rows) {
    append_row_patches(finder, *set.rows, patches);
    return not_inferred;
  }
  const FieldOptions& options = field.options();
  const bool indexed = std::ranges::count(options.axes, Axis::block) > 0;
  std::optional<std::size_t> first;
  for (std::int64_t block = 0; block < std::ssize(set.blocks); ++block) {
    if (set.blocks[block].empty()) {
      patches.emplace_back();
      continue;
    }
    if (!first) check_block_count(field, set, indexed);
    const ViewHandle& view = *field.views()[indexed ? 0 : block];
    patches.push_back(finder.find(view, set.blocks[block], block, options.first_owned));
    if (first) check_alike(view, patches.back(), patches[*first]);
    first = first.value_or(patches.size() - 1);
  }
  return finder.inferred;
}

}  // namespace haloark::detail
