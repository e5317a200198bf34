#include "haloark/particles/detail/send_lists.hpp"

#include <algorithm>

namespace haloark::detail {
namespace {

/// Visits each run of particles with one target, so that its peer is looked up once.
template <class Visit>
void for_each_run(std::span<const Destination> listed, const Visit& visit) {
  for (auto first = listed.begin(); first != listed.end();) {
    const int target = first->target;
    const auto end = std::find_if(
        first, listed.end(), [target](const Destination& one) { return one.target != target; });
    visit(target, std::span(first, end));
    first = end;
  }
}

Row* copy_rows(std::span<const Destination> listed, Row* to) {
  return std::ranges::transform(listed, to, &Destination::row).out;
}

}  // namespace

std::size_t SendLists::peer_index(int rank) {
  auto peer = std::ranges::lower_bound(outgoing_, rank, {}, &PeerCount::rank);
  if (peer == outgoing_.end() || peer->rank != rank) peer = outgoing_.insert(peer, {rank});
  return peer - outgoing_.begin();
}

void SendLists::count(std::span<const Destination> listed, int own_rank) {
  listed_ = listed;
  own_rank_ = own_rank;
  removed_ = 0;
  outgoing_.clear();
  std::size_t leaving = 0;
  for_each_run(listed, [&](int target, std::span<const Destination> run) {
    if (target == own_rank) return;
    (target < 0 ? removed_ : outgoing_[peer_index(target)].count) += std::ssize(run);
    leaving += run.size();
  });
  if (leaving > holes_.capacity()) holes_.reserve(leaving + leaving / 2);
  holes_.resize(leaving);
  Row* hole = holes_.data();
  unsigned wraps = 0;
  for (const Destination destination : listed) {
    wraps |= destination.wraps;
    if (destination.target != own_rank) *hole++ = destination.row;
  }
  any_wraps_ = wraps != 0;
}

std::size_t SendLists::bytes(const Backfill& backfill) const {
  return sizeof(Row) * (holes_.size() + backfill.arrivals + 2 * backfill.moves);
}

void SendLists::make_room(const Executor& executor, const Backfill& backfill) {
  const std::size_t needed = bytes(backfill);
  on_host_.make_room(executor, executor.staging_memory(), needed, needed / 2);
  if (!executor.is_host()) on_device_.make_room(executor, executor.memory(), needed, needed / 2);
  cursors_.resize(outgoing_.size());
}

void SendLists::write(const Executor& executor, const Backfill& backfill) {
  rows_ = (executor.is_host() ? on_host_ : on_device_).as<Row>();
  arrivals_ = backfill.arrivals;
  moves_ = backfill.moves;
  const auto on_host = [&](const Row* list) { return on_host_.as<Row>() + (list - rows_); };
  backfill.place_arrivals(on_host(arrival_rows()));
  backfill.place_fillers(on_host(moved_to()), on_host(moved_from()));

  // A stable counting sort.
  Row* next = on_host(sent_rows());
  for (std::size_t i = 0; i < outgoing_.size(); ++i)
    cursors_[i] = std::exchange(next, next + outgoing_[i].count);
  Row* removed = on_host(removed_rows());
  for_each_run(listed_, [&](int target, std::span<const Destination> run) {
    if (target == own_rank_) return;
    Row*& cursor = target < 0 ? removed : cursors_[peer_index(target)];
    cursor = copy_rows(run, cursor);
  });

  if (!executor.is_host() && bytes(backfill) > 0)
    executor.upload(on_device_.data(), on_host_.data(), bytes(backfill));
}

}  // namespace haloark::detail
