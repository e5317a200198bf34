#pragma once

#include <array>
#include <concepts>
#include <cstdint>
#include <memory>
#include <span>
#include <type_traits>

#include "haloark/comm/transport.hpp"
#include "haloark/core/pending.hpp"
#include "haloark/device/execution.hpp"
#include "haloark/grid/decomposition.hpp"
#include "haloark/grid/field.hpp"
#include "haloark/plan/route.hpp"

namespace haloark {

/// How many ghost layers lie below and above the owned cells, along each axis. A number converts to
/// that many on every side.
template <int Dim>
struct Ghosts {
  Ghosts(std::int64_t width) : lower(Index<Dim>::filled(width)), upper(lower) {}
  Ghosts(const Index<Dim>& below, const Index<Dim>& above) : lower(below), upper(above) {}

  Index<Dim> lower;
  Index<Dim> upper;
};

struct HaloOptions {
  TransportOptions transport{};
};

namespace detail {

class Courier;

/// A Halo of any dimension.
class HaloCore {
 public:
  HaloCore(const Execution& exec, const Layout& layout, const Widths& widths,
           const HaloOptions& options);
  HaloCore(HaloCore&&) noexcept = default;
  HaloCore& operator=(HaloCore&&) noexcept = default;
  ~HaloCore() = default;

  [[nodiscard]] Pending<> start_fill(std::span<const Field> fields);
  [[nodiscard]] Pending<> start_accumulate(std::span<const Field> fields);
  const TransportChoice& transport() const;
  const Box3& ghosted() const { return ghosted_; }

 private:
  Courier& courier() const;

  Box3 ghosted_;
  std::shared_ptr<Courier> courier_;
};

}  // namespace detail

/// Exchanges the ghost cells of fields, faces, edges and corners alike. Make it once and use it in
/// every step.
///
/// A field's View must have the extents of `ghosted()`. Every rank passes the same element types in
/// the same order, and all of a call's fields go in one message a neighbour. The work is ordered on
/// the instance given here: kernels launched on it afterwards see the result, and the host does
/// after fencing it.
///
/// An exchange involves only neighbours. A rank that refuses its fields throws, and so do its
/// neighbours, naming it.
template <int Dim>
class Halo {
 public:
  /// Collective. An Error is thrown on every rank.
  Halo(const Execution& exec, const Decomposition<Dim>& grid,
       const std::type_identity_t<Ghosts<Dim>>& ghosts, const HaloOptions& options = {})
      : core_(exec, *grid.layout(),
              {detail::resized<3>(ghosts.lower), detail::resized<3>(ghosts.upper)}, options) {}

  /// The owned cells and their ghosts, as global indices. Element 0 of a field is cell `lo`.
  Box<Dim> ghosted() const { return detail::resized<Dim>(core_.ghosted()); }

  const TransportChoice& transport() const { return core_.transport(); }

  /// Gives each ghost its owner's value. Ghosts beyond a wall are left alone.
  template <std::convertible_to<Field>... Fields>
  void fill(const Fields&... fields) {
    start_fill(fields...).finish();
  }
  void fill(std::span<const Field> fields) { start_fill(fields).finish(); }

  /// Adds each ghost to its owner, in a fixed order. The ghosts keep their values.
  template <std::convertible_to<Field>... Fields>
  void accumulate(const Fields&... fields) {
    start_accumulate(fields...).finish();
  }
  void accumulate(std::span<const Field> fields) { start_accumulate(fields).finish(); }

  /// Until it is finished, the owned cells may be read and the ghosts must be left alone. A Halo
  /// has one exchange in flight at a time.
  template <std::convertible_to<Field>... Fields>
  [[nodiscard]] Pending<> start_fill(const Fields&... fields) {
    return start_fill(std::array<Field, sizeof...(Fields)>{fields...});
  }
  [[nodiscard]] Pending<> start_fill(std::span<const Field> fields) {
    return core_.start_fill(fields);
  }

  /// Until it is finished, the ghosts and the owned cells within their reach must be left alone.
  template <std::convertible_to<Field>... Fields>
  [[nodiscard]] Pending<> start_accumulate(const Fields&... fields) {
    return start_accumulate(std::array<Field, sizeof...(Fields)>{fields...});
  }
  [[nodiscard]] Pending<> start_accumulate(std::span<const Field> fields) {
    return core_.start_accumulate(fields);
  }

 private:
  detail::HaloCore core_;
};

}  // namespace haloark
