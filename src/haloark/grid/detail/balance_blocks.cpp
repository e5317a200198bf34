#include "haloark/grid/balance_blocks.hpp"

#include <cmath>

#include "haloark/comm/detail/collectives.hpp"
#include "haloark/core/detail/fail.hpp"
#include "haloark/plan/detail/block_curve.hpp"

namespace haloark::detail {

DecompositionHandle balanced_blocks(const DecompositionImpl& decomposition,
                                    std::span<const double> costs) {
  const Communicator& comm = decomposition.comm();
  const std::vector<Box3>& blocks = decomposition.blocks();
  check_usable(comm.handle());
  std::vector<CostedBox> own;
  comm.run_collectively([&] {
    if (costs.size() != blocks.size())
      fail("rank ", comm.rank(), " has ", blocks.size(), " blocks, and gives ", costs.size(),
           " costs");
    for (std::size_t i = 0; i < blocks.size(); ++i) {
      if (!std::isfinite(costs[i]) || costs[i] < 0) {
        fail("rank ", comm.rank(), "'s box ", decomposition.grid().text(blocks[i]), " costs ",
             costs[i], "; a cost must be finite and not negative");
      }
      if (!blocks[i].empty()) own.push_back({blocks[i], costs[i]});
    }
  });

  std::vector<CostedBox> all = gather_everywhere(comm, own);
  sort_along_curve(decomposition.grid(), all);
  double greatest = 0;
  for (const CostedBox& one : all) greatest = std::max(greatest, one.cost);
  // A power of two changes no comparison, and keeps the sum from overflowing.
  for (CostedBox& one : all)
    one.cost = greatest > 0 ? std::scalbn(one.cost, -std::ilogb(greatest)) : 1;
  const std::vector<std::size_t> cuts = cheapest_cuts(all, comm.size());
  std::vector<Box3> boxes;
  for (std::size_t i = cuts[comm.rank()]; i < cuts[comm.rank() + 1]; ++i)
    boxes.push_back(all[i].box);
  return DecompositionImpl::from_boxes(comm.handle(), decomposition.grid(), boxes,
                                       decomposition.partition().has_gaps());
}

}  // namespace haloark::detail
