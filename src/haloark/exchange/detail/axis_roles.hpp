#pragma once

#include <array>

#include "haloark/exchange/field.hpp"

namespace haloark::detail {

/// Which index of a View counts each thing.
struct AxisRoles {
  static constexpr int absent = -1;
  static constexpr int most_components = 3;  // and one more beside rows

  std::array<int, 3> grid{absent, absent, absent};
  std::array<int, most_components + 1> components{};
  int component_count = 0;
  int block = absent;
};

/// Throws if the options do not suit the View. With `has_rows`, the one axis counts rows.
AxisRoles roles_of(const ViewHandle& view, const AnyRankArray& array, const FieldOptions& options,
                   int dimensions, bool has_rows);

}  // namespace haloark::detail
