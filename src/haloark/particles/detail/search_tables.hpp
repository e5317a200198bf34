#pragma once

#include <array>
#include <span>
#include <vector>

#include "haloark/device/detail/buffer.hpp"
#include "haloark/particles/detail/geometry.hpp"
#include "haloark/particles/detail/search.hpp"
#include "haloark/plan/detail/bins.hpp"

// The tables of any search, in device memory.
namespace haloark::detail {

using BinEntry = HashTable<Bin>::Entry;
using SearchAxes = std::array<SearchAxis, 3>;

/// Those that last as long as a plan.
class SearchTables {
 public:
  /// Gives the address of the copy.
  template <class T>
  const T* keep(const Executor& executor, const std::vector<T>& table) {
    return buffers_.emplace_back(buffer_holding(executor, std::as_bytes(std::span(table))))
        .template as<T>();
  }

  /// Sets the search's bins, and gives the axes that go with them.
  SearchAxes keep_bins(const Executor& executor, const Bins& bins,
                       std::span<const BinEntry> entries, ParticleSearch& search);
  /// A rank's blocks, for local cells.
  const Box3* keep_blocks(const Executor& executor, const std::vector<Box3>& blocks) {
    return keep(executor, blocks.empty() ? std::vector<Box3>(1) : blocks);
  }

 private:
  std::vector<Buffer> buffers_;
};

/// The axes, which keep their address when the domain changes.
class DeviceAxes {
 public:
  /// Gives that address. It fences, and changes nothing if it throws.
  const SearchAxis* assign(const Executor& executor, const Geometry& geometry, SearchAxes axes);
  const SearchAxis* assign(const Executor& executor, const Geometry& geometry) {
    return assign(executor, geometry, axes_);
  }

 private:
  SearchAxes axes_{};
  MirroredBuffer table_;
  MirroredBuffer edges_;
};

/// Appends the tree of these blocks, which may overlap, and gives where it starts and ends.
Bin append_tree(std::span<const Block> blocks, std::vector<OwnerNode>& nodes);
std::vector<OwnerNode> tree_of(std::span<const Block> blocks);
/// These are numbered in order.
std::vector<OwnerNode> tree_of(std::span<const Box3> boxes);

}  // namespace haloark::detail
