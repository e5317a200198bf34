// AMReX as a contender for fields: a MultiFab whose FABs are the blocks' own arrays.
#include <AMReX_MultiFab.H>

#include "amrex_grid.hpp"
#include "peers.hpp"

namespace bench {
namespace {

class AmrexExchange {
 public:
  explicit AmrexExchange(const BlockField& field)
      : grid_(field.cubes),
        action_(field.action),
        fabs_(grid_.boxes, grid_.owners, BlockField::components, BlockField::ghosts,
              amrex::MFInfo().SetAlloc(false)) {
    for (int box = grid_.first_own; double* const array : field.arrays) {
      fabs_.setFab(box, amrex::FArrayBox(fabs_.fabbox(box), BlockField::components, array));
      ++box;
    }
  }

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

}  // namespace

Contender amrex_exchange(const BlockField& field) {
  return {"amrex", [exchange = std::make_shared<AmrexExchange>(field)] { exchange->run(); }};
}

}  // namespace bench
