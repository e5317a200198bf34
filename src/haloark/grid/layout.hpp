#pragma once

#include <mpi.h>

#include <cstdint>
#include <memory>
#include <mutex>
#include <vector>

#include "haloark/comm/communicator.hpp"
#include "haloark/core/error.hpp"
#include "haloark/plan/partition.hpp"

namespace haloark::detail {

/// A Decomposition of any dimension. Making one is collective.
class Layout {
 public:
  using Pointer = std::shared_ptr<const Layout>;

  static Pointer uniform(MPI_Comm comm, const Grid& grid, const Index3& rank_grid);
  static Pointer cartesian(MPI_Comm comm, int dimensions, const Index3& cells);
  static Pointer from_boxes(MPI_Comm comm, const Grid& grid, const std::vector<Box3>& boxes);

  explicit Layout(MPI_Comm parent) : comm_(parent) {}

  const Communicator& comm() const { return comm_; }
  const Partition& partition() const { return *partition_; }
  const Grid& grid() const { return partition_->grid(); }

  /// Equal on all ranks, and different for different decompositions.
  std::uint64_t signature() const { return signature_; }

  const std::vector<Box3>& blocks() const { return blocks_; }
  std::vector<Box3> blocks_of(int rank) const;
  /// Block 0 of a rank that has none is empty.
  Box3 block(int number) const;
  Box3 only_block() const;

  /// The ghosts of each Halo made on it, which speak for or against those that a call infers.
  std::vector<Widths> halos() const;
  void note_halo(const Widths& widths) const;

 private:
  void adopt(std::unique_ptr<const Partition> partition);

  Communicator comm_;
  std::unique_ptr<const Partition> partition_;
  std::vector<Box3> blocks_;
  std::uint64_t signature_ = 0;
  mutable std::mutex mutex_;
  mutable std::vector<Widths> halos_;
};

inline void check_not_moved(const Layout::Pointer& layout) {
  if (!layout) throw Error("this Decomposition or Halo has been moved from");
}

template <int To, int From>
std::vector<Box<To>> resized(const std::vector<Box<From>>& boxes) {
  std::vector<Box<To>> result;
  result.reserve(boxes.size());
  for (const Box<From>& box : boxes) result.push_back(resized<To>(box));
  return result;
}

}  // namespace haloark::detail
