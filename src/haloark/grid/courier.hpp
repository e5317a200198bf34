#pragma once

#include <mpi.h>

#include <list>
#include <span>
#include <vector>

#include "haloark/comm/exchange.hpp"
#include "haloark/device/execution.hpp"
#include "haloark/grid/field.hpp"
#include "haloark/grid/schedule.hpp"

namespace haloark::detail {

/// The cells that this rank's Views hold.
struct Frame {
  int dimensions = 3;
  Box3 box;
  bool idle = false;  // a rank that owns nothing may pass Views of any extents
};

/// Takes fields along a Route, or back along it: checks them, packs, exchanges and unpacks.
class Courier final : public Operation<void> {
 public:
  /// Collective.
  Courier(const Execution& exec, MPI_Comm parent, Route route, const Frame& frame,
          const TransportOptions& options);
  ~Courier() override;

  void start(Errand errand, std::span<const Field> fields);
  bool advance(Wait wait) override;
  void result() const override {}

  const TransportChoice& transport() const { return carrier_.choice; }

 private:
  const Route& route(Errand errand) const { return errand == Errand::fill ? route_ : way_back_; }
  void prepare(Errand errand, std::span<const Field> fields);
  void check(Errand errand, const ViewHandle& view, const Descriptor& array) const;
  void decline(Errand errand);
  void unpack();

  Execution exec_;
  Communicator comm_;
  Carrier carrier_;
  Route route_;
  Route way_back_;
  Frame frame_;

  std::list<Schedule> schedules_;  // most recently used first; the first is the one in flight
  Buffer send_buffer_;
  Buffer receive_buffer_;
  Exchange exchange_;

  bool in_flight_ = false;
  Errand errand_ = Errand::fill;
  std::vector<Field> fields_;  // kept alive while in flight
  std::vector<Descriptor> arrays_;
  std::vector<Order> peer_orders_;
};

}  // namespace haloark::detail
