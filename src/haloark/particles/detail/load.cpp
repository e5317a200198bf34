#include "haloark/particles/detail/load.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "haloark/core/detail/fail.hpp"
#include "haloark/particles/detail/coordinates.hpp"
#include "haloark/particles/detail/host_search.hpp"
#include "haloark/particles/detail/particle_views.hpp"

namespace haloark::detail {
namespace {

template <class Add>
void add_items(CellLoad /*load*/, const LoadSum& job, std::int64_t first, std::int64_t end,
               const Add& add) {
  for (std::int64_t i = first; i < end; ++i) CellLoad::add_item(job, i, add);
}

/// Takes a batch of particles along one axis at a time, whose numbers then stay in registers.
template <class Scalar, class Add>
void add_items(ParticleLoad<Scalar> /*load*/, const LoadSum& job, std::int64_t first,
               std::int64_t end, const Add& add) {
  constexpr std::int64_t batch = 64;
  std::array<Index3, batch> cells{};
  for (; first < end; first += batch) {
    const std::int64_t count = std::min(batch, end - first);
    for (int axis = 0; axis < job.positions.dimensions; ++axis) {
      const DomainAxis domain = job.axes[axis].domain;
      for (std::int64_t k = 0; k < count; ++k)
        cells[k][axis] = ParticleLoad<Scalar>::cell_of(
            domain, job.positions.coordinate<Scalar>(first + k, axis));
    }
    for (std::int64_t k = 0; k < count; ++k) {
      prefetch_ahead(job.positions, first + k);
      ParticleLoad<Scalar>::add_cell(job, cells[k], add);
    }
  }
}

/// Each share adds into a replica of its own.
template <class Kind>
[[gnu::flatten]] void add_share(const LoadSum& shared_job, int share) {
  const LoadSum job = shared_job;  // a copy that no store can alias
  add_items(Kind(), job, share_start(job.items, job.replicas, share),
            share_start(job.items, job.replicas, share + 1),
            [own = job.replicated + share * job.counters](
                std::int64_t counter, std::uint64_t amount) { own[counter] += amount; });
}

void sum_on_host(const Executor& executor, const LoadSum& job) {
  std::fill_n(job.replicated, job.counters * job.replicas, 0);
  executor.for_each_share(Label::weigh, static_cast<int>(job.replicas), [&](int share) {
    with_load(job, [&]<class Kind>(Kind /*load*/) { add_share<Kind>(job, share); });
  });
  const SumReplicas sum{job};
  for (std::int64_t i = 0; i < job.counters; ++i) sum(i);
}

}  // namespace

Load::Load(const Executor& executor, const Geometry& geometry, const Species& species)
    : executor_(executor),
      job_{.items = static_cast<std::int64_t>(species.count)},
      cost_(species.cost) {
  if (!std::isfinite(cost_) || cost_ < 0)
    fail("the cost of a species is ", cost_, "; it must be finite and not negative");
  check_particles(executor, species.count, species.views, false);
  Coordinates coordinates;
  coordinates.read(geometry.grid(), species.views);
  if (coordinates.kind() == Role::Kind::local_cell) {
    fail(species.views.front().view().name(),
         " is passed `as_local_cell`, but the new blocks will have other corners: "
         "add each block's corner, balance and migrate `as_cell`, and subtract the new one");
  }
  job_.positions = coordinates.positions();
  job_.axes = axes_.assign(executor, geometry);
}

Load::Load(const Executor& executor, const DecompositionImpl& decomposition,
           std::span<const Patch> weights, const std::string& name)
    : executor_(executor), job_{.kind = LoadSum::Kind::survey} {
  std::vector<WeightPatch> patches;
  for (std::size_t block = 0; block < weights.size(); ++block) {
    if (weights[block].empty()) continue;
    const Box3& box = decomposition.blocks()[block];
    const StridedArray array = weights[block].select(box);
    if (array.element.components * weights[block].components() != 1)
      fail("the weights in ", name, " must be one number a cell");
    if (!array.element.can_be_summed())
      fail("the weights in ", name, " must be integers, floats or doubles");
    patches.push_back(
        {box, array.data, {array.strides[0], array.strides[1], array.strides[2]}, job_.items});
    job_.items += box.size();
    job_.number = array.element.number;
    job_.scalar_bytes = array.element.scalar_bytes;
  }
  job_.patches = tables_.keep(executor, patches);
  job_.patch_count = static_cast<int>(patches.size());

  const auto survey = run(LoadSum::survey_counters);
  if (survey[LoadSum::inverted_first_bad] != 0) {
    job_.wanted = static_cast<std::int64_t>(~survey[LoadSum::inverted_first_bad]);
    const WeightPatch& patch =
        *(std::ranges::upper_bound(patches, job_.wanted, {}, &WeightPatch::first) - 1);
    const Index3 cell = patch.box.lo + patch.offset_of(job_.wanted);
    fail("the weight of ", decomposition.grid().text({cell, cell + Index3::filled(1)}), " in ",
         name, " is ",
         std::bit_cast<double>(run(LoadSum::survey_counters)[LoadSum::bits_at_wanted]),
         "; it must be finite and not negative");
  }
  // The weights become the largest integers whose sum cannot overflow. A power of two keeps whole
  // numbers exact.
  int exponent = 0;
  std::frexp(std::bit_cast<double>(survey[LoadSum::largest_bits]), &exponent);
  const int cell_bits = static_cast<int>(std::bit_width(static_cast<std::uint64_t>(job_.items)));
  job_.root_of_scale = std::ldexp(1.0, (62 - cell_bits - exponent) / 2);
  job_.kind = LoadSum::Kind::weights;
}

void Load::add_to(std::span<const BisectionNode> tree, std::span<double> planes) {
  job_.tree = tree_.assign(executor_, tree);
  for (std::size_t i = 0; const std::uint64_t sum : run(std::ssize(planes)))
    planes[i++] += static_cast<double>(sum) / job_.root_of_scale / job_.root_of_scale * cost_;
}

std::span<const std::uint64_t> Load::run(std::int64_t counters) {
  constexpr std::int64_t device_counters = 1 << 16;
  job_.counters = counters;
  job_.replicas = executor_.is_host()
                      ? executor_.shares(job_.items / std::max(counters, least_share_particles))
                      : static_cast<std::int64_t>(std::bit_floor<std::uint64_t>(
                            std::clamp<std::int64_t>(device_counters / counters, 1, 256)));
  replicated_.make_room(executor_, executor_.memory(),
                        counters * job_.replicas * sizeof(std::uint64_t));
  sums_.make_room(executor_, executor_.staging_memory(), counters * sizeof(std::uint64_t));
  job_.replicated = replicated_.as<std::uint64_t>();
  job_.sums = sums_.as<std::uint64_t>();
  executor_.is_host() ? sum_on_host(executor_, job_) : executor_.launch(job_);
  executor_.fence();
  return {job_.sums, static_cast<std::size_t>(counters)};
}

}  // namespace haloark::detail
