#include "haloark/io/detail/file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/vfs.h>
#endif

#include <algorithm>
#include <cerrno>
#include <climits>
#include <system_error>
#include <vector>

#include "haloark/core/detail/fail.hpp"

namespace haloark::detail {
namespace {

int flags_for(File::Mode mode) {
  switch (mode) {
    case File::Mode::write: return O_WRONLY;
    case File::Mode::write_through: return O_WRONLY | O_DSYNC;
    case File::Mode::write_or_create: return O_WRONLY | O_CREAT | O_NOFOLLOW;
    // NFS gathers small writes in a page only if it may read that page.
    case File::Mode::create:
    case File::Mode::scratch: return O_RDWR | O_CREAT | O_EXCL;
    case File::Mode::folder: return O_RDONLY | O_DIRECTORY;
    case File::Mode::read: break;
  }
  return O_RDONLY | O_NONBLOCK;  // opening a pipe would otherwise wait for a writer
}

}  // namespace

File::File(const std::filesystem::path& path, Mode mode, std::filesystem::path name)
    : name_(std::move(name)) {
  const auto open_with = [&](int flags) {
    do {
      descriptor_ = ::open(path.c_str(), flags | O_CLOEXEC, mode == Mode::scratch ? 0600 : 0666);
    } while (descriptor_ < 0 && errno == EINTR);
  };
  open_with(flags_for(mode));
  // Another process has a lease on the file. The kernel limits the wait for it.
  if (descriptor_ < 0 && errno == EWOULDBLOCK) open_with(flags_for(mode) & ~O_NONBLOCK);
  if (descriptor_ < 0) fail_to((flags_for(mode) & O_CREAT) != 0 ? "create" : "open");
}

File::~File() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

bool File::is_at(const std::filesystem::path& path) const {
  struct stat own{};
  struct stat named{};
  return ::fstat(descriptor_, &own) == 0 && ::stat(path.c_str(), &named) == 0 &&
         own.st_dev == named.st_dev && own.st_ino == named.st_ino;
}

bool File::is_on_nfs() const {
#ifdef __linux__
  constexpr int nfs_magic = 0x6969;
  struct statfs system{};
  return ::fstatfs(descriptor_, &system) == 0 && system.f_type == nfs_magic;
#else
  return false;
#endif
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

void File::read(std::uint64_t offset, std::span<const std::span<std::byte>> rows) const {
  std::vector<iovec> batch;
  while (!rows.empty()) {
    batch.clear();
    for (const std::span<std::byte> row : rows.first(std::min<std::size_t>(rows.size(), IOV_MAX)))
      batch.push_back({row.data(), row.size()});
    // Whatever this leaves, the plain read fetches or explains.
    std::size_t count =
        batch.size() == 1
            ? 0
            : std::max<ssize_t>(::preadv(descriptor_, batch.data(), static_cast<int>(batch.size()),
                                         static_cast<off_t>(offset)),
                                0);
    for (const std::span<std::byte> row : rows.first(batch.size())) {
      const std::size_t filled = std::min(count, row.size());
      read(offset + filled, row.subspan(filled));
      count -= filled;
      offset += row.size();
    }
    rows = rows.subspan(batch.size());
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

File::Lock File::try_lock([[maybe_unused]] std::uint64_t offset,
                          [[maybe_unused]] std::uint64_t bytes) const {
#ifdef F_OFD_SETLK
  // A plain POSIX lock would end when the process closes any descriptor of the file.
  struct flock range{};
  range.l_type = F_WRLCK;
  range.l_whence = SEEK_SET;
  range.l_start = static_cast<off_t>(offset);
  range.l_len = static_cast<off_t>(bytes);
  do {
    if (::fcntl(descriptor_, F_OFD_SETLK, &range) == 0) return Lock::taken;
  } while (errno == EINTR);
  if (errno == EAGAIN || errno == EACCES) return Lock::held_by_another;
#endif
  return Lock::unsupported;
}

void File::close() {
  if (::close(std::exchange(descriptor_, -1)) != 0) fail_to("close");
}

void File::fail_to(const char* action) const {
  const std::error_code cause(errno, std::generic_category());
  fail("cannot ", action, ' ', name_, ": ", cause.message());
}

}  // namespace haloark::detail
