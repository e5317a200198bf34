#pragma once

#include <span>
#include <string>

#include "haloark/device/detail/buffer.hpp"
#include "haloark/exchange/detail/patch.hpp"
#include "haloark/grid/detail/decomposition_impl.hpp"
#include "haloark/particles/detail/load_sum.hpp"
#include "haloark/particles/detail/search_tables.hpp"
#include "haloark/particles/species.hpp"

namespace haloark::detail {

/// A species or a field that this rank has to balance. It stays in device memory; only its sums
/// over planes reach the host.
class Load {
 public:
  Load(const Executor& executor, const Geometry& geometry, const Species& species);
  /// Throws unless each of the blocks' cells has one finite weight that is not negative.
  Load(const Executor& executor, const DecompositionImpl& decomposition,
       std::span<const Patch> weights, const std::string& name);

  /// Adds its load to each of the planes.
  void add_to(std::span<const BisectionNode> tree, std::span<double> planes);

 private:
  /// Finished on return.
  std::span<const std::uint64_t> run(std::int64_t counters);

  const Executor& executor_;
  LoadSum job_;
  double cost_ = 1;
  SearchTables tables_;
  DeviceAxes axes_;
  MirroredBuffer tree_;
  Buffer replicated_;
  Buffer sums_;
};

}  // namespace haloark::detail
