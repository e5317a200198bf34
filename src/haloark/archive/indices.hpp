#pragma once

#include <type_traits>
#include <utility>

#include "haloark/device/attribute.hpp"

namespace haloark {

/// An argument that takes a View of rank 1 holding 32- or 64-bit integers. Like an Attribute, it
/// refers to a variable and keeps a temporary.
class Indices {
 public:
  template <detail::AView View>
  Indices(View&& view) : attribute_(std::forward<View>(view)) {
    using Plain = std::remove_cvref_t<View>;
    static_assert(!requires { Plain::soa_stride; }, "haloark: an index list cannot be a slice");
    using Entry = typename Plain::value_type;
    static_assert(std::is_integral_v<Entry> && (sizeof(Entry) == 4 || sizeof(Entry) == 8),
                  "haloark: an index list must hold 32- or 64-bit integers");
  }

  // For haloark's own use.
  const detail::ViewHandle& view() const { return attribute_.view(); }

 private:
  Attribute attribute_;
};

}  // namespace haloark
