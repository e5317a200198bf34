#include "haloark/io/atomic_file.hpp"

#include <iomanip>
#include <random>
#include <system_error>

#include "haloark/core/checksum.hpp"
#include "haloark/core/fail.hpp"

namespace haloark::detail {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view partial_mark = ".partial-";
constexpr std::size_t partial_digits = 8;

void create_with_hints(const fs::path& temporary, const fs::path& path, const Hints& hints) {
  const Info info(hints);
  MPI_File file = MPI_FILE_NULL;
  check_mpi(MPI_File_open(MPI_COMM_SELF, name_for_mpi(temporary).c_str(),
                          MPI_MODE_CREATE | MPI_MODE_EXCL | MPI_MODE_WRONLY, info.handle(), &file),
            concat("creating ", path).c_str());
  check_mpi(MPI_File_close(&file), concat("creating ", path).c_str());
}

}  // namespace

// Random, so that two jobs which save to one path never write into one file.
Partial::Partial(const fs::path& path)
    : path_(concat(path.string(), partial_mark, std::hex, std::setfill('0'),
                   std::setw(partial_digits), std::random_device()())) {}

Partial::~Partial() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

std::optional<std::string> name_of_partial(const std::string& name) {
  const std::size_t mark = name.rfind(partial_mark);
  if (mark == std::string::npos) return std::nullopt;
  const std::string digits = name.substr(mark + partial_mark.size());
  if (digits.size() != partial_digits ||
      digits.find_first_not_of("0123456789abcdef") != std::string::npos)
    return std::nullopt;
  return name.substr(0, mark);
}

void sync_folder(const fs::path& folder) {
  const fs::path named = folder.empty() ? "." : folder;
  File(named, File::Mode::folder, named).sync_entries();
}

void put_in_place(const fs::path& finished, const fs::path& path, Sync sync) {
  // A second name for the old file, by which it can come back. A folder can only step aside.
  const Partial old(path);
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
  if (!failure) return;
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
  comm.together([&] {
    if (comm.rank() != 0) return;
    std::error_code ignored;
    const fs::file_status status = fs::status(path, ignored);
    if (!path.has_filename() || (fs::exists(status) && !fs::is_regular_file(status))) {
      fail("cannot create ", path, ": it must name a file, not a folder or a device");
    }
    // The caller may change the working folder before a background save is finished.
    path_ = fs::absolute(path);
    temporary = partial_.emplace(path_).path();
    if (!hints.empty()) create_with_hints(temporary, path, hints);
    file_ = File(temporary, hints.empty() ? File::Mode::create : File::Mode::write, path);
  });
  comm.broadcast(temporary, 0);
  temporary_path_ = temporary;
  comm.together([&] {
    if (comm.rank() != 0) file_ = File(temporary, File::Mode::write, path);
  });
}

void AtomicFile::commit(Sync sync) {
  comm_.together([&] {
    if (sync == Sync::yes) file_.sync();
    file_.close();
  });
  comm_.together([&] {
    if (comm_.rank() == 0) put_in_place(temporary_path_, path_, sync);
  });
  partial_.reset();
}

}  // namespace haloark::detail
