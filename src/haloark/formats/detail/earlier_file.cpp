#include "haloark/formats/detail/earlier_file.hpp"

#include "haloark/comm/detail/sums.hpp"
#include "haloark/core/detail/fail.hpp"
#include "haloark/io/detail/destination.hpp"
#include "haloark/io/detail/temporary_name.hpp"

namespace haloark::detail {

EarlierFile::EarlierFile(const Communicator& comm, std::filesystem::path path, bool append)
    : path_(std::move(path)) {
  if (!append) return;
  comm.run_collectively([&] {
    if (comm.rank() != 0) return;
    const std::filesystem::path file = destination_of(path_);
    if (lock_.emplace(lock_of(file), path_).lock() == File::Lock::held_by_another)
      fail("cannot append to ", path_, ": another job is appending to it");
    exists_ = std::filesystem::exists(file) && !std::filesystem::is_empty(file);
  });
  exists_ = reduced(comm, exists_ ? 1 : 0, MPI_MAX) == 1;
}

}  // namespace haloark::detail
