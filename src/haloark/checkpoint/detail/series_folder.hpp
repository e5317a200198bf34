#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "haloark/checkpoint/detail/superseded.hpp"
#include "haloark/io/detail/lock_file.hpp"

namespace haloark::detail {

/// The names of a series. One rank lists and removes them.
class SeriesFolder {
 public:
  SeriesFolder(const std::filesystem::path& folder, std::string prefix);

  /// The folder as it was given, or in full once the working folder has changed.
  std::filesystem::path folder() const;
  std::filesystem::path path(std::int64_t step) const;

  /// The steps that have a checkpoint, newest first.
  std::vector<std::int64_t> steps() const;

  /// Comes before a save. It creates the folder, durably, locks the series against other jobs, and
  /// removes its temporary files. One that begins a run keeps the checkpoint that it would replace.
  void prepare(std::int64_t step) const;
  /// Comes once that save is durable. A save that begins a run moves later checkpoints aside, and
  /// each prunes older ones.
  void conclude(std::int64_t saved, std::int64_t keep) const;

  /// A damaged checkpoint does not count among those that are kept.
  void distrust(std::int64_t step) { state_->damaged.insert(step); }

 private:
  struct State;
  /// The process's Series on one folder and prefix share it.
  struct Claim {
    std::optional<LockFile> lock;
    std::weak_ptr<State> saver;  // the last
  };
  /// Copies share it, since a background save may be finished after its Series has gone.
  struct State {
    std::set<std::int64_t> damaged;
    std::shared_ptr<Claim> claim;
    std::optional<std::int64_t> last_saved;
    std::optional<SupersededFolder> superseded;  // by the save that is under way
  };

  /// Whether a save begins a run. The first does, and so does one that goes back to an earlier
  /// step.
  bool begins_run(std::int64_t step) const {
    return !state_->last_saved || step < *state_->last_saved;
  }
  void claim() const;
  std::string name_of(std::int64_t step) const;
  std::optional<std::int64_t> step_named(const std::string& name) const;
  std::vector<std::string> file_names() const;
  void supersede_beyond(std::int64_t saved) const;
  void prune_behind(std::int64_t saved, std::int64_t keep) const;

  std::filesystem::path given_;
  std::filesystem::path absolute_;
  std::string prefix_;
  std::shared_ptr<State> state_ = std::make_shared<State>();
};

}  // namespace haloark::detail
