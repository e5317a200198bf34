#include "haloark/checkpoint/series_folder.hpp"

#include <algorithm>
#include <charconv>
#include <cstdio>
#include <functional>
#include <iomanip>
#include <map>
#include <mutex>

#include "haloark/core/fail.hpp"
#include "haloark/io/atomic_file.hpp"
#include "haloark/io/destination.hpp"

namespace haloark::detail {
namespace {

namespace fs = std::filesystem;

void create_durably(const fs::path& folder) {
  fs::path reached;
  for (const fs::path& name : folder) {
    std::error_code error;
    reached /= name;
    if (fs::is_directory(reached, error)) continue;
    fs::create_directory(reached, error);
    if (error) fail("cannot create the folder ", reached, ": ", error.message());
    sync_folder(reached.parent_path());
  }
}

/// One job may have several Series on one folder, so they share its lock.
std::shared_ptr<const LockFile> lock_of_process(const fs::path& folder, const std::string& name) {
  static std::mutex mutex;
  static std::map<fs::path, std::weak_ptr<const LockFile>> locks;
  const std::lock_guard guard(mutex);
  std::erase_if(locks, [](const auto& known) { return known.second.expired(); });
  const fs::path path = fs::canonical(folder) / name;
  std::shared_ptr<const LockFile> lock = locks[path].lock();
  if (!lock || !lock->is_ours())
    locks[path] = lock = std::make_shared<LockFile>(path, folder / name);
  if (lock->lock() == File::Lock::held_by_another) {
    fail("another job is saving to the series in ", folder,
         ": wait until it has ended, or give this one another folder or prefix");
  }
  return lock;
}

}  // namespace

SeriesFolder::SeriesFolder(const fs::path& folder, std::string prefix)
    : folder_(folder.empty() ? "." : folder), prefix_(std::move(prefix)) {
  // With a digit at its end, one series' files could pass for another's.
  if (prefix_.find('/') != std::string::npos ||
      (!prefix_.empty() && std::isdigit(static_cast<unsigned char>(prefix_.back())) != 0)) {
    fail("the prefix \"", prefix_, "\" must not hold a slash or end in a digit");
  }
}

fs::path SeriesFolder::path(std::int64_t step) const {
  if (step < 0) fail("a step cannot be negative, as ", step, " is");
  return folder_ / concat(prefix_, std::setfill('0'), std::setw(6), std::to_string(step), ".hark");
}

std::optional<std::int64_t> SeriesFolder::step_named(const std::string& name) const {
  std::int64_t step = -1;
  if (name.starts_with(prefix_)) {
    std::from_chars(name.data() + prefix_.size(), name.data() + name.size(), step);
  }
  if (step < 0 || path(step).filename() != name) return std::nullopt;
  return step;
}

std::vector<std::string> SeriesFolder::file_names() const {
  std::error_code error;
  const fs::directory_iterator files(folder_, error);
  if (error && error != std::errc::no_such_file_or_directory) {
    fail("cannot list the folder ", folder_, ": ", error.message());
  }
  std::vector<std::string> names;
  for (const fs::directory_entry& file : files) {
    if (!file.is_directory(error)) names.push_back(file.path().filename());
  }
  return names;
}

std::vector<std::int64_t> SeriesFolder::steps() const {
  std::vector<std::int64_t> found;
  for (const std::string& name : file_names()) {
    if (const auto step = step_named(name)) found.push_back(*step);
  }
  std::ranges::sort(found, std::greater{});
  return found;
}

void SeriesFolder::prepare(std::int64_t step) const {
  create_durably(folder_);
  const auto lock = lock_of_process(folder_, concat('.', prefix_, "lock"));
  // A relative path leads to another series once the working folder has changed.
  if (std::exchange(state_->lock, lock) != lock) state_->last_saved.reset();
  clear_dead_partials(folder_,
                      [&](const std::string& name) { return step_named(name).has_value(); });

  state_->superseded.reset();
  std::error_code ignored;
  const fs::file_status old = fs::symlink_status(path(step), ignored);
  if (!begins_run(step) || !(fs::is_regular_file(old) || fs::is_symlink(old))) return;
  if (!fs::is_symlink(old) && is_read_only(path(step))) return;  // the save is refused
  const Superseded& superseded = state_->superseded.emplace(fs::absolute(folder_));
  superseded.keep(path(step));
  superseded.sync();
}

void SeriesFolder::conclude(std::int64_t saved, std::int64_t keep) const {
  if (begins_run(saved)) {
    if (const auto cause = failure_of([&] { supersede_beyond(saved); })) {
      fail(path(saved), " is saved, but an earlier run's checkpoints are in its way: ", *cause);
    }
  }
  state_->last_saved = saved;
  prune_behind(saved, keep);
}

void SeriesFolder::supersede_beyond(std::int64_t saved) const {
  std::optional<Superseded>& superseded = state_->superseded;
  // The newest goes last, so that after a kill either run resumes from its own newest.
  std::vector<std::int64_t> rising = steps();
  std::ranges::reverse(rising);
  for (const std::int64_t step : rising) {
    if (step <= saved) continue;
    if (!superseded) superseded.emplace(folder_);
    superseded->take(path(step));
  }
  if (!superseded) return;
  superseded->sync();
  const std::string line = concat("haloark: an earlier run's checkpoints from step ", saved,
                                  " on are moved to ", superseded->folder(), '\n');
  std::fputs(line.c_str(), stderr);
}

SeriesFolder SeriesFolder::pinned() const {
  SeriesFolder same = *this;
  std::error_code error;
  if (const fs::path whole = fs::absolute(folder_, error); !error) same.folder_ = whole;
  return same;
}

void SeriesFolder::prune_behind(std::int64_t saved, std::int64_t keep) const {
  state_->damaged.erase(saved);
  if (keep == 0) return;
  std::int64_t kept = 1;
  for (const std::int64_t step : steps()) {
    if (step >= saved || (!state_->damaged.contains(step) && ++kept <= keep)) continue;
    if (is_read_only(path(step))) continue;
    std::error_code error;
    fs::remove(path(step), error);
    if (error) {
      fail(path(saved), " is saved, but ", path(step), " cannot be removed: ", error.message());
    }
  }
}

}  // namespace haloark::detail
