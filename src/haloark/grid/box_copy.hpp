#pragma once

#include <memory>
#include <vector>

#include "haloark/device/execution.hpp"
#include "haloark/grid/basic_halo.hpp"
#include "haloark/grid/decomposition.hpp"

namespace haloark {

/// The settings of a BoxCopy.
struct BoxCopyOptions {
  TransportOptions transport{};
};

namespace detail {

/// A BoxCopy of any dimension.
///
/// A source and its target have the same elements and centring, and may differ in layout. Until a
/// Pending is finished, the sources may be read and the targets must be left alone.
class BasicBoxCopy {
 public:
  BasicBoxCopy(BasicBoxCopy&&) noexcept = default;
  BasicBoxCopy& operator=(BasicBoxCopy&&) noexcept = default;

  /// Gives each wanted point its owner's value. One that has no owner is left alone. \exchanges
  void copy(const Fields& owned, const Fields& wanted) { start_copy(owned, wanted).finish(); }
  [[nodiscard]] Pending<> start_copy(const Fields& owned, const Fields& wanted);

  /// Adds that value to it instead. \exchanges
  void add(const Fields& owned, const Fields& wanted) { start_add(owned, wanted).finish(); }
  [[nodiscard]] Pending<> start_add(const Fields& owned, const Fields& wanted);

  /// The other way: adds each wanted point to its owner, in a fixed order. \exchanges
  void add_back(const Fields& wanted, const Fields& owned) {
    start_add_back(wanted, owned).finish();
  }
  [[nodiscard]] Pending<> start_add_back(const Fields& wanted, const Fields& owned);

  /// How the bytes travel, and why.
  const TransportChoice& transport() const;

 protected:
  BasicBoxCopy(const Execution& exec, const DecompositionHandle& from,
               const std::vector<Box3>& wanted, const BoxCopyOptions& options);
  BasicBoxCopy(const Execution& exec, const DecompositionHandle& from,
               const DecompositionHandle& to, const BoxCopyOptions& options);
  ~BasicBoxCopy() = default;

  std::vector<Box3> without_owner(int box, const Centring& centring) const;

 private:
  DecompositionHandle from_;
  std::vector<Box3> wanted_;
  Handle<HaloExchanger> exchanger_;
};

}  // namespace detail

/// Moves or adds the overlap between a decomposition, which may have gaps, and the boxes that each
/// rank wants of its grid. Make it once for each regrid. The exchanges are those of
/// detail::BasicBoxCopy.
template <int Dim>
class BoxCopy : public detail::BasicBoxCopy {
 public:
  /// The boxes count cells. They may overlap, cross periodic sides, and reach beyond walls. A
  /// wanted field has a View for each, which fits it exactly unless `first_owned` is given.
  /// \collective
  BoxCopy(const Execution& exec, const Decomposition<Dim>& from,
          const std::vector<Box<Dim>>& wanted, const BoxCopyOptions& options = {})
      : BasicBoxCopy(exec, from.impl(), detail::resized<3>(wanted), options) {}

  /// The boxes are the blocks of another decomposition of that grid. Their ghosts are left alone.
  /// \collective
  BoxCopy(const Execution& exec, const Decomposition<Dim>& from, const Decomposition<Dim>& to,
          const BoxCopyOptions& options = {})
      : BasicBoxCopy(exec, from.impl(), to.impl(), options) {}

  /// The points of a wanted box that have no owner, as disjoint boxes of global indices.
  std::vector<Box<Dim>> uncovered(int box = 0, const Centring& centring = {}) const {
    return detail::resized<Dim>(without_owner(box, centring));
  }
};

}  // namespace haloark
