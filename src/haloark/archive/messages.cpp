// An Archive travels as a header that gives its size, followed by its bytes in parts, all under the
// caller's tag. MPI keeps them in order.
#include "haloark/archive/messages.hpp"

#include <algorithm>
#include <atomic>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

#include "haloark/archive/packing.hpp"
#include "haloark/archive/storage.hpp"
#include "haloark/core/fail.hpp"

namespace haloark::detail {
namespace {

struct Header {
  static constexpr std::uint64_t expected_magic = 0x316b72616f6c6168;  // "haloark1"

  std::uint64_t magic = expected_magic;
  std::uint64_t bytes = 0;
  std::uint64_t part_bytes = 0;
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

/// What a send and a receive share. The Exchange is borrowed for its staging buffers.
class Message {
 public:
  Message(const Message&) = delete;
  Message& operator=(const Message&) = delete;

 protected:
  Message(std::shared_ptr<ArchiveStorage> archive, const Execution& exec, const Address& address,
          const TransportOptions& options)
      : archive_(std::move(archive)),
        exec_(exec),
        address_(address),
        carrier_(choose_carrier(archive_->memory, options)),
        patience_(carrier_.warn_after_seconds) {
    archive_->use_on(exec);
    if (!archive_->idle_exchanges.empty()) {
      exchange_ = std::move(archive_->idle_exchanges.back());
      archive_->idle_exchanges.pop_back();
    }
  }
  ~Message() {
    if (archive_) archive_->idle_exchanges.push_back(std::move(exchange_));
  }

  std::shared_ptr<ArchiveStorage> archive_;
  Execution exec_;
  Address address_;
  Carrier carrier_;
  Patience patience_;  // for the header; the Exchange has its own
  Exchange exchange_;
};

class Receive final : public Operation<Received>, Message {
 public:
  Receive(std::shared_ptr<ArchiveStorage> archive, const Execution& exec, const Address& from,
          const TransportOptions& options)
      : Message(std::move(archive), exec, from, options) {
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
    check_running(exec_.device());
    do {
      if (!match_arrived_headers(this)) {
        patience_.waiting_for(address_.rank);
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
    const Device& device = exec_.device();
    const int source = status.MPI_SOURCE;
    const int tag = status.MPI_TAG;
    const Header header = take_header(status);
    received_ = {source, tag, header.bytes};
    carrier_.part_bytes = header.part_bytes;
    try {
      exchange_.reserve(device, carrier_, 0, header.bytes);
      archive_->written = 0;
      archive_->read = 0;
      archive_->grow_to_hold(device, header.bytes);
    } catch (const Error&) {
      // Out of memory. The sender is let go all the same.
      for (std::uint64_t done = 0; done < header.bytes; done += header.part_bytes) {
        discard_message(address_.comm, source, tag);
      }
      throw;
    }
    const Slice slice{source, 0, header.bytes};
    exchange_.start(device, carrier_, {address_.comm, tag}, {},
                    {archive_->bytes.data(), {&slice, 1}});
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
    if (!exchange_.advance(exec_.device(), Wait::no)) return false;
    if (carrier_.staged()) exec_.device().fence();  // completes the copy out of the staging buffer
    if (exchange_.arrivals().front().bytes != received_.bytes) {
      fail("another message from rank ", received_.source, " with tag ", received_.tag,
           " came between the parts of an Archive");
    }
    archive_->written = received_.bytes;
    return true;
  }

  std::shared_ptr<const std::atomic<bool>> comm_freed_;
  Received received_;
  std::optional<std::string> failure_;
};

class Send final : public Operation<void>, public std::enable_shared_from_this<Send>, Message {
 public:
  Send(std::shared_ptr<ArchiveStorage> archive, const Execution& exec, const Address& to,
       const TransportOptions& options)
      : Message(std::move(archive), exec, to, options),
        header_{.bytes = archive_->written, .part_bytes = carrier_.part_bytes} {
    const Device& device = exec.device();
    archive_->check_readable();
    if (archive_->row_fault.size() > 0) {
      device.fence();  // so that a gather which skipped an index is not sent
      report_row_fault(*archive_);
    }
    exchange_.reserve(device, carrier_, header_.bytes, 0);
    static std::mutex posting;  // so that no other thread's message comes between the parts
    const std::scoped_lock lock(posting);
    check_mpi(MPI_Isend(&header_, sizeof header_, MPI_BYTE, to.rank, to.tag, to.comm, &request_),
              "MPI_Isend");
    const Slice slice{to.rank, 0, header_.bytes};
    exchange_.start(device, carrier_, {to.comm, to.tag}, {archive_->bytes.data(), {&slice, 1}}, {});
    ++archive_->sends;
  }

  ~Send() override {
    if (archive_) --archive_->sends;
  }

  bool advance(Wait wait) override {
    check_running(exec_.device());
    do {
      if (!is_header_sent()) {
        patience_.waiting_for(address_.rank);
      } else if (exchange_.advance(exec_.device(), Wait::no)) {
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
      failure_of([&] { over = self->is_header_sent() && self->exchange_.is_over(); });
      return over;
    });
    sent_bytes_ = archive_->part_with_bytes(exec_.device());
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

Pending<> start_send(std::shared_ptr<ArchiveStorage> archive, const Execution& exec,
                     const Address& to, const TransportOptions& options) {
  check_address(to, false);
  if (to.rank == MPI_PROC_NULL) return {};
  return Pending<>(std::make_shared<Send>(std::move(archive), exec, to, options));
}

Pending<Received> start_receive(std::shared_ptr<ArchiveStorage> archive, const Execution& exec,
                                const Address& from, const TransportOptions& options) {
  check_address(from, true);
  if (from.rank != MPI_PROC_NULL) {
    return Pending<Received>(std::make_shared<Receive>(std::move(archive), exec, from, options));
  }
  archive->check_writable();
  archive->written = 0;
  archive->read = 0;
  return {};
}

}  // namespace haloark::detail
