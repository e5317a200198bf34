#pragma once

#include <utility>

#include "haloark/core/detail/in_place.hpp"
#include "haloark/device/detail/executor.hpp"

namespace haloark {
namespace detail {

/// Specialised with the `type` of Executor that an execution space becomes.
template <class Space>
struct ExecutorFor {};

template <class Space>
concept ExecutionSpace = requires { typename ExecutorFor<Space>::type; };

}  // namespace detail

/// Where haloark's work is ordered. Any Kokkos execution-space instance converts to it.
class Execution {
 public:
  template <detail::ExecutionSpace Space>
  Execution(const Space& instance)
      : executor_(std::in_place_type<typename detail::ExecutorFor<Space>::type>, instance) {}

  // For haloark's own use.
  const detail::Executor& executor() const { return *executor_; }

 private:
  detail::InPlace<detail::Executor, 64> executor_;
};

}  // namespace haloark
