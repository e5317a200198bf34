#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "haloark/comm/transport.hpp"
#include "haloark/core/detail/handle.hpp"
#include "haloark/core/pending.hpp"
#include "haloark/exchange/field.hpp"

namespace haloark {

/// How a point's copies are combined, component by component. NaN is never dropped.
enum class Reduction : std::uint8_t {
  sum,
  minimum,
  maximum,
  mean,  ///< only for `sync`, and floating-point numbers
  owner  ///< only for `sync`: the owner's value
};

namespace detail {

class HaloExchanger;

Pending<> begin_sync(const Handle<HaloExchanger>& exchanger, Reduction reduction,
                     const Fields& fields);

/// The exchanges of Halo and IndexHalo.
///
/// Each takes any mix of Views and Fields, or one `std::vector<Field>`, and sends one message a
/// neighbour. Every rank passes fields of the same types and centring in the same order. The work
/// is ordered on the object's instance: kernels launched on it afterwards see the result, and the
/// host does after fencing it. An object has one exchange in flight at a time.
///
/// An exchange involves only neighbours. A rank that refuses its fields throws before anything
/// moves, and so do the ranks that expect a message from it, naming it.
class BasicHalo {
 public:
  BasicHalo(BasicHalo&&) noexcept = default;
  BasicHalo& operator=(BasicHalo&&) noexcept = default;

  /// Gives each ghost its owner's value. Ghosts beyond a wall or over a gap are left alone.
  /// \exchanges
  template <class... List>
    requires FieldList<List...>
  void fill(const List&... fields) {
    start_fill(fields...).finish();
  }

  /// Until it is finished, the owned points may be read and the ghosts must be left alone.
  /// \exchanges
  template <class... List>
    requires FieldList<List...>
  [[nodiscard]] Pending<> start_fill(const List&... fields) {
    return begin_fill(std::nullopt, Fields{fields...});
  }

  /// Adds each ghost to its owner, in a fixed order. The ghosts keep their values. \exchanges
  template <class... List>
    requires FieldList<List...>
  void accumulate(const List&... fields) {
    start_accumulate(Reduction::sum, fields...).finish();
  }
  template <class... List>
    requires FieldList<List...>
  void accumulate(Reduction reduction, const List&... fields) {
    start_accumulate(reduction, fields...).finish();
  }

  /// Until it is finished, the ghosts and the owned points within their reach must be left alone.
  /// \exchanges
  template <class... List>
    requires FieldList<List...>
  [[nodiscard]] Pending<> start_accumulate(const List&... fields) {
    return start_accumulate(Reduction::sum, fields...);
  }
  template <class... List>
    requires FieldList<List...>
  [[nodiscard]] Pending<> start_accumulate(Reduction reduction, const List&... fields) {
    return begin_accumulate(reduction, Fields{fields...});
  }

  /// How the bytes travel, and why.
  const TransportChoice& transport() const;

 protected:
  explicit BasicHalo(std::shared_ptr<HaloExchanger> exchanger, std::optional<int> layers = {})
      : exchanger_(std::move(exchanger)), layers_(layers) {}
  ~BasicHalo() = default;

  const Handle<HaloExchanger>& exchanger() const { return exchanger_; }
  Pending<> begin_fill(std::optional<int> axis, const Fields& fields);
  void shift_fields(int axis, std::int64_t cells, const Fields& fields);

 private:
  Pending<> begin_accumulate(Reduction reduction, const Fields& fields);

  Handle<HaloExchanger> exchanger_;  // an operation in flight shares it
  std::optional<int> layers_;
};

}  // namespace detail
}  // namespace haloark
