// A broadcast is a binomial tree of an Archive's own messages, so it is staged and split like them.
#include "haloark/archive/detail/archive_state.hpp"
#include "haloark/comm/basic_mpi_archive.hpp"
#include "haloark/comm/detail/sums.hpp"
#include "haloark/comm/detail/transport_config.hpp"
#include "haloark/core/detail/checksum.hpp"
#include "haloark/core/detail/fail.hpp"

namespace haloark::detail {

void BasicMpiArchive::broadcast(const Execution& exec, MPI_Comm comm, int root,
                                const TransportOptions& options) {
  const Communicator ranks(comm);
  const bool is_root = ranks.rank() == root;
  const auto check = [&] {
    if (root < 0 || root >= ranks.size())
      fail("there is no rank ", root, " in a communicator of ", ranks.size());
    choose_transport(memory(), options);
    if (storage().indices.has_used_kernels())
      exec.executor().fence();  // a gather may have skipped an index
    storage().begin(is_root ? Direction::unpack : Direction::pack, exec);
  };
  ranks.agree(failure_of(check), fingerprint(0, root), "the root of the broadcast", Met::yes);
  // No rank gives up its contents until all have room.
  const std::int64_t bytes =
      reduced(ranks, is_root ? static_cast<std::int64_t>(size()) : 0, MPI_MAX);
  ranks.run_collectively([&] { storage().reserve(exec.executor(), bytes); }, Met::yes);

  // Counted from the root, a rank receives from itself less its lowest set bit.
  const std::int64_t count = ranks.size();
  const std::int64_t own = (ranks.rank() + count - root) % count;
  const auto rank_at = [&](std::int64_t place) { return static_cast<int>((place + root) % count); };
  std::int64_t step = 1;
  while (step < count && own % (2 * step) == 0) step *= 2;
  std::optional<std::string> failure;
  if (!is_root)
    failure = failure_of([&] { receive(exec, ranks.handle(), rank_at(own - step), 0, options); });
  for (step /= 2; step > 0; step /= 2) {
    if (own + step >= count) continue;
    const int child = rank_at(own + step);
    if (!failure) failure = failure_of([&] { send(exec, ranks.handle(), child, 0, options); });
    if (failure)
      BasicMpiArchive(memory()).send(exec, ranks.handle(), child);  // so that it does not wait
  }
  ranks.agree(failure);
  rewind();
}

}  // namespace haloark::detail
