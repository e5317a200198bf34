#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <utility>

namespace haloark::detail {

/// An open file. Every call does all that it was asked, or throws an Error with the path and cause.
class File {
 public:
  enum class Mode : std::uint8_t {
    read,
    write,
    write_through,
    create,
    write_or_create,
    scratch,
    folder
  };
  enum class Lock : std::uint8_t { taken, held_by_another, unsupported };

  File() = default;
  /// Messages call the file `name`, which for a temporary file is the one it will get.
  File(const std::filesystem::path& path, Mode mode, std::filesystem::path name);
  File(File&& other) noexcept { swap(other); }
  File& operator=(File&& other) noexcept {
    swap(other);
    return *this;
  }
  ~File();

  const std::filesystem::path& name() const { return name_; }
  /// On Linux it leads to the file, in this process and while the file is open.
  std::filesystem::path short_path() const {
    return "/proc/self/fd/" + std::to_string(descriptor_);
  }
  /// Whether `path` leads to this file now.
  bool is_at(const std::filesystem::path& path) const;
  bool is_on_nfs() const;
  std::uint64_t size() const;
  /// The first bytes, or all if there are fewer.
  std::string start(std::size_t bytes) const;

  void read(std::uint64_t offset, std::span<std::byte> bytes) const;
  /// Fills the rows in turn.
  void read(std::uint64_t offset, std::span<const std::span<std::byte>> rows) const;
  void write(std::uint64_t offset, std::span<const std::byte> bytes) const;
  /// Makes the file that long, and takes the room for it where the file system can.
  void reserve(std::uint64_t bytes) const;
  /// Starts what was written on its way to the disk, so that a later `sync` has less to wait for.
  /// A length of 0 reaches to the end.
  void start_sync(std::uint64_t offset = 0, std::uint64_t bytes = 0) const;
  /// Makes what was written durable.
  void sync() const;
  /// The same for the names in a folder.
  void sync_entries() const;
  /// Locks bytes for writing until this object is closed, without waiting. A length of 0 reaches
  /// beyond any end.
  Lock try_lock(std::uint64_t offset = 0, std::uint64_t bytes = 0) const;
  void close();

 private:
  void swap(File& other) noexcept {
    std::swap(descriptor_, other.descriptor_);
    std::swap(name_, other.name_);
  }
  [[noreturn]] void fail_to(const char* action) const;

  int descriptor_ = -1;
  std::filesystem::path name_;
};

}  // namespace haloark::detail
