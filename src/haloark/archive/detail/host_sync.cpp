#include "haloark/archive/detail/host_sync.hpp"

#include <algorithm>
#include <array>
#include <type_traits>

#include "haloark/archive/detail/combine.hpp"

namespace haloark::detail {
namespace {

/// Counts along a copy's axes, and then through the scalars of a run.
using Step = Index<max_rank + 1>;
using Steps = Box<max_rank + 1>;

Steps steps_of(const StridedCopy& copy, const Share& share) {
  Steps steps;
  std::ranges::copy(copy.extents, steps.hi.begin());
  steps.hi[max_rank] = steps_along(copy, run_axis);
  const int axis = share.axis == run_axis ? max_rank : share.axis;
  steps.lo[axis] = share.first;
  steps.hi[axis] = share.first + share.count;
  return steps;
}

/// Visits the first step of each line along axis 0.
template <class Visit>
void for_each_line_of(const Steps& steps, const Visit& visit) {
  Step at = steps.lo;
  for (at[3] = steps.lo[3]; at[3] < steps.hi[3]; ++at[3]) {
    for (at[2] = steps.lo[2]; at[2] < steps.hi[2]; ++at[2]) {
      for (at[1] = steps.lo[1]; at[1] < steps.hi[1]; ++at[1]) visit(at);
    }
  }
}

/// A holder's source is its own field, which may be written.
template <class Scalar>
Scalar* scalar_at(const StridedCopy& term, const Step& at) {
  std::int64_t offset = at[max_rank] * std::int64_t{sizeof(Scalar)};
  for (int axis = 0; axis < max_rank; ++axis) offset += at[axis] * term.from_strides[axis];
  return reinterpret_cast<Scalar*>(const_cast<std::byte*>(term.from + offset));
}

template <class Scalar>
struct Holding {
  const StridedCopy& term;
  Scalar* value;

  Scalar signed_as_term(Scalar number) const { return term.negated ? negative(number) : number; }
};

/// `holding(i)` gives each of the point's terms.
template <class Rule, class HoldingOf>
void sync_scalar(std::int64_t count, bool takes_mean, const HoldingOf& holding) {
  using Scalar = typename Rule::Scalar;
  Scalar result{};
  for (std::int64_t i = 0; i < count; ++i) {
    const Holding<Scalar> one = holding(i);
    const Scalar value = one.signed_as_term(*one.value);
    result = i == 0 ? value : Rule::of(result, value);
  }
  if constexpr (std::is_floating_point_v<Scalar>) {
    if (takes_mean) result /= static_cast<Scalar>(count);
  }
  for (std::int64_t i = 0; i < count; ++i) {
    const Holding<Scalar> one = holding(i);
    if (one.term.is_holder) *one.value = one.signed_as_term(result);
  }
}

template <class Rule>
void sync_box(std::span<const StridedCopy> terms, const Steps& steps) {
  using Scalar = typename Rule::Scalar;
  for_each_line_of(steps, [&](Step at) {
    for (; at[0] < steps.hi[0]; ++at[0]) {
      for (at[max_rank] = steps.lo[max_rank]; at[max_rank] < steps.hi[max_rank]; ++at[max_rank]) {
        sync_scalar<Rule>(std::ssize(terms), terms[0].combine == Combine::mean,
                          [&](std::int64_t i) {
                            return Holding<Scalar>{terms[i], scalar_at<Scalar>(terms[i], at)};
                          });
      }
    }
  });
}

template <class Scalar, std::size_t count>
void add_run(const std::array<Scalar*, count>& runs, std::int64_t length,
             const std::array<bool, count>& holds, Scalar scale) {
  HALOARK_INDEPENDENT
  for (std::int64_t scalar = 0; scalar < length; ++scalar) {
    Scalar sum = runs[0][scalar];
    for (std::size_t i = 1; i < count; ++i) sum += runs[i][scalar];
    for (std::size_t i = 0; i < count; ++i) {
      if (holds[i]) runs[i][scalar] = sum * scale;
    }
  }
}

/// As `sync_box`, for a sum or a mean on a face, an edge or a corner of a plain grid. `count` is a
/// power of two, so a product gives the bits of a division. Bit i of `holders` is term i's
/// `is_holder`, unless all are 0.
template <class Scalar, int count, unsigned holders, bool single_scalars>
[[gnu::flatten, gnu::noinline]] void add_box(std::span<const StridedCopy> terms,
                                             const Steps steps) {
  constexpr std::int64_t bytes = sizeof(Scalar);
  const Scalar scale = terms[0].combine == Combine::mean ? Scalar{1} / count : 1;
  const std::int64_t run = single_scalars ? 1 : steps.extent(max_rank);
  std::array<bool, count> holds{};
  std::array<std::int64_t, count> strides{};
  std::array<std::int64_t, count> ahead{};
  for (int i = 0; i < count; ++i) {
    holds[i] = holders != 0 ? (holders >> i & 1U) != 0 : terms[i].is_holder;
    strides[i] = terms[i].from_strides[0] / bytes;
    ahead[i] = (single_scalars ? 4 : 1) * terms[i].from_strides[1] / bytes;
  }
  for_each_line_of(steps, [&](const Step& at) {
    std::array<Scalar*, count> runs{};
    for (int i = 0; i < count; ++i) runs[i] = scalar_at<Scalar>(terms[i], at);
    for (std::int64_t k = steps.lo[0]; k < steps.hi[0]; ++k) {
      // A face's lines are too short for a processor to learn their strides.
      for (int i = 0; i < count && count == 2; ++i) __builtin_prefetch(runs[i] + ahead[i]);
      add_run(runs, run, holds, scale);
      for (int i = 0; i < count; ++i) runs[i] += strides[i];
    }
  });
}

template <class Scalar, int count, unsigned holders>
void add_box(std::span<const StridedCopy> terms, const Steps& steps) {
  steps.extent(max_rank) == 1 ? add_box<Scalar, count, holders, true>(terms, steps)
                              : add_box<Scalar, count, holders, false>(terms, steps);
}

template <class Scalar, int count>
void add_box(std::span<const StridedCopy> terms, const Steps& steps) {
  if (std::ranges::all_of(terms, &StridedCopy::is_holder))
    return add_box<Scalar, count, (1U << count) - 1>(terms, steps);
  if constexpr (count == 2) {
    terms[0].is_holder ? add_box<Scalar, 2, 1>(terms, steps) : add_box<Scalar, 2, 2>(terms, steps);
  } else {
    add_box<Scalar, count, 0>(terms, steps);
  }
}

template <class Rule>
void sync_any_box(std::span<const StridedCopy> terms, const Steps& steps) {
  using Scalar = typename Rule::Scalar;
  if constexpr (std::is_floating_point_v<Scalar> && std::is_same_v<Rule, Add<Scalar>>) {
    switch (std::ranges::any_of(terms, &StridedCopy::negated) ? 0 : terms.size()) {
      case 2: return add_box<Scalar, 2>(terms, steps);
      case 4: return add_box<Scalar, 4>(terms, steps);
      case 8: return add_box<Scalar, 8>(terms, steps);
      default: break;
    }
  }
  sync_box<Rule>(terms, steps);
}

template <class Rule>
void sync_rows(std::span<const StridedCopy> terms, const Share& entries) {
  using Scalar = typename Rule::Scalar;
  const StridedCopy& copy = terms.front();
  const IndexList rows{copy.to_list, copy.list_stride, copy.extents[0], copy.wide_lists};
  const IndexList sources{copy.from_list, copy.list_stride, copy.extents[0], copy.wide_lists};
  const Steps steps = steps_of(copy, {0, 0, 1});
  const auto holding = [&](std::int64_t entry, Step at) {
    at[0] = static_cast<std::int64_t>(sources[entry]);
    const StridedCopy& term = terms[term_with(at[0], terms, 0, terms.size() - 1)];
    const std::int64_t gaps = term.from_lanes.gaps_before(at[0]) / std::int64_t{sizeof(Scalar)};
    return Holding<Scalar>{term, scalar_at<Scalar>(term, at) + gaps};
  };
  const std::int64_t last = entries.first + entries.count;
  for (std::int64_t first = entries.first, end = first; first < last; first = end) {
    while (end < last && rows[end] == rows[first]) ++end;
    for_each_line_of(steps, [&](Step at) {
      for (; at[max_rank] < steps.hi[max_rank]; ++at[max_rank]) {
        sync_scalar<Rule>(end - first, copy.combine == Combine::mean,
                          [&](std::int64_t i) { return holding(first + i, at); });
      }
    });
  }
}

}  // namespace

void sync_on_host(std::span<const StridedCopy> terms, int share, int shares) {
  const StridedCopy& copy = terms.front();
  with_rule(copy, [&]<class Rule>(Rule /*rule*/) {
    if (copy.has_list()) return sync_rows<Rule>(terms, share_of_entries(copy, share, shares));
    const Share own = shares == 1 ? Share{0, 0, copy.extents[0]} : share_of(copy, share, shares);
    sync_any_box<Rule>(terms, steps_of(copy, own));
  });
}

}  // namespace haloark::detail
