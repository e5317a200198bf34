#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "haloark/comm/mailroom.hpp"
#include "haloark/grid/cargo.hpp"
#include "haloark/grid/pass.hpp"
#include "haloark/plan/route.hpp"

namespace haloark::detail {

/// A Route, with its list of rows in device memory.
struct ReadyRoute {
  Route route;
  Buffer rows;
};

/// Routes applied to a cargo: the layout of its messages, and its three launches.
class Schedule {
 public:
  /// `routes` has one for each item, and they must outlive the Schedule.
  Schedule(Cargo cargo, std::vector<const ReadyRoute*> routes);

  const Cargo& cargo() const { return cargo_; }
  std::uint64_t signature() const { return signature_; }
  CellOrder order() const { return order_; }
  std::span<const Letter> sends() const { return sends_; }
  std::span<const Letter> receives() const { return receives_; }

  void pack(const Device& device, std::span<std::byte* const> messages);
  /// What needs no message, and can be done while they travel.
  void plan_local_moves(const Device& device);
  void move_locally(const Device& device);
  /// `orders` has the order in which each peer packed.
  void unpack(const Device& device, std::span<std::byte* const> messages,
              std::span<const CellOrder> orders);

 private:
  using Peers = std::vector<Route::Peer> Route::*;

  /// A spot's dense copy in a message.
  struct Image {
    int message;
    Descriptor array;
  };
  using Images = std::vector<std::vector<Image>>;  // by peer of the route, then by spot

  std::vector<Letter> letters(Peers peers) const;
  std::vector<Images> images(Peers peers, std::span<const Letter> letters,
                             std::span<std::byte* const> messages,
                             std::span<const CellOrder> orders) const;
  void add_sum(std::size_t item, const Route::Sum& sum, const Images& received,
               std::vector<Pass::Move>& moves) const;
  Label label_for(Label assigning) const;

  Cargo cargo_;
  std::vector<const ReadyRoute*> routes_;
  std::uint64_t signature_;
  CellOrder order_;
  std::vector<Letter> sends_;
  std::vector<Letter> receives_;
  Pass pack_;
  Pass local_;
  Pass unpack_;
  std::vector<CellOrder> peer_orders_;
};

}  // namespace haloark::detail
