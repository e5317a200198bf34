#include "haloark/grid/courier.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "haloark/core/checksum.hpp"
#include "haloark/core/fail.hpp"

namespace haloark::detail {
namespace {

/// Enough for the sets of fields that one time step exchanges.
constexpr std::size_t kept_schedules = 32;

// A message's hint is the order in which it was packed, so that ranks may differ in layout.
int hint_for(CellOrder order) { return (order.planar ? 2 : 0) + (order.first_fastest ? 1 : 0); }
CellOrder order_in(int hint) { return {hint % 2 == 1, hint >= 2}; }

std::vector<int> ranks_of(std::span<const Route::Peer> peers) {
  std::vector<int> ranks;
  for (const Route::Peer& peer : peers) ranks.push_back(peer.rank);
  return ranks;
}

}  // namespace

Itinerary row_itinerary(Route route, std::int64_t rows) {
  const Box3 all{{}, {rows, 1, 1}};
  return {{{.dimensions = 1, .cells = all.hi}, {all}, Widths{}},
          std::nullopt,
          [route = std::move(route)](const Centring& /*centring*/, std::optional<int> /*axis*/) {
            return route;
          }};
}

Courier::Courier(const Execution& exec, MPI_Comm parent, Itinerary itinerary,
                 const TransportOptions& options)
    : exec_(exec),
      itinerary_(std::move(itinerary)),
      mailroom_(std::make_shared<Mailroom>(exec.device(), parent, mutual_peers(), options)) {}

Courier::~Courier() {
  if (exec_.device().runtime_alive()) exec_.device().fence();  // an unpack may be reading a buffer
  if (abandoned_) progress_until_done([mailroom = mailroom_] { return mailroom->is_over(); });
}

bool Courier::abandon() {
  check_running(exec_.device());
  exec_.device().fence();  // the caller may free the fields next
  fields_.clear();
  in_flight_ = false;
  abandoned_ = true;
  return true;
}

void Courier::replan(Itinerary itinerary) {
  schedules_.clear();
  routes_.clear();
  itinerary_ = std::move(itinerary);
}

const ReadyRoute& Courier::route(const Errand& errand, const Centring& centring) {
  const bool back = errand.combine != Combine::assign;
  const std::tuple key(back, errand.axis, centring.nodal[0], centring.nodal[1], centring.nodal[2]);
  if (const auto known = routes_.find(key); known != routes_.end()) return known->second;

  ReadyRoute ready{itinerary_.plan(centring, errand.axis), {}};
  if (back) ready.route = way_back(std::move(ready.route));
  ready.rows =
      buffer_holding(exec_.device(), std::as_bytes(std::span(ready.route.rows)), pinned_rows_);
  return routes_.emplace(key, std::move(ready)).first->second;
}

std::vector<int> Courier::mutual_peers() const {
  const Route usual = itinerary_.plan(Centring::cell(), std::nullopt);
  std::vector<int> both;
  std::ranges::set_intersection(ranks_of(usual.sends), ranks_of(usual.receives),
                                std::back_inserter(both));
  return both;
}

void Courier::start(const Errand& errand, std::span<const Field> fields,
                    std::span<const Field> targets) {
  const Device& device = exec_.device();
  check_running(device);
  if (in_flight_) fail("this object already has an exchange in flight: finish that first");
  // An abandoned exchange still has the buffers. The peers come to it before they come to this one.
  if (std::exchange(abandoned_, false)) failure_of([&] { mailroom_->advance(device, Wait::yes); });
  if (mailroom_->is_out_of_step())
    fail("the ranks disagreed about an earlier exchange, so this object cannot be used again");
  const Region region(device, errand.label);
  try {  // all that can fail on this rank alone: checks, planning and allocations
    if (itinerary_.to) {
      cargo_.load(device, errand, itinerary_.from, fields, *itinerary_.to, targets);
    } else {
      cargo_.load(device, errand, itinerary_.from, fields);
    }
    Schedule& schedule = schedule_for_cargo(fields, targets);
    schedule.plan_local_moves(device);
    fields_.assign(fields.begin(), fields.end());
    fields_.insert(fields_.end(), targets.begin(), targets.end());
    schedule.pack(device, mailroom_->prepare(device, schedule.sends(), schedule.receives()));
  } catch (const std::exception& error) {
    fields_.clear();
    decline(errand, fields.empty() ? targets : fields, error.what());
    throw;
  }
  Schedule& schedule = schedules_.front();
  mailroom_->start(device, with_ghosts(schedule.signature()), hint_for(schedule.order()));
  schedule.move_locally(device);
  in_flight_ = true;
}

bool Courier::advance(Wait wait) {
  const Device& device = exec_.device();
  in_flight_ = false;  // stays so if anything throws
  check_running(device);
  const Region region(device, cargo_.errand().label);
  in_flight_ = !mailroom_->advance(device, wait);
  if (in_flight_) return false;
  unpack();
  fields_.clear();
  return true;
}

Schedule& Courier::schedule_for_cargo(std::span<const Field> fields,
                                      std::span<const Field> targets) {
  const auto known = std::ranges::find(schedules_, cargo_, &Schedule::cargo);
  if (known != schedules_.end()) {
    schedules_.splice(schedules_.begin(), schedules_, known);
    return schedules_.front();
  }
  cargo_.check_apart(itinerary_.from, fields, itinerary_.to ? &*itinerary_.to : nullptr, targets);
  if (schedules_.size() == kept_schedules) {
    exec_.device().fence();  // a kernel may be reading the oldest one's table
    schedules_.pop_back();
  }
  std::vector<const ReadyRoute*> routes;
  for (const Cargo::Item& item : cargo_.items())
    routes.push_back(&route(cargo_.errand(), item.centring));
  return schedules_.emplace_front(cargo_, std::move(routes));
}

std::uint64_t Courier::with_ghosts(std::uint64_t signature) const {
  const std::span<const Index3> inferred = cargo_.inferred();
  for (std::size_t i = 0; i < inferred.size(); ++i) {
    const bool is_target = i >= inferred.size() / 2;
    if (is_target ? itinerary_.all_have_targets : itinerary_.all_have_sources)
      signature = fingerprint(signature, inferred[i]);
  }
  return signature;
}

void Courier::decline(const Errand& errand, std::span<const Field> fields, std::string_view cause) {
  std::set<int> to;
  std::set<int> from;
  for (const Field& field : fields) {
    const Route& planned = route(errand, field.options().centring).route;
    for (const Route::Peer& peer : planned.sends) to.insert(peer.rank);
    for (const Route::Peer& peer : planned.receives) from.insert(peer.rank);
  }
  mailroom_->decline(std::vector(to.begin(), to.end()), std::vector(from.begin(), from.end()),
                     cause);
}

void Courier::unpack() {
  Schedule& schedule = schedules_.front();
  peer_orders_.clear();
  for (std::size_t i = 0; i < schedule.receives().size(); ++i) {
    peer_orders_.push_back(order_in(mailroom_->hint_of(i)));
  }
  schedule.unpack(exec_.device(), mailroom_->arrivals(), peer_orders_);
}

}  // namespace haloark::detail
