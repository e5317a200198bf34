// Ghosts that a call infers, and what speaks against them.
#include "haloark/grid/redistribution.hpp"
#include "haloark/particles/balance.hpp"
#include "support/cells.hpp"
#include "support/files.hpp"

namespace {

using namespace support;
using GhostWidths = FileTest;

/// Eight cells a rank, with the first cut moved by `shift`.
haloark::Decomposition<1> line_cut_at(std::int64_t shift) {
  const haloark::Box<1> own{{8 * rank() + (rank() == 1 ? shift : 0)},
                            {8 * rank() + 8 + (rank() == 0 ? shift : 0)}};
  return haloark::Decomposition<1>::from_boxes(MPI_COMM_WORLD, {8 * ranks()}, haloark::periodic,
                                               {own});
}

TEST_F(GhostWidths, OfALopsidedHaloAreNotTakenForSymmetric) {
  const auto grid = line_cut_at(0);
  const haloark::Halo<1> halo(exec(), grid, {{0}, {2}});
  const NumberedField<double, 1> u(grid, halo.ghosted());
  const Array<double> plain("plain", {8});
  const auto owned = counting<double>(8, 8.0 * rank());
  EXPECT_REFUSED(save(haloark::field("u", grid, u.array)), "fits a Halo",
                 "field(name, halo, view)");
  EXPECT_REFUSED(redistribute(exec(), grid, grid, u.array, plain), "fits a Halo", "first_owned");
  EXPECT_REFUSED(balance(exec(), grid, u.array), "fits a Halo");

  save(haloark::field("u", halo, u.array));
  load(haloark::field("u", grid, plain));
  EXPECT_EQ(plain.values(), owned);
  const auto loaded = array_of("loaded", std::vector(10, -1.0));
  EXPECT_REFUSED(load(haloark::field("u", grid, loaded)), "fits a Halo");
  load(haloark::field("u", grid, loaded, {.first_owned = {}}));
  EXPECT_EQ(loaded.values(), u.unfilled);
}

TEST_F(GhostWidths, OfAViewFromBeforeTheCutMovedDifferBetweenRanks) {
  NEEDS_RANKS(2);
  const auto grid = line_cut_at(2);
  const auto stale = array_of("stale", std::vector(10, 1.0));
  const auto fresh = array_of("fresh", std::vector(grid.owned().size(), 2.0));
  EXPECT_REFUSED(save(haloark::field("u", grid, stale)), "\"u\" would have 0 ghost layers",
                 "and 2");
  save(haloark::field("u", grid, fresh));
  EXPECT_REFUSED(load(haloark::field("u", grid, stale)), "would have 0 ghost layers");
  EXPECT_REFUSED(redistribute(exec(), grid, grid, fresh, stale), "target number 1 would have");
  EXPECT_REFUSED(balance(exec(), grid, stale), "the weights would have");
  EXPECT_EQ(stale.values(), std::vector(10, 1.0));

  haloark::Redistribution back(exec(), grid, line_cut_at(0));
  const Array<double> target("target", {8});
  if (rank() == 1) {  // it gets two cells from rank 0
    EXPECT_REFUSED(back.run(stale, target), "disagree", "ghosts");
  } else {
    back.run(stale, target);
  }
}

TEST_F(GhostWidths, AreNotInferredForAViewOfTheWholeGridUnlessAHaloFits) {
  NEEDS_RANKS(2);
  const auto grid = line_cut_at(0);
  const std::int64_t width = 4 * (ranks() - 1);
  const auto whole = array_of("whole", counting<int>(8 * ranks()));
  const Array<int> own("own", {8});
  EXPECT_REFUSED(save(haloark::field("u", grid, whole)), "as large as the whole grid");
  EXPECT_REFUSED(redistribute(exec(), grid, grid, own, whole), "as large as the whole grid");
  const haloark::Halo halo(exec(), grid, width);
  redistribute(exec(), grid, grid, whole, own);
  EXPECT_EQ(own.values(), counting(8, static_cast<int>(width)));
}

TEST_F(GhostWidths, OfAHaloOrGridThatWasMovedFromAreRefused) {
  auto grid = line_cut_at(0);
  haloark::Halo halo(exec(), grid, 1);
  const auto kept = std::pair(std::move(grid), std::move(halo));
  // NOLINTBEGIN(bugprone-use-after-move)
  EXPECT_REFUSED(halo.ghosted(), "moved from");
  EXPECT_REFUSED(haloark::Halo(exec(), grid, 1), "moved from");
  // NOLINTEND(bugprone-use-after-move)
}

TEST_F(GhostWidths, MustBeTheSameInEveryBlock) {
  const auto grid = haloark::Decomposition<1>::from_boxes(
      MPI_COMM_WORLD, {8 * ranks()}, haloark::periodic,
      {{{8 * rank()}, {8 * rank() + 3}}, {{8 * rank() + 3}, {8 * rank() + 8}}});
  const std::vector views{Array<int>("first", {7}), Array<int>("second", {7})};
  EXPECT_REFUSED(save(haloark::field("u", grid, haloark::Field::per_block(views))),
                 "\"second\" would have 1", "other blocks 2");
}

TEST_F(GhostWidths, AndViewsFollowVariablesThatAreSeenAsConst) {
  struct Solver {
    haloark::Decomposition<1> grid = line_cut_at(0);
    haloark::Halo<1> halo{exec(), grid, 0};
    Array<int> u = array_of("old", std::vector(8, 1));

    std::vector<haloark::Record> records() const {
      return {haloark::field("a", grid, u), haloark::field("b", halo, u),
              haloark::field("c", grid, u, {.first_owned = {1, 0, 0}})};
    }
  } solver;
  const std::vector records = solver.records();
  solver.grid = line_cut_at(ranks() > 1 ? 2 : 0);
  solver.halo = haloark::Halo(exec(), solver.grid, 1);
  const std::int64_t size = solver.grid.owned().size();
  solver.u =
      array_of("new", counting<int>(size + 2, static_cast<int>(solver.grid.owned().lo[0]) - 1));
  save(records);
  for (const char* const name : {"a", "b", "c"}) {
    const Array<int> loaded("loaded", {8});
    load(haloark::field(name, line_cut_at(0), loaded));
    EXPECT_EQ(loaded.values(), counting<int>(8, 8 * rank())) << name;
  }
}

}  // namespace
