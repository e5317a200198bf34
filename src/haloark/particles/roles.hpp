#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <type_traits>
#include <utility>

#include "haloark/device/attribute.hpp"

namespace haloark {

/// Says what a View, or a part of it, means to the particle calls. The whole View still moves and
/// grows, and may be passed again with another role at no cost.
///
/// Each call names one scalar for each of the grid's axes, or a single scalar. Single ones of one
/// role are the axes in turn: `as_cell(i), as_cell(j)`.
class AttributeRole {
 public:
  /// All the View's components.
  Attribute operator()(Attribute view) const {
    view.set_role({.kind = kind_, .axis = axis_});
    return view;
  }

  /// Those components, as the grid's axes in order.
  Attribute operator()(Attribute view, std::initializer_list<int> components) const {
    detail::Role role{kind_, detail::Role::Scalars::components, axis_, {.components = 0}};
    for (const int component : components) name(role, component);
    view.set_role(role);
    return view;
  }

  /// Members of the View's struct, in order: scalars of one type, or arrays or Vectors of them.
  template <class View, class Struct, class First, class... Rest>
  Attribute operator()(View&& view, First Struct::* first, Rest Struct::*... rest) const {
    if constexpr (requires { typename std::remove_cvref_t<View>::value_type; }) {
      static_assert(
          std::is_same_v<const typename std::remove_cvref_t<View>::value_type, const Struct>,
          "haloark: the members must be those of the View's struct");
    }
    constexpr detail::ElementType type = scalar_of<First>();
    static_assert(((scalar_of<Rest>() == type) && ...),
                  "haloark: the members must have one type of scalar");
    detail::Role role{kind_, detail::Role::Scalars::members, axis_, type, {}, sizeof(Struct)};
    name_member(role, first);
    (name_member(role, rest), ...);
    Attribute whole(std::forward<View>(view));
    whole.set_role(role);
    return whole;
  }

  // For haloark's own use.
  constexpr explicit AttributeRole(detail::Role::Kind kind, std::optional<int> axis = {})
      : kind_(kind), axis_(axis) {}

 private:
  template <class Member>
  static constexpr detail::ElementType scalar_of() {
    detail::ElementType type = detail::element_type<Member>();
    type.components = 0;
    return type;
  }

  /// Those beyond the third are only counted, to be refused.
  static void name(detail::Role& role, std::ptrdiff_t place) {
    if (role.named.components < 3)
      role.places[role.named.components] = static_cast<std::int32_t>(place);
    ++role.named.components;
  }

  template <class Struct, class Member>
  static void name_member(detail::Role& role, Member Struct::* member) {
    alignas(Struct) const std::array<std::byte, sizeof(Struct)> bytes{};
    const auto* const first = reinterpret_cast<const std::byte*>(
        &(reinterpret_cast<const Struct*>(bytes.data())->*member));
    constexpr std::size_t member_bytes = sizeof(Member);
    for (std::size_t done = 0; done < member_bytes; done += role.named.scalar_bytes)
      name(role, first + done - bytes.data());
  }

  detail::Role::Kind kind_;
  std::optional<int> axis_;
};

/// The type of `reflected`.
struct ReflectedRole : AttributeRole {
  constexpr ReflectedRole() : AttributeRole(detail::Role::Kind::reflected) {}

  /// For a single scalar that lies along that axis, as in `reflected.along(1)(vy)`.
  static constexpr AttributeRole along(int axis) {
    return AttributeRole(detail::Role::Kind::reflected, axis);
  }
};

/// Floats or doubles. Leading Views without a role are taken for these.
inline constexpr AttributeRole as_position{detail::Role::Kind::position};
/// In place of the positions: signed integers of 32 or 64 bits, counted from the grid's origin.
inline constexpr AttributeRole as_cell{detail::Role::Kind::cell};
/// The same, counted from the lower corner of the block that owns the particle.
inline constexpr AttributeRole as_local_cell{detail::Role::Kind::local_cell};
/// The number of that block on its rank, as one 32-bit integer. Local cells need it if any rank
/// has several blocks.
inline constexpr AttributeRole as_block{detail::Role::Kind::block};
/// The place within the cell, from 0 to 1. Only a reflection changes it.
inline constexpr AttributeRole as_fraction{detail::Role::Kind::fraction};
/// Further cells, such as the last step's, which keep their distance from the particle's own.
inline constexpr AttributeRole rebased{detail::Role::Kind::rebased};
/// Vectors, such as the velocity, whose component a reflecting side negates.
inline constexpr ReflectedRole reflected;

}  // namespace haloark
