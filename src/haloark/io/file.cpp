#include "haloark/io/file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "haloark/core/fail.hpp"

namespace haloark::detail {
namespace {

int flags_for(File::Mode mode) {
  switch (mode) {
    case File::Mode::write: return O_WRONLY;
    case File::Mode::create: return O_WRONLY | O_CREAT | O_EXCL;
    case File::Mode::folder: return O_RDONLY | O_DIRECTORY;
    case File::Mode::read: break;
  }
  return O_RDONLY | O_NONBLOCK;  // opening a pipe would otherwise wait for a writer
}

}  // namespace

File::File(const std::filesystem::path& path, Mode mode, std::filesystem::path name)
    : name_(std::move(name)) {
  descriptor_ = ::open(path.c_str(), flags_for(mode) | O_CLOEXEC, 0666);
  if (descriptor_ < 0) fail_to(mode == Mode::create ? "create" : "open");
}

File::~File() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

std::uint64_t File::size() const {
  struct stat status{};
  if (::fstat(descriptor_, &status) != 0) fail_to("read");
  if (!S_ISREG(status.st_mode)) fail("cannot read ", name_, ": it is not a regular file");
  return status.st_size;
}

void File::read(std::uint64_t offset, std::span<std::byte> bytes) const {
  while (!bytes.empty()) {
    const ssize_t count =
        ::pread(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) fail_to("read");
    if (count == 0) fail("cannot read ", name_, ": it ends at byte ", offset);
    offset += count;
    bytes = bytes.subspan(count);
  }
}

void File::write(std::uint64_t offset, std::span<const std::byte> bytes) const {
  while (!bytes.empty()) {
    const ssize_t count =
        ::pwrite(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) fail_to("write");
    if (count == 0) fail("cannot write ", name_, ": nothing is taken at byte ", offset);
    offset += count;
    bytes = bytes.subspan(count);
  }
}

void File::sync_and_close() {
  // EINVAL comes from file systems that have no way to sync a folder.
  if (::fsync(descriptor_) != 0 && errno != EINVAL) fail_to("sync");
  if (::close(std::exchange(descriptor_, -1)) != 0) fail_to("close");
}

void File::fail_to(const char* action) const {
  const std::error_code cause(errno, std::generic_category());
  fail("cannot ", action, ' ', name_, ": ", cause.message());
}

}  // namespace haloark::detail
