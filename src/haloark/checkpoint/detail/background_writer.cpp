#include "haloark/checkpoint/detail/background_writer.hpp"

#include <chrono>
#include <cstdio>
#include <utility>

#include "haloark/checkpoint/background_saver.hpp"
#include "haloark/comm/detail/sums.hpp"
#include "haloark/core/detail/checksum.hpp"
#include "haloark/core/detail/fail.hpp"

namespace haloark::detail {

// MPI_Finalize deletes the attributes of MPI_COMM_SELF first, while all of MPI still works. So a
// save is finished even if its object outlives that call.
BackgroundWriter::BackgroundWriter(MPI_Comm comm) : comm_(comm) {
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, at_finalize, &finalize_key_, nullptr);
  MPI_Comm_set_attr(MPI_COMM_SELF, finalize_key_, this);
}

BackgroundWriter::~BackgroundWriter() {
  if (!mpi_running()) return;
  // This rank may be alone on its way to MPI_Abort, and must not wait for the others.
  if (save_ && std::uncaught_exceptions() > exceptions_at_start_) {
    save_->writer->abandon();
    save_.reset();  // which waits for this rank's thread
  }
  MPI_Comm_delete_attr(MPI_COMM_SELF, finalize_key_);
  MPI_Comm_free_keyval(&finalize_key_);
}

int BackgroundWriter::at_finalize(MPI_Comm /*self*/, int /*key*/, void* background,
                                  void* /*state*/) {
  auto& self = *static_cast<BackgroundWriter*>(background);
  const auto failure = failure_of([&] { self.advance(Wait::yes); });
  if (failure && self.comm_.rank() == 0) {
    std::fprintf(stderr, "haloark: a save that nobody waited for has failed: %s\n",
                 failure->c_str());
  }
  return MPI_SUCCESS;
}

void BackgroundWriter::make_room(const Executor& executor, std::size_t bytes) {
  if (!self_) {
    self_ = std::make_shared<BackgroundWriter*>(this);
    // Pinned memory may end with the runtime. The save is still committed when the ranks next meet.
    executor.at_runtime_end([weak = std::weak_ptr(self_)] {
      const auto self = weak.lock();
      if (!self) return;
      if (auto& save = (*self)->save_) save->written.wait();
      (*self)->copy_ = {};
    });
  }
  const Memory& pinned = executor.staging_memory();
  if (bytes <= copy_.size() && copy_memory_ == &pinned) return;
  copy_ = {};
  // Counts of particles drift.
  if (const auto cause = failure_of([&] { copy_ = Buffer(executor, pinned, bytes + bytes / 8); }))
    fail("there is no room for the copy of a background save: ", *cause);
  copy_memory_ = &pinned;
}

void BackgroundWriter::start(const Executor& executor, const SaveTarget& target,
                             const Checkpoint& format, DataProvider& provider,
                             std::function<void()> committed) {
  Save save{std::make_unique<CheckpointWriter>(comm_, target, format, provider, Timing::background),
            std::move(committed)};
  CheckpointWriter& writer = *save.writer;
  ArchiveCore copy;
  comm_.run_collectively([&] {
    make_room(executor, writer.bytes());
    copy = {Direction::pack, copy_.data(), copy_.size()};
    writer.copy_aside(provider, copy);
  });
  comm_.run_collectively([&] {
    save.written =
        std::async(std::launch::async, &CheckpointWriter::write_copy, &writer, std::move(copy));
  });
  save_ = std::move(save);
}

bool BackgroundWriter::advance(Wait wait) {
  if (!save_) return true;
  comm_.agree({}, fingerprint(0, wait),
              "whether to test or to finish a save: all must make the same calls");
  if (wait == Wait::no) {
    const bool done = save_->written.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
    if (reduced(comm_, done ? 1 : 0, MPI_MIN) == 0) return false;
  }
  Save save = std::move(*save_);
  save_.reset();
  comm_.run_collectively([&] { save.written.get(); });
  save.writer->commit();
  if (save.committed) save.committed();
  return true;
}

}  // namespace haloark::detail

namespace haloark {
namespace detail {

BasicSaver::BasicSaver(MPI_Comm comm) : background_(std::make_shared<BackgroundWriter>(comm)) {}

BackgroundWriter& BasicSaver::background() const {
  check_usable(MPI_COMM_WORLD);
  return *background_;
}

bool BasicSaver::test() { return background().advance(Wait::no); }

void BasicSaver::finish() { background().advance(Wait::yes); }

}  // namespace detail

BackgroundSaver::BackgroundSaver(MPI_Comm comm, Checkpoint format)
    : BasicSaver(comm), format_(std::move(format)) {}

void BackgroundSaver::save_list(const Execution& exec, const std::filesystem::path& path,
                                const detail::Records& records) {
  finish();
  detail::save_with(exec, background().comm(), records, [&](detail::DataProvider& provider) {
    background().start(exec.executor(), {path}, format_, provider, {});
  });
}

}  // namespace haloark
