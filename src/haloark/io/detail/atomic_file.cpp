#include "haloark/io/detail/atomic_file.hpp"

#include "haloark/comm/detail/sums.hpp"
#include "haloark/core/detail/checksum.hpp"
#include "haloark/io/detail/destination.hpp"

namespace haloark::detail {

AtomicFile::AtomicFile(const Communicator& comm, const std::filesystem::path& path,
                       const Hints& hints)
    : comm_(comm) {
  comm.agree({}, checksum(path.native()), "the path to save to");
  std::string temporary;
  comm.run_collectively([&] {
    if (comm.rank() != 0) return;
    check_names_a_file(path);
    temporary = replacement_.emplace(path).temporary();
    file_ = SharedFile::create(temporary, path, hints, replacement_->destination());
  });
  comm.broadcast(temporary, 0);
  comm.run_collectively([&] {
    if (comm.rank() != 0) file_ = SharedFile::open(temporary, path);
  });
  is_shared_by_nfs_ = reduced(comm, file_.is_on_nfs() ? 1 : 0, MPI_MAX) == 1;
}

void AtomicFile::commit(Sync sync) {
  comm_.run_collectively([&] {
    if (sync == Sync::yes) file_.sync();
    file_.close();
  });
  comm_.run_collectively([&] {
    if (replacement_) replacement_->commit(sync);
    replacement_.reset();
  });
}

}  // namespace haloark::detail
