#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "haloark/core/descriptor.hpp"
#include "haloark/core/macros.hpp"

namespace haloark::detail {

enum class Combine : std::uint8_t { assign, add, minimum, maximum };

/// Row k of a piece is row `from[k]` of its source and row `to[k]` of its target, or row k of a
/// side that has no list.
struct RowLists {
  const std::byte* to = nullptr;
  const std::byte* from = nullptr;
  std::int64_t stride = 0;   // bytes between entries
  std::uint64_t limit = 0;   // entries must be below it
  std::int64_t further = 0;  // entries after the piece's own, which a host may prefetch by
  bool wide = true;          // 64-bit entries, or 32-bit

  bool operator==(const RowLists&) const = default;
  HALOARK_INLINE bool any() const { return to != nullptr || from != nullptr; }

  /// Read as unsigned, so that a negative entry is beyond the limit.
  HALOARK_INLINE std::uint64_t entry(const std::byte* list, std::int64_t k) const {
    const std::byte* address = list + k * stride;
    return wide ? *reinterpret_cast<const std::uint64_t*>(address)
                : *reinterpret_cast<const std::uint32_t*>(address);
  }
};

/// The unit of all data movement: runs of contiguous bytes, laid out along up to four axes.
/// Axis 0 is the innermost, and the one that row lists apply to.
struct Piece {
  std::byte* to = nullptr;
  const std::byte* from = nullptr;
  std::int64_t run_bytes = 0;
  std::int64_t extents[max_rank] = {1, 1, 1, 1};
  std::int64_t to_strides[max_rank] = {};
  std::int64_t from_strides[max_rank] = {};
  RowLists lists;
  std::int64_t first_thread = 0;  // in a flat launch on a device
  /// How many pieces just before this one have its target and its shape. Whichever thread takes a
  /// word of one takes it in all, in order.
  std::int32_t earlier_terms = 0;
  std::uint8_t axes = 0;        // those beyond have extent 1
  std::uint8_t word_bytes = 1;  // divides every address, stride and run; a scalar when combining
  Combine combine = Combine::assign;  // otherwise lists are 64-bit, and on both sides or neither
  Number number = Number::opaque;

  bool operator==(const Piece&) const = default;
  HALOARK_INLINE std::int64_t runs() const {
    return extents[0] * extents[1] * extents[2] * extents[3];
  }
  HALOARK_INLINE std::int64_t bytes() const { return runs() * run_bytes; }
};

/// A way through arrays of one shape: cheapest axis first, merging those that continue each other.
class Traversal {
 public:
  /// With `listed`, axis 0 is left to the row lists.
  Traversal(const Descriptor& to, const Descriptor& from, bool listed);

  /// Makes it suit one more array, so that pieces from several sources get the same shape.
  void admit(const Descriptor& array);

  Piece piece(const Descriptor& to, const Descriptor& from, const RowLists& lists,
              Combine combine) const;

 private:
  int count_ = 0;
  std::array<int, max_rank> axes_{};
  std::array<bool, max_rank> breaks_{};  // whether the axis fails to continue the one before
};

/// Assigns one array to another of the same shape. With lists, both have a row for each entry.
inline Piece copy_piece(const Descriptor& to, const Descriptor& from, const RowLists& lists = {}) {
  return Traversal(to, from, lists.any()).piece(to, from, lists, Combine::assign);
}

/// Both pieces as one, if they take short runs from the same rows, like the two faces across the
/// fastest axis. A host then visits each cache line once.
std::optional<Piece> interleaved(const Piece& a, const Piece& b);

inline Piece byte_piece(std::byte* to, const std::byte* from, std::int64_t bytes) {
  const auto bits = reinterpret_cast<std::uintptr_t>(to) | reinterpret_cast<std::uintptr_t>(from) |
                    static_cast<std::uint64_t>(bytes);
  return {.to = to,
          .from = from,
          .run_bytes = bytes,
          .lists = {},
          .word_bytes = static_cast<std::uint8_t>(word_dividing(bits))};
}

}  // namespace haloark::detail
