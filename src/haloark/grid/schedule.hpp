#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "haloark/comm/exchange.hpp"
#include "haloark/core/descriptor.hpp"
#include "haloark/device/transfer.hpp"
#include "haloark/plan/route.hpp"

namespace haloark::detail {

enum class Errand : std::uint8_t { fill, accumulate };

/// A Route applied to particular arrays: the layout of its messages, and its launches.
class Schedule {
 public:
  /// Element 0 of each array is cell `origin`.
  Schedule(Errand errand, const Route& route, const Index3& origin,
           std::span<const Descriptor> arrays);

  bool serves(Errand errand, std::span<const Descriptor> arrays) const;

  std::span<const Slice> sends() const { return sends_; }
  std::span<const Slice> receives() const { return receives_; }

  /// The order in which this rank packs its boxes.
  Order order() const { return arrays_.empty() ? Order::last_fastest : arrays_.front().order(); }
  /// Equal on two ranks if their errands and element types are.
  std::uint64_t signature() const { return signature_; }

  void pack(const Device& device, std::byte* buffer);
  /// What needs no message, and can be done while they travel.
  void copy_locally(const Device& device) { copies_.run(device, Label::copy); }
  /// `orders` has the order in which each peer packed.
  void unpack(const Device& device, std::byte* buffer, std::span<const Order> orders);

 private:
  Descriptor cells(const Descriptor& array, const Box3& box) const;
  std::vector<Slice> lay_out(std::span<const Route::Peer> peers) const;
  void plan_unpack(std::byte* buffer);

  template <class Visit>
  void for_each_box(const Route::Peer& peer, std::byte* message, Order order,
                    const Visit& visit) const;

  Errand errand_;
  const Route* route_;
  Index3 origin_;
  std::vector<Descriptor> arrays_;
  std::vector<Descriptor> widest_first_;  // in a message, so that nothing needs padding
  std::uint64_t signature_ = 0;
  std::vector<Slice> sends_;
  std::vector<Slice> receives_;

  // The launches hold addresses, so they are planned again when a buffer has moved.
  Transfer pack_;
  Transfer copies_;
  std::vector<Transfer> waves_;
  std::byte* packs_into_ = nullptr;
  std::byte* unpacks_from_ = nullptr;
  std::vector<Order> peer_orders_;
};

}  // namespace haloark::detail
