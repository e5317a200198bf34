// haloark on Cabana's own arrays, AoSoAs and grids gives what Cabana's calls give.
#include <gtest/gtest.h>

#include <Cabana_Core.hpp>
#include <Cabana_Grid.hpp>
#include <algorithm>
#include <array>
#include <random>
#include <span>
#include <tuple>

#include <haloark/haloark.hpp>

namespace {

namespace cg = Cabana::Grid;
using Exec = Kokkos::DefaultExecutionSpace;
using GlobalGrid = cg::GlobalGrid<cg::UniformMesh<double>>;
using Array = cg::Array<double, cg::Cell, cg::UniformMesh<double>, Exec::memory_space>;

haloark::Decomposition<3> decomposition_of(const GlobalGrid& grid) {
  haloark::Index<3> cells;
  haloark::Box<3> owned;
  haloark::Vector<bool, 3> periodic;
  for (int axis = 0; axis < 3; ++axis) {
    cells[axis] = grid.globalNumEntity(cg::Cell(), axis);
    owned.lo[axis] = grid.globalOffset(axis);
    owned.hi[axis] = grid.globalOffset(axis) + grid.ownedNumCell(axis);
    periodic[axis] = grid.isPeriodic(axis);
  }
  return haloark::Decomposition<3>::from_boxes(grid.comm(), cells, periodic, {owned});
}

std::vector<double> values(const Array& array) {
  return {array.view().data(), array.view().data() + array.view().size()};
}

class CabanaArrays : public testing::Test {
 protected:
  static constexpr int ghosts = 2;

  /// Of whole numbers, so that the order of a sum does not matter.
  Array noisy_array() const {
    Array array("array", cg::createArrayLayout(grid, ghosts, /*dofs=*/3, cg::Cell()));
    std::mt19937 random(grid->blockId());
    for (double& value : std::span(array.view().data(), array.view().size())) {
      value = static_cast<double>(random() % 4096);
    }
    return array;
  }

  std::shared_ptr<GlobalGrid> grid = cg::createGlobalGrid(
      MPI_COMM_WORLD,
      cg::createUniformGlobalMesh(std::array{0.0, 0.0, 0.0}, std::array{13.0, 10.0, 9.0}, 1.0),
      {true, false, true}, cg::DimBlockPartitioner<3>());
  Array ours = noisy_array();
  Array theirs = noisy_array();
  haloark::Halo<3> halo{Exec(), decomposition_of(*grid), ghosts};
};

TEST_F(CabanaArrays, FillIsGather) {
  cg::createHalo(cg::NodeHaloPattern<3>(), ghosts, theirs)->gather(Exec(), theirs);
  EXPECT_NE(values(ours), values(theirs));
  halo.fill(ours.view());
  EXPECT_EQ(values(ours), values(theirs));
}

TEST_F(CabanaArrays, AccumulateIsScatter) {
  cg::createHalo(cg::NodeHaloPattern<3>(), ghosts, theirs)
      ->scatter(Exec(), cg::ScatterReduce::Sum(), theirs);
  EXPECT_NE(values(ours), values(theirs));
  halo.accumulate(ours.view());
  EXPECT_EQ(values(ours), values(theirs));
}

using Members = Cabana::MemberTypes<double[3], float[2][2], std::int64_t, char>;
using Particles = Cabana::AoSoA<Members, Exec::memory_space, 8>;
using Row = std::tuple<std::int64_t, double, double, double, float, float, char>;

/// Rank r has 101 + 500 r particles, up to a cell from its block, since Cabana's go no further.
Particles cloud(const GlobalGrid& grid) {
  const int rank = grid.blockId();
  Particles particles("particles", 101 + 500 * rank);
  std::mt19937 random(rank);
  const auto place = [&](int lo, int hi) {
    return lo + static_cast<double>(random() % (64 * (hi - lo))) / 64 + 1.0 / 128;
  };
  for (std::size_t i = 0; i < particles.size(); ++i) {
    Particles::tuple_type one;
    for (int axis = 0; axis < 3; ++axis) {
      const int lo = grid.globalOffset(axis);
      const double x = place(lo - 1, lo + grid.ownedNumCell(axis) + 1);
      Cabana::get<0>(one, axis) = grid.isPeriodic(axis) ? x : std::clamp(x, 0.25, 9.75);
    }
    for (int k = 0; k < 4; ++k) Cabana::get<1>(one, k / 2, k % 2) = static_cast<float>(place(0, 9));
    Cabana::get<2>(one) = 10'000 * rank + static_cast<std::int64_t>(i);
    Cabana::get<3>(one) = static_cast<char>(i % 100);
    particles.setTuple(i, one);
  }
  return particles;
}

std::vector<Row> rows_of(const Particles& particles) {
  std::vector<Row> rows;
  for (std::size_t i = 0; i < particles.size(); ++i) {
    using Cabana::get;
    const auto one = particles.getTuple(i);
    rows.emplace_back(get<2>(one), get<0>(one, 0), get<0>(one, 1), get<0>(one, 2),
                      get<1>(one, 0, 1), get<1>(one, 1, 0), get<3>(one));
  }
  return rows;
}

TEST_F(CabanaArrays, AnAoSoAMigratesAsInParticleMigrateAndIsSortedInPlace) {
  Particles expected = cloud(*grid);
  cg::particleMigrate(*cg::createLocalGrid(grid, 8), Cabana::slice<0>(expected), expected, 0, true);

  Particles particles = cloud(*grid);
  auto x = Cabana::slice<0>(particles);
  auto stress = Cabana::slice<1>(particles);
  auto id = Cabana::slice<2>(particles);
  auto kind = Cabana::slice<3>(particles);
  const auto resize = [&](std::size_t size) {
    particles.resize(size);
    x = Cabana::slice<0>(particles);
    stress = Cabana::slice<1>(particles);
    id = Cabana::slice<2>(particles);
    kind = Cabana::slice<3>(particles);
  };
  const haloark::Domain<3> domain{{}, {13, 10, 9}};
  haloark::Migration migration(Exec(), decomposition_of(*grid), domain);
  resize(migration.run(particles.size(), haloark::growing(x, resize), stress, id, kind).count);
  const Kokkos::View<std::int64_t*> keys("keys", particles.size());
  for (std::size_t i = 0; i < keys.size(); ++i) keys(i) = id(i);
  haloark::sort(Exec(), haloark::by_key(keys, 100'000), particles.size(), {x, stress, id, kind});

  std::vector<Row> rows = rows_of(expected);
  std::ranges::sort(rows);
  EXPECT_TRUE(rows_of(particles) == rows);
}

}  // namespace

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  MPI_Init(&argc, &argv);
  Kokkos::initialize(argc, argv);
  const int status = RUN_ALL_TESTS();
  Kokkos::finalize();
  MPI_Finalize();
  return status;
}
