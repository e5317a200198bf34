#include "haloark/checkpoint/detail/series_folder.hpp"

#include <algorithm>
#include <charconv>
#include <cstdio>
#include <functional>
#include <iomanip>

#include "haloark/checkpoint/detail/part_files.hpp"
#include "haloark/checkpoint/detail/recovery.hpp"
#include "haloark/core/detail/fail.hpp"
#include "haloark/io/detail/destination.hpp"
#include "haloark/io/detail/replacement.hpp"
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

/// A folder first loses its name, so that nothing takes a part of it for a checkpoint.
void remove_checkpoint(const fs::path& path, std::error_code& error) {
  if (!fs::is_directory(fs::symlink_status(path, error))) {
    fs::remove(path, error);
    return;
  }
  const TemporaryName aside(path, TemporaryName::Use::replaced);
  fs::rename(path, aside.path(), error);
  if (!error) sync_folder(path.parent_path());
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

std::optional<std::int64_t> SeriesFolder::step_in(const std::string& stem) const {
  const std::size_t digits = stem.find_last_not_of("0123456789", stem.rfind('.') - 1) + 1;
  const auto step = step_named(prefix_ + stem.substr(digits));
  return step && stem_of(name_of(*step)) == stem ? step : std::nullopt;
}

std::vector<std::int64_t> SeriesFolder::steps() const {
  std::error_code error;
  const fs::directory_iterator files(folder(), error);
  if (error && error != std::errc::no_such_file_or_directory) {
    fail("cannot list the folder ", folder(), ": ", error.message());
  }
  std::vector<std::int64_t> found;
  for (const fs::directory_entry& file : files) {
    const auto step = step_named(file.path().filename());
    // Listing every folder of parts in every save would take long.
    if (step && (!file.is_directory(error) || fs::exists(file.path() / part_name(0), error) ||
                 FolderContents(file).has_parts))
      found.push_back(*step);
  }
  std::ranges::sort(found, std::greater{});
  return found;
}

fs::path SeriesFolder::newest_from(std::int64_t step) const {
  const std::vector<std::int64_t> all = steps();
  return path(all.empty() ? step : std::max(step, all.front()));
}

void SeriesFolder::claim() const {
  create_durably(folder());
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

std::vector<UnfinishedSave> SeriesFolder::unfinished(bool skips_judged) const {
  std::vector<UnfinishedSave> saves = unfinished_saves(
      folder(), [&](const std::string& stem) { return step_in(stem).has_value(); });
  std::erase_if(saves, [&](const UnfinishedSave& save) {
    return (skips_judged && state_->judged.contains(save.temporary.filename())) ||
           is_outdated(save, newest_from(step_of(save)));
  });
  return saves;
}

// The newest of an earlier run leaves last, and then the name comes. So after a kill the next job
// does the rest.
void SeriesFolder::adopt(const UnfinishedSave& save) const {
  const std::int64_t step = step_of(save);
  state_->superseded.reset();
  if (newest_from(step) != path(step)) supersede_from(step, step);
  adopt_leftover(save.temporary, path(step));
  trust(step);
}

void SeriesFolder::prepare(std::int64_t step, std::int64_t keep) const {
  clear_dead_temporaries(folder(), [&](const std::string& stem) {
    const auto spares = [&](const auto& judged) {
      return judged.second && judged.first.starts_with(stem);
    };
    return step_in(stem) && std::ranges::none_of(state_->judged, spares);
  });
  // Jobs that are each killed in their only save would otherwise never prune.
  const auto verified = std::exchange(state_->verified, {});
  if (verified && *verified < step && keep > 0 && std::ssize(steps()) > keep) {
    sync_folder(folder());  // its job may have died before its name was durable
    prune_behind(*verified, keep);
  }

  state_->superseded.reset();
  std::error_code ignored;
  const fs::file_status old = fs::symlink_status(path(step), ignored);
  const FolderContents contents(path(step));
  // A copy that was interrupted must not stop every later job at this step.
  if (fs::is_directory(old) && fs::remove(path(step), ignored)) return;  // if it is empty
  if (fs::is_directory(old) && state_->damaged.contains(step))
    return state_->superseded.emplace(absolute_).take(path(step));
  if (!begins_run(step) || !(fs::is_regular_file(old) || fs::is_symlink(old) ||
                             (contents.has_parts && contents.foreign.empty())))
    return;
  if (!fs::is_symlink(old) && is_read_only(path(step))) return;  // the save is refused
  const SupersededFolder& superseded = state_->superseded.emplace(absolute_);
  superseded.keep(path(step));
  superseded.sync();
}

void SeriesFolder::conclude(std::int64_t saved, std::int64_t keep) const {
  if (begins_run(saved)) {
    if (const auto cause = failure_of([&] { supersede_from(saved + 1, saved); })) {
      fail(path(saved), " is saved, but an earlier run's checkpoints are in its way: ", *cause);
    }
  }
  state_->last_saved = saved;
  prune_behind(saved, keep);
}

void SeriesFolder::supersede_from(std::int64_t first, std::int64_t saved) const {
  std::optional<SupersededFolder>& superseded = state_->superseded;
  // The newest goes last, so that after a kill either run resumes from its own newest.
  std::vector<std::int64_t> rising = steps();
  std::ranges::reverse(rising);
  for (const std::int64_t step : rising) {
    if (step < first) continue;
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
    std::error_code error;
    const FolderContents contents(path(step));
    const bool is_ours =
        !fs::is_directory(path(step), error) || (contents.has_parts && contents.foreign.empty());
    if (!is_ours || is_read_only(path(step))) continue;
    remove_checkpoint(path(step), error);
    if (error) {
      fail(path(saved), " is saved, but ", path(step), " cannot be removed: ", error.message());
    }
  }
}

}  // namespace haloark::detail
