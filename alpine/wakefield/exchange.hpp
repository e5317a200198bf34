#pragma once

#include "wakefield/electrons.hpp"

namespace alpine::wakefield {

using haloark::as_cell;

/// All that the ranks exchange.
struct Exchange {
  Grid grid;
  haloark::Halo<2> halo{Exec(), grid, /*ghosts=*/2};
  /// In one step an electron crosses at most a cell, and so does the window.
  haloark::Migration<2> migration{Exec(), grid, window, {.reach = 2}};

  void fill(const haloark::Fields& fields) { halo.fill(fields.list()); }
  void accumulate(const haloark::Field& sums) { halo.accumulate(sums); }
  /// Gives the cells that have come in.
  auto advance_window(const Fields& f) { return halo.shift(/*axis=*/0, -1, f.E, f.B); }

  void migrate(Electrons& e) {
    e.count = migration.run(e.count, as_cell(e.cell), e.fraction, e.momentum).count;
  }
  /// After a restart or a rebalance, when they may be on any rank.
  void migrate_far(Electrons& e) const {
    haloark::Migration far(Exec(), grid, window);
    e.count = far.run(e.count, as_cell(e.cell), e.fraction, e.momentum).count;
  }
  void sort(Electrons& e) const {
    haloark::sort(Exec(), by_cell(grid), e.count, {as_cell(e.cell), e.fraction, e.momentum});
  }

  Grid balanced(Electrons& e) const {
    return balance(Exec(), grid, window, e.count, as_cell(e.cell));
  }
  void take_over(const Grid& old_grid, const Fields& old, const Fields& f) const {
    redistribute(Exec(), old_grid, grid, {old.E, old.B}, {f.E, f.B});
  }
};

}  // namespace alpine::wakefield
