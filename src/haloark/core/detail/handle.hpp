#pragma once

#include <concepts>
#include <memory>
#include <utility>

#include "haloark/core/error.hpp"

namespace haloark::detail {

/// A public object's pointer to its state. Using one that has been moved from throws.
template <class State>
class Handle {
 public:
  Handle() = default;
  template <class Given>
    requires std::convertible_to<Given*, State*>
  Handle(std::shared_ptr<Given> state) : state_(std::move(state)) {}

  explicit operator bool() const { return state_ != nullptr; }
  State& operator*() const { return *shared(); }
  State* operator->() const { return shared().get(); }

  const std::shared_ptr<State>& shared() const {
    if (!state_) throw Error("this object has been moved from");
    return state_;
  }

 private:
  std::shared_ptr<State> state_;
};

}  // namespace haloark::detail
