#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "haloark/archive/detail/selection.hpp"
#include "haloark/core/detail/strided_array.hpp"

namespace haloark::detail {

/// All but `assign` go scalar by scalar. So `replace` can change signs, and is otherwise the same.
enum class Combine : std::uint8_t { assign, replace, add, minimum, maximum, mean };

/// The unit of all data movement: runs of contiguous bytes, laid out along up to four axes.
/// Axis 0 is the innermost, and the one that index lists apply to.
///
/// The terms of a sum are adjacent copies with one target and one shape. One thread adds all the
/// terms of a word, in order. The terms of a listed sum share two lists too. The first has the
/// target's rows, each as often as it takes a value, and equal ones together. The second numbers
/// the rows of all the terms' sources in turn, and each term has those below its `row_limit`.
///
/// A sum that `syncs` does not touch `to`, by which its terms are only kept together. It starts
/// from its first term, and writes the result over each term that `is_holder`. Strides may be
/// negative.
struct StridedCopy {
  static constexpr std::uint64_t no_limit = ~std::uint64_t{0};

  std::byte* to = nullptr;
  const std::byte* from = nullptr;
  std::int64_t run_bytes = 0;
  std::int64_t extents[max_rank] = {1, 1, 1, 1};
  std::int64_t to_strides[max_rank] = {};
  std::int64_t from_strides[max_rank] = {};
  // A side that has a list takes its row k from that list's entry k. Two lists have one format.
  const std::byte* to_list = nullptr;
  const std::byte* from_list = nullptr;
  std::int64_t list_stride = 0;
  std::uint64_t row_limit = no_limit;  // the entries of a user's list must be below it
  std::int64_t earlier_entries = 0;    // that the lists have before this copy's own
  std::int64_t later_entries = 0;
  Lanes to_lanes{};  // with a gap in either, axis 0 counts rows
  Lanes from_lanes{};
  std::int32_t earlier_terms = 0;
  std::uint8_t axes = 0;        // those beyond have extent 1
  std::uint8_t word_bytes = 1;  // divides every address, stride and run; a scalar when combining
  Combine combine = Combine::assign;
  Number number = Number::opaque;
  bool negated = false;  // the source's scalars count with the other sign
  bool syncs = false;
  bool is_holder = false;
  bool wide_lists = true;
  bool has_few_rows = false;  // every right entry is known to fit 32 bits

  bool has_list() const { return to_list != nullptr || from_list != nullptr; }

  bool has_slice() const { return (to_lanes.gap | from_lanes.gap) != 0; }

  std::int64_t runs() const { return extents[0] * extents[1] * extents[2] * extents[3]; }
  std::int64_t bytes() const { return runs() * run_bytes; }
};

/// Stands for the words of a run, in `narrowed`.
inline constexpr int run_axis = -1;

inline std::int64_t steps_along(const StridedCopy& copy, int axis) {
  return axis == run_axis ? copy.run_bytes / copy.word_bytes : copy.extents[axis];
}

/// Keeps `count` steps along one axis, from `first` on.
StridedCopy narrowed(StridedCopy copy, int axis, std::int64_t first, std::int64_t count);

/// Some steps along one axis.
struct Share {
  int axis = run_axis;
  std::int64_t first = 0;
  std::int64_t count = 0;
};

/// A thread's part of a copy: of the outermost axis that has enough steps for all, or else of the
/// runs.
Share share_of(const StridedCopy& copy, int share, int shares);

/// A thread's part of the entries of a listed sum. It has all those of a row, or none.
Share share_of_entries(const StridedCopy& copy, int share, int shares);

/// The first copy, and the further terms of its sum if it has any.
inline std::span<const StridedCopy> first_terms(std::span<const StridedCopy> copies) {
  std::size_t count = 1;
  while (count < copies.size() && copies[count].earlier_terms > 0) ++count;
  return copies.first(count);
}

/// A way through arrays of one shape: cheapest axis first, merging those that continue each other.
class Traversal {
 public:
  /// With `listed`, axis 0 is left to the index lists. It stays apart in a slice too.
  Traversal(const StridedArray& to, const StridedArray& from, bool listed);

  /// Makes it suit one more array, so that copies from several sources get the same shape.
  void admit(const StridedArray& array);
  /// Whether a copy has enough axes, as it does for arrays of up to `max_rank`.
  bool fits() const;

  StridedCopy copy(const StridedArray& to, const StridedArray& from, Combine combine,
                   const IndexList* to_list = nullptr, const IndexList* from_list = nullptr) const;

 private:
  bool by_rows_;
  int count_ = 0;
  std::array<int, max_view_rank> axes_{};
  std::array<bool, max_view_rank> breaks_{};  // whether the axis fails to continue the one before
};

/// Assigns one array to another of the same shape. With lists, both have a row for each entry.
inline StridedCopy strided_copy(const StridedArray& to, const StridedArray& from,
                                const IndexList* to_list = nullptr,
                                const IndexList* from_list = nullptr) {
  return Traversal(to, from, to_list != nullptr || from_list != nullptr)
      .copy(to, from, Combine::assign, to_list, from_list);
}

/// Where to cut an array that has too many axes for one copy. No list applies to it.
int shortest_axis(const StridedArray& array);

/// Visits the copies that assign one array to another, however many axes they have.
template <class Visit>
// NOLINTNEXTLINE(misc-no-recursion): once for each axis too many
void for_each_copy(const StridedArray& to, const StridedArray& from, const Visit& visit) {
  if (const Traversal traversal(to, from, false); traversal.fits())
    return visit(traversal.copy(to, from, Combine::assign));
  const int axis = shortest_axis(to);
  for (std::int64_t index = 0; index < to.extents[axis]; ++index) {
    std::array slabs{to, from};
    for (StridedArray& slab : slabs) slab.narrow(axis, index, 1);
    for_each_copy(slabs[0], slabs[1], visit);
  }
}

/// Joins two copies into one, if they take short runs from the same rows, like the two faces across
/// the fastest axis. A host then visits each cache line once.
std::optional<StridedCopy> interleaved(const StridedCopy& a, const StridedCopy& b);

inline StridedCopy byte_copy(std::byte* to, const std::byte* from, std::int64_t bytes) {
  const auto bits = reinterpret_cast<std::uintptr_t>(to) | reinterpret_cast<std::uintptr_t>(from) |
                    static_cast<std::uint64_t>(bytes);
  return {.to = to,
          .from = from,
          .run_bytes = bytes,
          .word_bytes = static_cast<std::uint8_t>(word_dividing(bits))};
}

}  // namespace haloark::detail
