#include "haloark/checkpoint/detail/series_folder.hpp"

#include <algorithm>
#include <charconv>
#include <cstdio>
#include <functional>
#include <iomanip>

#include "haloark/core/detail/fail.hpp"
#include "haloark/io/detail/atomic_file.hpp"
#include "haloark/io/detail/destination.hpp"
#include "haloark/io/detail/shared_by_path.hpp"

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

}  // namespace

SeriesFolder::SeriesFolder(const fs::path& folder, std::string prefix)
    : given_(folder.empty() ? "." : folder),
      absolute_(fs::absolute(given_)),
      prefix_(std::move(prefix)) {
  // With a digit at its end, one series' files could pass for another's.
  if (prefix_.find('/') != std::string::npos ||
      (!prefix_.empty() && std::isdigit(static_cast<unsigned char>(prefix_.back())) != 0)) {
    fail("the prefix \"", prefix_, "\" must not hold a slash or end in a digit");
  }
}

fs::path SeriesFolder::folder() const {
  std::error_code no_working_folder;
  return fs::absolute(given_, no_working_folder) == absolute_ ? given_ : absolute_;
}

fs::path SeriesFolder::path(std::int64_t step) const {
  if (step < 0) fail("a step cannot be negative, as ", step, " is");
  return folder() / name_of(step);
}

std::string SeriesFolder::name_of(std::int64_t step) const {
  return concat(prefix_, std::setfill('0'), std::setw(6), std::to_string(step), ".hark");
}

std::optional<std::int64_t> SeriesFolder::step_named(const std::string& name) const {
  std::int64_t step = -1;
  if (name.starts_with(prefix_)) {
    std::from_chars(name.data() + prefix_.size(), name.data() + name.size(), step);
  }
  if (step < 0 || name_of(step) != name) return std::nullopt;
  return step;
}

std::vector<std::string> SeriesFolder::file_names() const {
  std::error_code error;
  const fs::directory_iterator files(folder(), error);
  if (error && error != std::errc::no_such_file_or_directory) {
    fail("cannot list the folder ", folder(), ": ", error.message());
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

void SeriesFolder::claim() const {
  const std::string name = concat('.', prefix_, "lock");
  const auto claim = shared_by_path<Claim>(absolute_ / name);
  if (!claim->lock || !claim->lock->is_ours() || claim->lock->lock() == File::Lock::held_by_another)
    claim->lock.emplace(absolute_ / name, folder() / name);
  if (claim->lock->lock() == File::Lock::held_by_another) {
    fail("another job is saving to the series in ", folder(),
         ": wait until it has ended, or give this one another folder or prefix");
  }
  // A new Series may take over, but two in turn would replace and prune each other's files.
  const auto saver = claim->saver.lock();
  if (state_->claim == claim && saver && saver != state_) {
    fail("another Series has taken over the checkpoints in ", folder(),
         ": give each its own folder or prefix");
  }
  claim->saver = state_;
  state_->claim = claim;
}

void SeriesFolder::prepare(std::int64_t step) const {
  create_durably(folder());
  claim();
  clear_dead_temporaries(folder(),
                         [&](const std::string& name) { return step_named(name).has_value(); });

  state_->superseded.reset();
  std::error_code ignored;
  const fs::file_status old = fs::symlink_status(path(step), ignored);
  if (!begins_run(step) || !(fs::is_regular_file(old) || fs::is_symlink(old))) return;
  if (!fs::is_symlink(old) && is_read_only(path(step))) return;  // the save is refused
  const SupersededFolder& superseded = state_->superseded.emplace(absolute_);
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
  std::optional<SupersededFolder>& superseded = state_->superseded;
  // The newest goes last, so that after a kill either run resumes from its own newest.
  std::vector<std::int64_t> rising = steps();
  std::ranges::reverse(rising);
  for (const std::int64_t step : rising) {
    if (step <= saved) continue;
    if (!superseded) superseded.emplace(folder());
    superseded->take(path(step));
  }
  if (!superseded) return;
  superseded->sync();
  const std::string line = concat("haloark: an earlier run's checkpoints from step ", saved,
                                  " on are moved to ", superseded->folder(), '\n');
  std::fputs(line.c_str(), stderr);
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
