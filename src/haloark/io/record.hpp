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
#include "haloark/grid/decomposition.hpp"
#include "haloark/grid/field.hpp"
#include "haloark/grid/halo.hpp"
#include "haloark/io/portion.hpp"
#include "haloark/io/value.hpp"

namespace haloark {

struct NamedAttribute {
  std::string name;
  Attribute attribute;
};

namespace detail {

/// Whose value it is.
struct Holder {
  bool per_rank = false;
  std::optional<int> writer{};  // to load from, instead of this rank
};

struct ValueRecord {
  std::shared_ptr<const ValueHandle> value;
  Holder holder;
};

struct ArchiveRecord {
  template <std::derived_from<BasicArchive> Archive>
  ArchiveRecord(Archive& given, const Holder& whose) : archive(&given), holder(whose) {
    if constexpr (!std::is_const_v<Archive>) variable = &given;
  }

  const BasicArchive* archive;
  BasicArchive* variable = nullptr;
  Holder holder;
};

/// A Decomposition, or the caller's variable that holds one.
class GridArgument {
 public:
  GridArgument() = default;
  template <int Dim>
  GridArgument(const Decomposition<Dim>&& grid) : kept_(grid.layout()) {}
  template <int Dim>
  GridArgument(const Decomposition<Dim>& grid) : variable_(&grid.layout()) {}
  explicit GridArgument(const Layout::Pointer* variable) : variable_(variable) {}

  const Layout* layout() const { return (variable_ != nullptr ? *variable_ : kept_).get(); }

 private:
  Layout::Pointer kept_;
  const Layout::Pointer* variable_ = nullptr;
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

}  // namespace detail

/// Something named that `save` writes or `load` reads. Make it with the functions below. It refers
/// to the variables that it was given, const or not, which must outlive it, and looks at them
/// afresh in each call. So one list serves many calls, even if Views are swapped or the
/// Decomposition is replaced. A Field keeps the Views that it was made with.
class Record {
 public:
  const std::string& name() const { return name_; }

  // For haloark's own use.
  using Content = std::variant<detail::ValueRecord, detail::ArchiveRecord, detail::FieldRecord,
                               detail::BoxRecord, detail::RangeRecord>;
  Record(std::string name, Content content);
  const Content& content() const { return content_; }
  const std::vector<detail::Variable>& variables() const { return variables_; }

 private:
  std::string name_;
  Content content_;
  std::vector<detail::Variable> variables_;
};

/// Host data that is the same on every rank: an element of any type that a View may hold, a
/// std::vector of them, or a string. Loading needs a variable, and resizes a vector or string.
///
/// Saving refuses ranks that disagree, and ignores padding. It cannot tell padding from data in a
/// struct with a union or a pointer.
template <class T>
Record value(std::string name, T&& data) {
  return {std::move(name), detail::ValueRecord{detail::hold_value(std::forward<T>(data)), {}}};
}

/// The same, but each rank has its own. A rank loads that of `writer`; without one it loads its
/// own, which needs the number of ranks that wrote the file.
template <class T>
Record rank_value(std::string name, T&& data, std::optional<int> writer = {}) {
  return {std::move(name),
          detail::ValueRecord{detail::hold_value(std::forward<T>(data)), {true, writer}}};
}

/// All the bytes of an Archive, which are the same on every rank. Loading replaces them, and
/// rewinds.
template <std::derived_from<detail::BasicArchive> Archive>
Record archive(std::string name, Archive& bytes) {
  return {std::move(name), detail::ArchiveRecord(bytes, {})};
}

/// The same, but each rank has its own; see `rank_value`.
template <std::derived_from<detail::BasicArchive> Archive>
Record rank_archive(std::string name, Archive& bytes, std::optional<int> writer = {}) {
  return {std::move(name), detail::ArchiveRecord(bytes, {true, writer})};
}

/// The own points of a View or Field that fits `halo`. Its ghosts are neither saved nor loaded.
template <int Dim>
Record field(std::string name, const Halo<Dim>& halo, const detail::FieldArgument& data) {
  return {std::move(name),
          detail::FieldRecord{detail::GridArgument(&halo.layout()), data, {}, &halo.widths()}};
}
template <int Dim>
Record field(std::string name, const Halo<Dim>&& halo, const detail::FieldArgument& data) = delete;

/// The same on a Decomposition. Unless the options give the first owned index, any further layers
/// are taken for ghosts, as many below as above. That is refused if blocks or ranks would have
/// different widths, if the View fits a lopsided Halo of that Decomposition, or if it fits no Halo
/// and is as large as the whole grid.
Record field(std::string name, detail::GridArgument grid, const detail::FieldArgument& data);

/// Any form of `field`, for a View with options. Unlike a Field, it follows the variable.
template <class Where, detail::AView View>
Record field(std::string name, Where&& where, View&& view, const FieldOptions& options) {
  return field(std::move(name), std::forward<Where>(where),
               detail::FieldArgument(std::forward<View>(view), options));
}

/// A field with the ghost layers beyond walls, for a View that has these `ghosts`. Loading sets as
/// many of those layers as both the file and the View have.
template <class Grid>
Record field_with_walls(std::string name, Grid&& grid, const detail::GhostsOn<Grid>& ghosts,
                        const detail::FieldArgument& data) {
  return {std::move(name),
          detail::FieldRecord{std::forward<Grid>(grid), data, detail::widths_of(ghosts)}};
}

/// For loading only: any box of a field, into a View of its size. Ranks may overlap.
template <int Dim>
Record field(std::string name, const Box<Dim>& box, const detail::FieldArgument& data) {
  static_assert(Dim <= 3, "haloark: a field has 1 to 3 dimensions");
  return {std::move(name), detail::BoxRecord{Dim, detail::resized<3>(box), data}};
}

/// The first `count` particles of each View, such as `{{"position", x}, {"velocity", v}}`.
///
/// Loading sets `count`, which must then be a variable, and grows short Views. On the number of
/// ranks that saved them, particles come back where they were, in their order. On another number
/// they come in even shares: migrate them afterwards.
Record particles(std::string name, detail::Count count, std::vector<NamedAttribute> attributes,
                 const Portion& portion = {});

/// The same, noting which cells each writer owned. A file with one decomposition tells that anyway.
Record particles(std::string name, detail::GridArgument grid, detail::Count count,
                 std::vector<NamedAttribute> attributes, const Portion& portion = {});

/// The first `count` elements of one View, which the ranks hold one after the other. It loads like
/// particles, and can load one of their attributes by its whole name.
Record array(std::string name, detail::Count count, const Attribute& view,
             const Portion& portion = {});

namespace detail {

using Records = ListArgument<Record>;

/// Records, or one list of them.
template <class... Arguments>
concept RecordList = requires(const Arguments&... arguments) { Records{arguments...}; };

}  // namespace detail
}  // namespace haloark
