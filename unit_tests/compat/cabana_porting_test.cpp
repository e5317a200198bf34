// Halo on a Cabana array's own View and grid gives what Cabana's calls give.
#include <gtest/gtest.h>

#include <Cabana_Grid.hpp>
#include <algorithm>
#include <array>
#include <random>
#include <span>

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
