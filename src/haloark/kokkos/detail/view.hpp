#pragma once

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <string>
#include <type_traits>
#include <utility>

#include "haloark/device/detail/any_view.hpp"
#include "haloark/kokkos/detail/runtime.hpp"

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

  static_assert(ordered || std::is_same_v<typename View::array_layout, Kokkos::LayoutStride>,
                "haloark: a View must be LayoutLeft, LayoutRight or LayoutStride");
  static_assert(KOKKOS_VERSION >= 40400 || !is_kokkos_array<Element>,
                "haloark: a View of Kokkos::Array needs Kokkos 4.4; use haloark::Vector");

  static StridedArray describe(const View& view) {
    static_assert(rank >= 1, "haloark: a View must have an index");
    auto array = describe_as<StridedArray>(view);
    if (dynamic_rank == 0 && array.data == nullptr) array.extents[0] = 0;
    return array;
  }

  /// For `write` and `read`, which take any rank.
  static AnyRankArray describe_whole(const View& view) { return describe_as<AnyRankArray>(view); }

  static std::string label(const View& view) { return view.label(); }
  static bool runtime_alive() { return Kokkos::is_initialized(); }

  /// A View that wraps a pointer has a managed type but no use count.
  static bool is_managed(const View& view) { return view.use_count() > 0; }

  /// Whether new storage can take the place of the View's own, and nothing is left behind.
  static bool can_replace(const View& view) {
    return !View::memory_traits::is_unmanaged &&
           (is_managed(view) ? is_whole(view) : view.data() == nullptr);
  }
  static bool can_grow(const View& view) { return resizable && can_replace(view); }

  /// An uninitialised View with the extents of `shape`.
  static View allocate_whole(const std::string& name, const AnyRankArray& shape) {
    return allocate_whole(name, shape, std::make_index_sequence<dynamic_rank>());
  }

  static View allocate(const View& view, const Growth& growth) {
    if constexpr (resizable) {
      return allocate(view, growth, std::make_index_sequence<dynamic_rank - 1>());
    } else {
      return view;
    }
  }

 private:
  template <class Array>
  static Array describe_as(const View& view) {
    Array array{.data = const_cast<std::byte*>(reinterpret_cast<const std::byte*>(view.data())),
                .element = element_type<Element>(),
                .rank = rank,
                .place = place_of<typename View::memory_space>(),
                .writable = writable};
    if constexpr (rank > 0) {
      for (int axis = 0; axis < rank; ++axis) {
        array.extents[axis] = static_cast<std::int64_t>(view.extent(axis));
        array.strides[axis] = static_cast<std::int64_t>(view.stride(axis) * sizeof(Element));
      }
    }
    return array;
  }

  template <std::size_t... axis>
  static View allocate_whole(const std::string& name, [[maybe_unused]] const AnyRankArray& shape,
                             std::index_sequence<axis...> /*dynamic*/) {
    using Layout = std::conditional_t<ordered, typename View::array_layout, Kokkos::LayoutRight>;
    using Fresh =
        Kokkos::View<typename View::non_const_data_type, Layout, typename View::device_type>;
    return Fresh(Kokkos::view_alloc(name, Kokkos::WithoutInitializing),
                 static_cast<std::size_t>(shape.extents[axis])...);
  }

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
