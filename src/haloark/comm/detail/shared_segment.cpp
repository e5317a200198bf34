// MPI's own shared windows are made, resized and freed by all of a node's ranks together, which a
// destructor or an exchange among neighbours cannot ask for. So these are Linux's nameless files,
// which also leave nothing behind after a crash.
#include "haloark/comm/detail/shared_segment.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <array>
#include <filesystem>
#include <functional>
#include <list>
#include <mutex>
#include <optional>
#include <random>
#include <vector>

#include "haloark/comm/detail/collectives.hpp"
#include "haloark/core/detail/checksum.hpp"
#include "haloark/core/detail/fail.hpp"

namespace haloark::detail {
namespace {

/// Where a rank has its file open, and which part of it is the outbox for one peer.
struct SegmentAddress {
  std::uint64_t node = 0;  // a hash of its name
  std::int64_t process = 0;
  std::int64_t descriptor = -1;
  std::uint64_t secret = 0;  // in the file's name, so that no other node's file can pass for it
  std::uint64_t part = 0;
  std::uint64_t spare = 0;  // the identity of a closed segment that the rank would use again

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
int create_file(const SegmentAddress& address) {
  return memfd_create(address.name().c_str(), MFD_CLOEXEC);
}
void keep_out_of_core_dumps(void* mapping) {
  madvise(mapping, SharedSegment::half_bytes, MADV_DONTDUMP);
}
void free_pages(void* pages, std::size_t bytes) { madvise(pages, bytes, MADV_REMOVE); }
#else
int create_file(const SegmentAddress& /*address*/) { return -1; }
void keep_out_of_core_dumps(void* /*mapping*/) {}
void free_pages(void* /*pages*/, std::size_t /*bytes*/) {}
#endif

int open_file(const SegmentAddress& address) {
  const std::string path = concat("/proc/", address.process, "/fd/", address.descriptor);
  std::error_code ignored;
  const std::string target = std::filesystem::read_symlink(path, ignored);
  return target == concat("/memfd:", address.name(), " (deleted)")
             ? open(path.c_str(), O_RDWR | O_CLOEXEC)
             : -1;
}

std::uint64_t own_node() {
  std::array<char, MPI_MAX_PROCESSOR_NAME> name{};
  int length = 0;
  MPI_Get_processor_name(name.data(), &length);
  return checksum(std::string_view(name.data()));
}

void unmap(std::byte* half) { munmap(half, SharedSegment::half_bytes); }

/// A file keeps all its pages while anyone maps any part. Only a half's reader knows when they can
/// go.
void free_and_unmap(std::byte* inbox) {
  free_pages(inbox, SharedSegment::half_bytes);
  unmap(inbox);
}

/// Null if that fails.
SharedSegment::Mapping map_part(int file, std::uint64_t part, void (*release)(std::byte*)) {
  constexpr std::size_t bytes = SharedSegment::half_bytes;
  void* const mapping = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file,
                             static_cast<off_t>(part * bytes));
  if (mapping != MAP_FAILED) keep_out_of_core_dumps(mapping);
  return {mapping != MAP_FAILED ? static_cast<std::byte*>(mapping) : nullptr, release};
}

/// `file` holds this rank's outboxes.
std::optional<SharedSegment> map_segment(int file, const SegmentAddress& own, std::uint64_t part,
                                         const SegmentAddress& peer) {
  const int other = peer.node == own.node && peer.descriptor >= 0 ? open_file(peer) : -1;
  if (other < 0) return std::nullopt;
  SharedSegment segment(map_part(file, part, unmap), map_part(other, peer.part, free_and_unmap),
                        (own.secret ^ peer.secret) | 1U);
  close(other);
  if (segment.outbox() == nullptr || segment.inbox() == nullptr) return std::nullopt;
  return segment;
}

using Spares = std::list<std::pair<int, SharedSegment>>;  // by peer, newest first

/// They are never destroyed, since a user's static object may close segments after that.
void with_spares(const std::function<void(Spares&)>& use) {
  static auto* const kept = new std::pair<std::mutex, Spares>;
  const std::scoped_lock lock(kept->first);
  use(kept->second);
}

/// The newest for each of these ranks, in whichever communicator it had that number.
std::map<int, SharedSegment> take_spares(std::span<const int> peers) {
  std::map<int, SharedSegment> taken;
  with_spares([&](Spares& spares) {
    for (const int peer : peers) {
      const auto spare = std::ranges::find(spares, peer, &Spares::value_type::first);
      if (spare == spares.end()) continue;
      taken.insert(std::move(*spare));
      spares.erase(spare);
    }
  });
  return taken;
}

}  // namespace

void SharedSegment::empty_outbox() {
  free_pages(outbox(), half_bytes);
  written_ = 0;
}

void close_segment(int peer, SharedSegment segment) {
  if (segment.received() > max_spare_bytes) return;
  with_spares([&](Spares& spares) {
    spares.emplace_front(peer, std::move(segment));
    std::size_t bytes = 0;
    for (const auto& [rank, spare] : spares) bytes += spare.received();
    for (; spares.size() > max_spare_segments || bytes > max_spare_bytes; spares.pop_back())
      bytes -= spares.back().second.received();
  });
}

// A rank has one file for all its outboxes, so it holds two descriptors at most. A spare serves
// only if both ends offer it, which shows that neither reads it any more.
std::map<int, SharedSegment> open_segments(const Communicator& comm, std::span<const int> peers,
                                           bool willing) {
  SegmentAddress own{own_node(), getpid()};
  int file = -1;
  if (willing && !peers.empty() && has_room()) {
    std::random_device random;
    own.secret = std::uniform_int_distribution<std::uint64_t>()(random);
    file = create_file(own);
    const auto bytes = static_cast<off_t>(peers.size() * SharedSegment::half_bytes);
    if (file >= 0 && ftruncate(file, bytes) == 0) own.descriptor = file;
  }
  std::map<int, SharedSegment> spares = take_spares(own.descriptor >= 0 ? peers : peers.first(0));
  std::vector<PeerCount> one_each;
  std::vector<SegmentAddress> addresses;
  for (const int peer : peers) {
    one_each.push_back({peer, 1});
    own.spare = spares.contains(peer) ? spares.at(peer).identity() : 0;
    addresses.push_back(own);
    ++own.part;
  }
  addresses = swap_with_neighbors(comm, one_each, addresses);

  std::map<int, SharedSegment> segments;
  std::vector<int> mapped(peers.size());
  for (std::size_t i = 0; own.descriptor >= 0 && i < peers.size(); ++i) {
    if (spares.contains(peers[i]) && spares.at(peers[i]).identity() == addresses[i].spare) {
      segments.insert(spares.extract(peers[i]));
    } else if (auto segment = map_segment(file, own, i, addresses[i])) {
      segments.emplace(peers[i], std::move(*segment));
    }
    mapped[i] = segments.contains(peers[i]) ? 1 : 0;
  }
  mapped = swap_with_neighbors(comm, one_each, mapped);  // after which no peer needs the descriptor
  if (file >= 0) close(file);
  for (std::size_t i = 0; i < peers.size(); ++i) {
    if (mapped[i] == 0) segments.erase(peers[i]);
  }
  return segments;
}

}  // namespace haloark::detail
