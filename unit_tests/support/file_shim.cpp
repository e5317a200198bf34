#include "support/file_shim.hpp"

#include <dlfcn.h>
#include <sys/types.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <filesystem>

namespace support {
namespace {

std::atomic<const FileFaults::Decide*> active = nullptr;

Fate fate_of(FileCall call, const std::string& path, std::size_t bytes = 0) {
  const FileFaults::Decide* const decide = active;
  const bool ours = decide != nullptr && path.find("haloark-test-") != std::string::npos;
  return ours ? (*decide)(call, path, bytes) : Fate{};
}

Fate fate_of(FileCall call, int descriptor, std::size_t bytes = 0) {
  if (active == nullptr) return {};
  std::error_code ignored;
  return fate_of(
      call, std::filesystem::read_symlink("/proc/self/fd/" + std::to_string(descriptor), ignored),
      bytes);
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

}  // namespace support

using namespace support;

// The labels give these the C library's names without meeting its declarations.
ssize_t shim_pread(int file, void* data, std::size_t bytes, off_t offset) asm("pread");
ssize_t shim_pwrite(int file, const void* data, std::size_t bytes, off_t offset) asm("pwrite");
int shim_fsync(int file) asm("fsync");
int shim_close(int file) asm("close");
int shim_rename(const char* from, const char* to) asm("rename");
int shim_remove(const char* path) asm("remove");

ssize_t shim_pread(int file, void* data, std::size_t bytes, off_t offset) {
  const Fate fate = fate_of(FileCall::read, file, bytes);
  return pass_on<ssize_t>("pread", fate, file, data, std::min(bytes, fate.most_bytes), offset);
}

ssize_t shim_pwrite(int file, const void* data, std::size_t bytes, off_t offset) {
  const Fate fate = fate_of(FileCall::write, file, bytes);
  return pass_on<ssize_t>("pwrite", fate, file, data, std::min(bytes, fate.most_bytes), offset);
}

int shim_fsync(int file) { return pass_on<int>("fsync", fate_of(FileCall::sync, file), file); }

int shim_close(int file) {
  const Fate fate = fate_of(FileCall::close, file);
  const int result = pass_on<int>("close", {}, file);  // Linux closes it even if the call fails
  return fate.error == 0 ? result : pass_on<int>("close", fate, file);
}

int shim_rename(const char* from, const char* to) {
  return pass_on<int>("rename", fate_of(FileCall::rename, to), from, to);
}

int shim_remove(const char* path) {
  return pass_on<int>("remove", fate_of(FileCall::remove, path), path);
}
