// AMReX as a contender for fields: a MultiFab whose FABs are the blocks' own arrays.
#include <AMReX_MultiFab.H>

#include "amrex_grid.hpp"
#include "peers.hpp"

namespace bench {
namespace {

amrex::MultiFab over_arrays(const AmrexGrid& grid, const amrex::BoxArray& boxes, int ghosts,
                            const std::vector<double*>& arrays) {
  amrex::MultiFab fabs(boxes, grid.owners, BlockField::components, ghosts,
                       amrex::MFInfo().SetAlloc(false));
  for (int box = grid.first_own; double* const array : arrays) {
    fabs.setFab(box, amrex::FArrayBox(fabs.fabbox(box), BlockField::components, array));
    ++box;
  }
  return fabs;
}

class AmrexExchange {
 public:
  explicit AmrexExchange(const BlockField& field)
      : grid_(field.cubes),
        action_(field.action),
        fabs_(over_arrays(grid_, grid_.boxes, BlockField::ghosts, field.arrays)) {}

  void run() {
    if (action_ == BlockField::Action::regrid) amrex::FabArrayBase::flushFBCache();
    if (action_ == BlockField::Action::accumulate) {
      fabs_.SumBoundary(grid_.geometry.periodicity());
    } else {
      fabs_.FillBoundary(grid_.geometry.periodicity());
    }
    amrex::Gpu::streamSynchronize();
  }

 private:
  AmrexGrid grid_;
  BlockField::Action action_;
  amrex::MultiFab fabs_;
};

class AmrexCopy {
 public:
  explicit AmrexCopy(const WantedBoxes& boxes)
      : grid_(boxes.cubes),
        adds_(boxes.adds),
        sources_(over_arrays(grid_, grid_.boxes, 0, boxes.sources)),
        targets_(over_arrays(grid_, wanted_of(boxes.cubes), 0, boxes.targets)) {}

  void run() {
    targets_.ParallelCopy(sources_, grid_.geometry.periodicity(),
                          adds_ ? amrex::FabArrayBase::ADD : amrex::FabArrayBase::COPY);
    amrex::Gpu::streamSynchronize();
  }

 private:
  static amrex::BoxArray wanted_of(const Cubes& cubes) {
    amrex::BoxList list;
    for (int rank = 0; rank < cubes.ranks; ++rank) {
      for (const haloark::Box<3>& block : cubes.blocks_of(rank))
        list.push_back(AmrexGrid::box_of(WantedBoxes::for_block(block)));
    }
    return amrex::BoxArray(std::move(list));
  }

  AmrexGrid grid_;
  bool adds_;
  amrex::MultiFab sources_;
  amrex::MultiFab targets_;
};

}  // namespace

Contender amrex_copy(const WantedBoxes& boxes) {
  return {"amrex", [copy = std::make_shared<AmrexCopy>(boxes)] { copy->run(); }};
}

Contender amrex_exchange(const BlockField& field) {
  return {"amrex", [exchange = std::make_shared<AmrexExchange>(field)] { exchange->run(); }};
}

}  // namespace bench
