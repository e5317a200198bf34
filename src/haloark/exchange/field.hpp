#pragma once

#include <array>
#include <cstdint>
#include <iterator>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "haloark/core/centring.hpp"
#include "haloark/core/detail/list_argument.hpp"
#include "haloark/device/detail/any_view.hpp"
#include "haloark/exchange/signs.hpp"

namespace haloark {

/// What one index of a field's View counts.
enum class Axis : std::uint8_t { none, x, y, z, component, block };

/// A range along the first component index.
struct Components {
  static constexpr std::int64_t rest = -1;

  std::int64_t first = 0;
  std::int64_t count = rest;
};

/// How a View holds a field. A plain View needs none of this.
struct FieldOptions {
  static constexpr std::int64_t after_ghosts = -1;

  /// One for each index of the View, such as `{Axis::component, Axis::z, Axis::y, Axis::x}`. By
  /// default they are the grid's axes in order, and then up to three component indices.
  std::array<Axis, 7> axes{};
  Components components{};
  Centring centring{};
  /// The View's index of the first owned cell, along x, y and z. With it, the View may have more
  /// ghosts than are exchanged, or padding. Without it, the extents must fit exactly.
  Index<3> first_owned = Index<3>::filled(after_ghosts);
  /// The components that turn with the axes at a Connection, and change sign where an axis does.
  VectorComponents along{};
  /// The components that change sign in a Mirror. At one that is not named, those `along` its axis
  /// do.
  Parity odd{};
  /// On an unstructured mesh, which of the View's indices counts the rows; -1 is the last.
  int row_index = 0;
};

/// A rank's part of a grid quantity, for halos, redistribution and checkpoints. Any View of the
/// owned cells and their ghosts converts to a Field, which keeps it alive.
class Field {
 public:
  template <detail::AView View>
  Field(const View& view, const FieldOptions& options = {})
      : single_(std::in_place, std::in_place_type<detail::ViewHandleFor<View>>, view),
        options_(options) {}

  /// From a container with one View for each of this rank's blocks.
  template <class Views, detail::AView View =
                             std::iter_value_t<decltype(std::begin(std::declval<const Views&>()))>>
  static Field per_block(const Views& views, const FieldOptions& options = {}) {
    using Handle = detail::ViewHandleFor<View>;
    auto handles = std::make_shared<std::vector<detail::AnyView>>();
    for (const auto& view : views) handles->emplace_back(std::in_place_type<Handle>, view);
    return {std::move(handles), options};
  }

  /// For an IndexHalo whose ghost rows are in a View of their own.
  template <detail::AView Owned, detail::AView Ghosts>
  static Field with_ghosts(const Owned& owned, const Ghosts& ghosts,
                           const FieldOptions& options = {}) {
    auto handles = std::make_shared<std::vector<detail::AnyView>>();
    handles->emplace_back(std::in_place_type<detail::ViewHandleFor<Owned>>, owned);
    handles->emplace_back(std::in_place_type<detail::ViewHandleFor<Ghosts>>, ghosts);
    Field field(std::move(handles), options);
    field.has_ghost_view_ = true;
    return field;
  }

  const FieldOptions& options() const { return options_; }

  // For haloark's own use.
  Field(const detail::AnyView& view, const FieldOptions& options)
      : single_(view), options_(options) {}
  bool has_ghost_view() const { return has_ghost_view_; }
  std::span<const detail::AnyView> views() const {
    return single_ ? std::span(&*single_, 1) : std::span(*several_);
  }

 private:
  using Several = std::shared_ptr<const std::vector<detail::AnyView>>;
  Field(Several views, const FieldOptions& options)
      : several_(std::move(views)), options_(options) {}

  std::optional<detail::AnyView> single_;
  Several several_;
  FieldOptions options_;
  bool has_ghost_view_ = false;
};

/// An argument that takes one View or Field, several in braces, or a `std::vector<Field>`.
using Fields = detail::ListArgument<Field>;

namespace detail {

/// Views and Fields, or one list of Fields.
template <class... Arguments>
concept FieldList = requires(const Arguments&... arguments) { Fields{arguments...}; };

}  // namespace detail
}  // namespace haloark
