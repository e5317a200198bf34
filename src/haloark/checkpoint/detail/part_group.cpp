#include "haloark/checkpoint/detail/part_group.hpp"

#include <algorithm>

#include "haloark/checkpoint/checkpoint.hpp"
#include "haloark/comm/detail/sums.hpp"
#include "haloark/plan/detail/uniform_partition.hpp"

namespace haloark::detail {

PartGroup::PartGroup(const Communicator& comm, int wanted) : all_(comm) {
  // Nodes that write one file take its locks from each other, and share the few disks that it is
  // striped over. A few nodes do not fill those, and one file is handier.
  constexpr int most_nodes_in_one_file = 4;
  const bool is_automatic = wanted == Checkpoint::automatic;
  if (wanted == 1 || (is_automatic && comm.size() <= most_nodes_in_one_file)) return;
  if (wanted > 1) {
    const int count = std::min(wanted, comm.size());
    group_ = comm.split(static_cast<int>(EvenCuts::of(comm.size(), count).block_of(comm.rank())));
  } else {
    group_ = comm.split_by_node();
  }
  const Sums leaders = sums_over_ranks(comm, {group_->rank() == 0 ? 1 : 0});
  if (leaders.total[0] <= (is_automatic ? most_nodes_in_one_file : 1)) {
    group_.reset();
    return;
  }
  parts_ = static_cast<std::uint32_t>(leaders.total[0]);
  own_ = static_cast<std::uint32_t>(1 + reduced(*group_, leaders.before[0], MPI_MIN));
}

}  // namespace haloark::detail
