#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <variant>

#include "haloark/core/box.hpp"
#include "haloark/core/detail/macros.hpp"
#include "haloark/core/detail/strided_array.hpp"

namespace haloark::detail {

/// Reads an entry of an index list. It is read as unsigned, so a negative one is out of range.
HALOARK_INLINE std::uint64_t list_entry(const std::byte* address, bool wide) {
  return wide ? *reinterpret_cast<const std::uint64_t*>(address)
              : *reinterpret_cast<const std::uint32_t*>(address);
}

/// Row numbers, in memory that kernels can read. It does not own them.
struct IndexList {
  const std::byte* entries = nullptr;
  std::int64_t stride = 0;  // bytes between entries
  std::int64_t count = 0;
  bool wide = true;  // 64-bit entries, or 32-bit

  template <class Entry>
  static IndexList of(const Entry* entries, std::int64_t count) {
    return {reinterpret_cast<const std::byte*>(entries), sizeof(Entry), count, sizeof(Entry) == 8};
  }

  /// The first `count` entries of a View of integers.
  static IndexList of(const StridedArray& view, std::int64_t count) {
    return {view.data, view.strides[0], count, view.element.bytes() == 8};
  }

  HALOARK_INLINE std::uint64_t operator[](std::int64_t k) const {
    return list_entry(entries + k * stride, wide);
  }
};

/// Which elements of an array take part: a box on its first axes, or the rows that a list names.
/// It takes the whole of any further axes.
class Selection {
 public:
  template <int Rank>
  Selection(const Box<Rank>& box) : which_(resized<max_rank>(box)), axes_(Rank) {
    static_assert(Rank <= max_rank, "haloark: a box has rank 1 to 4");
  }
  Selection(const IndexList& list) : which_(list), axes_(1) {}

  static Selection rows(std::int64_t first, std::int64_t count) {
    return Box<1>{{first}, {first + count}};
  }

  int axes() const { return axes_; }
  /// Null for a box.
  const IndexList* list() const { return std::get_if<IndexList>(&which_); }
  IndexList* list() { return std::get_if<IndexList>(&which_); }
  /// Not for a list.
  template <int Rank = 3>
  Box<Rank> box() const {
    return resized<Rank>(whole_box());
  }

  /// The number of points in the box, or of entries in the list.
  std::int64_t size() const { return list() != nullptr ? list()->count : whole_box().size(); }

  /// The selected part of an array whose element 0 has the index `origin`. For a list, that is an
  /// array with a row for each entry, whose rows a copy then looks up in the list.
  [[gnu::always_inline]] StridedArray of(const StridedArray& whole,
                                         const Index3& origin = {}) const {
    StridedArray array = whole;
    if (list() != nullptr) {
      array.narrow(0, -origin[0], list()->count);
      return array;
    }
    const Box<max_rank>& box = whole_box();
    for (int axis = 0; axis < max_rank; ++axis) {
      if (axis < axes_)
        array.narrow(axis, box.lo[axis] - (axis < 3 ? origin[axis] : 0), box.extent(axis));
    }
    return array;
  }

 private:
  const Box<max_rank>& whole_box() const { return std::get<Box<max_rank>>(which_); }

  std::variant<Box<max_rank>, IndexList> which_;
  int axes_;
};

}  // namespace haloark::detail
