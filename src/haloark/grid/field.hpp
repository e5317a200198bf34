#pragma once

#include <utility>

#include "haloark/device/any_view.hpp"

namespace haloark {

/// A rank's part of a grid quantity: a View with one index for each axis of the grid, which holds
/// the owned cells and the ghost layers around them. Any such View converts to a Field, which keeps
/// it alive.
class Field {
 public:
  template <detail::AView View>
  Field(const View& view) : view_(std::in_place_type<detail::ViewHandleFor<View>>, view) {}

  /// For haloark's own use.
  const detail::ViewHandle& view() const { return *view_; }

 private:
  detail::AnyView view_;
};

}  // namespace haloark
