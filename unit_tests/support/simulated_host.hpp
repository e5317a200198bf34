#pragma once

#include <string>
#include <vector>

#include "haloark/device/detail/any_view.hpp"
#include "haloark/device/execution.hpp"

// A host beside the simulated device, so that one test can hold the library's two paths against
// each other.
namespace support {

/// It has three threads, which run one after the other, the last first.
haloark::Execution simulated_host();

/// A View in its memory, which cannot grow.
template <class T>
struct HostArray {
  std::vector<T>* elements;
};

}  // namespace support

template <class T>
struct haloark::detail::ViewTraits<support::HostArray<T>> {
  using View = support::HostArray<T>;
  static constexpr int rank = 1;

  static StridedArray describe(const View& view) {
    return {.data = reinterpret_cast<std::byte*>(view.elements->data()),
            .extents = haloark::detail::StridedArray::shape(std::ssize(*view.elements)),
            .strides = {sizeof(T)},
            .element = element_type<T>()};
  }
  static std::string label(const View& /*view*/) { return "on the host"; }
  static bool runtime_alive() { return true; }
  static bool can_grow(const View& /*view*/) { return false; }
  static View allocate(const View& view, const Growth& /*growth*/) { return view; }
};
