#pragma once

#include <filesystem>
#include <list>
#include <memory>
#include <mutex>

#include "haloark/io/detail/temporary_name.hpp"

namespace haloark::detail {

enum class Sync : bool { no, yes };

/// Gives a finished file or folder its real name, and then clears what killed saves to that name
/// have left. If it fails, whatever had the name still does.
void put_in_place(const std::filesystem::path& finished, const std::filesystem::path& path,
                  Sync sync);

/// Makes the names in a folder durable.
void sync_folder(const std::filesystem::path& folder);

/// One rank's hold on a save's temporary name, until that takes the place of `path`.
class Replacement {
 public:
  explicit Replacement(const std::filesystem::path& path, const std::optional<SaveTag>& tag = {});
  Replacement(const Replacement&) = delete;
  Replacement& operator=(const Replacement&) = delete;
  ~Replacement();

  /// Both are absolute, since the caller may change the working folder during a background save.
  const std::filesystem::path& destination() const { return destination_; }
  const std::filesystem::path& temporary() const { return temporary_.path(); }
  void create_folder() const;

  /// It leaves in place the file of a save that began later.
  /// `is_in_place` says that another job has recovered this one.
  void commit(Sync sync, bool is_in_place = false);
  /// What has the temporary name then outlasts this object.
  void abandon() { temporary_.keep(); }

 private:
  /// The process's saves to one path, as they began. One in the background may end after a later
  /// one.
  struct Queue {
    std::mutex mutex;
    std::list<Replacement*> saves;
  };

  std::filesystem::path destination_;
  TemporaryName temporary_;
  std::shared_ptr<Queue> queue_;
  bool is_outdated_ = false;
};

}  // namespace haloark::detail
