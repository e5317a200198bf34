#include "haloark/comm/detail/own_rank_backend.hpp"

#include "haloark/device/detail/buffer.hpp"

namespace haloark::detail {
namespace {

class OwnRankBackend final : public Backend {
 public:
  explicit OwnRankBackend(int rank) : rank_(rank) {}

  bool accepts(const Message& message, const Message* /*reply*/) const override {
    return message.rank == rank_;
  }
  void prepare(const Executor& executor) override {
    bytes_.make_room(executor, executor.memory(), sends.front().bytes);
    sends.front().data = receives.front().data = bytes_.data();
  }
  bool is_stream_ordered() const override { return true; }
  void post(const Executor& /*executor*/) override {}
  bool poll(const Executor& /*executor*/, Wait /*wait*/, StallWarning& /*warning*/) override {
    return true;
  }
  bool is_over() override { return true; }

 private:
  int rank_;
  Buffer bytes_;
};

}  // namespace

std::unique_ptr<Backend> make_own_rank_backend(const Executor& /*executor*/,
                                               const Communicator& comm, Protocol /*protocol*/,
                                               std::span<const int> /*neighbours*/,
                                               TransportConfig& /*config*/) {
  return std::make_unique<OwnRankBackend>(comm.rank());
}

}  // namespace haloark::detail
