#pragma once

#include <span>
#include <vector>

#include "haloark/device/detail/buffer.hpp"
#include "haloark/particles/detail/geometry.hpp"
#include "haloark/particles/detail/search.hpp"
#include "haloark/plan/detail/bins.hpp"

namespace haloark::detail {

using BinEntry = HashTable<Bin>::Entry;

/// Keeps a search's tables in device memory.
class SearchTables {
 public:
  /// Gives the address of the copy.
  template <class T>
  const T* keep(const Executor& executor, const std::vector<T>& table) {
    return buffers_.emplace_back(buffer_holding(executor, std::as_bytes(std::span(table))))
        .template as<T>();
  }

  /// Sets the search's axes and bins.
  void keep_bins(const Executor& executor, const Geometry& geometry, const Bins& bins,
                 std::span<const BinEntry> entries, ParticleSearch& search);

 private:
  std::vector<Buffer> buffers_;
};

/// On a uniform partition a search for owners needs only arithmetic, and on any other bins for this
/// rank's blocks and those around them.
void set_up_owner_search(const Executor& executor, const Geometry& geometry,
                         const DecompositionImpl& decomposition, SearchTables& tables,
                         ParticleSearch& search);

/// The tree of every rank's blocks, for particles that jump beyond the bins.
std::vector<OwnerNode> all_blocks_of(const Partition& partition);

}  // namespace haloark::detail
