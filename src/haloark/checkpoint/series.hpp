#pragma once

#include <mpi.h>

#include <concepts>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "haloark/checkpoint/background_saver.hpp"

namespace haloark {
namespace detail {

class SeriesFolder;

}  // namespace detail

/// How a Series names, writes and prunes its files.
struct SeriesOptions {
  /// How many checkpoints remain after a save; 0 keeps all.
  std::int64_t keep = 0;
  bool background = false;  ///< as with a BackgroundSaver
  std::string prefix = "step-";
  Checkpoint format{};
};

/// A checkpoint that is damaged.
struct Skipped {
  std::filesystem::path path;
  std::int64_t step = 0;
  std::string reason;  ///< it names the file too
};

/// The newest checkpoint of a series that verifies. It is false if the series has none at all.
struct Latest {
  std::filesystem::path path;
  std::int64_t step = 0;
  std::vector<Skipped> skipped;  ///< the newer ones, newest first

  explicit operator bool() const { return !path.empty(); }
};

/// Checkpoints by step, in files like `FOLDER/step-000100.hark`. From its first save to its end it
/// holds a lock on `FOLDER/.step-lock`, and another job's save is an Error. See detail::BasicSaver
/// for the contract.
class Series : public detail::BasicSaver {
 public:
  /// Changes nothing on disk. A relative folder starts from the present working folder. \collective
  Series(MPI_Comm comm, const std::filesystem::path& folder, const SeriesOptions& options = {});

  /// Where a step's checkpoint is or would be.
  std::filesystem::path path(std::int64_t step) const;

  /// As haloark::save. It creates the folder, and clears what a killed save has left. Old
  /// checkpoints go only once the new one is durable.
  ///
  /// The first save, or one that goes back to an earlier step, takes any checkpoints of its step
  /// and later for an earlier run's. It moves them to a new `FOLDER/superseded-N`, and prints that.
  /// \saves
  template <class... List>
    requires detail::RecordList<List...>
  void save(const Execution& exec, std::int64_t step, const List&... records) {
    save_list(exec, step, detail::Records{records...});
  }
  /// Refuses a step with a fraction, such as a time, since several would share one file.
  template <std::floating_point Step, class... List>
    requires detail::RecordList<List...>
  void save(const Execution& exec, Step step, const List&... records) {
    save(exec, whole_step(static_cast<double>(step)), records...);
  }

  /// Finishes the last save, and recovers one that a killed job had written whole. Otherwise it
  /// reads every byte of the newest checkpoints until one verifies. It skips those that are
  /// damaged, and prints that. If all are, or if one cannot be read and may be sound, that is an
  /// Error. \collective
  Latest latest();

 private:
  std::int64_t whole_step(double step) const;
  void save_list(const Execution& exec, std::int64_t step, const detail::Records& records);

  SeriesOptions options_;
  detail::Handle<detail::SeriesFolder> folder_;
};

}  // namespace haloark
