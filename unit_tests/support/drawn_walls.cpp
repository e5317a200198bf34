#include "support/drawn_walls.hpp"

#include "support/block_field.hpp"
#include "support/property.hpp"

namespace support {

using haloark::Boundary;

namespace {

/// False if the particle is absorbed.
bool passes_sides(const haloark::Domain<3>& domain, int axis, std::int64_t& cell,
                  std::int64_t& sign) {
  const auto cells = static_cast<std::int64_t>(domain.hi[axis]);
  while (cell < 0 || cell >= cells) {
    const Boundary side = (cell < 0 ? domain.lower_boundary : domain.upper_boundary)[axis];
    if (side == Boundary::absorbing) return false;
    if (side == Boundary::periodic) {
      cell += cell < 0 ? cells : -cells;
    } else {
      cell = cell < 0 ? -1 - cell : 2 * cells - 1 - cell;
      sign = -sign;
    }
  }
  return true;
}

}  // namespace

DrawnWalls::DrawnWalls()
    : grid(draw_grid(3, 9)),
      decomposition(draw_flag() ? decomposition_of<3>(grid, draw_blocks(grid, ranks()))
                                : haloark::Decomposition<3>::uniform(MPI_COMM_WORLD, grid.cells,
                                                                     grid.periodic)) {
  const std::vector sides{Boundary::periodic, Boundary::periodic, Boundary::reflecting,
                          Boundary::reflecting, Boundary::absorbing};
  const bool wraps = draw(0, 3) == 0;
  for (int axis = 0; axis < 3; ++axis) {
    domain.hi[axis] = static_cast<double>(grid.cells[axis]);
    domain.lower_boundary[axis] = wraps ? Boundary::periodic : draw_from(sides);
    domain.upper_boundary[axis] = wraps ? Boundary::periodic : draw_from(sides);
  }
}

Landing DrawnWalls::landing_of(const Index3& cell) const {
  Landing landing{.cell = cell};
  for (int axis = 0; axis < 3; ++axis) {
    if (!passes_sides(domain, axis, landing.cell[axis], landing.sign[axis])) return {};
  }
  for (int owner = 0; owner < ranks(); ++owner) {
    for (int block = 0; const Box3& box : decomposition.blocks_of(owner)) {
      if (box.contains(landing.cell)) return {owner, block, box.lo, landing.cell, landing.sign};
      ++block;
    }
  }
  ADD_FAILURE() << "no block has the cell";
  return {};
}

Index3 DrawnWalls::cell_for(std::int64_t number) const {
  Index3 cell{};
  for (int axis = 0; axis < 3; ++axis) {
    const std::int64_t margin = number % 8 == axis ? 4 * grid.cells[axis] : number % 2;
    const auto pick = static_cast<std::int64_t>(scramble(3 * number + axis + 1) >> 8U);
    cell[axis] = pick % (grid.cells[axis] + 2 * margin) - margin;
  }
  return cell;
}

std::vector<std::int64_t> DrawnWalls::own_numbers(std::int64_t total) const {
  std::vector<std::int64_t> numbers = counting<std::int64_t>(total);
  std::erase_if(numbers,
                [&](std::int64_t number) { return landing_of(cell_for(number)).rank != rank(); });
  return numbers;
}

}  // namespace support
