#include "haloark/particles/mover.hpp"

#include <algorithm>

#include "haloark/core/checksum.hpp"
#include "haloark/core/fail.hpp"

namespace haloark::detail {
namespace {

constexpr int count_tag = 0;
constexpr int parcel_tag = 1;

std::int64_t total(std::span<const PeerCount> peers) {
  std::int64_t sum = 0;
  for (const PeerCount& peer : peers) sum += peer.count;
  return sum;
}

void slice(std::span<const PeerCount> peers, std::size_t parcel_bytes, std::vector<Slice>& slices) {
  slices.clear();
  std::size_t offset = 0;
  for (const PeerCount& peer : peers) {
    slices.push_back({peer.rank, offset, peer.count * parcel_bytes});
    offset += slices.back().bytes;
  }
}

RowLists row_lists(const std::int64_t* to, const std::int64_t* from) {
  return {.to = reinterpret_cast<const std::byte*>(to),
          .from = reinterpret_cast<const std::byte*>(from),
          .stride = sizeof(std::int64_t)};
}

std::size_t list_bytes(const Refill& refill) {
  return sizeof(std::int64_t) * (refill.holes.size() + refill.arrivals + 2 * refill.moves);
}

}  // namespace

Mover::Mover(const Execution& exec, const Layout& layout, const Domain<3>& domain,
             const TransportOptions& options)
    : exec_(exec),
      comm_(layout.comm().handle()),
      carrier_(agree_on_carrier(comm_, exec.device().memory(), options)) {
  // Adding 0 turns -0 into 0.
  const std::uint64_t print =
      fingerprint(0, domain.lo + Vector<double, 3>{}, domain.hi + Vector<double, 3>{});
  comm_.agree(failure_of([&] { locator_ = Locator(exec.device(), layout, domain); }), print,
              "the domain");
}

Mover::~Mover() {
  if (exec_.device().runtime_alive()) exec_.device().fence();  // an unpack may be reading a buffer
}

MigrationResult Mover::run(std::size_t count, std::span<const Attribute> attributes) {
  const Device& device = exec_.device();
  check_running(device);
  const Region region(device, Label::migrate);

  // A rank that has failed sends nothing, but keeps in step until all have heard of it.
  std::span<const Leaver> leavers;
  auto failure = failure_of([&] {
    check(count, attributes);
    parcel_.lay_out(attributes);
    leavers = locator_.find(device, attributes.front().view(), static_cast<std::int64_t>(count));
  });
  count_departures(leavers);
  const auto incoming = discovery_.run(comm_, count_tag, outgoing_);
  const Refill refill(failure ? 0 : static_cast<std::int64_t>(count), holes_, total(incoming));
  if (!failure) failure = failure_of([&] { make_room(refill, attributes); });
  comm_.agree(failure, parcel_.signature(), "the types, shapes or order of the particles' Views");

  locator_.wrap(device, attributes.front().view());
  exchange(refill, write_lists(refill, leavers), attributes, incoming);
  return {.count = static_cast<std::size_t>(refill.new_count),
          .sent = holes_.size(),
          .received = static_cast<std::size_t>(refill.arrivals)};
}

void Mover::check(std::size_t count, std::span<const Attribute> attributes) const {
  if (attributes.empty()) fail("cannot migrate without a View of positions");
  for (const Attribute& attribute : attributes) {
    const Descriptor array = attribute.view().describe();
    attribute.view().check_access(exec_.device(), array, true);
    if (count > static_cast<std::uint64_t>(array.extents[0])) {
      fail("cannot migrate ", count, " particles: ", attribute.view().name(), " has ",
           array.extents[0]);
    }
  }
}

PeerCount& Mover::departures_to(int rank) {
  auto peer = std::ranges::lower_bound(outgoing_, rank, {}, &PeerCount::rank);
  if (peer == outgoing_.end() || peer->rank != rank) peer = outgoing_.insert(peer, {rank});
  return *peer;
}

void Mover::count_departures(std::span<const Leaver> leavers) {
  outgoing_.clear();
  holes_.clear();
  for (const Leaver& leaver : leavers) {
    if (leaver.destination == comm_.rank()) continue;
    ++departures_to(leaver.destination).count;
    holes_.push_back(leaver.index);
  }
}

// Everything grows geometrically, since a GPU-aware MPI registers each new address at some cost.
void Mover::make_room(const Refill& refill, std::span<const Attribute> attributes) {
  const Device& device = exec_.device();
  for (const Attribute& attribute : attributes) {
    attribute.view().check_room(attribute.view().describe(), refill.new_count);
  }
  for (const Attribute& attribute : attributes) {
    if (attribute.view().describe().extents[0] >= refill.new_count) continue;
    attribute.view().grow(
        device, {.rows = refill.new_count + refill.new_count / 4, .keep = refill.old_count});
  }

  const auto grow = [&](Buffer& buffer, const Memory& memory, std::size_t bytes) {
    buffer.make_room(device, memory, bytes, bytes / 2);
  };
  grow(host_lists_, device.staging_memory(), list_bytes(refill));
  if (!device.is_host()) grow(device_lists_, device.memory(), list_bytes(refill));
  grow(send_buffer_, device.memory(), holes_.size() * parcel_.bytes());
  grow(receive_buffer_, device.memory(), refill.arrivals * parcel_.bytes());
  exchange_.reserve(device, carrier_, send_buffer_.size(), receive_buffer_.size());
}

Mover::Lists Mover::write_lists(const Refill& refill, std::span<const Leaver> leavers) {
  const auto lists_in = [&](const Buffer& buffer) {
    auto* const sent = buffer.as<std::int64_t>();
    auto* const fill_to = sent + holes_.size() + refill.arrivals;
    return Lists{sent, sent + holes_.size(), fill_to, fill_to + refill.moves};
  };
  const Lists lists = lists_in(host_lists_);
  refill.place_arrivals(lists.arrivals);
  refill.place_fillers(lists.fill_to, lists.fill_from);

  // A stable counting sort. Each count becomes the peer's next free place in the list.
  slice(outgoing_, parcel_.bytes(), sends_);
  std::int64_t start = 0;
  for (PeerCount& peer : outgoing_) start += std::exchange(peer.count, start);
  for (const Leaver& leaver : leavers) {
    if (leaver.destination == comm_.rank()) continue;
    lists.sent[departures_to(leaver.destination).count++] = leaver.index;
  }

  const Device& device = exec_.device();
  if (device.is_host() || list_bytes(refill) == 0) return lists;
  device.upload(device_lists_.data(), host_lists_.data(), list_bytes(refill));
  return lists_in(device_lists_);
}

void Mover::exchange(const Refill& refill, const Lists& lists,
                     std::span<const Attribute> attributes, std::span<const PeerCount> incoming) {
  const std::int64_t sent = std::ssize(holes_);
  pack_.clear();
  unpack_.clear();
  for (std::size_t i = 0; i < attributes.size(); ++i) {
    const Descriptor array = attributes[i].view().describe();
    const Descriptor leaving = rows(array, 0, sent);
    const Descriptor arriving = rows(array, 0, refill.arrivals);
    const Descriptor moving = rows(array, 0, refill.moves);
    if (sent > 0) {
      pack_.add(copy_piece(parcel_.column(i, array, send_buffer_.data(), sent), leaving,
                           row_lists(nullptr, lists.sent)));
    }
    if (refill.arrivals > 0) {
      unpack_.add(copy_piece(arriving,
                             parcel_.column(i, array, receive_buffer_.data(), refill.arrivals),
                             row_lists(lists.arrivals, nullptr)));
    }
    unpack_.add(copy_piece(moving, moving, row_lists(lists.fill_to, lists.fill_from)));
  }

  const Device& device = exec_.device();
  pack_.run(device, Label::pack);
  slice(incoming, parcel_.bytes(), receives_);
  exchange_.start(device, carrier_, {comm_.handle(), parcel_tag}, {send_buffer_.data(), sends_},
                  {receive_buffer_.data(), receives_});
  exchange_.advance(device, Wait::yes);
  unpack_.run(device, Label::unpack);
}

}  // namespace haloark::detail
