// MPI's own shared windows are made, resized and freed by all of a node's ranks together, which a
// destructor or an exchange among neighbours cannot ask for. So these are Linux's nameless files,
// which also leave nothing behind after a crash.
#include "haloark/comm/window.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <array>
#include <filesystem>
#include <random>
#include <vector>

#include "haloark/comm/patience.hpp"
#include "haloark/core/checksum.hpp"
#include "haloark/core/fail.hpp"

namespace haloark::detail {
namespace {

/// Where the lower rank of a pair has its file open.
struct Offer {
  std::int64_t process = 0;
  std::int64_t descriptor = -1;
  std::uint64_t secret = 0;  // in the file's name, so that no other node's file can pass for it

  std::string name() const { return "haloark-" + std::to_string(secret); }
};

/// Under either limit, the unused addresses would count against the user.
bool has_room() {
  for (const int resource : {RLIMIT_AS, RLIMIT_FSIZE}) {
    rlimit limit{};
    if (getrlimit(resource, &limit) != 0 || limit.rlim_cur != RLIM_INFINITY) return false;
  }
  return true;
}

#ifdef __linux__
int create_file(const Offer& offer) { return memfd_create(offer.name().c_str(), MFD_CLOEXEC); }
void keep_out_of_core_dumps(void* mapping) { madvise(mapping, Window::bytes, MADV_DONTDUMP); }
void free_pages(void* pages, std::size_t bytes) { madvise(pages, bytes, MADV_REMOVE); }
#else
int create_file(const Offer& /*offer*/) { return -1; }
void keep_out_of_core_dumps(void* /*mapping*/) {}
void free_pages(void* /*pages*/, std::size_t /*bytes*/) {}
#endif

int open_file(const Offer& offer) {
  const std::string path = concat("/proc/", offer.process, "/fd/", offer.descriptor);
  std::error_code ignored;
  const std::string target = std::filesystem::read_symlink(path, ignored);
  return target == concat("/memfd:", offer.name(), " (deleted)")
             ? open(path.c_str(), O_RDWR | O_CLOEXEC)
             : -1;
}

void map_into(std::map<int, Window>& windows, int peer, int file, bool lower_rank) {
  if (file < 0 || ftruncate(file, Window::bytes) != 0) return;
  void* const mapping = mmap(nullptr, Window::bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  if (mapping == MAP_FAILED) return;
  keep_out_of_core_dumps(mapping);
  windows.try_emplace(peer, static_cast<std::byte*>(mapping), lower_rank);
}

template <class Item>
void start_sending(const Communicator& comm, const Item& item, int peer, MPI_Request& request) {
  check_mpi(MPI_Isend(&item, sizeof item, MPI_BYTE, peer, 0, comm.handle(), &request), "MPI_Isend");
}

template <class Item>
void start_receiving(const Communicator& comm, Item& item, int peer, MPI_Request& request) {
  check_mpi(MPI_Irecv(&item, sizeof item, MPI_BYTE, peer, 0, comm.handle(), &request), "MPI_Irecv");
}

/// The peers that are willing too, and whose node has the same name.
std::vector<int> peers_on_node(const Communicator& comm, std::span<const int> peers, bool willing) {
  std::array<char, MPI_MAX_PROCESSOR_NAME> name{};
  int length = 0;
  MPI_Get_processor_name(name.data(), &length);
  const std::uint64_t node = willing ? checksum(std::string_view(name.data())) | 1U : 0;
  std::vector<std::uint64_t> nodes(peers.size());
  std::vector<MPI_Request> requests(2 * peers.size());
  for (std::size_t i = 0; i < peers.size(); ++i) {
    start_receiving(comm, nodes[i], peers[i], requests[2 * i]);
    start_sending(comm, node, peers[i], requests[2 * i + 1]);
  }
  wait_for(requests);
  std::vector<int> near;
  for (std::size_t i = 0; willing && i < peers.size(); ++i) {
    if (nodes[i] == node) near.push_back(peers[i]);
  }
  return near;
}

/// The lower rank of a pair offers a file, and the higher answers whether it has mapped that.
struct Handshake {
  int peer = 0;
  Offer offer{};
  int mapped = 0;
  MPI_Request sending = MPI_REQUEST_NULL;
  MPI_Request receiving = MPI_REQUEST_NULL;

  /// True once, when the peer's message has come.
  bool has_heard() {
    if (receiving == MPI_REQUEST_NULL) return false;
    int done = 0;
    check_mpi(MPI_Test(&receiving, &done, MPI_STATUS_IGNORE), "MPI_Test");
    return done != 0;
  }

  void make_offer(const Communicator& comm, std::map<int, Window>& windows) {
    std::random_device random;
    offer = {getpid(), -1, std::uniform_int_distribution<std::uint64_t>()(random)};
    offer.descriptor = create_file(offer);
    map_into(windows, peer, static_cast<int>(offer.descriptor), true);
    if (!windows.contains(peer)) offer.secret = 0;  // so that the peer does not map it alone
    start_receiving(comm, mapped, peer, receiving);
    start_sending(comm, offer, peer, sending);
  }

  void answer(const Communicator& comm, std::map<int, Window>& windows) {
    if (const int file = offer.descriptor >= 0 ? open_file(offer) : -1; file >= 0) {
      map_into(windows, peer, file, false);
      close(file);
    }
    mapped = windows.contains(peer) ? 1 : 0;
    start_sending(comm, mapped, peer, sending);
  }

  void take_answer(std::map<int, Window>& windows) const {
    if (offer.descriptor >= 0) close(static_cast<int>(offer.descriptor));
    if (mapped == 0) windows.erase(peer);
  }
};

}  // namespace

void Window::Unmap::operator()(std::byte* mapping) const { munmap(mapping, bytes); }

void Window::empty_outbox() const { free_pages(outbox(), 2 * slot_bytes); }

std::byte* Window::claim(std::size_t length, Notice& notice) {
  notice = {messages_++ % 2, length};
  return slot(lower_rank_, notice.slot);
}

std::byte* Window::find(std::size_t length, const Notice& notice) const {
  return notice.slot < 2 && notice.bytes == length ? slot(!lower_rank_, notice.slot) : nullptr;
}

std::string windows_text(const std::map<int, Window>& windows, std::size_t peers) {
  return windows.empty() ? ""
                         : ", which is shared with " + std::to_string(windows.size()) + " of " +
                               std::to_string(peers) + " neighbours";
}

std::map<int, Window> open_windows(const Communicator& comm, std::span<const int> peers,
                                   bool willing) {
  // An offer holds a descriptor until it is answered, and MPI itself may need the spare ones.
  constexpr int most_offers = 2;
  std::vector<Handshake> pairs;
  for (const int peer : peers_on_node(comm, peers, willing && has_room())) pairs.push_back({peer});
  for (Handshake& pair : pairs) {
    if (pair.peer < comm.rank()) start_receiving(comm, pair.offer, pair.peer, pair.receiving);
  }

  std::map<int, Window> windows;
  Patience patience(Patience::usual_seconds);
  int offers = 0;
  auto next = pairs.begin();
  for (std::size_t left = pairs.size(); left > 0; patience.waiting_for(MPI_ANY_SOURCE)) {
    for (; next != pairs.end() && offers < most_offers; ++next) {
      if (next->peer < comm.rank()) continue;
      next->make_offer(comm, windows);
      ++offers;
    }
    for (Handshake& pair : pairs) {
      if (!pair.has_heard()) continue;
      --left;
      if (pair.peer < comm.rank()) {
        pair.answer(comm, windows);
      } else {
        pair.take_answer(windows);
        --offers;
      }
    }
  }
  for (Handshake& pair : pairs) wait_for({&pair.sending, 1});
  return windows;
}

}  // namespace haloark::detail
