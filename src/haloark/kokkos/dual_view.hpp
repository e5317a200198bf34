#pragma once

#include <cstddef>
#include <string>
#include <type_traits>
#include <utility>

#include "haloark/kokkos/view.hpp"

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
  static constexpr int rank = OnDevice::rank;

  static Descriptor describe(const Dual& dual) {
    Descriptor array = OnDevice::describe(dual.view_device());
    array.mirrored = true;
    return array;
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

  static Dual allocate(const Dual& dual, const Growth& growth) {
    if constexpr (OnDevice::resizable) {
      return allocate(dual, growth, std::make_index_sequence<OnDevice::dynamic_rank - 1>());
    } else {
      return dual;
    }
  }

 private:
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
