#pragma once

#include <utility>

#include "haloark/core/in_place.hpp"
#include "haloark/device/device.hpp"

namespace haloark {
namespace detail {

/// Specialised with the `type` of Device that an execution space becomes.
template <class Space>
struct DeviceFor {};

template <class Space>
concept ExecutionSpace = requires { typename DeviceFor<Space>::type; };

}  // namespace detail

/// Where haloark's work is ordered. Any Kokkos execution-space instance converts to it.
class Execution {
 public:
  template <detail::ExecutionSpace Space>
  Execution(const Space& instance)
      : device_(std::in_place_type<typename detail::DeviceFor<Space>::type>, instance) {}

  // For haloark's own use.
  const detail::Device& device() const { return *device_; }

 private:
  detail::InPlace<detail::Device, 64> device_;
};

}  // namespace haloark
