#pragma once

#include <span>

#include "haloark/particles/detail/search_tables.hpp"
#include "haloark/particles/detail/sort_kernels.hpp"
#include "haloark/particles/sort.hpp"

namespace haloark::detail {

/// Gives each particle the number of its bin.
class KeyMaker {
 public:
  /// Throws if the order does not suit the Views.
  KeyMaker(const Executor& executor, const SortOrder& order, std::int64_t count,
           std::span<const Attribute> attributes, bool first_axis_fastest);

  std::int64_t bins() const { return static_cast<std::int64_t>(job_.bins); }

  /// Finished on return. Throws if a particle has no bin.
  void make(std::uint32_t* keys);

 private:
  void take_keys(const ViewHandle& view, std::int64_t bins);
  void take_coordinates(const SortOrder& order, std::span<const Attribute> attributes);
  void number_cells(const SortOrder& order, const AxisOrder& axes);

  const Executor& executor_;
  const ViewHandle* view_ = nullptr;  // that the keys come from
  SortKeys job_;
  SearchTables tables_;
  DeviceAxes axes_;
  MirroredBuffer faults_;
};

}  // namespace haloark::detail
