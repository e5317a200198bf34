#pragma once

#include <span>
#include <string>
#include <vector>

#include "haloark/device/attribute.hpp"
#include "haloark/particles/detail/relocation.hpp"
#include "haloark/plan/detail/grid.hpp"

namespace haloark::detail {

/// Which scalars of a species' Views say where its particles are, and which go with those. It holds
/// addresses, so it is read again after the Views have grown.
class Coordinates {
 public:
  /// Throws if the roles do not suit the Views or the grid.
  void read(const Grid& grid, std::span<const Attribute> attributes);

  /// Of the first Views: `position`, `cell` or `local_cell`.
  Role::Kind kind() const { return columns_.front().role; }
  bool has(Role::Kind role) const;
  /// The coordinates come first, by axis.
  std::span<const RoleColumn> columns() const { return columns_; }
  /// How many of the first Views hold the coordinates, if that is one, or one for each that holds
  /// nothing else. Otherwise 0.
  std::size_t plain_views() const { return plain_views_; }
  /// The axis whose coordinate is that scalar of a particle in one of those, or -1.
  int axis_at(std::size_t view, std::int64_t scalar) const;
  /// The coordinates' numbers within their particles, by axis.
  const Index3& scalars() const { return scalars_; }
  /// Equal on two ranks if their roles are.
  std::uint64_t signature() const { return signature_; }

  /// For cells that are not local.
  Positions positions() const;
  /// `blocks` has this rank's `count` in device memory, and an empty one if there is none. Throws
  /// if local cells do not say which they belong to.
  Positions positions(const Box3* blocks, std::size_t count) const;

 private:
  std::size_t read_leading(std::span<const Attribute> attributes);
  std::size_t read_implied(std::span<const Attribute> attributes);
  void add(const Attribute& attribute, const Role& role);
  void check_follower(const Attribute& attribute) const;
  void check_coordinates(const Grid& grid, const ViewHandle& view) const;
  int count_of(Role::Kind role) const;
  int count_in_turn(Role::Kind role) const;
  int first_axis_of(const ViewHandle& view, const Role& role, std::int64_t count);

  int dimensions_ = 0;
  std::vector<RoleColumn> columns_;
  // Of the single scalars that are reflected, how many have an axis given, and how many have not.
  int along_an_axis_ = 0;
  int reflected_in_turn_ = 0;
  std::size_t plain_views_ = 0;
  Index3 scalars_{};
  std::uint64_t signature_ = 0;
};

/// The first `count` positions along one axis, as an array of scalars.
StridedArray along(const Positions& positions, int axis, std::int64_t count);

/// One particle's coordinates as they are stored, such as "(0.5, 2)". It fences.
std::string coordinates_text(const Executor& executor, const Positions& positions,
                             std::int64_t particle);

}  // namespace haloark::detail
