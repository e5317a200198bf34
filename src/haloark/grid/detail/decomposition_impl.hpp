#pragma once

#include <mpi.h>

#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "haloark/comm/detail/communicator.hpp"
#include "haloark/core/detail/handle.hpp"
#include "haloark/plan/detail/partition.hpp"

namespace haloark::detail {

struct BlockSet;
class DecompositionImpl;

using DecompositionHandle = Handle<const DecompositionImpl>;

enum class Scaling : bool { refine, coarsen };

/// A Decomposition of any dimension. Making one is collective.
class DecompositionImpl : public std::enable_shared_from_this<DecompositionImpl> {
 public:
  static DecompositionHandle uniform(MPI_Comm comm, const Grid& grid, const Index3& rank_grid);
  static DecompositionHandle cartesian(MPI_Comm comm, int dimensions, const Index3& cells);
  static DecompositionHandle from_extents(MPI_Comm comm, int dimensions, const Index3& extents,
                                          const std::optional<Vector<bool, 3>>& periodic);
  static DecompositionHandle from_boxes(MPI_Comm comm, const Grid& grid,
                                        const std::vector<Box3>& boxes, bool gaps = false,
                                        const Index3& coarsened_by = {1, 1, 1});
  DecompositionHandle scaled(const Index3& ratio, Scaling scaling) const;

  explicit DecompositionImpl(MPI_Comm parent) : comm_(parent) {}

  const Communicator& comm() const { return comm_; }
  const Partition& partition() const { return *partition_; }
  const std::shared_ptr<const Partition>& shared_partition() const { return partition_; }
  const Grid& grid() const { return partition_->grid(); }

  /// Equal on all ranks, and different for different decompositions.
  std::uint64_t signature() const { return signature_; }

  const std::vector<Box3>& blocks() const { return blocks_; }
  std::vector<Box3> blocks_of(int rank) const;
  /// Block 0 of a rank that has none is empty.
  Box3 block(int number) const;
  Box3 only_block() const;

  /// What this rank's fields must hold. Without `ghosts` they are inferred, and the Halos that have
  /// been noted speak for or against them.
  BlockSet block_set(const std::optional<Widths>& ghosts) const;
  void note_halo(const Widths& widths) const;

 private:
  void adopt(std::unique_ptr<const Partition> partition);

  Communicator comm_;
  std::shared_ptr<const Partition> partition_;
  std::vector<Box3> blocks_;
  std::uint64_t signature_ = 0;
  Index3 coarsened_by_{1, 1, 1};
  mutable std::mutex mutex_;
  mutable std::vector<Widths> halos_;
};

/// Collective. Every rank's boxes, by rank.
std::vector<Block> gather_blocks(const Communicator& comm, const std::vector<Box3>& own);

/// Throws unless both are on the same ranks, in the same order.
void check_same_ranks(const DecompositionImpl& a, const DecompositionImpl& b);

template <int To, int From>
std::vector<Box<To>> resized(const std::vector<Box<From>>& boxes) {
  std::vector<Box<To>> result;
  result.reserve(boxes.size());
  for (const Box<From>& box : boxes) result.push_back(resized<To>(box));
  return result;
}

}  // namespace haloark::detail
