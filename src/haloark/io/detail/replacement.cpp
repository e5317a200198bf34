#include "haloark/io/detail/replacement.hpp"

#include <system_error>

#include "haloark/comm/detail/communicator.hpp"
#include "haloark/core/detail/fail.hpp"
#include "haloark/io/detail/destination.hpp"
#include "haloark/io/detail/shared_by_path.hpp"

namespace haloark::detail {

namespace fs = std::filesystem;

void sync_folder(const fs::path& folder) {
  const fs::path named = folder.empty() ? "." : folder;
  File(named, File::Mode::folder, named).sync_entries();
}

void put_in_place(const fs::path& finished, const fs::path& path, Sync sync) {
  // A second name for the old file, by which it can come back. A folder can only step aside, and
  // then the new one must be there to be recovered.
  const TemporaryName old(path, TemporaryName::Use::replaced);
  std::error_code ignored;
  const bool had_old = fs::exists(fs::symlink_status(path, ignored));
  std::error_code not_kept;
  if (had_old && (fs::is_directory(finished) || fs::is_directory(path, ignored))) {
    if (sync == Sync::yes) sync_folder(path.parent_path());
    fs::rename(path, old.path(), not_kept);
  } else {
    fs::create_hard_link(path, old.path(), not_kept);
  }

  const auto failure = failure_of([&] {
    std::error_code error;
    fs::rename(finished, path, error);
    if (error) fail("cannot rename it into place: ", error.message());
    if (sync == Sync::yes) sync_folder(path.parent_path());
  });
  // Partial files go last, since a killed save may have left the old folder under such a name only.
  if (!failure) return clear_dead_temporaries(path);
  if (had_old && not_kept && !fs::exists(finished, ignored)) {
    fail(path, " is replaced and whole, but may not be durable: ", *failure);
  }
  if (!fs::exists(finished, ignored) &&
      (!had_old || fs::is_directory(path, ignored) || fs::is_directory(old.path(), ignored)))
    fs::rename(path, finished, ignored);
  if (!not_kept) fs::rename(old.path(), path, ignored);
  fail("cannot save ", path, ": ", *failure);
}

Replacement::Replacement(const fs::path& path, const std::optional<SaveTag>& tag)
    : destination_(destination_of(path)),
      temporary_(destination_, TemporaryName::Use::partial, tag),
      queue_(shared_by_path<Queue>(destination_)) {
  const std::scoped_lock lock(queue_->mutex);
  queue_->saves.push_back(this);
}

Replacement::~Replacement() {
  const std::scoped_lock lock(queue_->mutex);
  queue_->saves.remove(this);
}

void Replacement::create_folder() const {
  std::error_code error;
  fs::create_directory(temporary(), error);
  if (error) fail("cannot create ", destination_, ": ", error.message());
  inherit_access(temporary(), destination_);
}

void Replacement::commit(Sync sync, bool is_in_place) {
  const std::scoped_lock lock(queue_->mutex);
  if (is_outdated_) return;
  if (!is_in_place) put_in_place(temporary(), destination_, sync);
  if (!is_in_place && queue_->saves.front() == this) return;
  // No earlier save may be recovered over this one.
  for (auto earlier = queue_->saves.begin(); *earlier != this; ++earlier) {
    if (!std::exchange((*earlier)->is_outdated_, true)) (*earlier)->temporary_.retire();
  }
  if (sync == Sync::yes) sync_folder(destination_.parent_path());
}

}  // namespace haloark::detail
