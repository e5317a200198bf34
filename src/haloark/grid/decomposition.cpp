#include "haloark/grid/decomposition.hpp"

#include "haloark/core/checksum.hpp"

namespace haloark::detail {
namespace {

Partition agreed_partition(const Communicator& comm, const Grid& grid, const Index3& rank_grid) {
  comm.agree({}, fingerprint(0, grid.dimensions, grid.cells, grid.periodic, rank_grid),
             "the grid's size, its periodicity or the rank grid");
  return {grid, comm.size(), rank_grid};  // the same on all ranks, and so is any error
}

}  // namespace

Layout::Layout(MPI_Comm parent, const Grid& grid, const Index3& rank_grid)
    : comm_(parent),
      partition_(agreed_partition(comm_, grid, rank_grid)),
      owned_(partition_.box(comm_.rank())) {}

}  // namespace haloark::detail
