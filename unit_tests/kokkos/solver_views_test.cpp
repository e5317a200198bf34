// A time step's calls on real Kokkos Views, with the user's kernels on the same instance and no
// fence between them.
#include <haloark/haloark.hpp>

#include "support/checks.hpp"
#include "support/kokkos_platform.hpp"
#include "support/ranks.hpp"

namespace solver_test {

using Exec = Kokkos::DefaultExecutionSpace;
using Range = Kokkos::RangePolicy<Exec>;
using Vec3 = haloark::Vector<double, 3>;
using support::instance;

constexpr int side = 6;

haloark::Decomposition<3> cube() {
  return haloark::Decomposition<3>::uniform(MPI_COMM_WORLD, {side, side, side}, haloark::periodic);
}

/// Calls `kernel(index, value, ...)` with each cell's index in the View and right value for `step`.
template <class Kernel>
struct EachCell {
  haloark::Box<3> held;
  int step;
  Kernel kernel;

  using value_type = int;

  template <class... Sum>
  KOKKOS_INLINE_FUNCTION void operator()(int n, Sum&... sum) const {
    const haloark::Index<3> local{n / held.extent(2) / held.extent(1),
                                  n / held.extent(2) % held.extent(1), n % held.extent(2)};
    Vec3 value{};
    for (int axis = 0; axis < 3; ++axis) {
      value[axis] = static_cast<double>((held.lo[axis] + local[axis] + side) % side + 10 * step);
    }
    kernel(local, value, sum...);
  }
};

using VectorField = Kokkos::View<Vec3***, Kokkos::LayoutLeft>;

/// Takes its time, so that on a GPU an exchange that does not wait would send the last step.
struct WriteOwned {
  VectorField field;
  haloark::Box<3> owned;

  KOKKOS_INLINE_FUNCTION void operator()(const haloark::Index<3>& i, const Vec3& value) const {
    volatile int spins = 0;
    while (spins < 20'000) spins = spins + 1;
    if (owned.contains(i)) field(i[0], i[1], i[2]) = value;
  }
};

struct CountWrong {
  VectorField field;

  KOKKOS_INLINE_FUNCTION void operator()(const haloark::Index<3>& i, const Vec3& value,
                                         int& wrong) const {
    wrong += field(i[0], i[1], i[2]) == value ? 0 : 1;
  }
};

TEST(Solver, FillsSavesAndLoadsAFieldOfVectors) {
  const auto grid = cube();
  haloark::Halo halo(instance(), grid, 1);
  const haloark::Box<3> held = halo.ghosted();
  const haloark::Box<3> owned{{1, 1, 1}, grid.owned().hi - held.lo};
  const Range cells(instance(), 0, grid.owned().empty() ? 0 : held.size());
  const VectorField field("E", held.extent(0), held.extent(1), held.extent(2));
  const VectorField loaded("loaded", held.extent(0), held.extent(1), held.extent(2));
  Kokkos::fence();
  const auto wrong_cells = [&](const VectorField& view, int step) {
    int wrong = 0;
    Kokkos::parallel_reduce("check", cells, EachCell<CountWrong>{held, step, {view}}, wrong);
    return wrong;
  };

  for (int step = 1; step <= 3; ++step) {
    Kokkos::parallel_for("write", cells, EachCell<WriteOwned>{held, step, {field, owned}});
    halo.fill(field);
    EXPECT_EQ(wrong_cells(field, step), 0);
  }

  const support::Folder folder;
  Kokkos::parallel_for("write", cells, EachCell<WriteOwned>{held, 4, {field, owned}});
  haloark::save(instance(), MPI_COMM_WORLD, folder / "E.hark", haloark::field("E", grid, field));
  haloark::load(instance(), MPI_COMM_WORLD, folder / "E.hark", haloark::field("E", grid, loaded));
  halo.fill(loaded);
  EXPECT_EQ(wrong_cells(loaded, 4), 0);
}

/// Particle n sits at the centre of cell n.
struct Centres {
  Kokkos::View<float* [3]> x;
  Kokkos::View<Kokkos::complex<double>*> number;

  KOKKOS_INLINE_FUNCTION static float centre(int n, int axis) {
    const int cell[] = {n / side / side, n / side % side, n % side};
    return static_cast<float>(cell[axis]) + 0.5F;
  }
  KOKKOS_INLINE_FUNCTION void operator()(int n) const {
    for (int axis = 0; axis < 3; ++axis) x(n, axis) = centre(n, axis) - side;
    number(n) = Kokkos::complex<double>(n, -n);
  }
};

struct CountStrays {
  Centres particles;
  haloark::Box<3> owned;

  KOKKOS_INLINE_FUNCTION void operator()(int p, int& strays) const {
    const int n = static_cast<int>(particles.number(p).real());
    bool right = particles.number(p).imag() == -n &&
                 owned.contains({n / side / side, n / side % side, n % side});
    for (int axis = 0; axis < 3; ++axis) right &= particles.x(p, axis) == Centres::centre(n, axis);
    strays += right ? 0 : 1;
  }
};

TEST(Solver, MigratesIntoViewsThatWereNeverAllocated) {
  const auto grid = cube();
  haloark::Migration migration(instance(), grid, {{}, Vec3::filled(side)});
  const int made = support::is_last_rank() ? side * side * side : 0;
  Centres particles;
  if (made > 0) {
    particles = {decltype(particles.x)("x", made), decltype(particles.number)("number", made)};
    Kokkos::fence();
    Kokkos::parallel_for("place", Range(instance(), 0, made), particles);
  }
  const std::size_t count = migration.run(made, particles.x, particles.number).count;
  int strays = 0;
  Kokkos::parallel_reduce("check", Range(instance(), 0, count),
                          CountStrays{particles, grid.owned()}, strays);
  EXPECT_EQ(count, grid.owned().size());
  EXPECT_EQ(strays, 0);
}

// Seven indices: a block, three in space, and three of velocities.
TEST(Solver, FillsADistributionFunction) {
  const auto line = haloark::Decomposition<3>::uniform(MPI_COMM_WORLD, {support::ranks(), 1, 1},
                                                       haloark::periodic);
  haloark::Halo halo(instance(), line, {{1, 0, 0}, {0, 0, 0}});
  const Kokkos::View<int*******> f("f", 1, 2, 1, 1, 2, 3, 4);
  const auto on_host = Kokkos::create_mirror_view(f);
  for (int v = 0; v < 24; ++v)
    on_host(0, 1, 0, 0, v / 12, v / 4 % 3, v % 4) = 100 * support::rank() + v;
  Kokkos::deep_copy(f, on_host);
  using enum haloark::Axis;
  halo.fill(haloark::Field(f, {.axes = {block, x, y, z, component, component, component}}));
  Kokkos::deep_copy(on_host, f);
  for (int v = 0; v < 24; ++v)
    EXPECT_EQ(on_host(0, 0, 0, 0, v / 12, v / 4 % 3, v % 4), 100 * support::previous_rank() + v);
}

}  // namespace solver_test
