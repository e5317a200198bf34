#pragma once

#include <cstdint>
#include <filesystem>

#include "haloark/io/detail/file.hpp"
#include "haloark/io/hints.hpp"

namespace haloark::detail {

/// A new file that one rank creates, and that several may write. Messages call it `name`.
class SharedFile {
 public:
  SharedFile() = default;
  /// With hints, MPI-IO creates it, since that is when striping is set. It inherits the access
  /// rights of `old`, if that exists.
  static SharedFile create(const std::filesystem::path& path, const std::filesystem::path& name,
                           const Hints& hints, const std::filesystem::path& old);
  static SharedFile open(const std::filesystem::path& path, const std::filesystem::path& name);

  const File& file() const { return file_; }
  const std::filesystem::path& path() const { return path_; }

  /// Linux's NFS client widens a write to whole pages, and so puts stale bytes over those of
  /// another node. Either one rank writes all, or each writes only what it has declared.
  bool is_on_nfs() const { return is_on_nfs_; }
  void declare_own(std::uint64_t offset, std::uint64_t bytes);

  /// If this fails the file is removed, since memory may show bytes that the disk lacks.
  void sync() const;
  void close() { file_.close(); }

 private:
  SharedFile(const std::filesystem::path& path, File::Mode mode, const std::filesystem::path& name)
      : path_(path), file_(path, mode, name), is_on_nfs_(file_.is_on_nfs()) {}

  std::filesystem::path path_;
  File file_;
  bool is_on_nfs_ = false;
  bool writes_through_ = false;
};

}  // namespace haloark::detail
