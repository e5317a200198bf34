#include "haloark/exchange/detail/ghost_widths.hpp"

#include <array>
#include <limits>
#include <vector>

#include "haloark/comm/detail/sums.hpp"
#include "haloark/core/detail/checksum.hpp"
#include "haloark/core/detail/fail.hpp"

namespace haloark::detail {

void agree_on_ghosts(const Communicator& comm, std::span<const InferredGhosts> fields) {
  if (comm.size() == 1) return;
  // Each number goes with its negative, so that one maximum finds the greatest and the least.
  std::uint64_t print = 0;
  std::vector<std::int64_t> bounds;
  for (const auto& [subject, widths] : fields) {
    print = checksum(subject, print);
    for (int axis = 0; axis < 3; ++axis) {
      constexpr std::int64_t none = std::numeric_limits<std::int64_t>::min() + 1;
      bounds.insert(bounds.end(), {widths[axis], widths[axis] < 0 ? none : -widths[axis]});
    }
  }
  const auto half = static_cast<std::int64_t>(print >> 1U);
  std::array lists{half, -half};
  reduce(comm, lists, MPI_MAX);
  if (lists[0] != -lists[1]) return;

  reduce(comm, bounds, MPI_MAX);
  for (std::size_t i = 0; i < bounds.size() / 2; ++i) {
    if (bounds[2 * i] <= -bounds[2 * i + 1]) continue;
    fail(fields[i / 3].subject, " would have ", -bounds[2 * i + 1], " ghost layers along axis ",
         i % 3, " on one rank and ", bounds[2 * i], " on another", how_to_state_ghosts);
  }
}

}  // namespace haloark::detail
