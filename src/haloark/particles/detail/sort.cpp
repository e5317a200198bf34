#include "haloark/particles/sort.hpp"

#include <algorithm>
#include <bit>

#include "haloark/archive/detail/view_growth.hpp"
#include "haloark/core/detail/fail.hpp"
#include "haloark/particles/detail/ghosted_species.hpp"
#include "haloark/particles/detail/host_search.hpp"
#include "haloark/particles/detail/particle_views.hpp"
#include "haloark/particles/detail/permutation.hpp"
#include "haloark/particles/detail/sort_keys.hpp"

namespace haloark {
namespace detail {
namespace {

/// Orders rows by their keys, one digit at a time from the lowest.
class RadixSort {
 public:
  // A host takes as many bits at once as leave its counts no longer than the keys. A device's
  // threads have short tiles, and so few digits.
  RadixSort(const Executor& executor, std::int64_t particles, std::int64_t bins)
      : executor_(executor), job_{.particles = particles} {
    constexpr int device_bits = 5;
    job_.tiles = executor.is_host()
                     ? executor.shares(particles / least_share_particles)
                     : std::max<std::int64_t>(divide_up(particles, 1 << device_bits), 1);
    job_.tile_length = divide_up(particles, job_.tiles);
    const auto width = [](std::int64_t number) {
      return static_cast<int>(std::bit_width(static_cast<std::uint64_t>(number)));
    };
    const int bits = std::max(width(std::max<std::int64_t>(bins - 1, 0)), 1);
    passes_ = divide_up(
        bits, executor.is_host() ? std::clamp(width(job_.tile_length) - 1, 8, 20) : device_bits);
    digit_bits_ = divide_up(bits, passes_);
    job_.digits = 1U << digit_bits_;
    job_.tile_step = executor.is_host() ? job_.digits : 1;
    job_.digit_step = executor.is_host() ? 1 : job_.tiles;
  }

  /// The keys come first in that.
  std::size_t scratch_bytes() const {
    return (3 * job_.particles + job_.tiles * job_.digits) * sizeof(Row);
  }

  /// Gives the sorted keys, if they are wanted.
  const std::uint32_t* run(std::uint32_t* scratch, Row* rows, bool keeps_keys) {
    const std::int64_t count = job_.particles;
    job_.counts = scratch + 3 * count;
    for (std::int64_t pass = 0; pass < passes_; ++pass) {
      job_.keys = scratch + pass % 2 * count;
      job_.sorted_keys =
          keeps_keys || pass + 1 < passes_ ? scratch + (pass + 1) % 2 * count : nullptr;
      job_.rows = job_.sorted_rows;
      job_.sorted_rows = (passes_ - pass) % 2 == 1 ? rows : scratch + 2 * count;
      job_.shift = pass * digit_bits_;
      executor_.is_host() ? run_on_host() : executor_.launch(job_);
    }
    return job_.sorted_keys;
  }

 private:
  void run_on_host() const {
    const auto shares = static_cast<int>(job_.tiles);
    // Each takes a copy that no store can alias.
    executor_.for_each_share(Label::sort, shares, [&](int share) { RadixPass(job_).count(share); });
    const RadixPass job = job_;
    for (std::uint32_t digit = 0, place = 0; digit < job.digits; ++digit) {
      for (int share = 0; share < shares; ++share)
        place += std::exchange(job.counter(share, digit), place);
    }
    executor_.for_each_share(Label::sort, shares, [&](int share) { RadixPass(job_).fill(share); });
  }

  const Executor& executor_;
  RadixPass job_;
  std::int64_t passes_ = 1;
  std::int64_t digit_bits_ = 1;
};

/// The Views of the bins' starts and counts.
class BinViews {
 public:
  /// Throws if they cannot take the bins.
  BinViews(const Executor& executor, const SortOrder& order, const SortOptions& options,
           std::span<const Attribute> attributes, std::int64_t particles, std::int64_t bins)
      : executor_(executor), options_(options), job_{.particles = particles, .bins = bins} {
    std::vector<const ViewHandle*> others;
    for (const Attribute& attribute : attributes) others.push_back(&attribute.view());
    if (order.keys) others.push_back(&order.keys->view());
    for (const std::optional<Attribute>* const attribute : {&options.starts, &options.counts}) {
      if (!*attribute) continue;
      check((*attribute)->view(), others);
      others.push_back(&(*attribute)->view());
    }
  }

  bool are_wanted() const { return options_.starts || options_.counts; }

  void make_room() {
    job_.starts = column_of(options_.starts);
    job_.counts = column_of(options_.counts);
  }

  void list(const std::uint32_t* sorted_keys) {
    job_.keys = sorted_keys;
    if (!executor_.is_host()) return executor_.launch(job_);
    const int shares = executor_.shares(job_.bins / least_share_particles);
    executor_.for_each_share(Label::sort, shares, [&](int share) {
      ListBins(job_).list(share_start(job_.bins, shares, share),
                          share_start(job_.bins, shares, share + 1));
    });
  }

 private:
  void check(const ViewHandle& view, std::span<const ViewHandle* const> others) const {
    const StridedArray array = view.describe();
    view.check_access(executor_, array, true);
    const ElementType& type = array.element;
    const bool is_integer =
        type.number == Number::signed_integer || type.number == Number::unsigned_integer;
    if (array.rank != 1 || !is_integer || type.components != 1 || type.scalar_bytes < 4)
      fail("the bins' starts and counts need Views of rank 1 with 32- or 64-bit integers, which ",
           view.name(), " is not");
    if (type == element_type<std::int32_t>() && job_.particles > INT32_MAX)
      fail("the integers of ", view.name(), " are too small to count ", job_.particles,
           " particles");
    view.check_room(array, job_.bins);
    for (const ViewHandle* const other : others) {
      const bool is_same = view.variable() != nullptr && view.variable() == other->variable();
      if (is_same || overlap(array, other->describe()))
        fail(view.name(), " cannot take the bins: it overlaps ", other->name());
    }
  }

  RoleColumn column_of(const std::optional<Attribute>& attribute) const {
    if (!attribute) return {};
    if (attribute->view().describe().extents[0] < job_.bins)
      grow(executor_, attribute->view(), {.rows = job_.bins});
    const StridedArray array = attribute->view().describe();
    return {.column = {array.data, array.strides[0], array.lanes},
            .bytes = array.element.scalar_bytes};
  }

  const Executor& executor_;
  const SortOptions& options_;
  ListBins job_;
};

}  // namespace
}  // namespace detail

std::size_t sort(const Execution& exec, const SortOrder& order, std::size_t count,
                 const Attributes& views, const SortOptions& options) {
  using namespace detail;
  const Executor& executor = exec.executor();
  if (!executor.runtime_alive()) fail("Kokkos has been finalized");
  const Region region(executor, Label::sort);
  const auto particles = static_cast<std::int64_t>(count);
  check_particles(executor, count, views.list(), true);
  std::vector<Attribute> attributes;
  list_distinct(views.list(), attributes);
  Spans spans;
  const std::size_t first_shared = check_rows_apart(attributes, particles, spans);

  KeyMaker keys(executor, order, particles, views.list(), options.first_axis_fastest);
  BinViews bins(executor, order, options, attributes, particles, keys.bins());
  RadixSort radix(executor, particles, keys.bins());
  Permutation permutation(executor, attributes, particles, first_shared, options.view_by_view);
  // The keys are done with before the Views need the scratch.
  const Buffer scratch(executor, executor.memory(),
                       std::max(radix.scratch_bytes(), permutation.scratch_bytes()));
  const Buffer rows(executor, executor.memory(), count * sizeof(Row));
  permutation.prepare(rows.as<Row>(), scratch.data());
  keys.make(scratch.as<std::uint32_t>());
  bins.make_room();

  for (const Attribute& attribute : attributes) GhostedSpecies::reorder(attribute.view(), "sorted");
  const auto failure = failure_of([&] {
    const std::uint32_t* const sorted_keys =
        radix.run(scratch.as<std::uint32_t>(), rows.as<Row>(), bins.are_wanted());
    if (bins.are_wanted()) bins.list(sorted_keys);
    permutation.run();
  });
  executor.fence();  // the scratch is about to be freed
  if (failure) fail(*failure);
  return keys.bins();
}

}  // namespace haloark
