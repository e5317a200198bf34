#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "haloark/io/entry.hpp"
#include "haloark/io/padding.hpp"

namespace haloark::detail {

/// A number, struct, string or std::vector on the host, of any type.
class ValueHandle {
 public:
  virtual ~ValueHandle() = default;
  /// All but the name.
  virtual Entry entry() const = 0;
  virtual std::span<const std::byte> bytes() const = 0;
  /// Which of those are surely the same in equal values. The pattern repeats.
  virtual std::vector<bool> significant() const = 0;
  virtual bool is_variable() const = 0;
  /// Where the caller's variable is, const or not; null for a copy.
  virtual const void* address() const = 0;
  virtual void assign(std::span<const std::byte> bytes) const = 0;
};

template <class T>
inline constexpr bool is_list = std::is_same_v<T, std::string>;
template <class T>
inline constexpr bool is_list<std::vector<T>> = true;

/// Such a type is trivially copyable, but its bytes are an address.
template <class T>
inline constexpr bool only_refers =
    std::ranges::enable_borrowed_range<T> || !std::is_same_v<std::unwrap_reference_t<T>, T>;
template <class T>
inline constexpr bool only_refers<std::vector<T>> = only_refers<T>;

/// Held is a value, or a reference to the caller's variable.
template <class Held>
class ValueHandleFor final : public ValueHandle {
  using T = std::remove_cvref_t<Held>;
  static constexpr bool writable = std::is_same_v<Held, T&>;
  static_assert(!std::is_same_v<T, std::vector<bool>>, "haloark: std::vector<bool> has no bytes");
  static_assert(!only_refers<T>, "haloark: a span or a reference is no value; give a std::vector");

 public:
  explicit ValueHandleFor(Held value) : value_(std::forward<Held>(value)) {}

  Entry entry() const override {
    Entry entry;
    entry.element = element_type<typename decltype(elements())::value_type>();
    if constexpr (is_list<T>) entry.shape = {std::ssize(value_)};
    if constexpr (std::is_same_v<T, std::string>) {
      entry.kind = RecordKind::text;
      entry.element = {};
    }
    return entry;
  }

  std::span<const std::byte> bytes() const override { return std::as_bytes(elements()); }
  std::vector<bool> significant() const override {
    return significant_bytes<typename decltype(elements())::value_type>();
  }
  bool is_variable() const override { return writable; }
  const void* address() const override { return std::is_reference_v<Held> ? &value_ : nullptr; }

  void assign([[maybe_unused]] std::span<const std::byte> bytes) const override {
    if constexpr (writable) {
      if constexpr (is_list<T>) value_.resize(bytes.size() / sizeof(typename T::value_type));
      std::copy(bytes.begin(), bytes.end(), std::as_writable_bytes(elements()).begin());
    }
  }

 private:
  auto elements() const {
    if constexpr (is_list<T>) {
      return std::span(value_);
    } else {
      return std::span(&value_, 1);
    }
  }

  Held value_;
};

template <class T>
std::shared_ptr<const ValueHandle> hold_value(T&& value) {
  if constexpr (std::is_convertible_v<T, std::string_view> && !is_list<std::remove_cvref_t<T>>) {
    return std::make_shared<ValueHandleFor<std::string>>(std::string(value));
  } else {
    return std::make_shared<ValueHandleFor<T>>(std::forward<T>(value));
  }
}

}  // namespace haloark::detail
