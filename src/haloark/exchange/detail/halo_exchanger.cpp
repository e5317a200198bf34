#include "haloark/exchange/detail/halo_exchanger.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "haloark/core/detail/checksum.hpp"
#include "haloark/core/detail/fail.hpp"

namespace haloark::detail {
namespace {

/// Enough for the sets of fields that one time step exchanges.
constexpr std::size_t kept_plans = 32;

BlockSet first_rows(std::int64_t rows) {
  return blocks_of_rows({{{0}, {rows}}}, {.may_be_longer = true});
}

HaloExchanger::PatternMaker always(CommPattern pattern) {
  return [pattern = std::move(pattern)](const Centring& /*centring*/, const ExchangeOp& op) {
    return op.flow == Flow::back ? reversed(pattern) : pattern;
  };
}

std::vector<Message> empty_messages(const std::set<int>& ranks) {
  std::vector<Message> messages;
  messages.reserve(ranks.size());
  for (const int rank : ranks) messages.push_back({rank});
  return messages;
}

}  // namespace

HaloExchanger::HaloExchanger(const Execution& exec, MPI_Comm parent, BlockSet from,
                             std::optional<BlockSet> to, PatternMaker make_pattern,
                             const TransportOptions& options, const Usual& usual)
    : exec_(exec),
      from_(std::move(from)),
      to_(std::move(to)),
      make_pattern_(std::move(make_pattern)),
      exchange_(std::make_shared<NeighborExchange>(exec.executor(), parent, Protocol::checked,
                                                   plan_mutual_peers(usual), options)) {}

HaloExchanger::HaloExchanger(const Execution& exec, MPI_Comm parent,
                             const TransportOptions& options)
    : HaloExchanger(exec, parent, first_rows(0), std::nullopt, always({}), options) {}

HaloExchanger::PatternKey::PatternKey(const ExchangeOp& op, const Centring& centring)
    : flow(op.flow),
      assigns(op.combine == Combine::assign),
      axis(op.axis),
      shift(op.shift),
      layers(op.layers),
      nodal{centring.nodal[0], centring.nodal[1], centring.nodal[2]} {}

HaloExchanger::~HaloExchanger() {
  if (exec_.executor().runtime_alive())
    exec_.executor().fence();  // an unpack may be reading a buffer
  if (abandoned_) progress_until_done([exchange = exchange_] { return exchange->is_over(); });
}

void HaloExchanger::check_idle() {
  const Executor& executor = exec_.executor();
  if (in_flight_) fail("this object already has an exchange in flight: finish that first");
  // An abandoned exchange still has the buffers. The peers come to it before they come to this one.
  if (std::exchange(abandoned_, false))
    failure_of([&] { exchange_->advance(executor, Wait::yes); });
  if (exchange_->is_out_of_step())
    fail("the ranks disagreed about an earlier exchange, so this object cannot be used again");
}

/// Does all that can fail on this rank alone: checks, planning and allocations.
void HaloExchanger::pack(const ExchangeOp& op, std::span<const Field> fields,
                         std::span<const Field> targets) {
  const Executor& executor = exec_.executor();
  if (to_) {
    const bool back = op.flow == Flow::back;
    field_set_.locate(executor, op, back ? *to_ : from_, fields, back ? from_ : *to_, targets);
  } else {
    field_set_.locate(executor, op, from_, fields);
  }
  ExchangePlan& plan = plan_for(fields, targets);
  plan.record_own_copies(executor);
  fields_.assign(fields.begin(), fields.end());
  fields_.insert(fields_.end(), targets.begin(), targets.end());
  exchange_->prepare(executor, plan.sends(), plan.receives(), plan.header());
  plan.pack(executor, exchange_->outgoing());
}

void HaloExchanger::send() {
  exchange_->start(exec_.executor());
  plans_.front().copy_own(exec_.executor());
  in_flight_ = true;
}

void HaloExchanger::start(const ExchangeOp& op, std::span<const Field> fields,
                          std::span<const Field> targets) {
  check_running(exec_.executor());
  check_idle();
  const Region region(exec_.executor(), op.label);
  try {
    pack(op, fields, targets);
  } catch (const std::exception& error) {
    fields_.clear();
    send_error(op, fields.empty() ? targets : fields, error.what());
    throw;
  }
  send();
}

void HaloExchanger::start_together(const ExchangeOp& op, std::span<const Field> fields) {
  check_running(exec_.executor());
  const Region region(exec_.executor(), op.label);
  std::uint64_t call = fingerprint(0, op.axis.value_or(-1), op.shift.value_or(0));
  for (const Field& field : fields) call = fingerprint(call, field.options().centring);
  const Communicator& comm = exchange_->comm();
  const auto check = [&] {
    check_idle();
    checked_axis(op.axis.value_or(0), from_.grid.dimensions);
  };
  comm.agree(failure_of(check), call, "the axis, the cells or the fields of a shift");
  // Once the fields have moved, a neighbour's objection would come too late.
  const auto failure = failure_of([&] { pack(op, fields, {}); });
  try {
    const bool holds_cells = !std::ranges::all_of(from_.blocks, &Box3::empty);
    comm.agree(failure, holds_cells ? std::optional(field_set_.signature()) : std::nullopt,
               "the types of the fields of a shift", Met::yes);
  } catch (const Error&) {
    exec_.executor().fence();  // the caller may free the fields next
    fields_.clear();
    throw;
  }
  send();
}

bool HaloExchanger::advance(Wait wait) {
  const Executor& executor = exec_.executor();
  in_flight_ = false;  // stays so if anything throws
  check_running(executor);
  const Region region(executor, field_set_.op().label);
  in_flight_ = !exchange_->advance(executor, wait);
  if (in_flight_) return false;
  plans_.front().unpack(executor, exchange_->incoming(), exchange_->incoming_layouts());
  fields_.clear();
  return true;
}

bool HaloExchanger::abandon() {
  check_running(exec_.executor());
  exec_.executor().fence();  // the caller may free the fields next
  fields_.clear();
  in_flight_ = false;
  abandoned_ = true;
  return true;
}

void HaloExchanger::send_error(const ExchangeOp& op, std::span<const Field> fields,
                               std::string_view cause) {
  std::set<int> to;
  std::set<int> from;
  std::vector<Centring> centrings;
  const auto add = [&](const Centring& centring) {
    if (std::ranges::count(centrings, centring) == 0) centrings.push_back(centring);
  };
  for (const Field& field : fields) add(from_.grid.own_axes_of(field.options().centring));
  // NOLINTNEXTLINE(modernize-loop-convert): the list grows
  for (std::size_t i = 0; i < centrings.size(); ++i) {
    const CommPattern pattern = make_pattern_(centrings[i], op);
    for (const CommPattern::Part& part : pattern.sends) to.insert(part.peer);
    for (const CommPattern::Part& part : pattern.receives) from.insert(part.peer);
    // Both ends of a turned message must count on it, even if the call lacks the other's field.
    for (const Route& route : pattern.routes) add(route.turn().there(centrings[i]));
  }
  if (op.answers_every_peer()) {
    to.merge(from);
    from = to;
  }
  exchange_->send_error(exec_.executor(), empty_messages(to), empty_messages(from), cause);
}

void HaloExchanger::replace_pattern(CommPattern pattern, std::int64_t rows) {
  outdated_.splice(outdated_.begin(), plans_);
  while (outdated_.size() > kept_plans) outdated_.pop_back();
  patterns_.clear();
  device_lists_.clear();
  from_ = first_rows(rows);
  make_pattern_ = always(std::move(pattern));
}

ExchangePlan& HaloExchanger::plan_for(std::span<const Field> fields,
                                      std::span<const Field> targets) {
  const auto known = std::ranges::find(plans_, field_set_, &ExchangePlan::fields);
  if (known != plans_.end()) {
    plans_.splice(plans_.begin(), plans_, known);
    return plans_.front();
  }
  field_set_.check_apart(fields, targets);
  if (plans_.size() == kept_plans) {
    exec_.executor().fence();  // a kernel may be reading the oldest one's table
    plans_.pop_back();
    drop_unused_shifts();
  }
  std::vector<const CommPattern*> patterns;
  for (const FieldSet::Item& item : field_set_.items())
    patterns.push_back(&pattern_for(field_set_.op(), item.centring));
  ExchangePlan& plan = plans_.emplace_front(field_set_, std::move(patterns));
  const auto alike = std::ranges::find_if(outdated_, [&](const ExchangePlan& old) {
    return old.header().signature == plan.header().signature;
  });
  if (alike != outdated_.end()) {
    plan.take_tables_of(*alike);
    outdated_.erase(alike);
  }
  return plan;
}

/// Each distance has a pattern of its own, so these would pile up.
void HaloExchanger::drop_unused_shifts() {
  std::erase_if(patterns_, [&](const auto& entry) {
    const std::optional<std::int64_t> shift = entry.first.shift;
    return shift && std::ranges::none_of(plans_, [&](const ExchangePlan& plan) {
             return plan.fields().op().shift == shift;
           });
  });
}

const CommPattern& HaloExchanger::pattern_for(const ExchangeOp& op, const Centring& centring) {
  const PatternKey key(op, centring);
  if (const auto known = patterns_.find(key); known != patterns_.end()) return known->second;
  CommPattern pattern = make_pattern_(centring, op);

  if (!exec_.executor().is_host() && !pattern.lists.empty()) upload_lists(pattern);
  return patterns_.emplace(key, std::move(pattern)).first->second;
}

/// Copies the pattern's index lists to the device in one upload, and points its selections there.
void HaloExchanger::upload_lists(CommPattern& pattern) {
  std::vector<std::byte> bytes;
  pattern.for_each_list([&](const IndexList& list) {
    bytes.insert(bytes.end(), list.entries, list.entries + list.count * list.stride);
  });
  const std::byte* next =
      device_lists_.emplace_back(buffer_holding(exec_.executor(), bytes)).data();
  pattern.for_each_list([&](IndexList& list) {
    list.entries = std::exchange(next, next + list.count * list.stride);
  });
}

/// Keeps the pattern for the first exchange, unless it would have to be uploaded.
std::vector<int> HaloExchanger::plan_mutual_peers(const Usual& usual) {
  CommPattern pattern = make_pattern_(usual.centring, usual.op);
  std::vector<int> both;
  std::ranges::set_intersection(peers_of(pattern.sends), peers_of(pattern.receives),
                                std::back_inserter(both));
  if (pattern.lists.empty())
    patterns_.emplace(PatternKey(usual.op, usual.centring), std::move(pattern));
  return both;
}

}  // namespace haloark::detail
