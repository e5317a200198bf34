// An Archive travels as a header that gives its size, followed by its bytes in parts, all under the
// caller's tag. MPI keeps them in order.
#include <algorithm>
#include <atomic>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

#include "haloark/archive/detail/archive_state.hpp"
#include "haloark/comm/basic_mpi_archive.hpp"
#include "haloark/comm/detail/mpi_backend.hpp"
#include "haloark/core/detail/fail.hpp"

namespace haloark::detail {
namespace {

struct Header {
  static constexpr std::uint64_t expected_magic = 0x316b72616f6c6168;  // "haloark1"

  std::uint64_t magic = expected_magic;
  std::uint64_t bytes = 0;
  std::uint64_t part_bytes = 0;
};

struct Address {
  MPI_Comm comm;
  int rank;
  int tag;
};

void check_address(const Address& address, bool wildcards) {
  check_usable(address.comm);
  int ranks = 0;
  MPI_Comm_size(address.comm, &ranks);
  const bool special =
      address.rank == MPI_PROC_NULL || (wildcards && address.rank == MPI_ANY_SOURCE);
  if (!special && (address.rank < 0 || address.rank >= ranks)) {
    fail("there is no rank ", address.rank, " in a communicator of ", ranks);
  }
  int* largest_tag = nullptr;
  int found = 0;
  MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, static_cast<void*>(&largest_tag), &found);
  const bool any_tag = wildcards && address.tag == MPI_ANY_TAG;
  if (!any_tag && (address.tag < 0 || address.tag > *largest_tag)) {
    fail("the tag is ", address.tag, "; it must be from 0 to ", *largest_tag);
  }
}

/// The back ends of an Archive's finished messages, kept for their staging buffers.
using IdleBackends = std::vector<std::unique_ptr<MpiBackend>>;

/// What a send and a receive share.
class ArchiveMessage {
 public:
  ArchiveMessage(const ArchiveMessage&) = delete;
  ArchiveMessage& operator=(const ArchiveMessage&) = delete;

 protected:
  ArchiveMessage(std::shared_ptr<ArchiveState> archive, const Execution& exec,
                 const Address& address, const TransportOptions& options)
      : archive_(std::move(archive)),
        exec_(exec),
        address_(address),
        config_(choose_transport(archive_->memory, options)),
        warning_(config_.warn_after_seconds) {
    archive_->use_on(exec);
    if (!archive_->message_scratch) archive_->message_scratch = std::make_shared<IdleBackends>();
    if (config_.staged() && !idle().empty()) {
      backend_ = std::move(idle().back());
      idle().pop_back();
    } else {
      backend_ = make_mpi_backend(address.comm, address.tag, config_);
    }
  }

  ~ArchiveMessage() {
    if (archive_ && config_.staged()) idle().push_back(std::move(backend_));
  }

  /// Makes room to send the Archive's first bytes to `peer`, or to receive them from it.
  void prepare(std::vector<Message> Backend::* direction, const Address& peer,
               const Header& header) {
    backend_->configure(peer.comm, peer.tag, {.part_bytes = header.part_bytes});
    backend_->sends.clear();
    backend_->receives.clear();
    (*backend_.*direction)
        .push_back({.rank = peer.rank, .bytes = header.bytes, .data = archive_->core.data()});
    backend_->prepare(exec_.executor());
  }

  void post(const Header& header) {
    if (header.bytes == 0) return;
    backend_->enqueue(exec_.executor());
    exec_.executor().fence();  // kernels may be writing the bytes, or reading the old ones
    backend_->post(exec_.executor());
  }

  std::shared_ptr<ArchiveState> archive_;
  Execution exec_;
  Address address_;
  TransportConfig config_;
  StallWarning warning_;
  std::unique_ptr<MpiBackend> backend_;

 private:
  IdleBackends& idle() const {
    return *static_cast<IdleBackends*>(archive_->message_scratch.get());
  }
};

class Receive final : public Operation<Received>, ArchiveMessage {
 public:
  Receive(std::shared_ptr<ArchiveState> archive, const Execution& exec, const Address& from,
          const TransportOptions& options)
      : ArchiveMessage(std::move(archive), exec, from, options) {
    archive_->check_writable();
    const std::scoped_lock lock(unmatched().mutex);
    comm_freed_ = freed_flag(from.comm);
    unmatched().receives.push_back(this);
    if (!std::exchange(unmatched().served, true)) progress_until_done(serve);
    archive_->receiving = true;
  }

  ~Receive() override {
    const std::scoped_lock lock(unmatched().mutex);
    std::erase(unmatched().receives, this);
    archive_->receiving = false;
  }

  bool advance(Wait wait) override {
    check_running(exec_.executor());
    do {
      if (!match_arrived_headers(this)) {
        warning_.waiting_for(address_.rank);
      } else if (bytes_arrived()) {
        return true;
      }
    } while (wait == Wait::yes);
    return false;
  }

  Received result() const override { return received_; }

  // Once the header has come, the rest is on its way.
  bool abandon() override {
    const std::scoped_lock lock(unmatched().mutex);
    return std::erase(unmatched().receives, this) > 0;
  }

 private:
  static bool serve() {
    // An error of MPI's is left for the receive's own wait to find.
    failure_of([] { match_arrived_headers(nullptr); });
    const std::scoped_lock lock(unmatched().mutex);
    unmatched().served = !unmatched().receives.empty();
    return !unmatched().served;
  }

  /// Posts the receives for every Archive whose header has come, and says whether `mine` has.
  static bool match_arrived_headers(const Receive* mine) {
    const std::scoped_lock lock(unmatched().mutex);
    auto& receives = unmatched().receives;
    std::erase_if(receives, [](Receive* receive) { return receive->fails_for_lack_of_comm(); });
    for (std::size_t i = 0; i < receives.size();) {
      const Address& wanted = receives[i]->address_;
      int arrived = 0;
      MPI_Status status;
      check_mpi(MPI_Iprobe(wanted.rank, wanted.tag, wanted.comm, &arrived, &status), "MPI_Iprobe");
      if (arrived == 0) {
        ++i;
        continue;
      }
      // As in MPI, a message goes to the earliest receive that it fits. That one must look for
      // itself, since an older message may have come for it in the meantime.
      const auto earliest = std::ranges::find_if(
          receives, [&](const Receive* other) { return other->fits(wanted.comm, status); });
      if (*earliest != receives[i]) {
        i = earliest - receives.begin();
        continue;
      }
      Receive& receive = **earliest;
      receives.erase(earliest);
      receive.failure_ = failure_of([&] { receive.take(status); });
      i = 0;
    }
    return std::ranges::find(receives, mine) == receives.end();
  }

  // A receive cannot post until its header is here, and a large send cannot end until it has. So
  // every wait serves this one list.
  struct Unmatched {
    std::mutex mutex;
    std::vector<Receive*> receives;
    bool served = false;
  };
  static Unmatched& unmatched() {
    static auto& list = *new Unmatched;  // never destroyed, since a static Pending may outlive it
    return list;
  }

  bool fails_for_lack_of_comm() {
    if (!comm_freed_ || !*comm_freed_) return false;
    failure_ = "the communicator was freed before the message came: finish the receive first";
    return true;
  }

  bool fits(MPI_Comm comm, const MPI_Status& status) const {
    return comm == address_.comm &&
           (address_.rank == MPI_ANY_SOURCE || address_.rank == status.MPI_SOURCE) &&
           (address_.tag == MPI_ANY_TAG || address_.tag == status.MPI_TAG);
  }

  void take(const MPI_Status& status) {
    const Executor& executor = exec_.executor();
    const int source = status.MPI_SOURCE;
    const int tag = status.MPI_TAG;
    const Header header = take_header(status);
    received_ = {source, tag, header.bytes};
    try {
      archive_->clear();
      archive_->grow_to_hold(executor, header.bytes);
      prepare(&Backend::receives, {address_.comm, source, tag}, header);
    } catch (const Error&) {
      // Out of memory. The sender is let go all the same.
      for (std::uint64_t done = 0; done < header.bytes; done += header.part_bytes) {
        discard_message(address_.comm, source, tag);
      }
      throw;
    }
    post(header);
  }

  Header take_header(const MPI_Status& status) const {
    Header header{.magic = 0};
    int bytes = 0;
    MPI_Get_count(&status, MPI_BYTE, &bytes);
    if (bytes == sizeof header) {
      check_mpi(MPI_Recv(&header, bytes, MPI_BYTE, status.MPI_SOURCE, status.MPI_TAG, address_.comm,
                         MPI_STATUS_IGNORE),
                "MPI_Recv");
    }
    if (header.magic != Header::expected_magic) {
      fail("the message from rank ", status.MPI_SOURCE, " with tag ", status.MPI_TAG,
           " was not sent by Archive::send");
    }
    return header;
  }

  bool bytes_arrived() {
    if (failure_) fail(*failure_);
    if (!backend_->poll(exec_.executor(), Wait::no, warning_)) return false;
    if (config_.staged()) exec_.executor().fence();  // completes the copy out of the staging buffer
    if (backend_->receives.front().header.signature != MessageHeader{}.signature) {
      fail("another message from rank ", received_.source, " with tag ", received_.tag,
           " came between the parts of an Archive");
    }
    archive_->core.advance(Direction::pack, received_.bytes);
    return true;
  }

  std::shared_ptr<const std::atomic<bool>> comm_freed_;
  Received received_;
  std::optional<std::string> failure_;
};

class Send final : public Operation<void>,
                   public std::enable_shared_from_this<Send>,
                   ArchiveMessage {
 public:
  Send(std::shared_ptr<ArchiveState> archive, const Execution& exec, const Address& to,
       const TransportOptions& options)
      : ArchiveMessage(std::move(archive), exec, to, options),
        header_{.bytes = archive_->core.size(),
                .part_bytes = config_.part_bytes_of(archive_->core.size())} {
    const Executor& executor = exec.executor();
    archive_->check_readable();
    if (archive_->indices.has_used_kernels()) {
      executor.fence();  // so that a gather which skipped an index is not sent
      archive_->indices.report();
    }
    prepare(&Backend::sends, to, header_);
    static std::mutex posting;  // so that no other thread's message comes between the parts
    const std::scoped_lock lock(posting);
    check_mpi(MPI_Isend(&header_, sizeof header_, MPI_BYTE, to.rank, to.tag, to.comm, &request_),
              "MPI_Isend");
    post(header_);
    ++archive_->sends;
  }

  ~Send() override {
    if (archive_) --archive_->sends;
  }

  bool advance(Wait wait) override {
    check_running(exec_.executor());
    do {
      if (!is_header_sent()) {
        warning_.waiting_for(address_.rank);
      } else if (backend_->poll(exec_.executor(), Wait::no, warning_)) {
        return true;
      }
    } while (wait == Wait::yes);
    return false;
  }

  void result() const override {}

  // MPI cannot take a send back, so it goes on from bytes that the Archive no longer uses.
  bool abandon() override {
    if (advance(Wait::no)) return true;
    progress_until_done([self = shared_from_this()] {
      bool over = true;
      failure_of([&] { over = self->is_header_sent() && self->backend_->is_over(); });
      return over;
    });
    sent_bytes_ = archive_->release_to_sends(exec_.executor());
    --archive_->sends;
    archive_.reset();
    return true;
  }

 private:
  bool is_header_sent() {
    int sent = 0;
    check_mpi(MPI_Test(&request_, &sent, MPI_STATUS_IGNORE), "MPI_Test");
    return sent != 0;
  }

  std::shared_ptr<const void> sent_bytes_;  // once it is abandoned
  Header header_;
  MPI_Request request_ = MPI_REQUEST_NULL;
};

}  // namespace

Pending<> BasicMpiArchive::start_send(const Execution& exec, MPI_Comm comm, int rank, int tag,
                                      const TransportOptions& options) {
  const Address to{comm, rank, tag};
  check_address(to, false);
  if (rank == MPI_PROC_NULL) return {};
  return Pending<>(std::make_shared<Send>(shared_storage(), exec, to, options));
}

Pending<Received> BasicMpiArchive::start_receive(const Execution& exec, MPI_Comm comm, int rank,
                                                 int tag, const TransportOptions& options) {
  const Address from{comm, rank, tag};
  check_address(from, true);
  if (rank != MPI_PROC_NULL)
    return Pending<Received>(std::make_shared<Receive>(shared_storage(), exec, from, options));
  clear();
  return {};
}

TransportChoice BasicMpiArchive::transport(const TransportOptions& options) const {
  check_usable(MPI_COMM_WORLD);
  return choose_transport(memory(), options).choice;
}

}  // namespace haloark::detail
