#pragma once

#include <memory>
#include <span>
#include <vector>

#include "haloark/comm/transport.hpp"
#include "haloark/device/execution.hpp"
#include "haloark/grid/detail/decomposition_impl.hpp"
#include "haloark/plan/detail/regions.hpp"

namespace haloark {

struct HaloOptions;

namespace detail {

class HaloExchanger;

/// A Halo's decompositions, how they are joined, and this rank's blocks in them.
class HaloGrids {
 public:
  /// Collective.
  HaloGrids(std::vector<DecompositionHandle> decompositions, const Widths& widths,
            const HaloOptions& options);

  /// Collective.
  static std::shared_ptr<HaloExchanger> exchanger(const Execution& exec,
                                                  const std::shared_ptr<const HaloGrids>& grids,
                                                  const HaloOptions& options);

  const std::vector<DecompositionHandle>& decompositions() const { return decompositions_; }
  int block_count() const { return static_cast<int>(blocks_.size()); }
  /// Block 0 of a rank that has none is empty.
  int grid_of(int block) const { return at(block).grid; }
  Regions regions(int block, const Centring& centring) const {
    return {topology_, at(block).grid, at(block).cells, widths_, centring};
  }

  /// These throw if the call has no meaning on these grids.
  void check_fill_axis(int axis) const;
  void check_shift() const;

 private:
  struct OwnBlock {
    int grid = 0;
    Box3 cells;
  };

  OwnBlock at(int block) const;

  std::vector<DecompositionHandle> decompositions_;
  Widths widths_;
  Topology topology_;
  std::vector<OwnBlock> blocks_;
  bool has_gaps_ = false;
  bool has_connections_ = false;
  bool has_only_poles_ = true;
};

}  // namespace detail
}  // namespace haloark
