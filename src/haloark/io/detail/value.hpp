// What `value`, `rank_value` and `archive` keep of their argument.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "haloark/archive/basic_archive.hpp"
#include "haloark/io/detail/entry.hpp"
#include "haloark/particles/domain.hpp"

namespace haloark::detail {

/// A value of any type, in one or two of three forms: plain bytes on the host, an object that an
/// Archive writes, or an Archive. Each form has its members; the others are not called.
class ValueHandle {
 public:
  virtual ~ValueHandle() = default;

  virtual bool is_variable() const = 0;
  /// Where the caller's variable is, const or not; null for a copy or an Archive.
  virtual const void* address() const = 0;

  /// The entry of the plain bytes, without its name, if the type has that form.
  virtual std::optional<Entry> plain_entry() const = 0;
  virtual std::span<const std::byte> bytes() const = 0;
  /// Which of those are surely the same in equal values. The pattern repeats.
  virtual std::vector<bool> significant() const = 0;
  virtual void assign(std::span<const std::byte> bytes) const = 0;

  /// A type that has both forms is saved as an object, and loads from either.
  virtual bool is_object() const = 0;
  virtual void write(ObjectWriter& writer) const = 0;
  virtual void check(ObjectReader& reader) const = 0;
  virtual void read(ObjectReader& reader) const = 0;

  /// It may be changed only if `is_variable`.
  virtual BasicArchive* archive() const = 0;
};

template <class T>
inline constexpr bool is_list = std::is_same_v<T, std::string>;
template <class T>
inline constexpr bool is_list<std::vector<T>> = true;

/// What a file's plain bytes hold for a T.
template <class T>
struct PlainForm {
  using type = T;
};

/// Checkpoints of 0.1.0 have a Domain without its edges.
template <int Dim>
struct PlainForm<Domain<Dim>> {
  struct Sides {
    Vector<double, Dim> lo, hi;
    Vector<Boundary, Dim> lower, upper;

    Domain<Dim> whole() const { return {lo, hi, lower, upper}; }
  };
  using type = Sides;
};

/// Held is a value, or a reference to the caller's variable.
template <class Held>
class ValueHandleFor final : public ValueHandle {
  using T = std::remove_cvref_t<Held>;
  using Element = typename std::conditional_t<is_list<T>, T, std::array<T, 1>>::value_type;
  using Stored = typename PlainForm<Element>::type;
  static constexpr bool is_converted = !std::is_same_v<Stored, Element>;
  static constexpr bool writable =
      std::is_same_v<Held, T&> || AView<T>;  // a const View is filled in place
  static constexpr bool has_bytes =
      (HasElementTraits<Element> || std::is_trivially_copyable_v<Element>) && !Refers<Element> &&
      !AView<Element> && !std::is_same_v<T, std::vector<bool>>;
  static constexpr bool is_archive = std::is_base_of_v<BasicArchive, T>;
  static constexpr bool object = !is_archive && (!has_bytes || !Plain<Element>);

 public:
  explicit ValueHandleFor(Held value) : value_(std::forward<Held>(value)) {}

  bool is_variable() const override { return writable; }
  const void* address() const override {
    return std::is_reference_v<Held> && !is_archive ? std::addressof(value_) : nullptr;
  }

  std::optional<Entry> plain_entry() const override {
    if constexpr (std::is_same_v<T, std::string>) {
      return Entry{{}, RecordKind::text, {}, {std::ssize(value_)}};
    } else if constexpr ((has_bytes || is_converted) && is_list<T>) {
      return Entry{{}, RecordKind::value, element_type<Stored>(), {std::ssize(value_)}};
    } else if constexpr (has_bytes || is_converted) {
      return Entry{{}, RecordKind::value, element_type<Stored>()};
    } else {
      return std::nullopt;
    }
  }

  std::span<const std::byte> bytes() const override {
    if constexpr (has_bytes) return std::as_bytes(elements());
    return {};
  }

  std::vector<bool> significant() const override {
    if constexpr (has_bytes && !object) return significant_bytes<Element>();
    return {};
  }

  void assign([[maybe_unused]] std::span<const std::byte> bytes) const override {
    if constexpr (has_bytes && writable) {
      if constexpr (is_list<T>) value_.resize(bytes.size() / sizeof(Element));
      std::copy(bytes.begin(), bytes.end(), std::as_writable_bytes(elements()).begin());
    } else if constexpr (is_converted && writable) {
      std::vector<Stored> stored(bytes.size() / sizeof(Stored));
      std::copy(bytes.begin(), bytes.end(), std::as_writable_bytes(std::span(stored)).begin());
      if constexpr (is_list<T>) value_.resize(stored.size());
      for (std::size_t i = 0; i < stored.size(); ++i) elements()[i] = stored[i].whole();
    }
  }

  bool is_object() const override { return object; }
  void write([[maybe_unused]] ObjectWriter& writer) const override {
    if constexpr (object) writer(value_);
  }
  void check([[maybe_unused]] ObjectReader& reader) const override {
    if constexpr (object && writable) reader.check_all(value_);
  }
  void read([[maybe_unused]] ObjectReader& reader) const override {
    if constexpr (object && writable) reader(value_);
  }

  BasicArchive* archive() const override {
    if constexpr (is_archive) return const_cast<T*>(&value_);
    return nullptr;
  }

 private:
  auto elements() const {
    if constexpr (is_list<T>) {
      return std::span(value_);
    } else {
      return std::span(std::addressof(value_), 1);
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
