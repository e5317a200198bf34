// haloark on a MultiFab's own memory gives what AMReX's calls give, on levels with gaps.
#include <AMReX_MultiFab.H>
#include <AMReX_iMultiFab.H>
#include <gtest/gtest.h>

#include <algorithm>
#include <functional>
#include <random>
#include <vector>

#include <haloark/haloark.hpp>

namespace {

using Exec = Kokkos::DefaultHostExecutionSpace;
using FabView = Kokkos::View<double****, Kokkos::LayoutLeft, Kokkos::HostSpace>;
using haloark::Reduction;

constexpr int side = 12;
constexpr int components = 2;

std::vector<haloark::Box<3>> own_boxes(const amrex::MultiFab& fabs) {
  std::vector<haloark::Box<3>> boxes;
  for (const int i : fabs.IndexArray()) {
    const amrex::Box cells = amrex::enclosedCells(fabs.box(i));
    haloark::Box<3>& box = boxes.emplace_back();
    for (int axis = 0; axis < 3; ++axis) {
      box.lo[axis] = cells.smallEnd(axis);
      box.hi[axis] = cells.bigEnd(axis) + 1;
    }
  }
  return boxes;
}

haloark::Centring centring_of(const amrex::MultiFab& fabs) {
  return {{fabs.is_nodal(0), fabs.is_nodal(1), fabs.is_nodal(2)}};
}

haloark::Field field_of(amrex::MultiFab& fabs) {
  std::vector<FabView> views;
  for (const int i : fabs.IndexArray()) {
    const amrex::IntVect size = fabs[i].box().length();
    views.emplace_back(fabs[i].dataPtr(), size[0], size[1], size[2], fabs.nComp());
  }
  return haloark::Field::per_block(views, {.centring = centring_of(fabs)});
}

class OnAmrex : public testing::TestWithParam<int> {
 protected:
  int below(int end) { return static_cast<int>(random_() % end); }
  amrex::IntVect triple_below(int end) { return {below(end), below(end), below(end)}; }

  amrex::MultiFab on_drawn_ranks(const amrex::BoxList& boxes, const amrex::IntVect& nodal,
                                 int ghosts) {
    amrex::Vector<int> ranks(boxes.size());
    for (int& rank : ranks) rank = below(amrex::ParallelDescriptor::NProcs());
    return {amrex::convert(amrex::BoxArray(boxes), nodal), amrex::DistributionMapping(ranks),
            components, ghosts};
  }

  /// Uneven boxes, a third of which are left out.
  amrex::MultiFab draw_level(const amrex::IntVect& nodal, int ghosts) {
    amrex::BoxList all(amrex::Box(amrex::IntVect(0), amrex::IntVect(side - 1)));
    all.maxSize(triple_below(4) + 3);
    amrex::BoxList kept;
    for (const amrex::Box& box : all) {
      if (kept.isEmpty() || below(3) > 0) kept.push_back(box);
    }
    return on_drawn_ranks(kept, nodal, ghosts);
  }

  amrex::MultiFab draw_wanted() {
    amrex::BoxList boxes;
    for (int i = 0; i < 9; ++i) {
      const amrex::IntVect lo = triple_below(side) - 3;
      boxes.push_back({lo, lo + triple_below(7)});
    }
    return on_drawn_ranks(boxes, amrex::IntVect(0), 0);
  }

  haloark::Decomposition<3> decomposition_of(const amrex::MultiFab& fabs) const {
    return haloark::Decomposition<3>::from_boxes(
        MPI_COMM_WORLD, {side, side, side},
        {periodic_[0] == 1, periodic_[1] == 1, periodic_[2] == 1}, own_boxes(fabs), {.gaps = true});
  }
  amrex::Periodicity periodicity() const { return amrex::Periodicity(periodic_ * side); }

  /// Multiples of all the numbers that a mean may divide by.
  static void scramble(amrex::MultiFab& fabs) {
    for (const int i : fabs.IndexArray()) {
      std::mt19937 random(i);
      std::generate_n(fabs[i].dataPtr(), fabs[i].size(),
                      [&] { return 840.0 * static_cast<double>(1 + random() % 1000); });
    }
  }

  /// Runs both on the same values.
  static void expect_same(amrex::MultiFab& fabs, int ghosts, const std::function<void()>& theirs,
                          const std::function<void()>& ours) {
    amrex::MultiFab difference(fabs.boxArray(), fabs.DistributionMap(), components, ghosts);
    scramble(fabs);
    theirs();
    amrex::MultiFab::Copy(difference, fabs, 0, 0, components, ghosts);
    scramble(fabs);
    ours();
    Exec().fence();
    amrex::MultiFab::Subtract(difference, fabs, 0, 0, components, ghosts);
    EXPECT_LT(difference.norm0(0, components, amrex::IntVect(ghosts)), 1e-6);
  }

  std::mt19937 random_{static_cast<unsigned>(GetParam())};
  amrex::IntVect periodic_ = triple_below(2);
};

TEST_P(OnAmrex, SharedPointsAgree) {
  amrex::MultiFab fabs = draw_level(GetParam() % 2 == 0 ? amrex::IntVect(1) : triple_below(2), 0);
  haloark::Halo halo(Exec(), decomposition_of(fabs), 0);
  expect_same(
      fabs, 0, [&] { fabs.SumBoundary(periodicity()); },
      [&] { halo.sync(Reduction::sum, field_of(fabs)); });
  expect_same(
      fabs, 0, [&] { fabs.AverageSync(periodicity()); },
      [&] { halo.sync(Reduction::mean, field_of(fabs)); });

  amrex::iMultiFab owned(fabs.boxArray(), fabs.DistributionMap(), 1, 0);
  owned.setVal(0);
  for (int block = 0; const int i : fabs.IndexArray()) {
    for (const haloark::Box<3>& box : halo.owned_boxes(block++, centring_of(fabs))) {
      const auto at = [&](const haloark::Index<3>& index) {
        return owned[i].smallEnd() + amrex::IntVect(static_cast<int>(index[0]),
                                                    static_cast<int>(index[1]),
                                                    static_cast<int>(index[2]));
      };
      owned[i].setVal<amrex::RunOn::Host>(1, amrex::Box(at(box.lo), at(box.hi) - 1, fabs.ixType()));
    }
  }
  expect_same(
      fabs, 0, [&] { amrex::OverrideSync(fabs, owned, periodicity()); },
      [&] { halo.sync(Reduction::owner, field_of(fabs)); });
}

TEST_P(OnAmrex, GhostsOverGapsAreLeftAlone) {
  amrex::MultiFab fabs = draw_level(amrex::IntVect(0), 2);
  haloark::Halo halo(Exec(), decomposition_of(fabs), 2);
  expect_same(
      fabs, 2, [&] { fabs.FillBoundary(periodicity()); }, [&] { halo.fill(field_of(fabs)); });
  expect_same(
      fabs, 0, [&] { fabs.SumBoundary(periodicity()); }, [&] { halo.accumulate(field_of(fabs)); });
}

TEST_P(OnAmrex, TheOverlapIsCopiedAndAdded) {
  amrex::MultiFab level = draw_level(amrex::IntVect(0), 1);
  amrex::MultiFab wanted = draw_wanted();
  haloark::BoxCopy copy(Exec(), decomposition_of(level), own_boxes(wanted));
  scramble(level);
  expect_same(
      wanted, 0, [&] { wanted.ParallelCopy(level, periodicity()); },
      [&] { copy.copy(field_of(level), field_of(wanted)); });
  expect_same(
      wanted, 0, [&] { wanted.ParallelAdd(level, periodicity()); },
      [&] { copy.add(field_of(level), field_of(wanted)); });
  expect_same(
      level, 1, [&] { level.ParallelAdd(wanted, periodicity()); },
      [&] { copy.add_back(field_of(wanted), field_of(level)); });
}

INSTANTIATE_TEST_SUITE_P(Seeds, OnAmrex, testing::Range(0, 8));

}  // namespace

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  MPI_Init(&argc, &argv);
  Kokkos::initialize(argc, argv);
  amrex::Initialize(MPI_COMM_WORLD);
  const int status = RUN_ALL_TESTS();
  amrex::Finalize();
  Kokkos::finalize();
  MPI_Finalize();
  return status;
}
