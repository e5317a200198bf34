// MPI's own shared windows are made, resized and freed by all of a node's ranks together, which a
// destructor or an exchange among neighbours cannot ask for. So these are Linux's nameless files,
// which also leave nothing behind after a crash.
#include "haloark/comm/window.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <filesystem>
#include <random>
#include <vector>

#include "haloark/core/fail.hpp"

namespace haloark::detail {
namespace {

/// Where the lower rank of a pair has its file open.
struct Offer {
  std::int64_t process = 0;
  std::int64_t descriptor = -1;
  std::uint64_t secret = 0;  // in the file's name, so that no other node's file can pass for it

  std::string name() const { return concat("haloark-", secret); }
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

/// Sends item i to peer i, and gives what each peer sent.
template <class Item>
std::vector<Item> swap_with(const Communicator& comm, std::span<const int> peers,
                            const std::vector<Item>& items) {
  std::vector<Item> answers(peers.size());
  std::vector<MPI_Request> requests(2 * peers.size());
  for (std::size_t i = 0; i < peers.size(); ++i) {
    check_mpi(MPI_Irecv(&answers[i], sizeof(Item), MPI_BYTE, peers[i], 0, comm.handle(),
                        &requests[2 * i]),
              "MPI_Irecv");
    check_mpi(MPI_Isend(&items[i], sizeof(Item), MPI_BYTE, peers[i], 0, comm.handle(),
                        &requests[2 * i + 1]),
              "MPI_Isend");
  }
  for (MPI_Request& request : requests)
    check_mpi(MPI_Wait(&request, MPI_STATUS_IGNORE), "MPI_Wait");
  return answers;
}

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
  return windows.empty()
             ? ""
             : concat(", which is shared with ", windows.size(), " of ", peers, " neighbours");
}

std::map<int, Window> open_windows(const Communicator& comm, std::span<const int> peers,
                                   bool willing) {
  willing = willing && has_room();
  std::map<int, Window> windows;
  std::random_device random;
  std::vector<Offer> made(peers.size());
  for (std::size_t i = 0; willing && i < peers.size(); ++i) {
    if (peers[i] < comm.rank()) continue;
    made[i] = {getpid(), -1, std::uniform_int_distribution<std::uint64_t>()(random)};
    made[i].descriptor = create_file(made[i]);
    map_into(windows, peers[i], static_cast<int>(made[i].descriptor), true);
  }

  const std::vector<Offer> offered = swap_with(comm, peers, made);
  std::vector<int> mapped(peers.size());
  for (std::size_t i = 0; i < peers.size(); ++i) {
    if (const int file = willing && offered[i].descriptor >= 0 ? open_file(offered[i]) : -1;
        file >= 0) {
      map_into(windows, peers[i], file, false);
      close(file);
    }
    mapped[i] = windows.contains(peers[i]) ? 1 : 0;
  }

  const std::vector<int> mapped_there = swap_with(comm, peers, mapped);
  for (std::size_t i = 0; i < peers.size(); ++i) {
    if (made[i].descriptor >= 0) close(static_cast<int>(made[i].descriptor));
    if (mapped_there[i] == 0) windows.erase(peers[i]);
  }
  return windows;
}

}  // namespace haloark::detail
