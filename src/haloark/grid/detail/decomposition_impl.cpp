#include "haloark/grid/detail/decomposition_impl.hpp"

#include <algorithm>
#include <array>

#include "haloark/comm/detail/collectives.hpp"
#include "haloark/core/detail/checksum.hpp"
#include "haloark/core/detail/fail.hpp"
#include "haloark/exchange/detail/patch.hpp"
#include "haloark/plan/detail/listed_partition.hpp"
#include "haloark/plan/detail/uniform_partition.hpp"

namespace haloark::detail {
namespace {

std::uint64_t agree_on(const Communicator& comm, const Grid& grid, const Index3& rank_grid) {
  const std::uint64_t print = fingerprint(0, grid.dimensions, grid.cells, grid.periodic, rank_grid);
  comm.agree({}, print,
             "the grid's size, its periodicity, how it is cut or whether it may have gaps");
  return print;
}

struct RankGrid {
  Index3 ranks;
  Index3 position;
  Vector<bool, 3> periodic;
};

RankGrid rank_grid_of(MPI_Comm comm, int dimensions) {
  check_usable(comm);
  int topology = MPI_UNDEFINED;
  check_mpi(MPI_Topo_test(comm, &topology), "MPI_Topo_test");
  if (topology != MPI_CART) fail("the communicator does not come from MPI_Cart_create");
  int axes = 0;
  check_mpi(MPI_Cartdim_get(comm, &axes), "MPI_Cartdim_get");
  if (axes != dimensions)
    fail("the communicator has ", axes, " dimensions and the grid has ", dimensions);

  std::array ranks{1, 1, 1};
  std::array<int, 3> periods{};
  std::array<int, 3> coordinates{};
  check_mpi(MPI_Cart_get(comm, axes, ranks.data(), periods.data(), coordinates.data()),
            "MPI_Cart_get");
  return {{ranks[0], ranks[1], ranks[2]},
          {coordinates[0], coordinates[1], coordinates[2]},
          {periods[0] != 0, periods[1] != 0, periods[2] != 0}};
}

}  // namespace

std::vector<Block> gather_blocks(const Communicator& comm, const std::vector<Box3>& own) {
  std::vector<Block> blocks;
  blocks.reserve(own.size());
  for (const Box3& box : own) blocks.push_back({comm.rank(), static_cast<int>(blocks.size()), box});
  return gather_everywhere(comm, blocks);
}

void check_same_ranks(const DecompositionImpl& a, const DecompositionImpl& b) {
  int likeness = MPI_UNEQUAL;
  MPI_Comm_compare(a.comm().handle(), b.comm().handle(), &likeness);
  if (likeness != MPI_IDENT && likeness != MPI_CONGRUENT)
    fail("the decompositions must be on the same ranks, in the same order");
}

// Once the ranks have agreed on the arguments, all find the same errors in them.

DecompositionHandle DecompositionImpl::uniform(MPI_Comm comm, const Grid& grid,
                                               const Index3& rank_grid) {
  auto decomposition = std::make_shared<DecompositionImpl>(comm);
  decomposition->signature_ = agree_on(decomposition->comm_, grid, rank_grid);
  decomposition->adopt(
      std::make_unique<UniformPartition>(grid, decomposition->comm_.size(), rank_grid));
  return decomposition;
}

DecompositionHandle DecompositionImpl::cartesian(MPI_Comm comm, int dimensions,
                                                 const Index3& cells) {
  const RankGrid cart = rank_grid_of(comm, dimensions);
  return uniform(comm, {dimensions, cells, cart.periodic}, cart.ranks);
}

DecompositionHandle DecompositionImpl::from_extents(
    MPI_Comm comm, int dimensions, const Index3& extents,
    const std::optional<Vector<bool, 3>>& periodic) {
  const RankGrid cart = rank_grid_of(comm, dimensions);
  const Communicator ranks(comm);
  const std::vector<Index3> all = gather_everywhere(ranks, std::vector{extents});
  const Index3 steps{cart.ranks[1] * cart.ranks[2], cart.ranks[2], 1};
  Grid grid{dimensions, {}, periodic.value_or(cart.periodic)};
  Index3 corner{};
  ranks.run_collectively(
      [&] {
        for (int axis = 0; axis < 3; ++axis) {
          const std::int64_t first = cart.position[axis] * steps[axis];
          if (extents[axis] < 0 || extents[axis] > max_cells / cart.ranks[axis])
            fail("rank ", ranks.rank(), " gives ", extents[axis], " cells along axis ", axis,
                 "; it may give from 0 to ", max_cells / cart.ranks[axis]);
          if (extents[axis] == all[first][axis]) continue;
          fail("ranks ", first, " and ", ranks.rank(), " are in one place along axis ", axis,
               ", but give ", all[first][axis], " and ", extents[axis], " cells along it");
        }
      },
      Met::yes);
  for (int axis = 0; axis < 3; ++axis) {
    for (std::int64_t place = 0; place < cart.ranks[axis]; ++place) {
      if (place == cart.position[axis]) corner[axis] = grid.cells[axis];
      grid.cells[axis] += all[place * steps[axis]][axis];
    }
  }
  return from_boxes(comm, grid, {{corner, corner + extents}});
}

DecompositionHandle DecompositionImpl::from_boxes(MPI_Comm comm, const Grid& grid,
                                                  const std::vector<Box3>& boxes, bool gaps,
                                                  const Index3& coarsened_by) {
  auto decomposition = std::make_shared<DecompositionImpl>(comm);
  decomposition->coarsened_by_ = coarsened_by;
  const Communicator& ranks = decomposition->comm_;
  const std::uint64_t print = agree_on(ranks, grid, Index3::filled(gaps ? -2 : -1));
  std::vector<Block> all = gather_blocks(ranks, boxes);
  decomposition->signature_ = checksum(std::as_bytes(std::span(all)), print);
  auto partition = std::make_unique<ListedPartition>(grid, std::move(all));
  partition->check_inside();
  ranks.run_collectively([&] { partition->check_apart(ranks.rank()); }, Met::yes);
  if (!gaps) partition->check_complete();
  decomposition->adopt(std::move(partition));
  return decomposition;
}

DecompositionHandle DecompositionImpl::scaled(const Index3& ratio, Scaling scaling) const {
  check_usable(comm_.handle());
  const auto scale = [&](const Box3& box) -> Box3 {
    if (scaling == Scaling::refine) return {box.lo * ratio, box.hi * ratio};
    const Box3 coarse{box.lo / ratio, box.hi / ratio};
    if (box.empty()) return {coarse.lo, coarse.lo};
    if (Box3{coarse.lo * ratio, coarse.hi * ratio} == box) return coarse;
    fail("cannot coarsen by ", shape_text(ratio, grid().dimensions), ": ",
         box.size() == Box3{{}, grid().cells}.size() ? "the grid"
                                                     : concat("rank ", comm_.rank(), "'s box"),
         ' ', grid().text(box), " does not consist of whole coarse cells");
  };
  Grid scaled_grid = grid();
  std::vector<Box3> boxes;
  const auto failure = failure_of([&] {
    for (int axis = 0; axis < 3; ++axis) {
      if (ratio[axis] < 1 ||
          (scaling == Scaling::refine && ratio[axis] > max_cells / grid().cells[axis]))
        fail("a ratio must be at least 1, and leave at most 2^56 cells, not ", ratio[axis]);
    }
    scaled_grid.cells = scale({{}, grid().cells}).hi;
    for (const Box3& box : blocks_) boxes.push_back(scale(box));
  });
  comm_.agree(failure, fingerprint(0, ratio, scaling), "the ratio");
  return from_boxes(comm_.handle(), scaled_grid, boxes, partition_->has_gaps(),
                    scaling == Scaling::coarsen ? ratio : Index3{1, 1, 1});
}

void DecompositionImpl::adopt(std::unique_ptr<const Partition> partition) {
  partition_ = std::move(partition);
  blocks_ = partition_->boxes_of(comm_.rank());
}

std::vector<Box3> DecompositionImpl::blocks_of(int rank) const {
  if (rank < 0 || rank >= comm_.size())
    fail("there is no rank ", rank, " in a communicator of ", comm_.size());
  return partition_->boxes_of(rank);
}

Box3 DecompositionImpl::block(int number) const {
  if (number == 0 && blocks_.empty()) return {};
  if (number < 0 || number >= std::ssize(blocks_)) {
    fail("there is no block ", number, " on rank ", comm_.rank(), ", which has ", blocks_.size());
  }
  return blocks_[number];
}

BlockSet DecompositionImpl::block_set(const std::optional<Widths>& ghosts) const {
  return {grid(), blocks_, ghosts,
          [self = shared_from_this()] {
            const std::scoped_lock lock(self->mutex_);
            return self->halos_;
          },
          coarsened_by_};
}

void DecompositionImpl::note_halo(const Widths& widths) const {
  const std::scoped_lock lock(mutex_);
  if (std::ranges::count(halos_, widths) == 0) halos_.push_back(widths);
}

Box3 DecompositionImpl::only_block() const {
  if (blocks_.size() > 1)
    fail("rank ", comm_.rank(), " has ", blocks_.size(), " blocks: say which");
  return block(0);
}

}  // namespace haloark::detail
