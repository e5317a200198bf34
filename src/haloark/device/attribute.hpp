#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <utility>

#include "haloark/core/detail/list_argument.hpp"
#include "haloark/core/detail/variable.hpp"
#include "haloark/device/detail/any_view.hpp"
#include "haloark/device/detail/role.hpp"

namespace haloark {

/// A View whose first index counts elements or particles. Any View of rank 1 to 4 converts to it,
/// and so does a slice of a Cabana AoSoA.
///
/// An Attribute refers to the caller's variable, which must outlive it, and looks at it afresh in
/// each call. When a View grows, that variable is reassigned: other copies of the View keep the
/// old storage. A const variable, a temporary or a subview cannot grow. A DualView grows whole.
class Attribute {
 public:
  template <detail::AView View>
  Attribute(View&& view)
      : variable_(variable_of<View>(view)),
        view_(std::in_place_type<detail::ViewHandleFor<View>>, std::forward<View>(view)) {
    static_assert(detail::ViewTraits<std::remove_cvref_t<View>>::rank <= detail::max_rank,
                  "haloark: this View must have rank 1 to 4");
  }

  // For haloark's own use.
  const detail::ViewHandle& view() const { return *view_; }
  const detail::AnyView& held() const { return view_; }
  const detail::Variable& variable() const { return variable_; }

  const detail::Role& role() const { return role_; }
  void set_role(const detail::Role& role) { role_ = role; }

 private:
  friend Attribute growing(const Attribute& view, std::function<void(std::size_t)> grow);

  template <class View>
  static detail::Variable variable_of([[maybe_unused]] const std::remove_reference_t<View>& view) {
    if constexpr (std::is_reference_v<View>) {
      const auto* const data = detail::ViewTraits<std::remove_cvref_t<View>>::describe(view).data;
      return {&view, reinterpret_cast<std::uintptr_t>(data)};
    } else {
      return {};
    }
  }

  detail::Variable variable_;
  detail::AnyView view_;
  detail::Role role_;
};

/// A slice or View whose storage something else owns. When it is too short, the instance is fenced
/// and `grow(size)` is called. That must keep the elements, and set the variable of `view`, and
/// those of the owner's other slices, to ones of at least that size. \local
Attribute growing(const Attribute& view, std::function<void(std::size_t)> grow);

/// An argument that takes one View, several in braces (`{x, v, id}`), or a list of Attributes built
/// at run time. Like std::span it owns nothing, so keep lists in a `std::vector<Attribute>`.
using Attributes = detail::ListArgument<Attribute>;

namespace detail {

/// Throws if a loop has made the list from one variable.
void check_own_variables(std::span<const Attribute> attributes);

}  // namespace detail
}  // namespace haloark
