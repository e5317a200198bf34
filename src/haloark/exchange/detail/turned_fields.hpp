#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "haloark/exchange/detail/field_set.hpp"
#include "haloark/plan/detail/index_map.hpp"

namespace haloark::detail {

/// An array that has the other end's axes, with this end's.
StridedArray turned_back(const StridedArray& array, const Turn& turn);

/// Keeps some of the scalars at each point, which must be one of TurnedFields::runs or as long.
StridedArray with_scalars(StridedArray array, const Components& run);

/// Which field and component of a call each one is at the other end of a route.
///
/// Fields are of a kind if they have one centring and type, and as many components along each axis.
/// A turn takes the first of a kind to the first of another, and so on.
class TurnedFields {
 public:
  struct Scalar {
    std::int64_t number = 0;
    bool negated = false;
  };

  explicit TurnedFields(std::span<const FieldSet::Item> items) : items_(items) {}

  /// Throws if the field's signs seem meant for these routes, but would have no effect on them.
  void check_signs(std::span<const Route> routes, std::size_t item) const;

  /// Throws if the call lacks that field.
  std::size_t field_at(const Route& route, std::size_t item) const;
  Scalar scalar_at(const Route& route, std::size_t item, std::int64_t number) const;

  /// Ranges of the field's scalars, each of which goes every route as a whole. There are none if no
  /// scalar is named.
  std::vector<Components> runs(std::size_t item) const;

 private:
  std::size_t field_across(const Crossing& crossing, std::size_t item) const;

  std::span<const FieldSet::Item> items_;
};

}  // namespace haloark::detail
