#include "haloark/comm/detail/neighbor_exchange.hpp"

#include <algorithm>

#include "haloark/comm/detail/mpi_backend.hpp"
#include "haloark/comm/detail/own_rank_backend.hpp"
#include "haloark/comm/detail/shared_memory_backend.hpp"
#include "haloark/core/detail/fail.hpp"

namespace haloark::detail {

std::vector<BackendFactory>& backend_factories() {
  static std::vector<BackendFactory> factories{
      make_own_rank_backend, make_shared_memory_backend,
      [](const Executor& /*executor*/, const Communicator& comm, Protocol protocol,
         std::span<const int> /*neighbours*/, TransportConfig& config) -> std::unique_ptr<Backend> {
        return make_mpi_backend(comm.handle(), tag_for(protocol), config);
      }};
  return factories;
}

NeighborExchange::NeighborExchange(const Executor& executor, MPI_Comm parent, Protocol protocol,
                                   std::span<const int> neighbours, const TransportOptions& options)
    : comm_(parent, Met::yes), config_(agree_on_transport(comm_, executor.memory(), options)) {
  for (const BackendFactory make : backend_factories()) {
    if (auto backend = make(executor, comm_, protocol, neighbours, config_))
      backends_.push_back(std::move(backend));
  }
}

/// Gives each message to the first back end that accepts it.
void NeighborExchange::assign(Messages list, std::span<const Message> messages,
                              std::span<const Message> replies, std::vector<Message*>& assigned) {
  for (const auto& backend : backends_) {
    (*backend.*list).clear();
    (*backend.*list).reserve(messages.size());  // so that the pointers below last
  }
  assigned.clear();
  auto reply = replies.begin();
  for (const Message& given : messages) {
    const Message message{given.rank, given.bytes, header_};
    while (reply != replies.end() && reply->rank < message.rank) ++reply;
    const bool has_reply = reply != replies.end() && reply->rank == message.rank;
    auto backend = backends_.begin();
    while (!(*backend)->accepts(message, has_reply ? &*reply : nullptr)) ++backend;
    assigned.push_back(&(**backend.*list).emplace_back(message));
  }
}

void NeighborExchange::prepare(const Executor& executor, std::span<const Message> sends,
                               std::span<const Message> receives, const MessageHeader& header) {
  header_ = header;
  // The count keeps a peer's next exchange from passing for one that it got wrong.
  header_.signature = header.signature / 2 + exchanges_;
  assign(&Backend::sends, sends, receives, sends_);
  assign(&Backend::receives, receives, sends, receives_);
  active_.clear();
  for (const auto& backend : backends_) {
    if (backend->sends.empty() && backend->receives.empty()) continue;
    backend->prepare(executor);
    active_.push_back(backend.get());
  }
  outgoing_.clear();
  for (const Message* const send : sends_)
    outgoing_.emplace_back(Direction::pack, send->data, send->bytes);
}

void NeighborExchange::trim() {
  for (const auto& backend : backends_) backend->trim();
}

bool NeighborExchange::start(const Executor& executor) {
  ++exchanges_;
  warning_ = StallWarning(config_.warn_after_seconds);
  for (Backend* const backend : active_) backend->enqueue(executor);
  const bool fences = !std::ranges::all_of(active_, &Backend::is_stream_ordered);
  if (fences) executor.fence();
  for (Backend* const backend : active_) backend->post(executor);
  return fences;
}

bool NeighborExchange::advance(const Executor& executor, Wait wait) {
  bool done = true;
  for (Backend* const backend : active_) done &= backend->poll(executor, wait, warning_);
  if (!done) return false;

  incoming_.clear();
  layouts_.clear();
  for (const Message* const message : receives_) {
    if (message->header.failed)
      fail("the exchange failed on rank ", message->rank, ", whose own error gives the cause");
    if (message->header.signature != header_.signature) {
      out_of_step_ = true;
      fail("ranks ", comm_.rank(), " and ", message->rank,
           " disagree about this exchange: both must make the same calls, with fields of the same "
           "types, components, signs, centring and ghosts in the same order, and the same "
           "reduction or layers");
    }
    incoming_.emplace_back(Direction::unpack, message->data, message->bytes);
    layouts_.push_back(message->header.layout);
  }
  return true;
}

bool NeighborExchange::is_over() { return std::ranges::all_of(active_, &Backend::is_over); }

void NeighborExchange::send_error(const Executor& executor, std::span<const Message> sends,
                                  std::span<const Message> receives, std::string_view cause) {
  prepare(executor, sends, receives, {.failed = true});
  ++exchanges_;
  StallWarning warning(config_.warn_after_seconds, cause);
  for (Backend* const backend : active_) backend->post(executor);
  for (Backend* const backend : active_) backend->poll(executor, Wait::yes, warning);
}

}  // namespace haloark::detail
