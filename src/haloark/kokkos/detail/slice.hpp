#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <string>
#include <type_traits>

#include "haloark/kokkos/detail/view.hpp"

namespace haloark::detail {

/// One member of an array of structs of arrays, known by the members that Cabana's Slice has. Its
/// extents and strides count the structs first, then the lanes, and then the member's own indices.
template <class Slice>
concept ASlice = requires(const Slice& slice) {
  typename Slice::memory_space;
  Slice::vector_length;
  Slice::soa_stride;
  slice.data();
  slice.size();
};

/// A slice does not own its storage, so only `growing` can make it longer.
template <ASlice Slice>
struct ViewTraits<Slice> {
  using Element = std::remove_const_t<typename Slice::value_type>;
  static constexpr int rank = Slice::rank;
  static constexpr unsigned lanes = Slice::vector_length;
  static constexpr std::size_t gap = (Slice::soa_stride - lanes) * sizeof(Element);

  static_assert(std::has_single_bit(lanes) && lanes <= 1U << 16U && gap <= INT32_MAX,
                "haloark: a slice's vector length must be a power of two, up to 65536");

  static StridedArray describe(const Slice& slice) {
    StridedArray array{
        .data = const_cast<std::byte*>(reinterpret_cast<const std::byte*>(slice.data())),
        .element = element_type<Element>(),
        .rank = rank,
        .place = place_of<typename Slice::memory_space>(),
        .writable = !std::is_const_v<typename Slice::value_type>,
        .lanes = {.gap = gap, .bits = std::countr_zero(lanes)}};
    for (int axis = 0; axis < rank; ++axis) {
      array.extents[axis] =
          static_cast<std::int64_t>(axis == 0 ? slice.size() : slice.extent(axis + 1));
      array.strides[axis] = static_cast<std::int64_t>(slice.stride(axis + 1) * sizeof(Element));
    }
    return array;
  }

  static std::string label(const Slice& slice) { return slice.label(); }
  static bool runtime_alive() { return Kokkos::is_initialized(); }
  static bool can_grow(const Slice& /*slice*/) { return false; }
  static Slice allocate(const Slice& slice, const Growth& /*growth*/) { return slice; }
};

}  // namespace haloark::detail
