#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "haloark/archive/detail/selection.hpp"
#include "haloark/core/detail/strided_array.hpp"

namespace haloark::detail {

enum class Combine : std::uint8_t { assign, add, minimum, maximum };

/// The unit of all data movement: runs of contiguous bytes, laid out along up to four axes.
/// Axis 0 is the innermost, and the one that index lists apply to.
///
/// The terms of a sum are adjacent copies with one target and one shape. One thread adds all the
/// terms of a word, in order. The terms of a listed sum share two lists too. The first has the
/// target's rows, each as often as it takes a value, and equal ones together. The second numbers
/// the rows of all the terms' sources in turn, and each term has those below its `row_limit`.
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

  StridedCopy copy(const StridedArray& to, const StridedArray& from, Combine combine,
                   const IndexList* to_list = nullptr, const IndexList* from_list = nullptr) const;

 private:
  bool by_rows_;
  int count_ = 0;
  std::array<int, max_rank> axes_{};
  std::array<bool, max_rank> breaks_{};  // whether the axis fails to continue the one before
};

/// Assigns one array to another of the same shape. With lists, both have a row for each entry.
inline StridedCopy strided_copy(const StridedArray& to, const StridedArray& from,
                                const IndexList* to_list = nullptr,
                                const IndexList* from_list = nullptr) {
  return Traversal(to, from, to_list != nullptr || from_list != nullptr)
      .copy(to, from, Combine::assign, to_list, from_list);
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
