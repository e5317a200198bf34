#include "haloark/grid/detail/row_lists.hpp"

#include <algorithm>

#include "haloark/comm/detail/collectives.hpp"
#include "haloark/core/detail/checksum.hpp"
#include "haloark/core/detail/fail.hpp"
#include "haloark/plan/detail/grid.hpp"

namespace haloark::detail {

std::vector<IdLocation> send_to_brokers(const Communicator& comm, std::span<const std::int64_t> ids,
                                        std::int64_t row) {
  std::vector<std::vector<IdLocation>> lists(comm.size());
  for (const std::int64_t id : ids)
    lists[fingerprint(0, id) % lists.size()].push_back({id, comm.rank(), row++});
  std::vector<IdLocation> brokered = alltoallv(comm, lists);
  std::ranges::stable_sort(brokered, {}, &IdLocation::id);
  return brokered;
}

std::int64_t check_row_list(const Communicator& comm, int peer,
                            std::span<const std::int64_t> rows) {
  if (peer < 0 || peer >= comm.size())
    fail("rank ", comm.rank(), " has a list for rank ", peer, ", but the communicator has ",
         comm.size());
  std::int64_t end = 0;
  for (const std::int64_t row : rows) {
    if (row < 0 || row >= max_cells)
      fail("rank ", comm.rank(), "'s list for rank ", peer, " has the row ", row);
    end = std::max(end, row + 1);
  }
  return end;
}

void agree_on_form(const Communicator& comm, ListForm form) {
  comm.agree({}, fingerprint(0, form), "whether to give ids or to call `from_rows`", Met::yes);
}

}  // namespace haloark::detail
