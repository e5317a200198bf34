// What carries a NeighborExchange's messages. A new back end is one file: a class derived from
// Backend, and a function that makes it, added to `backend_factories`.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "haloark/comm/detail/stall_warning.hpp"
#include "haloark/comm/detail/transport_config.hpp"
#include "haloark/core/pending.hpp"

namespace haloark::detail {

/// How the ranks know that they are in the same exchange.
enum class Protocol : std::uint8_t {
  /// Each message has a header, which its receiver checks. Halos need no collective that way.
  checked,
  /// The ranks have agreed on the messages in a collective, after each finished the last exchange.
  /// No header travels, and a message may go one way only.
  agreed
};

struct MessageHeader {
  static constexpr int layouts = 4;

  std::uint64_t signature = 0;  // of the call, its types and its number
  int layout = 0;               // the sender's choice of how to pack, below `layouts`
  bool failed = false;          // the sender has thrown, and the message is empty
};

/// The bytes that go to one rank, or come from it.
struct Message {
  int rank = 0;
  std::size_t bytes = 0;
  /// A receive starts with the header that it expects, and ends with the one that came. If the
  /// length or the signature was another, it is enough that the signature ends up different.
  MessageHeader header{};
  std::byte* data = nullptr;
};

/// One exchange is `prepare`, the caller's pack, `enqueue`, `post`, and `poll` until it is true.
/// One with failed headers has no pack and no `enqueue`, and drops whatever arrives.
class Backend {
 public:
  Backend() = default;
  Backend(const Backend&) = delete;
  Backend& operator=(const Backend&) = delete;
  virtual ~Backend() = default;

  /// Whether it carries this message. `reply` is the one that goes the other way, or null. Both
  /// ranks must answer alike. Ranks at odds may differ in all but `rank`, so a back end that looks
  /// at more must send its headers through MPI.
  virtual bool accepts(const Message& message, const Message* reply) const = 0;

  /// Makes room, and sets each message's `data`: where kernels pack it, or will find it. Under the
  /// checked protocol that is a multiple of 16.
  virtual void prepare(const Executor& executor) = 0;
  /// Queues the device work that must follow the pack.
  virtual void enqueue(const Executor& /*executor*/) {}
  /// Whether `post` is ordered after the instance's kernels by itself. If not, a fence comes first.
  virtual bool is_stream_ordered() const { return false; }
  virtual void post(const Executor& executor) = 0;
  /// True once all is sent, and all that came is visible to kernels queued from now on.
  virtual bool poll(const Executor& executor, Wait wait, StallWarning& warning) = 0;
  /// For an exchange that nobody waits for: true once its buffers may be freed.
  virtual bool is_over() = 0;

  /// May free memory that earlier exchanges used. No peer is reading any when this is called.
  virtual void trim() {}

  std::vector<Message> sends;  // by rising rank
  std::vector<Message> receives;
};

/// Collective. Makes a back end, or gives null if it has nothing to offer here. `neighbours` are
/// the ranks that this one usually both sends to and receives from. It may add to the reason in
/// `config`.
using BackendFactory = std::unique_ptr<Backend> (*)(const Executor& executor,
                                                    const Communicator& comm, Protocol protocol,
                                                    std::span<const int> neighbours,
                                                    TransportConfig& config);

/// A message goes to the first back end that accepts it. The last accepts all.
std::vector<BackendFactory>& backend_factories();

}  // namespace haloark::detail
