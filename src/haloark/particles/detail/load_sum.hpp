#pragma once

#include <cstddef>
#include <cstdint>

#include "haloark/archive/detail/combine.hpp"
#include "haloark/device/detail/atomics.hpp"
#include "haloark/particles/detail/owners.hpp"
#include "haloark/plan/detail/bisection.hpp"

// Sums a rank's load over the planes of a bisection's subdomains. The sums are integers, so the
// order of adding cannot change them.
namespace haloark::detail {

/// One block of a field of weights.
struct WeightPatch {
  Box3 box;
  const std::byte* data = nullptr;  // at the box's lower corner
  Index3 strides{};
  /// The number of its first cell, through all patches and last axis fastest.
  std::int64_t first = 0;

  HALOARK_INLINE Index3 offset_of(std::int64_t number) const {
    const std::int64_t line = (number - first) / box.extent(2);
    return {line / box.extent(1), line % box.extent(1), number - first - line * box.extent(2)};
  }
};

struct LoadSum {
  enum class Kind : std::uint8_t { particles, weights, survey };
  /// A survey of the weights has these counters in place of planes.
  enum Survey : std::uint8_t { largest_bits, inverted_first_bad, bits_at_wanted, survey_counters };

  Kind kind = Kind::particles;
  std::int64_t items = 0;  // particles or cells

  Positions positions{};
  const SearchAxis* axes = nullptr;

  const WeightPatch* patches = nullptr;
  int patch_count = 0;
  Number number = Number::floating;
  int scalar_bytes = 8;
  /// A weight is multiplied by it twice, since the scale itself may overflow.
  double root_of_scale = 1;
  std::int64_t wanted = -1;

  const BisectionNode* tree = nullptr;
  std::int64_t counters = 0;
  std::int64_t replicas = 1;  // of the counters, so that fewer threads meet at each
  std::uint64_t* replicated = nullptr;
  std::uint64_t* sums = nullptr;  // pinned
};

/// A load calls `add(counter, amount)` for one of its items.
template <class Scalar>
struct ParticleLoad {
  static constexpr std::int64_t no_cell = -1;

  HALOARK_INLINE static std::int64_t cell_of(const DomainAxis& domain, Coordinate<Scalar> x) {
    bool flipped = false;
    if (!domain.contains(x) && domain.fold(x, flipped) != Fate::folded) return no_cell;
    return domain.cell_of(x);
  }

  template <class Add>
  HALOARK_INLINE static void add_cell(const LoadSum& job, const Index3& cell, const Add& add) {
    if ((cell[0] | cell[1] | cell[2]) >= 0) add_to_planes(job.tree, cell, std::uint64_t{1}, add);
  }

  template <class Add>
  HALOARK_INLINE static void add_item(const LoadSum& job, std::int64_t i, const Add& add) {
    Index3 cell{};
    HALOARK_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      if (axis < job.positions.dimensions)
        cell[axis] = cell_of(job.axes[axis].domain, job.positions.coordinate<Scalar>(i, axis));
    }
    add_cell(job, cell, add);
  }
};

struct CellLoad {
  struct ReadNumber {
    const std::byte* from;
    double* to;

    template <class Rule>
    HALOARK_INLINE void operator()(Rule /*rule*/) const {
      *to = static_cast<double>(*reinterpret_cast<const typename Rule::Scalar*>(from));
    }
  };

  template <class Add>
  HALOARK_INLINE static void add_item(const LoadSum& job, std::int64_t i, const Add& add) {
    const WeightPatch* patch = job.patches;
    for (int span = job.patch_count; span > 1; span -= span / 2)
      patch += patch[span / 2].first <= i ? span / 2 : 0;
    const Index3 offset = patch->offset_of(i);
    double weight = 0;
    with_any<Maximum>(job.number, job.scalar_bytes,
                      ReadNumber{patch->data + dot(offset, patch->strides), &weight});
    if (job.kind == LoadSum::Kind::survey) return survey(job, i, weight);
    const auto amount = static_cast<std::uint64_t>(weight * job.root_of_scale * job.root_of_scale);
    if (amount > 0) add_to_planes(job.tree, patch->box.lo + offset, amount, add);
  }

  /// The bits of positive doubles rise with them.
  HALOARK_INLINE static void survey(const LoadSum& job, std::int64_t i, double weight) {
    if (i == job.wanted) job.replicated[LoadSum::bits_at_wanted] = bits_of(weight);
    if (!is_finite(weight) || weight < 0) {
      atomic_max(job.replicated[LoadSum::inverted_first_bad], ~static_cast<std::uint64_t>(i));
    } else if (weight > 0) {
      atomic_max(job.replicated[LoadSum::largest_bits], bits_of(weight));
    }
  }
};

template <class Visit>
void with_load(const LoadSum& job, const Visit& visit) {
  if (job.kind != LoadSum::Kind::particles) return visit(CellLoad());
  with_scalar(job.positions, [&](auto scalar) { visit(ParticleLoad<decltype(scalar)>()); });
}

struct ClearCounters {
  LoadSum job;
  std::int64_t first = 0;

  HALOARK_INLINE void operator()(std::int64_t i) const { job.replicated[first + i] = 0; }
};

template <class Load>
struct AddLoad {
  struct AddAtomically {
    std::uint64_t* counters;
    HALOARK_INLINE void operator()(std::int64_t counter, std::uint64_t amount) const {
      atomic_add(counters[counter], amount);
    }
  };

  LoadSum job;
  std::int64_t first = 0;

  /// The number of replicas is a power of two.
  HALOARK_INLINE void operator()(std::int64_t i) const {
    Load::add_item(job, first + i,
                   AddAtomically{job.replicated + (i & (job.replicas - 1)) * job.counters});
  }
};

struct SumReplicas {
  LoadSum job;
  std::int64_t first = 0;

  HALOARK_INLINE void operator()(std::int64_t i) const {
    std::uint64_t sum = 0;
    for (std::int64_t k = 0; k < job.replicas; ++k)
      sum += job.replicated[k * job.counters + first + i];
    job.sums[first + i] = sum;
  }
};

}  // namespace haloark::detail
