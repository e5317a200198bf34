#include "haloark/io/atomic_file.hpp"

#include <random>
#include <system_error>

#include "haloark/core/fail.hpp"

namespace haloark::detail {

namespace fs = std::filesystem;

AtomicFile::Leftover::~Leftover() {
  std::error_code ignored;
  if (!path.empty()) fs::remove(path, ignored);
}

AtomicFile::AtomicFile(const Communicator& comm, const fs::path& path) : comm_(comm), path_(path) {
  std::string temporary;
  comm.together([&] {
    if (comm.rank() != 0) return;
    std::error_code ignored;
    if (!path.has_filename() || fs::is_directory(path, ignored)) {
      fail("cannot create ", path, ": it must name a file, not a folder");
    }
    // Random, so that two jobs which save to one path never write into one file.
    temporary = concat(path.string(), ".partial-", std::hex, std::random_device()());
    file_ = File(temporary, File::Mode::create, path);
    temporary_.path = temporary;
  });
  comm.broadcast(temporary, 0);
  comm.together([&] {
    if (comm.rank() != 0) file_ = File(temporary, File::Mode::write, path);
  });
}

void AtomicFile::commit() {
  comm_.together([&] { file_.sync_and_close(); });
  comm_.together([&] {
    if (comm_.rank() != 0) return;
    const fs::path folder_path = path_.has_parent_path() ? path_.parent_path() : ".";
    File folder(folder_path, File::Mode::folder, folder_path);
    std::error_code error;
    fs::rename(temporary_.path, path_, error);
    if (error) fail("cannot rename a finished file to ", path_, ": ", error.message());
    temporary_.path.clear();
    folder.sync_and_close();
  });
}

}  // namespace haloark::detail
