#include "haloark/particles/detail/particle_lists.hpp"

#include <algorithm>
#include <array>
#include <limits>

#include "haloark/core/detail/fail.hpp"
#include "haloark/particles/detail/coordinates.hpp"
#include "haloark/particles/detail/host_search.hpp"
#include "haloark/particles/detail/search_kernels.hpp"

namespace haloark::detail {
namespace {

constexpr std::int64_t most_findings = std::numeric_limits<std::uint32_t>::max();

/// A tile has at least as many findings as counts, so that the work stays linear however many peers
/// there are.
std::int64_t device_tiles(std::int64_t capacity, std::int64_t pitch) {
  return std::clamp<std::int64_t>(capacity / std::max<std::int64_t>(pitch, 32), 1, 1 << 15);
}

}  // namespace

void ParticleLists::find(const Executor& executor, const ParticleSearch& search,
                         std::int64_t slots) {
  do {  // NOLINT(cppcoreguidelines-avoid-do-while)
    start(executor, search, slots);
    if (!executor.is_host()) executor.fence();
  } while (!finish());
}

void ParticleLists::start(const Executor& executor, const ParticleSearch& search,
                          std::int64_t slots) {
  job_.slots = slots;
  job_.links_rising_rows = search.kind == ParticleSearch::Kind::ghosts;
  shares_ = executor.shares(search.particles / least_share_particles);
  make_room(executor, search, shares_);
  needed_on_host_ = executor.is_host() ? run_on_host(executor, search, shares_) : 0;
  if (!executor.is_host()) start_on_device(executor, search);
}

bool ParticleLists::finish() {
  const std::int64_t needed = std::max(*job_.total, needed_on_host_);
  if (*job_.total > most_findings || (needed > most_findings && !job_.links_rising_rows))
    fail("a rank can list at most ", most_findings, " particles in one call, not ", needed);
  if (needed <= job_.findings.capacity) return true;
  job_.findings.capacity =
      std::min(needed + needed / 4 + std::int64_t{16} * shares_, std::max(needed, most_findings));
  return false;
}

void ParticleLists::make_room(const Executor& executor, const ParticleSearch& search, int shares) {
  // A capacity that cannot be had must not spoil later calls.
  const std::int64_t capacity = std::exchange(job_.findings.capacity, 0);
  const Memory& memory = executor.memory();
  lists_.make_room(executor, memory, (search.keeps_notes ? 6 : 5) * capacity * sizeof(Row));
  if (search.kind == ParticleSearch::Kind::owners)
    positions_.make_room(executor, memory, capacity * 3 * search.positions.scalar_bytes);
  // Each tile's counts start on a cache line of their own.
  job_.pitch = static_cast<std::int64_t>(round_up(job_.slots + 1, executor.is_host() ? 32 : 8));
  job_.tiles = executor.is_host() ? shares : device_tiles(capacity, job_.pitch);
  counts_.make_room(executor, memory, job_.tiles * job_.pitch * sizeof(std::uint32_t));
  report_.make_room(executor, executor.staging_memory(), (job_.pitch + 2) * sizeof(std::int64_t));

  const auto list = [&](int number) { return lists_.as<Row>() + number * capacity; };
  job_.findings = {list(0), list(1), positions_.data(), search.keeps_notes ? list(5) : nullptr,
                   capacity};
  job_.bucket_rows = list(2);
  job_.rising_rows = list(3);
  job_.links = list(4);
  job_.counts = counts_.as<std::uint32_t>();
  job_.total = report_.as<std::int64_t>();
  job_.starts = job_.total + 1;
}

// Each share lists into its own part of the capacity.
std::int64_t ParticleLists::run_on_host(const Executor& executor, const ParticleSearch& search,
                                        int shares) const {
  const std::int64_t room = job_.findings.capacity / shares;
  // NOLINTNEXTLINE(*-member-init): each share sets the next
  std::array<std::int64_t, max_host_shares + 1> before;
  executor.for_each_share(Label::search, shares, [&](int share) {
    Findings own = job_.findings;
    own.count = share * room;
    own.capacity = own.count + room;
    search_on_host(search, share_start(search.particles, shares, share),
                   share_start(search.particles, shares, share + 1), own);
    before[share + 1] = own.count - share * room;
    if (own.count <= own.capacity) job_.count({share, share * room, before[share + 1]});
  });
  const std::int64_t longest = *std::max_element(&before[1], &before[1] + shares);
  before[0] = 0;
  for (int share = 0; share < shares; ++share) before[share + 1] += before[share];
  *job_.total = before[shares];
  if (longest > room) return longest * shares;

  PlaceBuckets all{job_};
  all.width = all.items;
  std::int64_t placed = 0;
  all(0, placed, true);
  if (longest == 0) return 0;
  executor.for_each_share(Label::bucket, shares, [&](int share) {
    const Bucketing job = job_;  // a copy that no store can alias
    job.fill({share, share * room, before[share + 1] - before[share], before[share]},
             // A processor follows only a few buckets by itself.
             [](const Row* entry) { __builtin_prefetch(entry + 32, 1); });
  });
  return longest * shares;
}

void ParticleLists::start_on_device(const Executor& executor, ParticleSearch search) {
  if (search.particles == 0) {
    *job_.total = 0;
    std::fill_n(job_.starts, job_.slots + 2, 0);
  } else {
    const std::size_t marks = round_up(search.particles, marks_per_word);
    marks_.make_room(executor, executor.memory(), sizeof *search.found + marks, marks / 4);
    job_.found = search.found = marks_.as<std::int64_t>();
    search.marks = marks_.as<std::uint8_t>() + sizeof *search.found;
    search.findings = job_.findings;
    executor.launch(search);
    executor.launch(job_);
  }
}

void ParticleLists::refuse(const Executor& executor, std::int64_t slot, const char* things,
                           const ViewHandle& view, const char* fault,
                           const Positions* positions) const {
  const IndexList bad = rows(slot, slot + 1);
  if (bad.count == 0) return;
  executor.download(report_.data(), bad.entries, sizeof(Row));
  executor.fence();
  const Row first = *report_.as<Row>();
  fail(bad.count, ' ', things, bad.count == 1 ? " in " : "s in ", view.name(),
       bad.count == 1 ? " is " : " are ", fault, ", the first at index ", first,
       positions != nullptr ? ' ' + coordinates_text(executor, *positions, first) : "");
}

}  // namespace haloark::detail
