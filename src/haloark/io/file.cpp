#include "haloark/io/file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "haloark/core/fail.hpp"

namespace haloark::detail {
namespace {

int flags_for(File::Mode mode) {
  switch (mode) {
    case File::Mode::write: return O_WRONLY;
    case File::Mode::create: return O_WRONLY | O_CREAT | O_EXCL;
    case File::Mode::scratch: return O_RDWR | O_CREAT | O_EXCL;
    case File::Mode::folder: return O_RDONLY | O_DIRECTORY;
    case File::Mode::read: break;
  }
  return O_RDONLY | O_NONBLOCK;  // opening a pipe would otherwise wait for a writer
}

}  // namespace

File::File(const std::filesystem::path& path, Mode mode, std::filesystem::path name)
    : name_(std::move(name)) {
  descriptor_ =
      ::open(path.c_str(), flags_for(mode) | O_CLOEXEC, mode == Mode::scratch ? 0600 : 0666);
  if (descriptor_ < 0) fail_to((flags_for(mode) & O_CREAT) != 0 ? "create" : "open");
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

std::string File::start(std::size_t bytes) const {
  std::string text(std::min<std::uint64_t>(bytes, size()), '\0');
  read(0, std::as_writable_bytes(std::span(text)));
  return text;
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

void File::reserve(std::uint64_t bytes) const {
  if (::ftruncate(descriptor_, static_cast<off_t>(bytes)) != 0) fail_to("write");
#ifdef __linux__
  const bool refused = bytes > 0 && ::fallocate(descriptor_, 0, 0, static_cast<off_t>(bytes)) != 0;
  if (refused && (errno == ENOSPC || errno == EDQUOT)) fail_to("write");
#endif
}

void File::start_sync([[maybe_unused]] std::uint64_t offset,
                      [[maybe_unused]] std::uint64_t bytes) const {
#ifdef __linux__
  // It waits for nothing, so any failure is left for `sync` to find.
  ::sync_file_range(descriptor_, static_cast<off_t>(offset), static_cast<off_t>(bytes),
                    SYNC_FILE_RANGE_WRITE);
#endif
}

void File::sync() const {
  if (::fsync(descriptor_) != 0) fail_to("sync");
}

void File::sync_entries() const {
  // EINVAL comes from file systems that have no way to sync a folder.
  if (::fsync(descriptor_) != 0 && errno != EINVAL) fail_to("sync");
}

void File::close() {
  if (::close(std::exchange(descriptor_, -1)) != 0) fail_to("close");
}

void File::fail_to(const char* action) const {
  const std::error_code cause(errno, std::generic_category());
  fail("cannot ", action, ' ', name_, ": ", cause.message());
}

}  // namespace haloark::detail
