#include "support/file_log.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <filesystem>
#include <mutex>
#include <span>

#include "support/ranks.hpp"

namespace support {
namespace {

std::atomic<FileLog*> open_log = nullptr;

std::uint64_t inode_of(int descriptor) {
  struct stat status{};
  return ::fstat(descriptor, &status) == 0 ? status.st_ino : 0;
}

std::uint64_t inode_at(const std::filesystem::path& path) {
  struct stat status{};
  return ::lstat(path.c_str(), &status) == 0 ? status.st_ino : 0;
}

}  // namespace

FileLog::FileLog() { open_log = this; }

FileLog::~FileLog() { open_log = nullptr; }

bool FileLog::is_open() { return open_log != nullptr; }

void FileLog::add(FileEvent event) {
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  event.time = std::chrono::steady_clock::now().time_since_epoch().count();
  open_log.load()->events_.push_back(event);
}

void FileLog::report(std::int64_t number) { add({.number = number}); }

void FileLog::note_names(FileEvent::Kind kind, std::initializer_list<const char*> paths) {
  FileEvent event{.kind = kind, .is_folder = std::filesystem::is_directory(*paths.begin())};
  for (std::size_t i = 0; const std::filesystem::path path : paths) {
    if (path.native().ends_with("lock")) return;  // no lock outlasts a power cut
    FileEvent::Name& name = event.names.at(i++);
    name = {.folder = inode_at(path.parent_path()), .file = inode_at(path)};
    path.filename().native().copy(name.text.data(), name.text.size() - 1);
  }
  add(event);
}

void FileLog::note_write(int descriptor, std::int64_t offset, std::string_view bytes) {
  while (!bytes.empty()) {
    FileEvent event{.kind = FileEvent::Kind::write, .file = inode_of(descriptor), .number = offset};
    event.size = bytes.copy(event.bytes.data(), event.bytes.size());
    bytes.remove_prefix(event.size);
    offset += static_cast<std::int64_t>(event.size);
    add(event);
  }
}

void FileLog::note_sync(int descriptor) {
  add({.kind = FileEvent::Kind::sync, .file = inode_of(descriptor)});
}

std::vector<FileEvent> FileLog::gather() const {
  constexpr std::size_t words_each = sizeof(FileEvent) / sizeof(std::int64_t);
  std::vector<std::int64_t> words(events_.size() * words_each);
  std::ranges::copy(std::as_bytes(std::span(events_)), reinterpret_cast<std::byte*>(words.data()));
  words = gather_all(words);
  std::vector<FileEvent> all(words.size() / words_each);
  std::ranges::copy(std::as_bytes(std::span(words)), reinterpret_cast<std::byte*>(all.data()));
  std::ranges::stable_sort(all, {}, &FileEvent::time);
  return all;
}

}  // namespace support
