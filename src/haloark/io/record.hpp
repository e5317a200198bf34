#pragma once

#include <concepts>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "haloark/io/detail/description.hpp"
#include "haloark/io/detail/record_content.hpp"

namespace haloark {

/// Something named that `save` writes or `load` reads. Make it with the functions below. It refers
/// to the variables that it was given, const or not, which must outlive it, and looks at them
/// afresh in each call. So one list serves many calls, even if Views are swapped or the
/// Decomposition is replaced. A Field keeps the Views that it was made with.
class Record {
 public:
  const std::string& name() const { return name_; }

  /// The same record, with the space that its grid covers or its particles lie in. A length times
  /// `unit_si` is in metres. This and the next three are saved as metadata, and `load` ignores
  /// them.
  template <class Given, int Dim = decltype(std::remove_cvref_t<Given>::lo)::size()>
    requires std::same_as<std::remove_cvref_t<Given>, Domain<Dim>>
  [[nodiscard]] Record with_domain(Given&& domain, double unit_si = 1,
                                   detail::Line line = {}) const {
    const void* const variable = std::is_lvalue_reference_v<Given> ? &domain : nullptr;
    return with_domain(
        [given = detail::follow(std::forward<Given>(domain))] { return detail::padded(given()); },
        Dim, unit_si, {variable, 0, line.number});
  }

  /// With the time at which its numbers hold. That times `unit_si` is in seconds.
  template <class Given>
    requires std::is_arithmetic_v<std::remove_cvref_t<Given>>
  [[nodiscard]] Record with_time(Given&& time, double unit_si = 1, detail::Line line = {}) const {
    const void* const variable = std::is_lvalue_reference_v<Given> ? &time : nullptr;
    return with_time([given = detail::follow(
                          std::forward<Given>(time))] { return static_cast<double>(given()); },
                     unit_si, {variable, 0, line.number});
  }

  /// With the unit of its numbers, or of one attribute of a species.
  [[nodiscard]] Record with_unit(const Unit& unit) const;
  [[nodiscard]] Record with_unit(const std::string& attribute, const Unit& unit) const;

  /// The same species, with an attribute that has one value for all its particles, such as their
  /// mass. openPMD stores that once, and other formats for each particle. The value is copied, and
  /// `load` ignores it.
  template <class Number>
    requires std::is_arithmetic_v<Number>
  [[nodiscard]] Record with_constant(const std::string& attribute, Number value) const {
    const auto bytes = std::as_bytes(std::span(&value, 1));
    return with_constant({attribute, detail::element_type<Number>(), {bytes.begin(), bytes.end()}});
  }

  // For haloark's own use.

  Record(std::string name, detail::RecordContent content);
  const detail::RecordContent& content() const { return content_; }
  const detail::Description& description() const { return description_; }
  const std::vector<detail::Variable>& variables() const { return variables_; }

 private:
  Record with_domain(std::function<Domain<3>()> domain, int dimensions, double unit_si,
                     detail::Variable variable) const;
  Record with_constant(detail::Constant constant) const;
  Record with_time(std::function<double()> time, double unit_si, detail::Variable variable) const;

  std::string name_;
  detail::RecordContent content_;
  detail::Description description_;
  std::vector<detail::Variable> variables_;
};

/// Data that is the same on every rank: a number, a string, a struct, or any other object that an
/// Archive can `write`. Loading needs a variable, or a View.
///
/// Saving refuses ranks that disagree, and ignores padding. It cannot tell padding from data in a
/// struct with a union.
template <class T>
Record value(std::string name, T&& data) {
  return {std::move(name), detail::ValueRecord{detail::hold_value(std::forward<T>(data))}};
}

/// The same, but each rank has its own. A rank loads that of `writer`; without one it loads its
/// own, which needs the number of ranks that wrote the file.
template <class T>
Record rank_value(std::string name, T&& data, std::optional<int> writer = {}) {
  return {std::move(name),
          detail::ValueRecord{detail::hold_value(std::forward<T>(data)), true, writer}};
}

/// All the bytes of an Archive, which are the same on every rank. Loading replaces them, and
/// rewinds.
template <std::derived_from<detail::BasicArchive> Archive>
Record archive(std::string name, Archive& bytes) {
  return {std::move(name), detail::ValueRecord{detail::hold_value(bytes)}};
}

/// The same, but each rank has its own; see `rank_value`.
template <std::derived_from<detail::BasicArchive> Archive>
Record rank_archive(std::string name, Archive& bytes, std::optional<int> writer = {}) {
  return {std::move(name), detail::ValueRecord{detail::hold_value(bytes), true, writer}};
}

/// The own points of a View or Field that fits `halo`. Its ghosts are neither saved nor loaded.
template <int Dim>
Record field(std::string name, const Halo<Dim>& halo, const detail::FieldArgument& data) {
  return {std::move(name),
          detail::FieldRecord{detail::GridArgument(&halo.impl()), data, {}, &halo.widths()}};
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
