#include "haloark/particles/manifest.hpp"

#include <algorithm>

namespace haloark::detail {
namespace {

/// Visits each run of findings with one target, so that its peer is looked up once.
template <class Visit>
void for_each_run(std::span<const Finding> findings, const Visit& visit) {
  for (auto first = findings.begin(); first != findings.end();) {
    const int target = first->target;
    const auto end = std::find_if(first, findings.end(),
                                  [target](const Finding& one) { return one.target != target; });
    visit(target, std::span(first, end));
    first = end;
  }
}

Row* copy_rows(std::span<const Finding> findings, Row* to) {
  return std::ranges::transform(findings, to, &Finding::row).out;
}

}  // namespace

std::size_t Manifest::peer_index(int rank) {
  auto peer = std::ranges::lower_bound(outgoing_, rank, {}, &PeerCount::rank);
  if (peer == outgoing_.end() || peer->rank != rank) peer = outgoing_.insert(peer, {rank});
  return peer - outgoing_.begin();
}

void Manifest::count(std::span<const Finding> findings, int own_rank) {
  findings_ = findings;
  own_rank_ = own_rank;
  removed_ = 0;
  outgoing_.clear();
  std::size_t leaving = 0;
  for_each_run(findings, [&](int target, std::span<const Finding> run) {
    if (target == own_rank) return;
    (target < 0 ? removed_ : outgoing_[peer_index(target)].count) += std::ssize(run);
    leaving += run.size();
  });
  if (leaving > holes_.capacity()) holes_.reserve(leaving + leaving / 2);
  holes_.resize(leaving);
  Row* hole = holes_.data();
  unsigned wraps = 0;
  for (const Finding finding : findings) {
    wraps |= finding.wraps;
    if (finding.target != own_rank) *hole++ = finding.row;
  }
  any_wraps_ = wraps != 0;
}

std::size_t Manifest::bytes(const Refill& refill) const {
  return sizeof(Row) * (holes_.size() + refill.arrivals + 2 * refill.moves);
}

void Manifest::make_room(const Device& device, const Refill& refill) {
  const std::size_t needed = bytes(refill);
  on_host_.make_room(device, device.staging_memory(), needed, needed / 2);
  if (!device.is_host()) on_device_.make_room(device, device.memory(), needed, needed / 2);
  cursors_.resize(outgoing_.size());
}

Manifest::Lists Manifest::write(const Device& device, const Refill& refill) {
  const auto lists_in = [&](const Buffer& buffer) {
    Row* const first = buffer.as<Row>();
    Row* const fill_to = first + holes_.size() + refill.arrivals;
    return Lists{first, first + removed_, first + holes_.size(), fill_to, fill_to + refill.moves};
  };
  const Lists lists = lists_in(on_host_);
  refill.place_arrivals(lists.arrivals);
  refill.place_fillers(lists.fill_to, lists.fill_from);

  // A stable counting sort.
  Row* next = lists.sent;
  for (std::size_t i = 0; i < outgoing_.size(); ++i)
    cursors_[i] = std::exchange(next, next + outgoing_[i].count);
  Row* removed = lists.removed;
  for_each_run(findings_, [&](int target, std::span<const Finding> run) {
    if (target == own_rank_) return;
    Row*& cursor = target < 0 ? removed : cursors_[peer_index(target)];
    cursor = copy_rows(run, cursor);
  });

  if (device.is_host() || bytes(refill) == 0) return lists;
  device.upload(on_device_.data(), on_host_.data(), bytes(refill));
  return lists_in(on_device_);
}

}  // namespace haloark::detail
