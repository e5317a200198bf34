#pragma once

#include <AMReX.H>
#include <AMReX_BoxArray.H>
#include <AMReX_DistributionMapping.H>
#include <AMReX_Geometry.H>
#include <AMReX_ParmParse.H>

#include <exception>
#include <utility>

#include "cubes.hpp"

namespace bench {

/// Keeps AMReX running on a case's ranks.
class AmrexSession {
 public:
  explicit AmrexSession(MPI_Comm comm) {
    int argc = 0;
    char** argv = nullptr;
    amrex::Initialize(argc, argv, /*build_parm_parse=*/false, comm, [] {
      amrex::ParmParse settings("amrex");
      settings.add("verbose", 0);
      settings.add("signal_handling", 0);
      settings.add("throw_exception", 1);
      // It would take most of a GPU's memory at once. The arena still keeps what it has grown to.
      settings.add("the_arena_init_size", 0);
    });
  }
  AmrexSession(const AmrexSession&) = delete;
  AmrexSession& operator=(const AmrexSession&) = delete;
  ~AmrexSession() {
    // It is collective, and a rank that fails cannot count on the others to come.
    if (std::uncaught_exceptions() == 0) amrex::Finalize();
  }
};

/// The cubes in AMReX's terms. Its boxes go by rank, and then as Cubes::blocks_of gives them.
struct AmrexGrid {
  explicit AmrexGrid(const Cubes& cubes)
      : session(cubes.comm),
        geometry(box_of({{}, cubes.cells()}), amrex::RealBox(0, 0, 0, 1, 1, cubes.ranks),
                 amrex::CoordSys::cartesian, {1, 1, 1}) {
    amrex::BoxList list;
    amrex::Vector<int> ranks;
    for (int rank = 0; rank < cubes.ranks; ++rank) {
      if (rank == cubes.rank) first_own = static_cast<int>(ranks.size());
      for (const haloark::Box<3>& block : cubes.blocks_of(rank)) {
        list.push_back(box_of(block));
        ranks.push_back(rank);
      }
    }
    boxes.define(std::move(list));
    owners.define(std::move(ranks));
  }

  static amrex::IntVect cell_of(const haloark::Index<3>& at) {
    return {static_cast<int>(at[0]), static_cast<int>(at[1]), static_cast<int>(at[2])};
  }
  static amrex::Box box_of(const haloark::Box<3>& box) {
    return {cell_of(box.lo), cell_of(box.hi) - 1};
  }

  AmrexSession session;
  amrex::Geometry geometry;
  amrex::BoxArray boxes;
  amrex::DistributionMapping owners;
  int first_own = 0;
};

}  // namespace bench
