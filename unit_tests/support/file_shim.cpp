#include "support/file_shim.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <sys/types.h>
#include <sys/uio.h>
#include <sys/vfs.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <sstream>

#include "support/file_log.hpp"

namespace support {
namespace {

std::atomic<const FileFaults::Decide*> active = nullptr;

std::atomic<PlayedNfs*> played_nfs = nullptr;

bool is_in_a_folder(const std::string& path) {
  return path.find("haloark-test-") != std::string::npos;
}

std::string path_of(int descriptor) {
  std::error_code ignored;
  return std::filesystem::read_symlink("/proc/self/fd/" + std::to_string(descriptor), ignored);
}

Fate fate_of(FileCall call, const std::string& path, std::size_t bytes = 0) {
  const FileFaults::Decide* const decide = active;
  return decide != nullptr && is_in_a_folder(path) ? (*decide)(call, path, bytes) : Fate{};
}

Fate fate_of(FileCall call, int descriptor, std::size_t bytes = 0) {
  return active != nullptr ? fate_of(call, path_of(descriptor), bytes) : Fate{};
}

/// The kernel lists a descriptor's flags, and each of its locks with the first and last byte.
void note_write(int descriptor, std::int64_t offset, std::int64_t bytes) {
  PlayedNfs* const nfs = played_nfs;
  if (nfs == nullptr || !is_in_a_folder(path_of(descriptor))) return;
  bool is_exact = false;
  std::ifstream about("/proc/self/fdinfo/" + std::to_string(descriptor));
  for (std::string line; std::getline(about, line);) {
    std::istringstream stream(line);
    const std::vector<std::string> words(std::istream_iterator<std::string>(stream), {});
    if (line.starts_with("flags:")) is_exact |= (std::stoi(words[1], nullptr, 8) & O_DSYNC) != 0;
    if (!line.starts_with("lock:") || words.back() == "EOF") continue;
    is_exact |=
        std::stoll(words.end()[-2]) <= offset && offset + bytes - 1 <= std::stoll(words.back());
  }
  nfs->writes.push_back({offset, bytes, is_exact});
}

int logged(int result, FileEvent::Kind kind, std::initializer_list<const char*> paths) {
  if (result >= 0 && FileLog::is_open() && is_in_a_folder(*paths.begin()))
    FileLog::note_names(kind, paths);
  return result;
}

template <class Result, class... Arguments>
Result pass_on(const char* name, const Fate& fate, Arguments... arguments) {
  if (fate.error == 0) {
    return reinterpret_cast<Result (*)(Arguments...)>(dlsym(RTLD_NEXT, name))(arguments...);
  }
  errno = fate.error;
  return -1;
}

}  // namespace

FileFaults::FileFaults(Decide decide) : decide_(std::move(decide)) { active = &decide_; }

FileFaults::~FileFaults() { active = nullptr; }

PlayedNfs::PlayedNfs() { played_nfs = this; }

PlayedNfs::~PlayedNfs() { played_nfs = nullptr; }

}  // namespace support

using namespace support;

// The labels give these the C library's names without meeting its declarations.
int shim_open(const char* path, int flags, mode_t mode) asm("open");
ssize_t shim_pread(int file, void* data, std::size_t bytes, off_t offset) asm("pread");
ssize_t shim_pwrite(int file, const void* data, std::size_t bytes, off_t offset) asm("pwrite");
ssize_t shim_pwritev(int file, const iovec* parts, int count, off_t offset) asm("pwritev");
int shim_fstatfs(int file, struct statfs* system) asm("fstatfs");
int shim_fsync(int file) asm("fsync");
int shim_fcntl(int file, int command, void* argument) asm("fcntl");
int shim_close(int file) asm("close");
int shim_link(const char* from, const char* to) asm("link");
int shim_rename(const char* from, const char* to) asm("rename");
int shim_remove(const char* path) asm("remove");
int shim_unlinkat(int folder, const char* name, int flags) asm("unlinkat");
int shim_mkdir(const char* path, mode_t mode) asm("mkdir");

int shim_open(const char* path, int flags, mode_t mode) {
  const Fate fate = active != nullptr ? fate_of(FileCall::open, path) : Fate{};
  const int file = pass_on<int>("open", fate, path, flags, mode);
  return (flags & O_EXCL) != 0 ? logged(file, FileEvent::Kind::create, {path}) : file;
}

ssize_t shim_pread(int file, void* data, std::size_t bytes, off_t offset) {
  const Fate fate = fate_of(FileCall::read, file, bytes);
  return pass_on<ssize_t>("pread", fate, file, data, std::min(bytes, fate.most_bytes), offset);
}

ssize_t shim_pwrite(int file, const void* data, std::size_t bytes, off_t offset) {
  const Fate fate = fate_of(FileCall::write, file, bytes);
  note_write(file, offset, static_cast<std::int64_t>(bytes));
  const auto count =
      pass_on<ssize_t>("pwrite", fate, file, data, std::min(bytes, fate.most_bytes), offset);
  if (count > 0 && FileLog::is_open() && is_in_a_folder(path_of(file)))
    FileLog::note_write(file, offset,
                        {static_cast<const char*>(data), static_cast<std::size_t>(count)});
  return count;
}

ssize_t shim_pwritev(int file, const iovec* parts, int count, off_t offset) {
  const auto bytes = pass_on<ssize_t>("pwritev", {}, file, parts, count, offset);
  if (bytes > 0) note_write(file, offset, bytes);
  return bytes;
}

int shim_fstatfs(int file, struct statfs* system) {
  const int result = pass_on<int>("fstatfs", {}, file, system);
  if (played_nfs != nullptr && result == 0) system->f_type = NFS_SUPER_MAGIC;
  return result;
}

int shim_fsync(int file) {
  if (FileLog::is_open()) FileLog::note_sync(file);
  return pass_on<int>("fsync", fate_of(FileCall::sync, file), file);
}

int shim_fcntl(int file, int command, void* argument) {
  const bool locks = command == F_OFD_SETLK || command == F_SETLK || command == F_SETLKW;
  return pass_on<int>("fcntl", locks ? fate_of(FileCall::lock, file) : Fate{}, file, command,
                      argument);
}

int shim_close(int file) {
  const Fate fate = fate_of(FileCall::close, file);
  const int result = pass_on<int>("close", {}, file);  // Linux closes it even if the call fails
  return fate.error == 0 ? result : pass_on<int>("close", fate, file);
}

int shim_link(const char* from, const char* to) {
  return logged(pass_on<int>("link", fate_of(FileCall::link, to), from, to), FileEvent::Kind::name,
                {to});
}

int shim_rename(const char* from, const char* to) {
  return logged(pass_on<int>("rename", fate_of(FileCall::rename, to), from, to),
                FileEvent::Kind::name, {from, to});
}

int shim_remove(const char* path) {
  return logged(pass_on<int>("remove", fate_of(FileCall::remove, path), path),
                FileEvent::Kind::name, {path});
}

int shim_unlinkat(int folder, const char* name, int flags) {
  const std::string path = std::filesystem::path(folder == AT_FDCWD ? "" : path_of(folder)) / name;
  return logged(pass_on<int>("unlinkat", fate_of(FileCall::remove, path), folder, name, flags),
                FileEvent::Kind::name, {path.c_str()});
}

int shim_mkdir(const char* path, mode_t mode) {
  return logged(pass_on<int>("mkdir", fate_of(FileCall::open, path), path, mode),
                FileEvent::Kind::create, {path});
}
