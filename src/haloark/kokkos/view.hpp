#pragma once

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <string>
#include <type_traits>
#include <utility>

#include "haloark/device/any_view.hpp"
#include "haloark/kokkos/backend.hpp"

namespace haloark {

template <class T>
struct ElementTraits<Kokkos::complex<T>> {
  using scalar_type = T;
  static constexpr int components = 2;
};

namespace detail {

template <class T>
inline constexpr bool is_kokkos_array = false;
template <class T, std::size_t N>
inline constexpr bool is_kokkos_array<Kokkos::Array<T, N>> = true;

template <class View>
  requires Kokkos::is_view<View>::value
struct ViewTraits<View> {
  using Element = typename View::non_const_value_type;
  static constexpr int rank = static_cast<int>(std::size_t(View::rank));
  static constexpr std::size_t dynamic_rank = std::size_t(View::rank_dynamic);
  static constexpr bool writable = !std::is_const_v<typename View::value_type>;
  static constexpr bool ordered = std::is_same_v<typename View::array_layout, Kokkos::LayoutLeft> ||
                                  std::is_same_v<typename View::array_layout, Kokkos::LayoutRight>;
  static constexpr bool resizable =
      writable && dynamic_rank > 0 && !View::memory_traits::is_unmanaged && ordered;

  static_assert(rank >= 1 && rank <= max_view_rank, "haloark: a View must have rank 1 to 5");
  static_assert(ordered || std::is_same_v<typename View::array_layout, Kokkos::LayoutStride>,
                "haloark: a View must be LayoutLeft, LayoutRight or LayoutStride");
  static_assert(KOKKOS_VERSION >= 40400 || !is_kokkos_array<Element>,
                "haloark: a View of Kokkos::Array needs Kokkos 4.4; use haloark::Vector");

  static Descriptor describe(const View& view) {
    Descriptor array{
        .data = const_cast<std::byte*>(reinterpret_cast<const std::byte*>(view.data())),
        .element = element_type<Element>(),
        .rank = rank,
        .place = place_of<typename View::memory_space>(),
        .writable = writable};
    for (int axis = 0; axis < rank; ++axis) {
      array.extents[axis] = static_cast<std::int64_t>(view.extent(axis));
      array.strides[axis] = static_cast<std::int64_t>(view.stride(axis) * sizeof(Element));
    }
    if (dynamic_rank == 0 && array.data == nullptr) array.extents[0] = 0;
    return array;
  }

  static std::string label(const View& view) { return view.label(); }
  static bool runtime_alive() { return Kokkos::is_initialized(); }

  /// A View that wraps a pointer has a managed type but no use count.
  static bool can_grow(const View& view) {
    return resizable && (view.use_count() > 0 ? is_whole(view) : view.data() == nullptr);
  }

  static View allocate(const View& view, const Growth& growth) {
    if constexpr (resizable) {
      return allocate(view, growth, std::make_index_sequence<dynamic_rank - 1>());
    } else {
      return view;
    }
  }

 private:
  /// A subview has the type of a whole View, and only Kokkos' record of the allocation tells them
  /// apart. Kokkos rounds a size up to 8 bytes.
  static bool is_whole(const View& view) {
    const auto* const record = view.impl_track().template get_record<void>();
    return round_up(view.size() * sizeof(Element), 8) >= record->size();
  }

  template <std::size_t... axis>
  static View allocate(const View& view, const Growth& growth,
                       std::index_sequence<axis...> /*rest*/) {
    const std::string name = view.label();
    const auto rows = static_cast<std::size_t>(growth.rows);
    if (growth.zero_rest) return View(name, rows, view.extent(axis + 1)...);
    return View(Kokkos::view_alloc(name, Kokkos::WithoutInitializing), rows,
                view.extent(axis + 1)...);
  }
};

}  // namespace detail
}  // namespace haloark
