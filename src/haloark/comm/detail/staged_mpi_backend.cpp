#include "haloark/comm/detail/mpi_backend.hpp"

namespace haloark::detail {
namespace {

/// Gives MPI pinned copies of the device's buffers. Parts leave batch by batch, each travelling
/// while the next is copied.
class StagedMpiBackend final : public MpiBackend {
 public:
  void prepare(const Executor& executor) override {
    MpiBackend::prepare(executor);
    pinned_sends_.make_room(executor, executor.staging_memory(), send_bytes_.size());
    pinned_receives_.make_room(executor, executor.staging_memory(), receive_bytes_.size());
    queued_ = failed_ ? send_parts_.size() : 0;
    uploaded_bytes_ = 0;
  }

  /// Queues one download, of the next batch of parts.
  void enqueue(const Executor& executor) override {
    if (queued_ == send_parts_.size()) return;
    const std::size_t offset = send_parts_[queued_].offset;
    std::size_t bytes = 0;
    for (; queued_ < send_parts_.size() && bytes < batch_bytes(send_parts_); ++queued_)
      bytes = send_parts_[queued_].offset + send_parts_[queued_].bytes - offset;
    executor.download(pinned_sends_.data() + offset, send_bytes_.data() + offset, bytes);
  }

  void post(const Executor& executor) override {
    post_receives(pinned_receives_.data());
    for (std::size_t posted = 0; posted < send_parts_.size();) {
      const std::size_t ready = queued_;
      enqueue(executor);
      post_sends(pinned_sends_.data(), posted, ready);
      posted = ready;
      if (queued_ == ready) continue;
      test_sends(ready);  // so that MPI starts on them
      executor.fence();
    }
  }

 private:
  static std::size_t batch_bytes(const std::vector<Part>& parts) {
    return staged_part_bytes(parts.back().offset + parts.back().bytes);
  }

  // Small parts from many peers share one upload.
  void on_arrival(const Executor& executor, const Part& part) override {
    const std::size_t end = part.offset + part.bytes;
    if (end - uploaded_bytes_ < batch_bytes(receive_parts_) && &part != &receive_parts_.back())
      return;
    executor.upload(receive_bytes_.data() + uploaded_bytes_,
                    pinned_receives_.data() + uploaded_bytes_, end - uploaded_bytes_);
    uploaded_bytes_ = end;
  }

  Buffer pinned_sends_;
  Buffer pinned_receives_;
  std::size_t queued_ = 0;  // parts whose download has been queued
  std::size_t uploaded_bytes_ = 0;
};

}  // namespace

std::unique_ptr<MpiBackend> make_mpi_backend(MPI_Comm comm, std::optional<int> tag,
                                             const TransportConfig& config) {
  std::unique_ptr<MpiBackend> backend =
      config.staged() ? std::make_unique<StagedMpiBackend>() : std::make_unique<MpiBackend>();
  backend->configure(comm, tag, config);
  return backend;
}

}  // namespace haloark::detail
