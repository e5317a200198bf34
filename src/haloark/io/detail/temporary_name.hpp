#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "haloark/io/detail/lock_file.hpp"

namespace haloark::detail {

/// What a checkpoint's temporary name tells a later job. Unlike a file's times, it outlasts a copy.
struct SaveTag {
  std::uint64_t microseconds = 0;  // when the save began, since 1970
  std::uint32_t predecessor = 0;   // a fingerprint of the checkpoint that it was to follow
};

/// A temporary name beside `path`. Whatever has it is removed at the end. Until then a lock tells
/// other jobs that it is in use.
class TemporaryName {
 public:
  /// Only what is partial may be recovered.
  enum class Use : std::uint8_t { partial, replaced };

  explicit TemporaryName(const std::filesystem::path& path, Use use = Use::partial,
                         const std::optional<SaveTag>& tag = {});
  TemporaryName(const TemporaryName&) = delete;
  TemporaryName& operator=(const TemporaryName&) = delete;
  ~TemporaryName();

  const std::filesystem::path& path() const { return path_; }
  /// Leaves it in place at the end.
  void keep() { is_kept_ = true; }
  /// Renames it to a name that is never recovered.
  void retire();

 private:
  std::filesystem::path path_;
  // The lock is on a file of its own, since MPI-IO waits for a lock on all of a file that it writes
  // on NFS.
  std::optional<LockFile> lock_;
  bool is_kept_ = false;
};

std::filesystem::path lock_of(std::filesystem::path temporary);
/// How the temporary names of a file start. It ends as the name does.
std::string stem_of(const std::string& name);

using ChooseStems = std::function<bool(const std::string& stem)>;

/// What is under a partial name with a tag. Its job may still be running.
struct UnfinishedSave {
  std::filesystem::path temporary;
  std::string stem;
  SaveTag tag;
};

/// The oldest comes first.
std::vector<UnfinishedSave> unfinished_saves(const std::filesystem::path& folder,
                                             const ChooseStems& is_meant);
std::vector<UnfinishedSave> unfinished_saves(const std::filesystem::path& path);

/// Removes it, unless its job may still be running.
void clear_if_dead(const std::filesystem::path& partial);

/// Removes the temporary files that killed jobs have left. What cannot be removed stays, and does
/// no harm.
void clear_dead_temporaries(const std::filesystem::path& folder, const ChooseStems& is_meant);
void clear_dead_temporaries(const std::filesystem::path& path);
/// The same, but for the unfinished saves.
void clear_dead_remnants(const std::filesystem::path& path);

}  // namespace haloark::detail
