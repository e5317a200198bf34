#include "haloark/grid/schedule.hpp"

#include <algorithm>

#include "haloark/core/checksum.hpp"

namespace haloark::detail {

Schedule::Schedule(Errand errand, const Route& route, const Index3& origin,
                   std::span<const Descriptor> arrays)
    : errand_(errand),
      route_(&route),
      origin_(origin),
      arrays_(arrays.begin(), arrays.end()),
      widest_first_(arrays_),
      signature_(fingerprint(0, errand)) {
  for (const Descriptor& array : arrays) {
    const ElementType& type = array.element;
    signature_ = fingerprint(signature_, type.number, type.scalar_bytes, type.components);
  }
  std::ranges::stable_sort(widest_first_, std::greater{}, [](const Descriptor& array) {
    return word_dividing(array.element.bytes());
  });
  sends_ = lay_out(route.sends);
  receives_ = lay_out(route.receives);

  if (errand == Errand::accumulate) return;  // its local sums are among the waves
  for (const Descriptor& array : arrays) {
    for (const Route::Copy& copy : route.copies) {
      copies_.add(copy_piece(cells(array, copy.to), cells(array, copy.from)));
    }
  }
}

bool Schedule::serves(Errand errand, std::span<const Descriptor> arrays) const {
  return errand == errand_ && std::ranges::equal(arrays, arrays_);
}

Descriptor Schedule::cells(const Descriptor& array, const Box3& box) const {
  return within(array, shifted(box, -origin_), array.rank);
}

std::vector<Slice> Schedule::lay_out(std::span<const Route::Peer> peers) const {
  std::int64_t cell_bytes = 0;
  for (const Descriptor& array : arrays_) cell_bytes += array.element.bytes();

  std::vector<Slice> slices;
  std::size_t offset = 0;
  for (const Route::Peer& peer : peers) {
    std::size_t bytes = 0;
    for (const Box3& box : peer.boxes) bytes += box.size() * cell_bytes;
    slices.push_back({peer.rank, offset, bytes});
    offset = round_up(offset + bytes, 16);
  }
  return slices;
}

/// Visits each box of each array, with its place in the peer's message.
template <class Visit>
void Schedule::for_each_box(const Route::Peer& peer, std::byte* message, Order order,
                            const Visit& visit) const {
  for (const Descriptor& array : widest_first_) {
    for (std::size_t box = 0; box < peer.boxes.size(); ++box) {
      const Descriptor selected = cells(array, peer.boxes[box]);
      visit(box, selected, dense(selected, message, order));
      message += selected.bytes();
    }
  }
}

void Schedule::pack(const Device& device, std::byte* buffer) {
  if (buffer != packs_into_) {
    pack_.clear();
    for (std::size_t i = 0; i < sends_.size(); ++i) {
      for_each_box(route_->sends[i], buffer + sends_[i].offset, order(),
                   [&](std::size_t, const Descriptor& selected, const Descriptor& packed) {
                     pack_.add(copy_piece(packed, selected));
                   });
    }
    packs_into_ = buffer;
  }
  pack_.run(device, Label::pack);
}

void Schedule::unpack(const Device& device, std::byte* buffer, std::span<const Order> orders) {
  if (waves_.empty() || buffer != unpacks_from_ || !std::ranges::equal(orders, peer_orders_)) {
    peer_orders_.assign(orders.begin(), orders.end());
    plan_unpack(buffer);
    unpacks_from_ = buffer;
  }
  for (Transfer& wave : waves_) {
    wave.run(device, errand_ == Errand::fill ? Label::unpack : Label::add);
  }
}

// A corner cell takes seven contributions. Adding in waves whose targets are disjoint needs no
// atomics and gives the same bits every time. A fill's targets are disjoint, so it has one wave.
void Schedule::plan_unpack(std::byte* buffer) {
  const bool adding = errand_ == Errand::accumulate;
  const auto copies = adding ? std::span(route_->copies) : std::span<const Route::Copy>();

  std::vector<Box3> targets;
  for (const Route::Copy& copy : copies) targets.push_back(copy.to);
  for (const Route::Peer& peer : route_->receives) {
    targets.insert(targets.end(), peer.boxes.begin(), peer.boxes.end());
  }
  const std::vector<int> wave_of =
      adding ? disjoint_waves(targets) : std::vector(targets.size(), 0);

  waves_.resize(wave_of.empty() ? 1 : std::ranges::max(wave_of) + 1);
  for (Transfer& wave : waves_) wave.clear();
  const auto plan = [&](std::size_t target, const Descriptor& to, const Descriptor& from) {
    waves_[wave_of[target]].add(adding ? add_piece(to, from) : copy_piece(to, from));
  };
  for (const Descriptor& array : arrays_) {
    for (std::size_t i = 0; i < copies.size(); ++i) {
      plan(i, cells(array, copies[i].to), cells(array, copies[i].from));
    }
  }
  std::size_t first = copies.size();
  for (std::size_t i = 0; i < receives_.size(); ++i) {
    for_each_box(route_->receives[i], buffer + receives_[i].offset, peer_orders_[i],
                 [&](std::size_t box, const Descriptor& selected, const Descriptor& packed) {
                   plan(first + box, selected, packed);
                 });
    first += route_->receives[i].boxes.size();
  }
}

}  // namespace haloark::detail
