#pragma once

#include <mpi.h>

#include <filesystem>
#include <memory>

#include "haloark/checkpoint/checkpoint.hpp"

namespace haloark {
namespace detail {

class BackgroundWriter;

/// What BackgroundSaver and Series share. They can be moved but not copied.
///
/// A background save takes its name in the next `test` that is true, `finish` or `save`. That call
/// throws its Error on every rank, and a `save` that throws so starts nothing. The destructor and
/// MPI_Finalize finish it too, and can only print an error. A destructor that an exception runs
/// waits only for its own rank's writing. After that or a kill, Series::latest and haloark::recover
/// find the save if every rank has written it whole.
class BasicSaver {
 public:
  BasicSaver(BasicSaver&&) noexcept = default;
  BasicSaver& operator=(BasicSaver&&) noexcept = default;

  /// Finishes the last save if every rank has written its part, and says whether it is finished.
  /// \collective
  bool test();
  /// Waits until the last save is durable. \collective
  void finish();

 protected:
  explicit BasicSaver(MPI_Comm comm);
  ~BasicSaver() = default;

  BackgroundWriter& background() const;

 private:
  Handle<BackgroundWriter> background_;
};

}  // namespace detail

/// Saves checkpoints while the run goes on, from one copy of the data in pinned host memory, which
/// it keeps. Its thread makes no MPI call, so MPI_THREAD_FUNNELED is enough. See detail::BasicSaver
/// for the contract.
class BackgroundSaver : public detail::BasicSaver {
 public:
  /// \collective
  explicit BackgroundSaver(MPI_Comm comm, Checkpoint format = {});

  /// As haloark::save, but it returns once the data is copied aside, so the Views may change.
  /// \saves
  template <class... List>
    requires detail::RecordList<List...>
  void save(const Execution& exec, const std::filesystem::path& path, const List&... records) {
    save_list(exec, path, detail::Records{records...});
  }

 private:
  void save_list(const Execution& exec, const std::filesystem::path& path,
                 const detail::Records& records);

  Checkpoint format_;
};

}  // namespace haloark
