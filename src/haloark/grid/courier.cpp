#include "haloark/grid/courier.hpp"

#include <algorithm>
#include <utility>

#include "haloark/core/fail.hpp"

namespace haloark::detail {
namespace {

/// Enough for the sets of fields that one time step exchanges.
constexpr std::size_t kept_schedules = 32;

// A message's stamp holds the sender's packing order and a few bits of its signature.
constexpr int declined_stamp = 0;

int stamp(std::uint64_t signature, Order order) {
  const auto kind = static_cast<int>(1 + signature % (Envelope::max_stamp / 2));
  return 2 * kind + static_cast<int>(order);
}

Order order_in(int stamp) { return static_cast<Order>(stamp % 2); }

Label region_of(Errand errand) { return errand == Errand::fill ? Label::fill : Label::accumulate; }

std::vector<int> ranks_of(std::span<const Route::Peer> peers) {
  std::vector<int> ranks;
  for (const Route::Peer& peer : peers) ranks.push_back(peer.rank);
  return ranks;
}

}  // namespace

Courier::Courier(const Execution& exec, MPI_Comm parent, Route route, const Frame& frame,
                 const TransportOptions& options)
    : exec_(exec),
      comm_(parent),
      carrier_(agree_on_carrier(comm_, exec.device().memory(), options)),
      route_(std::move(route)),
      way_back_(reversed(route_)),
      frame_(frame) {}

Courier::~Courier() {
  if (exec_.device().runtime_alive()) exec_.device().fence();  // an unpack may be reading a buffer
}

void Courier::start(Errand errand, std::span<const Field> fields) {
  const Device& device = exec_.device();
  check_running(device);
  if (in_flight_) fail("this Halo already has an exchange in flight: finish that first");
  const Region region(device, region_of(errand));
  try {
    prepare(errand, fields);
  } catch (const std::exception&) {
    decline(errand);
    throw;
  }
  Schedule& schedule = schedules_.front();
  exchange_.start(
      device, carrier_, {comm_.handle(), stamp(schedule.signature(), schedule.order()), true},
      {send_buffer_.data(), schedule.sends()}, {receive_buffer_.data(), schedule.receives()});
  schedule.copy_locally(device);
  fields_.assign(fields.begin(), fields.end());
  errand_ = errand;
  in_flight_ = true;
}

bool Courier::advance(Wait wait) {
  const Device& device = exec_.device();
  in_flight_ = false;  // stays so if anything throws
  check_running(device);
  const Region region(device, region_of(errand_));
  in_flight_ = !exchange_.advance(device, wait);
  if (in_flight_) return false;
  unpack();
  fields_.clear();
  return true;
}

/// All that can fail on this rank alone: checks, allocations and planning.
void Courier::prepare(Errand errand, std::span<const Field> fields) {
  const Device& device = exec_.device();
  arrays_.clear();
  for (const Field& field : fields) arrays_.push_back(field.view().describe());

  const auto known = std::ranges::find_if(
      schedules_, [&](const Schedule& schedule) { return schedule.serves(errand, arrays_); });
  if (known != schedules_.end()) {
    schedules_.splice(schedules_.begin(), schedules_, known);
  } else {
    for (std::size_t i = 0; i < fields.size(); ++i) check(errand, fields[i].view(), arrays_[i]);
    if (schedules_.size() == kept_schedules) {
      device.fence();  // a kernel may be reading the oldest one's table
      schedules_.pop_back();
    }
    schedules_.emplace_front(errand, route(errand), frame_.box.lo, arrays_);
  }

  Schedule& schedule = schedules_.front();
  const std::size_t send_bytes = Traffic{nullptr, schedule.sends()}.end();
  const std::size_t receive_bytes = Traffic{nullptr, schedule.receives()}.end();
  send_buffer_.make_room(device, device.memory(), send_bytes);
  receive_buffer_.make_room(device, device.memory(), receive_bytes);
  exchange_.reserve(device, carrier_, send_bytes, receive_bytes);
  schedule.pack(device, send_buffer_.data());
}

void Courier::check(Errand errand, const ViewHandle& view, const Descriptor& array) const {
  view.check_access(exec_.device(), array, true);
  const Index3 expected = frame_.box.hi - frame_.box.lo;
  const bool fits =
      array.rank == frame_.dimensions &&
      (frame_.idle || std::equal(expected.begin(), expected.end(), array.extents.begin()));
  if (!fits) {
    fail(view.name(), " is ", shape_text(array.extents, array.rank),
         ", but with their ghosts rank ", comm_.rank(), "'s cells are ",
         shape_text(expected, frame_.dimensions));
  }
  if (errand != Errand::accumulate) return;
  if (!array.element.can_be_summed()) {
    fail("cannot accumulate ", view.name(), ": its elements (", type_name(array.element),
         ") cannot be summed");
  }
  if (!frame_.idle && std::ranges::count(arrays_, array) > 1) {
    fail("cannot accumulate ", view.name(), " twice in one call");
  }
}

void Courier::decline(Errand errand) {
  exchange_.decline({comm_.handle(), declined_stamp, true}, ranks_of(route(errand).sends),
                    ranks_of(route(errand).receives));
}

void Courier::unpack() {
  Schedule& schedule = schedules_.front();
  peer_orders_.clear();
  for (const Exchange::Arrival& arrival : exchange_.arrivals()) {
    const int peer = schedule.receives()[peer_orders_.size()].rank;
    const Order order = order_in(arrival.stamp);
    if (arrival.stamp == declined_stamp) {
      fail("the exchange failed on rank ", peer, ", whose own error gives the cause");
    }
    if (!arrival.whole || arrival.stamp != stamp(schedule.signature(), order)) {
      fail("ranks ", comm_.rank(), " and ", peer,
           " disagree about this exchange: both must make the same call, with the same element "
           "types in the same order");
    }
    peer_orders_.push_back(order);
  }
  schedule.unpack(exec_.device(), receive_buffer_.data(), peer_orders_);
}

}  // namespace haloark::detail
