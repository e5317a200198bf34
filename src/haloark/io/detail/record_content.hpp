// What each kind of Record holds.
#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "haloark/archive/basic_archive.hpp"
#include "haloark/device/attribute.hpp"
#include "haloark/exchange/field.hpp"
#include "haloark/grid/decomposition.hpp"
#include "haloark/grid/halo.hpp"
#include "haloark/io/detail/value.hpp"
#include "haloark/io/portion.hpp"

namespace haloark {

/// One View of a species, under the name that it has in the file.
struct NamedAttribute {
  std::string name;
  Attribute attribute;
};

namespace detail {

/// A value, an object or an Archive.
struct ValueRecord {
  std::shared_ptr<const ValueHandle> value;
  bool per_rank = false;
  std::optional<int> writer{};  // to load from, instead of this rank
};

/// A Decomposition, or the caller's variable that holds one.
class GridArgument {
 public:
  GridArgument() = default;
  template <int Dim>
  GridArgument(const Decomposition<Dim>&& grid) : kept_(grid.impl().shared()) {}
  template <int Dim>
  GridArgument(const Decomposition<Dim>& grid) : variable_(&grid.impl()) {}
  explicit GridArgument(const DecompositionHandle* variable) : variable_(variable) {}

  /// Null if none was given.
  const DecompositionImpl* impl() const {
    if (variable_ != nullptr) return &**variable_;
    return kept_ ? &*kept_ : nullptr;
  }

 private:
  DecompositionHandle kept_;
  const DecompositionHandle* variable_ = nullptr;
};

/// A Field, a View, or the caller's variable that holds a View.
struct FieldArgument : Field {
  FieldArgument(const Field& field) : Field(field) {}
  template <AView View>
  FieldArgument(const View&& view, const FieldOptions& how = {}) : Field(view, how) {}
  template <AView View>
  FieldArgument(const View& view, const FieldOptions& how = {})
      : Field(AnyView(std::in_place_type<ViewHandleFor<const View&>>, view), how) {}
};

template <class Grid>
using GhostsOn = Ghosts<decltype(std::declval<Grid>().cells())::size()>;

struct FieldRecord {
  GridArgument grid;
  Field field;
  std::optional<Widths> ghosts{};  // if those beyond walls take part
  const Widths* halo = nullptr;    // in the caller's variable
};

struct BoxRecord {
  int dimensions;
  Box3 box;
  Field field;
};

/// An integer of any type, or the caller's variable that holds it.
struct Count {
  template <class Given>
    requires std::integral<std::remove_cvref_t<Given>>
  Count(Given&& count, unsigned line = __builtin_LINE())
      : most(std::numeric_limits<std::remove_cvref_t<Given>>::max()) {
    using Integer = std::remove_cvref_t<Given>;
    if constexpr (std::is_lvalue_reference_v<Given>) {
      get = [&count] { return static_cast<std::int64_t>(count); };
      // A kept record and a later one may share a count, so only those of one line are compared.
      variable = {.address = &count, .kind = line};
    } else {
      get = [count] { return static_cast<std::int64_t>(count); };
    }
    if constexpr (std::is_same_v<Given, Integer&>) {
      set = [&count](std::int64_t loaded) { count = static_cast<Integer>(loaded); };
    }
  }

  std::function<std::int64_t()> get;
  std::function<void(std::int64_t)> set;  // empty unless it is a variable
  std::uint64_t most;
  Variable variable;  // without its contents
};

/// A species, or an array: one attribute that has no name of its own.
struct RangeRecord {
  RecordKind kind;
  Count count;
  std::vector<NamedAttribute> attributes;
  Portion portion;
  GridArgument grid{};
};

using RecordContent = std::variant<ValueRecord, FieldRecord, BoxRecord, RangeRecord>;

}  // namespace detail

}  // namespace haloark
