#include "haloark/particles/detail/coordinates.hpp"

#include <algorithm>
#include <array>

#include "haloark/core/detail/checksum.hpp"
#include "haloark/core/detail/fail.hpp"
#include "haloark/device/detail/buffer.hpp"

namespace haloark::detail {
namespace {

const char* name_of(Role::Kind role) {
  constexpr std::array names{"",         "as_position", "as_cell", "as_local_cell",
                             "as_block", "as_fraction", "rebased", "reflected"};
  return names.at(static_cast<std::size_t>(role));
}

bool locates(Role::Kind role) {
  return role == Role::Kind::position || role == Role::Kind::cell || role == Role::Kind::local_cell;
}

/// Those of a Vector, or along a second index; 0 for a View that has both, or more indices.
std::int64_t components_in(const StridedArray& array) {
  if (array.rank == 1) return array.element.components;
  return array.rank == 2 && array.element.components == 1 ? array.extents[1] : 0;
}

std::int64_t coordinates_in(const StridedArray& array) {
  const ElementType& type = array.element;
  return type.number == Number::floating && type.scalar_bytes <= 8 ? components_in(array) : 0;
}

std::string summary(const ViewHandle& view) {
  const StridedArray array = view.describe();
  return concat(view.name(), " is ", shape_text(array.extents, array.rank), " of ",
                type_name(array.element));
}

void check_scalar(const ViewHandle& view, Role::Kind role, ElementType type) {
  const bool is_real = type.number == Number::floating;
  const bool is_signed = type.number == Number::signed_integer;
  const auto require = [&](bool holds, const char* what) {
    if (holds && (type.scalar_bytes == 4 || type.scalar_bytes == 8)) return;
    fail('`', name_of(role), "` needs ", what, ", but in ", view.name(), " it names ",
         scalar_name(type),
         type.number == Number::opaque ? "s; name a struct's members, as in (view, &Particle::x)"
                                       : "");
  };
  switch (role) {
    case Role::Kind::position:
    case Role::Kind::fraction: return require(is_real, "floats or doubles");
    case Role::Kind::reflected:
      return require(is_real || is_signed, "signed numbers of 32 or 64 bits");
    case Role::Kind::block:
      return require(
          (is_signed || type.number == Number::unsigned_integer) && type.scalar_bytes == 4,
          "an integer of 32 bits");
    default: return require(is_signed, "signed integers of 32 or 64 bits");
  }
}

/// How many scalars of its size come before the role's number k in a particle.
std::int64_t scalar_number(const ViewHandle& view, const StridedArray& array, const Role& role,
                           int k) {
  if (role.scalars == Role::Scalars::members) {
    if (array.rank != 1 || array.element.bytes() != role.struct_bytes)
      fail("members need a View of rank 1 of their struct, but ", summary(view));
    if ((role.places[k] | role.struct_bytes) % role.named.scalar_bytes != 0)
      fail("the members of ", view.name(), " are not aligned, so kernels cannot read them");
    return role.places[k] / role.named.scalar_bytes;
  }
  const std::int64_t component = role.scalars == Role::Scalars::all ? k : role.places[k];
  if (component < 0 || component >= components_in(array))
    fail('`', name_of(role.kind), "` names component ", component, ", but ", summary(view));
  return component;
}

}  // namespace

void Coordinates::read(const Grid& grid, std::span<const Attribute> attributes) {
  if (attributes.empty()) fail("the particles' positions are missing");
  dimensions_ = grid.dimensions;
  columns_.clear();
  signature_ = 0;
  along_an_axis_ = reflected_in_turn_ = 0;
  const std::size_t leading = read_leading(attributes);
  check_coordinates(grid, attributes.front().view());
  for (std::size_t i = leading; i < attributes.size(); ++i) {
    if (attributes[i].role().kind == Role::Kind::none) continue;
    check_follower(attributes[i]);
    signature_ = fingerprint(signature_, i);
    add(attributes[i], attributes[i].role());
  }
  for (const Role::Kind role : {Role::Kind::fraction, Role::Kind::rebased, Role::Kind::reflected}) {
    if (count_in_turn(role) % dimensions_ == 0) continue;
    fail('`', name_of(role), "` needs a scalar for each of the grid's ", dimensions_,
         " axes, and names ", count_in_turn(role));
  }
}

/// Gives the number of Views that hold the coordinates.
std::size_t Coordinates::read_leading(std::span<const Attribute> attributes) {
  const Role::Kind role = attributes.front().role().kind;
  if (!locates(role)) {
    const auto later = std::ranges::find_if(
        attributes, [](const Attribute& one) { return locates(one.role().kind); });
    if (later != attributes.end())
      fail(later->view().name(), " is passed `", name_of(later->role().kind),
           "`, so it must come first");
    return plain_views_ = read_implied(attributes);
  }
  std::size_t views = 0;
  bool are_whole = true;
  for (; std::ssize(columns_) < dimensions_; ++views) {
    if (views == attributes.size() || attributes[views].role().kind != role) {
      fail('`', name_of(role), "` needs a scalar for each of the grid's ", dimensions_,
           " axes, in the first Views, and names ", columns_.size());
    }
    add(attributes[views], attributes[views].role());
    are_whole &= attributes[views].role().scalars == Role::Scalars::all;
  }
  plain_views_ = are_whole || views == 1 ? views : 0;
  return views;
}

std::size_t Coordinates::read_implied(std::span<const Attribute> attributes) {
  const StridedArray first = attributes.front().view().describe();
  const bool together = coordinates_in(first) == dimensions_;
  const std::size_t views = together ? 1 : dimensions_;
  for (std::size_t i = 0; i < views; ++i) {
    const Attribute& attribute = attributes[std::min(i, attributes.size() - 1)];
    const StridedArray array = attribute.view().describe();
    if (!together &&
        (i >= attributes.size() || coordinates_in(array) != 1 || array.element != first.element)) {
      fail("the positions must be the first View, with ", dimensions_,
           " floats or doubles each, or the first ", dimensions_, " Views, with one each; but ",
           summary(attribute.view()), i < attributes.size() ? "" : " and is the last",
           ". For any other form, pass it through `as_position` or `as_cell`");
    }
    if (attribute.role().kind != Role::Kind::none)
      fail("the positions must come first, but ", attribute.view().name(), " is passed `",
           name_of(attribute.role().kind), '`');
    add(attribute, {Role::Kind::position});
  }
  return views;
}

void Coordinates::add(const Attribute& attribute, const Role& role) {
  const ViewHandle& view = attribute.view();
  const StridedArray array = view.describe();
  const ElementType type = role.scalars == Role::Scalars::members ? role.named : array.element;
  check_scalar(view, role.kind, type);
  const std::int64_t count =
      role.scalars == Role::Scalars::all ? components_in(array) : role.named.components;
  if (role.kind == Role::Kind::block && (count != 1 || has(role.kind)))
    fail("`as_block` takes one integer a particle, but ", summary(view));
  const int axis = first_axis_of(view, role, count);
  if (std::ssize(columns_) + count > max_role_columns)
    fail("the roles of a species may name at most ", max_role_columns, " scalars");
  for (int k = 0; k < count; ++k) {
    const std::int64_t number = scalar_number(view, array, role, k);
    if (locates(role.kind)) scalars_[axis + k] = number;
    const std::int64_t offset = number * (array.rank == 1 ? type.scalar_bytes : array.strides[1]);
    std::byte* const data = array.data != nullptr ? array.data + offset : nullptr;
    const auto is_same = [&](const RoleColumn& other) { return other.column.data == data; };
    if (data != nullptr && array.extents[0] > 0 && std::ranges::any_of(columns_, is_same))
      fail("a scalar of ", view.name(), " is named twice, the second time by `", name_of(role.kind),
           '`');
    columns_.push_back({{data, array.strides[0], array.lanes},
                        role.kind,
                        static_cast<std::uint8_t>(axis + k),
                        type.scalar_bytes,
                        type.number == Number::floating});
  }
  // The usual positions need no hash, which a small migration would notice.
  if (role.kind != Role::Kind::position || role.scalars != Role::Scalars::all)
    signature_ = fingerprint(signature_, role.kind, role.scalars, role.places, count, axis);
}

int Coordinates::first_axis_of(const ViewHandle& view, const Role& role, std::int64_t count) {
  if (role.axis) {
    if (count != 1 || *role.axis < 0 || *role.axis >= dimensions_) {
      fail("`reflected.along` takes one of the grid's ", dimensions_,
           " axes and one scalar, not axis ", *role.axis, " and ", count, " of ", view.name());
    }
    ++along_an_axis_;
    return *role.axis;
  }
  const int axis = count_in_turn(role.kind) % dimensions_;
  if (count != 1 && (count != dimensions_ || axis != 0)) {
    fail('`', name_of(role.kind), "` names ", count, " scalars of ", view.name(),
         axis != 0 ? ", after some single ones" : "", ", and the grid has ", dimensions_,
         " axes: name one component or member for each axis");
  }
  // A velocity may have more components than the grid has axes.
  if (role.kind == Role::Kind::reflected && count == 1 && ++reflected_in_turn_ > dimensions_ &&
      dimensions_ < 3) {
    fail(view.name(), " is passed `reflected` after a scalar for each of the grid's ", dimensions_,
         " axes: if it lies along one of those, pass it `reflected.along(axis)`, and otherwise "
         "without a role");
  }
  return axis;
}

void Coordinates::check_coordinates(const Grid& grid, const ViewHandle& view) const {
  const RoleColumn& first = columns_.front();
  for (const RoleColumn& column : columns_) {
    if (column.bytes != first.bytes || column.column.lanes != first.column.lanes)
      fail("the coordinates that start with ", view.name(),
           " must have one type, and be all Views or all slices of one owner");
    if (!first.is_real && first.bytes == 4 && grid.cells[column.axis] > INT32_MAX)
      fail("the cells in ", view.name(), " have 32 bits, too few for the ", grid.cells[column.axis],
           " along axis ", int{column.axis});
  }
}

void Coordinates::check_follower(const Attribute& attribute) const {
  const Role::Kind role = attribute.role().kind;
  const auto refuse = [&](const char* why) {
    fail(attribute.view().name(), " is passed `", name_of(role), "`, ", why);
  };
  if (locates(role)) refuse("but the Views before it already have a coordinate for each axis");
  if (role == Role::Kind::block && kind() != Role::Kind::local_cell)
    refuse("which goes only with `as_local_cell`");
  if (role != Role::Kind::reflected && kind() == Role::Kind::position)
    refuse("which goes only with cells, not with positions");
}

int Coordinates::count_of(Role::Kind role) const {
  return static_cast<int>(std::ranges::count(columns_, role, &RoleColumn::role));
}

int Coordinates::count_in_turn(Role::Kind role) const {
  return count_of(role) - (role == Role::Kind::reflected ? along_an_axis_ : 0);
}

int Coordinates::axis_at(std::size_t view, std::int64_t scalar) const {
  if (plain_views_ > 1) return static_cast<int>(view);
  const auto axis = static_cast<int>(
      std::find(scalars_.begin(), scalars_.begin() + dimensions_, scalar) - scalars_.begin());
  return axis < dimensions_ ? axis : -1;
}

bool Coordinates::has(Role::Kind role) const { return count_of(role) > 0; }

Positions Coordinates::positions() const {
  const RoleColumn& first = columns_.front();
  Positions positions{.lanes = first.column.lanes,
                      .dimensions = dimensions_,
                      .scalar_bytes = first.bytes,
                      .are_cells = !first.is_real};
  for (int axis = 0; axis < 3; ++axis) {
    const Column& column = columns_[axis < dimensions_ ? axis : 0].column;
    positions.data[axis] = column.data;
    positions.strides[axis] = column.stride;
  }
  return positions;
}

Positions Coordinates::positions(const Box3* blocks, std::size_t count) const {
  Positions found = positions();
  if (kind() != Role::Kind::local_cell) return found;
  found.blocks = blocks;
  found.block_count = std::max<std::uint32_t>(count, 1);
  const auto numbers = std::ranges::find(columns_, Role::Kind::block, &RoleColumn::role);
  if (numbers != columns_.end()) {
    found.block_numbers = numbers->column;
  } else if (count > 1) {
    fail("this rank has ", count,
         " blocks, so local cells need the number of each particle's: pass that `as_block`");
  }
  return found;
}

StridedArray along(const Positions& positions, int axis, std::int64_t count) {
  return {.data = positions.data[axis],
          .extents = StridedArray::shape(count),
          .strides = {positions.strides[axis]},
          .element = {positions.are_cells ? Number::signed_integer : Number::floating,
                      positions.scalar_bytes},
          .lanes = positions.lanes};
}

std::string coordinates_text(const Executor& executor, const Positions& positions,
                             std::int64_t particle) {
  const Buffer pinned(executor, executor.staging_memory(), 3 * sizeof(double));
  for (int axis = 0; axis < positions.dimensions; ++axis) {
    executor.download(pinned.data() + std::int64_t{axis} * positions.scalar_bytes,
                      rows(along(positions, axis, 0), particle, 1).data, positions.scalar_bytes);
  }
  executor.fence();
  std::string text;
  with_scalar(positions, [&]<class Scalar>(Scalar /*type*/) {
    for (int axis = 0; axis < positions.dimensions; ++axis)
      text += (axis == 0 ? "(" : ", ") + exact_text(pinned.as<Scalar>()[axis]);
  });
  return text + ')';
}

}  // namespace haloark::detail
