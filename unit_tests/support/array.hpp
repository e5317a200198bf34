#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "haloark/device/detail/any_view.hpp"
#include "support/checks.hpp"

namespace support {

using Extents = std::vector<std::int64_t>;

/// Like Kokkos' layouts. A strided array has a gap after every element, and cannot grow.
enum class Layout : std::uint8_t { right, left, strided };

/// A View in the platform's memory, of a type chosen at run time. Copies share the elements.
class AnyArray {
 public:
  AnyArray(std::string label, const haloark::detail::ElementType& element, const Extents& extents,
           Layout layout = Layout::right);

  const std::string& label() const { return state_->label; }
  const haloark::detail::StridedArray& strided() const { return state_->array; }
  std::int64_t extent(int axis) const { return strided().extents[axis]; }
  bool can_grow() const { return state_->layout != Layout::strided; }
  /// A subview. Read and write its elements through the whole.
  AnyArray part(int axis, std::int64_t first, std::int64_t count) const;
  AnyArray grown(const haloark::detail::Growth& growth) const;

  /// Sets the first elements, last index fastest, and the rest to filler. It does not fence.
  void assign_bytes(const std::vector<std::byte>& elements) const;
  /// All elements, last index fastest. Fails the test if a gap has been written to.
  std::vector<std::byte> bytes() const;

 private:
  /// Waits for the device when a test lets it go. When the library outgrows it, that must have.
  struct Storage {
    ~Storage();

    std::shared_ptr<std::byte> bytes;
    bool outgrown = false;
  };
  struct State {
    std::string label;
    Layout layout = Layout::right;
    haloark::detail::StridedArray array;
    std::size_t span = 0;
    std::shared_ptr<Storage> storage;
  };

  AnyArray() = default;
  void allocate(State state);
  std::size_t offset_of(std::int64_t element) const;

  std::shared_ptr<const State> state_;
};

template <class T>
class Array : public AnyArray {
 public:
  using value_type = T;

  Array(std::string label, const Extents& extents, Layout layout = Layout::right)
      : AnyArray(std::move(label), haloark::detail::element_type<T>(), extents, layout) {}
  explicit Array(const AnyArray& untyped) : AnyArray(untyped) {}

  const Array& assign(const std::vector<T>& elements) const {
    assign_bytes(bytes_of(elements));
    return *this;
  }

  std::vector<T> values() const {
    const std::vector<std::byte> all = bytes();
    std::vector<T> elements(all.size() / sizeof(T));
    if (!all.empty()) std::memcpy(static_cast<void*>(elements.data()), all.data(), all.size());
    return elements;
  }

  std::vector<T> first(std::size_t count) const {
    std::vector<T> elements = values();
    elements.resize(count);
    return elements;
  }
};

template <class T>
Array<T> array_of(std::string label, const std::vector<T>& elements,
                  Layout layout = Layout::right) {
  return Array<T>(std::move(label), {std::ssize(elements)}, layout).assign(elements);
}

}  // namespace support

template <std::derived_from<support::AnyArray> View>
struct haloark::detail::ViewTraits<View> {
  static constexpr int rank = 1;  // as far as is known at compile time

  static StridedArray describe(const View& view) { return view.strided(); }
  static std::string label(const View& view) { return view.label(); }
  static bool runtime_alive() { return true; }
  static bool can_grow(const View& view) { return view.can_grow(); }
  static View allocate(const View& view, const Growth& growth) { return View(view.grown(growth)); }
};
