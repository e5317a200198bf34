#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "haloark/checkpoint/detail/superseded.hpp"
#include "haloark/io/detail/temporary_name.hpp"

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

  /// The path of the newest of them, or of `step` if that is later.
  std::filesystem::path newest_from(std::int64_t step) const;

  /// Comes before a save. It creates the folder, durably, and locks the series against other jobs.
  void claim() const;

  /// The temporary names of saves that may have been killed, oldest first. It leaves out those
  /// that a later save has outdated, and with `skips_judged` those that `note` has heard of.
  std::vector<UnfinishedSave> unfinished(bool skips_judged) const;
  std::int64_t step_of(const UnfinishedSave& save) const { return step_in(save.stem).value_or(0); }
  /// Names a whole one. It was the last save of its run, so any later steps are an earlier run's.
  void adopt(const UnfinishedSave& save) const;
  /// One that `may_be_whole` is never removed.
  void note(const UnfinishedSave& save, bool may_be_whole) const {
    state_->judged[save.temporary.filename()] = may_be_whole;
  }

  /// Comes next. It removes temporary files, and prunes behind a checkpoint that was verified. A
  /// save that begins a run keeps the checkpoint that it would replace.
  void prepare(std::int64_t step, std::int64_t keep) const;
  /// Comes once that save is durable. A save that begins a run moves later checkpoints aside, and
  /// each prunes older ones.
  void conclude(std::int64_t saved, std::int64_t keep) const;

  /// The next save may first prune behind one that has been verified.
  void trust(std::int64_t step) const { state_->verified = step; }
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
    std::optional<std::int64_t> verified;
    std::map<std::string, bool> judged;          // by name, whether it may be whole
    std::optional<SupersededFolder> superseded;  // by the save that is under way
  };

  /// Whether a save begins a run. The first does, and so does one that goes back to an earlier
  /// step.
  bool begins_run(std::int64_t step) const {
    return !state_->last_saved || step < *state_->last_saved;
  }
  std::string name_of(std::int64_t step) const;
  std::optional<std::int64_t> step_named(const std::string& name) const;
  /// The same for the start of a temporary name.
  std::optional<std::int64_t> step_in(const std::string& stem) const;
  void supersede_from(std::int64_t first, std::int64_t saved) const;
  void prune_behind(std::int64_t saved, std::int64_t keep) const;

  std::filesystem::path given_;
  std::filesystem::path absolute_;
  std::string prefix_;
  std::shared_ptr<State> state_ = std::make_shared<State>();
};

}  // namespace haloark::detail
