#pragma once

#include "haloark/device/execution.hpp"
#include "haloark/grid/basic_halo.hpp"
#include "haloark/grid/decomposition.hpp"

namespace haloark {

/// The settings of a Redistribution.
struct RedistributionOptions {
  TransportOptions transport{};
};

namespace detail {

/// A Redistribution of any dimension.
class BasicRedistribution {
 public:
  BasicRedistribution(BasicRedistribution&&) noexcept = default;
  BasicRedistribution& operator=(BasicRedistribution&&) noexcept = default;
  ~BasicRedistribution() = default;

  /// Gives the points that each target holds, ghosts aside, its source's values. The two have the
  /// same elements and centring, and may differ in layout and ghosts. \exchanges
  void run(const Fields& sources, const Fields& targets) { start(sources, targets).finish(); }

  /// Until it is finished, the sources may be read and the targets must be left alone. \exchanges
  [[nodiscard]] Pending<> start(const Fields& sources, const Fields& targets);

  /// How the bytes travel, and why.
  const TransportChoice& transport() const;

  // For haloark's own use.
  BasicRedistribution(const Execution& exec, const DecompositionHandle& from,
                      const DecompositionHandle& to, const RedistributionOptions& options);

 private:
  Handle<HaloExchanger> exchanger_;
};

void redistribute_once(const Execution& exec, const DecompositionHandle& from,
                       const DecompositionHandle& to, const Fields& sources, const Fields& targets,
                       const RedistributionOptions& options);

}  // namespace detail

/// Moves fields from one decomposition of a grid to another, on the same ranks. Keep one for moves
/// that repeat, such as to pencils for an FFT. The members are those of
/// detail::BasicRedistribution.
template <int Dim>
class Redistribution : public detail::BasicRedistribution {
 public:
  /// \collective
  Redistribution(const Execution& exec, const Decomposition<Dim>& from,
                 const Decomposition<Dim>& to, const RedistributionOptions& options = {})
      : BasicRedistribution(exec, from.impl(), to.impl(), options) {}
};

/// One run of a Redistribution. \collective
template <int Dim>
void redistribute(const Execution& exec, const Decomposition<Dim>& from,
                  const Decomposition<Dim>& to, const Fields& sources, const Fields& targets,
                  const RedistributionOptions& options = {}) {
  detail::redistribute_once(exec, from.impl(), to.impl(), sources, targets, options);
}

}  // namespace haloark
