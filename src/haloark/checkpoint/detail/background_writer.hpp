#pragma once

#include <cstddef>
#include <exception>
#include <filesystem>
#include <functional>
#include <future>
#include <memory>
#include <optional>

#include "haloark/checkpoint/detail/checkpoint_writer.hpp"
#include "haloark/core/pending.hpp"

namespace haloark::detail {

/// Writes one checkpoint at a time from a pinned copy, in a thread that makes no MPI call. The
/// ranks agree and commit when the caller next asks. Every call is collective.
class BackgroundWriter {
 public:
  explicit BackgroundWriter(MPI_Comm comm);
  BackgroundWriter(const BackgroundWriter&) = delete;
  BackgroundWriter& operator=(const BackgroundWriter&) = delete;
  ~BackgroundWriter();

  const Communicator& comm() const { return comm_; }

  /// Nothing may be in flight. `committed` is called once the file is durable.
  void start(const Executor& executor, const SaveTarget& target, const Checkpoint& format,
             DataProvider& provider, std::function<void()> committed);

  /// True if nothing is in flight any more, which also holds after it throws.
  bool advance(Wait wait);

 private:
  struct Save {
    std::unique_ptr<CheckpointWriter> writer;
    std::function<void()> committed;
    std::future<void> written{};  // last, so that the thread ends before the writer
  };

  static int at_finalize(MPI_Comm self, int key, void* background, void* state);
  void make_room(const Executor& executor, std::size_t bytes);

  Communicator comm_;
  int exceptions_at_start_ = std::uncaught_exceptions();
  int finalize_key_ = MPI_KEYVAL_INVALID;
  Buffer copy_;
  const Memory* copy_memory_ = nullptr;
  std::shared_ptr<BackgroundWriter*> self_;  // for the runtime's end, if that comes first
  std::optional<Save> save_;
};

}  // namespace haloark::detail
