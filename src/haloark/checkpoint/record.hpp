#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "haloark/checkpoint/value.hpp"
#include "haloark/device/attribute.hpp"
#include "haloark/grid/decomposition.hpp"
#include "haloark/grid/field.hpp"

namespace haloark {

struct NamedAttribute {
  std::string name;
  Attribute attribute;
};

namespace detail {

struct ValueRecord {
  std::shared_ptr<const ValueHandle> value;
};

struct FieldRecord {
  std::shared_ptr<const Layout> layout;
  Field field;
};

struct SpeciesRecord {
  std::function<std::int64_t()> count;
  std::function<void(std::int64_t)> set_count;  // empty unless the count is a variable
  std::uint64_t max_count = 0;
  std::vector<NamedAttribute> attributes;
};

}  // namespace detail

/// Something named that `save` writes or `load` reads. Make it with `value`, `field` or
/// `particles`. It refers to the variables it was given, so one list serves many calls.
class Record {
 public:
  using Content = std::variant<detail::ValueRecord, detail::FieldRecord, detail::SpeciesRecord>;

  // For haloark's own use.
  Record(std::string name, Content content)
      : name_(std::move(name)), content_(std::move(content)) {}
  const Content& content() const { return content_; }

  const std::string& name() const { return name_; }

 private:
  std::string name_;
  Content content_;
};

/// Host data that is the same on every rank: an element of any type that a View may hold, a
/// std::vector of them, or a string. Loading needs a variable, and resizes a vector or string.
template <class T>
Record value(std::string name, T&& data) {
  return {std::move(name), detail::ValueRecord{detail::hold_value(std::forward<T>(data))}};
}

/// A field's own points; its ghosts are neither saved nor loaded. Unless its options give the first
/// owned index, a View may have any number of ghost layers, as many below as above.
template <int Dim>
Record field(std::string name, const Decomposition<Dim>& grid, const Field& data) {
  return {std::move(name), detail::FieldRecord{grid.layout(), data}};
}

/// The first `count` particles of each View, such as `{{"position", x}, {"velocity", v}}`.
///
/// Loading sets `count`, which must then be a variable, and grows short Views. On the number of
/// ranks that saved them, particles come back where they were, in their order. On another number
/// they come in even shares: migrate them afterwards.
template <class Count>
  requires std::integral<std::remove_cvref_t<Count>>
Record particles(std::string name, Count&& count, std::vector<NamedAttribute> attributes) {
  using Integer = std::remove_cvref_t<Count>;
  detail::SpeciesRecord species{{}, {}, std::numeric_limits<Integer>::max(), std::move(attributes)};
  if constexpr (std::is_lvalue_reference_v<Count>) {
    species.count = [&count] { return static_cast<std::int64_t>(count); };
  } else {
    species.count = [count] { return static_cast<std::int64_t>(count); };
  }
  if constexpr (std::is_same_v<Count, Integer&>) {
    species.set_count = [&count](std::int64_t loaded) { count = static_cast<Integer>(loaded); };
  }
  return {std::move(name), std::move(species)};
}

}  // namespace haloark
