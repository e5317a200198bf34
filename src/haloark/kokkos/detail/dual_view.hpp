#pragma once

#include <cstddef>
#include <string>
#include <type_traits>
#include <utility>

#include "haloark/kokkos/detail/view.hpp"

namespace haloark::detail {

/// Known by its members, so that only those who use one compile Kokkos_DualView.hpp.
template <class Dual>
concept ADualView = requires(Dual& dual) {
  typename Dual::t_dev;
  typename Dual::t_host;
  dual.need_sync_device();
  dual.modify_device();
};

/// A DualView stands for its device View, and grows whole.
template <ADualView Dual>
struct ViewTraits<Dual> {
  using OnDevice = ViewTraits<typename Dual::t_dev>;
  using Element = typename OnDevice::Element;
  static constexpr int rank = OnDevice::rank;
  static constexpr std::size_t dynamic_rank = OnDevice::dynamic_rank;

  static StridedArray describe(const Dual& dual) {
    StridedArray array = OnDevice::describe(dual.view_device());
    array.mirrored = true;
    return array;
  }

  static AnyRankArray describe_whole(const Dual& dual) {
    AnyRankArray array = OnDevice::describe_whole(dual.view_device());
    array.mirrored = true;
    return array;
  }

  static bool is_managed(const Dual& dual) { return OnDevice::is_managed(dual.view_device()); }
  static bool can_replace(const Dual& dual) {
    return OnDevice::writable && OnDevice::ordered && OnDevice::can_replace(dual.view_device());
  }
  static std::string label(const Dual& dual) { return OnDevice::label(dual.view_device()); }
  static bool runtime_alive() { return OnDevice::runtime_alive(); }
  static bool can_grow(const Dual& dual) { return OnDevice::can_grow(dual.view_device()); }

  /// Copies share their flags, so a const one can be marked too.
  static bool claim(Dual dual, bool for_writing) {
    if (dual.need_sync_device()) return false;
    if (for_writing) dual.modify_device();
    return true;
  }

  /// Marks the host's copy as old even if it was modified, since every element has been replaced.
  static void overwrite(Dual dual) {
    if constexpr (OnDevice::writable) {
      dual.clear_sync_state();
      dual.modify_device();
    }
  }

  static Dual allocate_whole([[maybe_unused]] const std::string& name,
                             [[maybe_unused]] const AnyRankArray& shape) {
    if constexpr (OnDevice::writable && OnDevice::ordered) {
      return allocate_whole(name, shape, std::make_index_sequence<dynamic_rank>());
    } else {
      return {};
    }
  }

  static Dual allocate(const Dual& dual, const Growth& growth) {
    if constexpr (OnDevice::resizable) {
      return allocate(dual, growth, std::make_index_sequence<OnDevice::dynamic_rank - 1>());
    } else {
      return dual;
    }
  }

 private:
  template <std::size_t... axis>
  static Dual allocate_whole(const std::string& name, [[maybe_unused]] const AnyRankArray& shape,
                             std::index_sequence<axis...> /*dynamic*/) {
    return Dual(name, static_cast<std::size_t>(shape.extents[axis])...);
  }

  template <std::size_t... axis>
  static Dual allocate(const Dual& dual, const Growth& growth,
                       std::index_sequence<axis...> /*rest*/) {
    Dual larger(label(dual), static_cast<std::size_t>(growth.rows),
                dual.view_device().extent(axis + 1)...);
    larger.modify_device();
    return larger;
  }
};

}  // namespace haloark::detail
