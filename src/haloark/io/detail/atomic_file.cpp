#include "haloark/io/detail/atomic_file.hpp"

#include <system_error>

#include "haloark/comm/detail/sums.hpp"
#include "haloark/core/detail/checksum.hpp"
#include "haloark/core/detail/fail.hpp"
#include "haloark/io/detail/destination.hpp"
#include "haloark/io/detail/mpi_file_name.hpp"
#include "haloark/io/detail/mpi_info.hpp"
#include "haloark/io/detail/shared_by_path.hpp"

namespace haloark::detail {
namespace {

namespace fs = std::filesystem;

/// The file is not created exclusively, since on Lustre Open MPI creates a striped file first, and
/// then opens it.
void create_with_hints(const fs::path& temporary, const fs::path& path, const Hints& hints) {
  const MpiInfo info(hints);
  const MpiFileName name(temporary);
  MPI_File file = MPI_FILE_NULL;
  check_mpi(MPI_File_open(MPI_COMM_SELF, name.c_str(), MPI_MODE_CREATE | MPI_MODE_WRONLY,
                          info.handle(), &file),
            concat("creating ", path).c_str());
  check_mpi(MPI_File_close(&file), concat("creating ", path).c_str());
}

}  // namespace

void sync_folder(const fs::path& folder) {
  const fs::path named = folder.empty() ? "." : folder;
  File(named, File::Mode::folder, named).sync_entries();
}

void put_in_place(const fs::path& finished, const fs::path& path, Sync sync) {
  // A second name for the old file, by which it can come back. A folder can only step aside.
  const TemporaryName old(path);
  std::error_code ignored;
  const bool had_old = fs::exists(fs::symlink_status(path, ignored));
  std::error_code not_kept;
  if (fs::is_directory(finished) || fs::is_directory(path, ignored)) {
    fs::rename(path, old.path(), not_kept);
  } else {
    fs::create_hard_link(path, old.path(), not_kept);
  }

  const auto failure = failure_of([&] {
    std::error_code error;
    fs::rename(finished, path, error);
    if (error) fail("cannot rename it into place: ", error.message());
    if (sync == Sync::yes) sync_folder(path.parent_path());
  });
  // Partial files go last, since a killed save may have left the old folder under such a name only.
  if (!failure) return clear_dead_temporaries(path);
  if (had_old && not_kept && !fs::exists(finished, ignored)) {
    fail(path, " is replaced and whole, but may not be durable: ", *failure);
  }
  if (!had_old || (!not_kept && fs::is_directory(path, ignored)))
    fs::rename(path, finished, ignored);
  if (!not_kept) fs::rename(old.path(), path, ignored);
  fail("cannot save ", path, ": ", *failure);
}

AtomicFile::AtomicFile(const Communicator& comm, const fs::path& path, const Hints& hints)
    : comm_(comm), path_(path) {
  comm.agree({}, checksum(path.native()), "the path to save to");
  std::string temporary;
  comm.run_collectively([&] {
    if (comm.rank() != 0) return;
    std::error_code ignored;
    const fs::file_status status = fs::status(path, ignored);
    if (!path.has_filename() || (fs::exists(status) && !fs::is_regular_file(status))) {
      fail("cannot create ", path, ": it must name a file, not a folder or a device");
    }
    // The caller may change the working folder before a background save is finished.
    path_ = destination_of(path);
    temporary = temporary_.emplace(path_).path();
    turns_ = shared_by_path<SaveOrder>(path_);
    turn_ = ++turns_->started;
    if (!hints.empty()) create_with_hints(temporary, path, hints);
    file_ = File(temporary, hints.empty() ? File::Mode::create : File::Mode::write, path);
    inherit_access(temporary, path_);
  });
  comm.broadcast(temporary, 0);
  temporary_path_ = temporary;
  comm.run_collectively([&] {
    if (comm.rank() != 0) file_ = File(temporary, File::Mode::write, path);
  });
  is_shared_by_nfs_ = reduced(comm, file_.is_on_nfs() ? 1 : 0, MPI_MAX) == 1;
}

// The client writes exactly what it is given if part of the file is locked, or if it writes
// through.
void AtomicFile::declare_own(std::uint64_t offset, std::uint64_t bytes) {
  if (!is_shared_by_nfs_ || writes_through_ || bytes == 0) return;
  if (file_.try_lock(offset, bytes) == File::Lock::taken) return;
  file_.sync();
  file_ = File(temporary_path_, File::Mode::write_through, file_.name());
  writes_through_ = true;
}

void AtomicFile::commit(Sync sync) {
  comm_.run_collectively([&] {
    if (sync == Sync::yes) file_.sync();
    file_.close();
  });
  comm_.run_collectively([&] {
    if (comm_.rank() == 0 && turn_ > turns_->in_place) {
      put_in_place(temporary_path_, path_, sync);
      turns_->in_place = turn_;
    }
    temporary_.reset();
  });
}

}  // namespace haloark::detail
