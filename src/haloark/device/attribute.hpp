#pragma once

#include <utility>

#include "haloark/core/list_argument.hpp"
#include "haloark/device/any_view.hpp"

namespace haloark {

/// A View whose first index counts elements or particles. Any View of rank 1 to 4 converts to it.
///
/// An Attribute refers to the caller's variable, which must outlive it, and looks at it afresh in
/// each call. When a View grows, that variable is reassigned: other copies of the View keep the
/// old storage. A const variable, a temporary or a subview cannot grow. A DualView grows whole.
class Attribute {
 public:
  template <detail::AView View>
  Attribute(View&& view)
      : view_(std::in_place_type<detail::ViewHandleFor<View>>, std::forward<View>(view)) {
    static_assert(detail::ViewTraits<std::remove_cvref_t<View>>::rank <= detail::max_rank,
                  "haloark: this View must have rank 1 to 4");
  }

  // For haloark's own use.
  const detail::ViewHandle& view() const { return *view_; }
  const detail::AnyView& held() const { return view_; }

 private:
  detail::AnyView view_;
};

/// An argument that takes one View, several in braces (`{x, v, id}`), or a list of Attributes built
/// at run time. Like std::span it owns nothing, so keep lists in a `std::vector<Attribute>`.
using Attributes = detail::ListArgument<Attribute>;

}  // namespace haloark
