#pragma once

#include <filesystem>

namespace haloark::detail {

/// A new subfolder of a series, for the checkpoints of an earlier run that a later one would
/// overwrite or be mistaken for.
class SupersededFolder {
 public:
  /// Creates the subfolder.
  explicit SupersededFolder(const std::filesystem::path& series);

  const std::filesystem::path& folder() const { return folder_; }

  /// Keeps a file that a save is about to replace. It also stays in place, to be resumed from.
  void keep(const std::filesystem::path& file) const;
  void take(const std::filesystem::path& file) const;
  /// Makes the names in both folders durable.
  void sync() const;

 private:
  std::filesystem::path folder_;
};

}  // namespace haloark::detail
