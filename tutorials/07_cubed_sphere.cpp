// Heat spreads over a sphere that is made of six square grids, joined like the faces of a cube. The
// total stays, and the result has the bits that one rank gets alone.
#include <array>
#include <cinttypes>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <utility>
#include <vector>

#include <haloark/haloark.hpp>

#include "lesson.hpp"

using haloark::Side;
using Vec3 = haloark::Vector<double, 3>;

constexpr int cells = 16;  // along a face
constexpr int side = 8;    // of a block
constexpr int steps = 100;
constexpr double time_step = 1e-3;

/// A face of the cube: the directions of its two axes, and outwards.
struct Face {
  std::array<Vec3, 2> along;
  Vec3 normal;

  /// The place on the sphere that lies x and y cells from the face's corner.
  Vec3 place(double x, double y) const {
    const auto slope = [](double index) { return std::tan(M_PI / 2 * (index / cells - 0.5)); };
    const Vec3 on_cube = normal + slope(x) * along[0] + slope(y) * along[1];
    return on_cube / std::sqrt(dot(on_cube, on_cube));
  }
};

constexpr Vec3 ex{1, 0, 0};
constexpr Vec3 ey{0, 1, 0};
constexpr Vec3 ez{0, 0, 1};
constexpr std::array<Face, 6> faces{{{{ey, ez}, ex},
                                     {{-ex, ez}, ey},
                                     {{-ey, ez}, -ex},
                                     {{ex, ez}, -ey},
                                     {{ey, -ex}, ez},
                                     {{ey, ex}, -ez}}};

/// The side of a face that lies towards a direction.
haloark::GridSide side_towards(int face, const Vec3& direction) {
  const int axis = dot(faces[face].along[0], direction) != 0 ? 0 : 1;
  return {axis, dot(faces[face].along[axis], direction) > 0 ? Side::upper : Side::lower, face};
}

std::vector<haloark::Connection> edges_of_cube() {
  std::vector<haloark::Connection> edges;
  for (int a = 0; a < 6; ++a) {
    for (int b = 0; b < a; ++b) {
      if (dot(faces[a].normal, faces[b].normal) != 0) continue;
      haloark::Connection edge{side_towards(a, faces[b].normal), side_towards(b, faces[a].normal)};
      const int along = 1 - edge.from.axis;
      edge.flipped[along] = dot(faces[a].along[along], faces[b].along[1 - edge.to.axis]) < 0;
      edges.push_back(edge);
    }
  }
  return edges;
}

/// Four blocks a face, dealt out to the ranks in turn.
haloark::Halo<2> make_halo(MPI_Comm comm, int rank, int ranks) {
  std::vector<haloark::Decomposition<2>> grids;
  for (int face = 0; face < 6; ++face) {
    std::vector<haloark::Box<2>> own;
    for (int block = 0; block < 4; ++block) {
      const haloark::Index<2> corner{block / 2, block % 2};
      if ((4 * face + block) % ranks == rank)
        own.push_back({side * corner, side * (corner + haloark::Index<2>{1, 1})});
    }
    grids.push_back(
        haloark::Decomposition<2>::from_boxes(comm, {cells, cells}, haloark::bounded, own));
  }
  return {Exec(), grids, 1, {.stencil = haloark::Stencil::faces, .connections = edges_of_cube()}};
}

struct Cell {
  Vec3 middle;
  double area;
  double sides[4];  // their lengths: below and above along x, and then along y
};

KOKKOS_INLINE_FUNCTION double distance(const Vec3& a, const Vec3& b) {
  return ::sqrt(dot(a - b, a - b));
}

Cell cell_at(const Face& face, double x, double y) {
  const std::array corners{face.place(x, y), face.place(x, y + 1), face.place(x + 1, y),
                           face.place(x + 1, y + 1)};
  const Vec3 p = corners[3] - corners[0];
  const Vec3 q = corners[2] - corners[1];
  return {face.place(x + 0.5, y + 0.5),
          std::sqrt(dot(p, p) * dot(q, q) - dot(p, q) * dot(p, q)) / 2,
          {distance(corners[0], corners[1]), distance(corners[2], corners[3]),
           distance(corners[0], corners[2]), distance(corners[1], corners[3])}};
}

using Mesh = Kokkos::View<Cell***>;  // by block, x and y
using Heat = Kokkos::View<double***>;

void diffuse(const Mesh& mesh, const Heat& u, const Heat& next) {
  Kokkos::parallel_for(
      "diffuse", u.extent(0) * side * side, KOKKOS_LAMBDA(int n) {
        const int b = n / side / side;
        const int i = 1 + n / side % side;
        const int j = 1 + n % side;
        const Cell& cell = mesh(b, i, j);
        double inflow = 0;
        for (int way = 0; way < 4; ++way) {
          const int k = way < 2 ? i - 1 + 2 * way : i;
          const int l = way < 2 ? j : j - 5 + 2 * way;
          inflow += cell.sides[way] * (u(b, k, l) - u(b, i, j)) /
                    distance(mesh(b, k, l).middle, cell.middle);
        }
        next(b, i, j) = u(b, i, j) + time_step * inflow / cell.area;
      });
}

struct Outcome {
  double heat_gained = 0;
  std::uint64_t checksum = 0;
};

/// This rank's part of it.
Outcome simulate(MPI_Comm comm, int rank, int ranks) {
  haloark::Halo halo = make_halo(comm, rank, ranks);
  const Mesh mesh("mesh", halo.block_count(), side + 2, side + 2);
  Heat u("u", halo.block_count(), side + 2, side + 2);
  Heat next("next", halo.block_count(), side + 2, side + 2);
  const auto cells_on_host = Kokkos::create_mirror_view(mesh);
  const auto on_host = Kokkos::create_mirror(u);
  const auto for_each_cell = [&](const auto& visit) {
    for (int n = 0; n < halo.block_count() * side * side; ++n)
      visit(n / side / side, 1 + n / side % side, 1 + n % side);
  };

  Outcome outcome;
  for_each_cell([&](int b, int i, int j) {
    const haloark::Index<2> at = halo.ghosted(b).lo + haloark::Index<2>{i, j};
    const Cell cell = cells_on_host(b, i, j) =
        cell_at(faces[halo.grid_of(b)], static_cast<double>(at[0]), static_cast<double>(at[1]));
    on_host(b, i, j) = std::exp(dot(cell.middle, {1, 2, 3}) - 3);
    outcome.heat_gained -= cell.area * on_host(b, i, j);
  });
  Kokkos::deep_copy(mesh, cells_on_host);
  Kokkos::deep_copy(u, on_host);

  const haloark::FieldOptions by_block{
      .axes = {haloark::Axis::block, haloark::Axis::x, haloark::Axis::y}};
  halo.fill(haloark::Field(mesh, by_block));
  for (int step = 0; step < steps; ++step) {
    halo.fill(haloark::Field(u, by_block));
    diffuse(mesh, u, next);
    std::swap(u, next);
  }

  Kokkos::deep_copy(on_host, u);
  for_each_cell([&](int b, int i, int j) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, &on_host(b, i, j), sizeof bits);
    outcome.checksum += bits;
    outcome.heat_gained += cells_on_host(b, i, j).area * on_host(b, i, j);
  });
  return outcome;
}

bool solve() {
  Outcome together = simulate(MPI_COMM_WORLD, this_rank(), rank_count());
  MPI_Allreduce(MPI_IN_PLACE, &together.checksum, 1, MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD);
  if (this_rank() == 0)
    std::printf("checksum %016" PRIx64 " after %d steps\n", together.checksum, steps);
  return std::abs(sum_over_ranks(together.heat_gained)) < 1e-12 &&
         together.checksum == simulate(MPI_COMM_SELF, 0, 1).checksum;
}

int main(int argc, char** argv) { return run_lesson(argc, argv, solve); }
