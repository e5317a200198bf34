#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "haloark/particles/domain.hpp"
#include "haloark/particles/migration.hpp"
#include "support/array.hpp"

namespace support {

constexpr haloark::Domain<3> unit_cube{{0, 0, 0}, {1, 1, 1}};

using Vec3 = haloark::Vector<double, 3>;

/// A multiple of 2^-20 in [0, 1), so that adding a small whole number is exact.
double fraction(std::int64_t id, int part);
/// A place in the unit cube.
Vec3 scattered(std::int64_t id);

/// The oracle for particles: every attribute but the position is a hash of the id.
struct Swarm {
  /// Ids start above 2^53, where a detour through a double would show.
  static constexpr std::int64_t first_id = (std::int64_t{1} << 60) + 1;

  /// Empty, with no storage.
  Swarm() : Swarm(0, 0, scattered) {}
  /// Particles `first` to `first + size`, counted from 0, each at `place(number)`.
  Swarm(std::int64_t first, std::int64_t size, const std::function<Vec3(std::int64_t)>& place);

  std::vector<haloark::Attribute> attributes() { return {x, id, flag, moments}; }
  haloark::MigrationResult migrate(haloark::Migration<3>& migration);

  /// The numbers of the particles here, in order. Fails the test if one has lost its bits.
  std::vector<std::int64_t> numbers() const;
  /// Collective. Whether each number from 0 to `total` exists once.
  bool is_complete(std::int64_t total) const;

  std::size_t count;
  Array<Vec3> x;
  Array<std::int64_t> id;
  Array<std::uint8_t> flag;
  Array<float> moments;  // three a particle, in a column-major array
};

}  // namespace support
