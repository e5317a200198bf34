#pragma once

#include <span>
#include <string>

#include "haloark/device/detail/buffer.hpp"
#include "haloark/exchange/detail/patch.hpp"
#include "haloark/particles/detail/geometry.hpp"
#include "haloark/particles/detail/load_sum.hpp"

namespace haloark::detail {

/// What this rank has to balance. It stays in device memory; only its sums over planes reach the
/// host.
class Load {
 public:
  Load(const Executor& executor, const Geometry& geometry, std::int64_t count,
       const Positions& positions);
  /// Throws unless each of the blocks' cells has one finite weight that is not negative.
  Load(const Executor& executor, const DecompositionImpl& decomposition,
       std::span<const Patch> weights, const std::string& name);

  /// A WeighPlanes, for this rank alone.
  void weigh(std::span<const BisectionNode> tree, std::span<double> planes);

 private:
  /// Finished on return.
  std::span<const std::uint64_t> run(std::int64_t counters);

  const Executor& executor_;
  LoadSum job_;
  Buffer table_;  // the axes or the patches
  MirroredBuffer tree_;
  Buffer replicated_;
  Buffer sums_;
};

}  // namespace haloark::detail
