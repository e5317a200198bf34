#pragma once

#include <mpi.h>

#include <functional>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <tuple>
#include <vector>

#include "haloark/comm/mailroom.hpp"
#include "haloark/device/execution.hpp"
#include "haloark/grid/schedule.hpp"

namespace haloark::detail {

/// Where a Courier takes fields.
struct Itinerary {
  Frame from;
  std::optional<Frame> to;  // unless the fields are their own targets
  /// The way out, for fields of that centring, along one axis or all. It calls no MPI.
  std::function<Route(const Centring&, std::optional<int> axis)> plan;
  /// Where every rank holds cells, all infer ghosts, and a message's stamp compares them.
  bool all_have_sources = false;
  bool all_have_targets = false;
};

/// For a route of rows, in Views that have that many.
Itinerary row_itinerary(Route route, std::int64_t rows);

/// Takes fields along routes, or back along them: checks them, packs, exchanges and unpacks.
class Courier final : public Operation<void> {
 public:
  /// Collective, among ranks that have met.
  Courier(const Execution& exec, MPI_Comm parent, Itinerary itinerary,
          const TransportOptions& options);
  ~Courier() override;

  /// Only after a fence, since a kernel may be reading the old rows.
  void replan(Itinerary itinerary);

  void start(const Errand& errand, std::span<const Field> fields,
             std::span<const Field> targets = {});
  /// Takes the place of `start` and `advance`, and tells the neighbours that this rank has failed.
  void decline(const Errand& errand, std::span<const Field> fields, std::string_view cause);
  bool advance(Wait wait) override;
  void result() const override {}
  bool abandon() override;

  const TransportChoice& transport() const { return mailroom_->transport(); }

 private:
  const ReadyRoute& route(const Errand& errand, const Centring& centring);
  std::vector<int> mutual_peers() const;
  Schedule& schedule_for_cargo(std::span<const Field> fields, std::span<const Field> targets);
  std::uint64_t with_ghosts(std::uint64_t signature) const;
  void unpack();

  Execution exec_;
  Itinerary itinerary_;
  std::map<std::tuple<bool, std::optional<int>, bool, bool, bool>, ReadyRoute> routes_;
  Buffer pinned_rows_;
  std::shared_ptr<Mailroom> mailroom_;  // may outlive this, with an abandoned exchange
  std::list<Schedule> schedules_;       // most recently used first; the first is the one in flight

  bool in_flight_ = false;
  bool abandoned_ = false;  // its messages may still be on their way
  Cargo cargo_;
  std::vector<Field> fields_;  // kept alive while in flight
  std::vector<CellOrder> peer_orders_;
};

}  // namespace haloark::detail
