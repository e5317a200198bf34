#include "haloark/io/detail/shared_file.hpp"

#include "haloark/comm/detail/communicator.hpp"
#include "haloark/core/detail/fail.hpp"
#include "haloark/io/detail/destination.hpp"
#include "haloark/io/detail/mpi_file_name.hpp"
#include "haloark/io/detail/mpi_info.hpp"

namespace haloark::detail {
namespace {

namespace fs = std::filesystem;

/// The file is not created exclusively, since on Lustre Open MPI creates a striped file first, and
/// then opens it.
void create_with_hints(const fs::path& path, const fs::path& name, const Hints& hints) {
  const MpiInfo info(hints);
  const MpiFileName mpi_name(path);
  MPI_File file = MPI_FILE_NULL;
  check_mpi(MPI_File_open(MPI_COMM_SELF, mpi_name.c_str(), MPI_MODE_CREATE | MPI_MODE_WRONLY,
                          info.handle(), &file),
            concat("creating ", name).c_str());
  check_mpi(MPI_File_close(&file), concat("creating ", name).c_str());
}

}  // namespace

SharedFile SharedFile::create(const fs::path& path, const fs::path& name, const Hints& hints,
                              const fs::path& old) {
  if (!hints.empty()) create_with_hints(path, name, hints);
  SharedFile created(path, hints.empty() ? File::Mode::create : File::Mode::write, name);
  inherit_access(path, old);
  return created;
}

SharedFile SharedFile::open(const fs::path& path, const fs::path& name) {
  return {path, File::Mode::write, name};
}

// The client writes exactly what it is given if part of the file is locked, or if it writes
// through.
void SharedFile::declare_own(std::uint64_t offset, std::uint64_t bytes) {
  if (!is_on_nfs_ || writes_through_ || bytes == 0) return;
  if (file_.try_lock(offset, bytes) == File::Lock::taken) return;
  sync();
  file_ = File(path_, File::Mode::write_through, file_.name());
  writes_through_ = true;
}

void SharedFile::sync() const try { file_.sync(); } catch (const Error&) {
  std::error_code ignored;
  fs::remove(path_, ignored);
  throw;
}

}  // namespace haloark::detail
