#include "haloark/plan/detail/seams.hpp"

#include <algorithm>
#include <string>

#include "haloark/core/detail/box_tree.hpp"
#include "haloark/core/detail/fail.hpp"

namespace haloark {
namespace detail {
namespace {

/// A GridSide that has been checked.
struct CheckedSide {
  CheckedSide(std::span<const Grid> grids, const GridSide& given)
      : axis(given.axis), side(given.side), number(given.grid) {
    if (number < 0 || number >= std::ssize(grids))
      fail("there is no grid ", number, ": the Halo has ", grids.size());
    grid = grids[number];
    cells.hi = grid.cells;
    checked_axis(axis, grid.dimensions);
    for (int other = 0; other < grid.dimensions && given.part; ++other) {
      if (other == axis) continue;
      cells.lo[other] = given.part->lo[other];
      cells.hi[other] = given.part->hi[other];
    }
    if (grid.periodic[axis]) fail(name(), " is periodic, so it cannot be joined or mirrored");
    if (!meet(cells, cells) || intersection(cells, {{}, grid.cells}) != cells)
      fail(name(), " is empty, or reaches beyond its grid of ",
           shape_text(grid.cells, grid.dimensions));
  }

  std::int64_t plane() const { return side == Side::lower ? 0 : grid.cells[axis]; }
  bool goes_round(int other) const {
    return grid.periodic[other] && cells.extent(other) == grid.cells[other];
  }

  std::string name() const {
    Box3 layer = cells;
    layer.lo[axis] = side == Side::lower ? 0 : plane() - 1;
    layer.hi[axis] = layer.lo[axis] + 1;
    return concat("the ", side == Side::lower ? "lower" : "upper", " side of axis ", axis,
                  " of grid ", number, " (cells ", grid.text(layer), ')');
  }

  int axis;
  Side side;
  int number;
  Grid grid;
  Box3 cells;
};

const char* pole_advice(const Connection& connection) {
  return connection.shares_points ? ""
                                  : "; a `pole` needs a periodic phi axis, and its number of cells";
}

class SeamList {
 public:
  explicit SeamList(std::span<const Grid> grids) : grids_(grids), seams_(grids.size()) {}

  void join(const Connection& connection) {
    const CheckedSide from(grids_, connection.from);
    const CheckedSide to(grids_, connection.to);
    const auto cause = [&](const auto&... words) {
      fail("cannot join ", from.name(), " to ", to.name(), ": ", words...);
    };
    const IndexMap map = map_of(connection, from, to, cause);
    Crossing crossing{map.turn, map.turn.flipped};
    for (int axis = 0; axis < 3; ++axis) crossing.negated[axis] |= connection.negated[axis];

    // An offset carries some of the side past the end of the other, and those parts wrap around.
    std::vector<Seam> forth;
    std::vector<Seam> back;
    Box3 images{{}, {2, 2, 2}};
    images.hi[to.axis] = 1;
    for_each_index(images, [&](const Index3& image) {
      const IndexMap wrapped = map.then(IndexMap::shift(-image * to.grid.cells));
      Box3 there = intersection(wrapped(from.cells, {}), to.cells);
      there.lo[to.axis] = 0;
      there.hi[to.axis] = to.grid.cells[to.axis];
      if (!meet(there, there)) return;
      Box3 here = wrapped.inverse()(there, {});
      here.lo[from.axis] = 0;
      here.hi[from.axis] = from.grid.cells[from.axis];
      forth.push_back(
          {from.axis, from.side, here, to.number, wrapped, crossing, connection.shares_points});
      back.push_back({to.axis, to.side, there, from.number, wrapped.inverse(), crossing.inverse(),
                      connection.shares_points});
    });
    for (const Seam& seam : forth) add(from, seam);
    const bool is_one_side = from.number == to.number && from.axis == to.axis &&
                             from.side == to.side && from.cells == to.cells;
    for (const Seam& seam : back) {
      if (!is_one_side) {
        add(to, seam);
      } else if (std::ranges::none_of(forth, [&](const Seam& one) {
                   return one.map == seam.map && one.crossing == seam.crossing;
                 })) {
        cause("crossing it twice must lead back to the same cell", pole_advice(connection));
      }
    }
  }

  void mirror(int grid, int axis, Side side) {
    const CheckedSide wall(grids_, {axis, side, grid});
    IndexMap map;
    map.turn.flipped[axis] = true;
    map.offset[axis] = 2 * wall.plane();
    const Crossing crossing{map.turn, map.turn.flipped, 2 * axis + (side == Side::upper ? 1 : 0)};
    seams_[grid].push_back({axis, side, wall.cells, grid, map, crossing});
  }

  std::vector<std::vector<Seam>> take() { return std::move(seams_); }

 private:
  template <class Refuse>
  static Turn turn_of(const Connection& connection, const CheckedSide& from, const CheckedSide& to,
                      const Refuse& refuse) {
    const int dimensions = from.grid.dimensions;
    Turn turn;
    std::swap(turn.axes[from.axis], turn.axes[to.axis]);
    for (int axis = 0; axis < dimensions; ++axis) {
      if (connection.axes) turn.axes[axis] = (*connection.axes)[axis];
      turn.flipped[axis] = connection.flipped[axis];
    }
    if (!std::ranges::is_permutation(turn.axes, Turn().axes) || turn.axes[from.axis] != to.axis)
      refuse("`axes` must name each axis once, with ", to.axis, " in place ", from.axis);
    if (turn.flipped[from.axis] && from.side != to.side)
      refuse("axis ", from.axis, " runs on from one into the other, so it cannot be flipped");
    turn.flipped[from.axis] = from.side == to.side;
    return turn;
  }

  template <class Refuse>
  static IndexMap map_of(const Connection& connection, const CheckedSide& from,
                         const CheckedSide& to, const Refuse& refuse) {
    IndexMap map{turn_of(connection, from, to, refuse)};
    for (int axis = 0; axis < 3; ++axis) {
      const int there = map.turn.axes[axis];
      const bool flipped = map.turn.flipped[axis];
      if (connection.offset[there] != 0 && !(from.goes_round(axis) && to.goes_round(there))) {
        refuse("an offset along axis ", there, " needs both to go all round a periodic axis",
               connection.shares_points ? "; otherwise give each side's `part`"
                                        : pole_advice(connection));
      }
      if (connection.offset[there] <= -to.grid.cells[there] ||
          connection.offset[there] >= to.grid.cells[there])
        refuse("an offset of ", connection.offset[there], " goes all round the ",
               to.grid.cells[there], " cells of axis ", there, pole_advice(connection));
      if (axis >= from.grid.dimensions && connection.flipped[axis])
        refuse("there is no axis ", axis, " to flip");
      if (axis == from.axis) {
        map.offset[axis] = to.plane() + (flipped ? from.plane() : -from.plane());
        continue;
      }
      const std::int64_t length = from.cells.extent(axis);
      if (length != to.cells.extent(there)) {
        refuse("they differ in size, with ", length, " cells along axis ", axis, " of the one and ",
               to.cells.extent(there), " along axis ", there, " of the other");
      }
      map.offset[axis] = (flipped ? to.cells.hi[there] + from.cells.lo[axis]
                                  : to.cells.lo[there] - from.cells.lo[axis]) +
                         (connection.offset[there] + length) % length;
    }
    return map;
  }

  void add(const CheckedSide& side, const Seam& seam) {
    for (const Seam& other : seams_[side.number]) {
      if (other.axis == seam.axis && other.side == seam.side && meet(other.cells, seam.cells))
        fail(side.name(), " is joined twice; one Connection serves both directions");
    }
    seams_[side.number].push_back(seam);
  }

  std::span<const Grid> grids_;
  std::vector<std::vector<Seam>> seams_;
};

}  // namespace

std::vector<std::vector<Seam>> seams_of(std::span<const Grid> grids,
                                        std::span<const Connection> connections,
                                        std::span<const Mirror> mirrors) {
  SeamList list(grids);
  for (const Connection& connection : connections) list.join(connection);
  for (const auto& [axis, side, grid] : mirrors) {
    for (int i = 0; i < (grid ? 1 : std::ssize(grids)); ++i) {
      for (const Side end : {Side::lower, Side::upper}) {
        if (side.value_or(end) == end) list.mirror(grid.value_or(i), axis, end);
      }
    }
  }
  return list.take();
}

}  // namespace detail

Connection wedge_pole(int theta_axis, Side side, int phi_axis) {
  if (theta_axis == phi_axis) detail::fail("theta and phi cannot both be axis ", phi_axis);
  Connection connection{
      .from = {theta_axis, side}, .to = {theta_axis, side}, .shares_points = false};
  if (phi_axis < 0 || phi_axis > 2) detail::fail("phi must be axis 0, 1 or 2, not ", phi_axis);
  connection.negated[phi_axis] = true;
  return connection;
}

Connection pole(int theta_axis, Side side, int phi_axis, std::int64_t phi_cells) {
  if (phi_cells < 2 || phi_cells % 2 != 0)
    detail::fail("a pole needs an even number of cells in phi, not ", phi_cells);
  Connection connection = wedge_pole(theta_axis, side, phi_axis);
  connection.offset[phi_axis] = phi_cells / 2;
  return connection;
}

}  // namespace haloark
