#pragma once

#include <cstddef>
#include <memory>
#include <type_traits>
#include <utility>

#include "haloark/comm/transport.hpp"
#include "haloark/device/attribute.hpp"
#include "haloark/device/execution.hpp"
#include "haloark/grid/decomposition.hpp"

namespace haloark {

/// The space that a grid covers: lo <= x < hi on each axis, in cells of equal size.
template <int Dim>
struct Domain {
  Vector<double, Dim> lo{};
  Vector<double, Dim> hi{};
};

struct MigrationOptions {
  TransportOptions transport{};
};

/// What a migration did on this rank.
struct MigrationResult {
  std::size_t count = 0;  ///< particles now here
  std::size_t sent = 0;
  std::size_t received = 0;
};

namespace detail {

class Mover;

/// A Migration of any dimension.
class MigrationCore {
 public:
  MigrationCore(const Execution& exec, const Layout& layout, const Domain<3>& domain,
                const MigrationOptions& options);
  MigrationCore(MigrationCore&&) noexcept = default;
  MigrationCore& operator=(MigrationCore&&) noexcept = default;
  ~MigrationCore() = default;

  MigrationResult run(std::size_t count, std::span<const Attribute> attributes);
  const TransportChoice& transport() const;

 private:
  Mover& mover() const;

  std::shared_ptr<Mover> mover_;
};

}  // namespace detail

/// Moves particles to the ranks that own their positions. Make it once and use it in every step.
///
/// Cell c of N starts at `lo + (hi - lo) * c / N`, and a particle exactly there belongs to it.
template <int Dim>
class Migration {
 public:
  /// Collective. An Error is thrown on every rank.
  Migration(const Execution& exec, const Decomposition<Dim>& grid,
            const std::type_identity_t<Domain<Dim>>& domain, const MigrationOptions& options = {})
      : core_(exec, *grid.layout(),
              {detail::resized<3>(domain.lo), detail::resized<3>(domain.hi, 1.0)}, options) {}

  const TransportChoice& transport() const { return core_.transport(); }

  /// Collective. Migrates the first `count` particles, any distance.
  ///
  /// The first View holds the positions: Dim floats or doubles each, as Vectors or along a second
  /// index. Positions beyond a periodic side are wrapped, and all others keep their bits. Arrivals
  /// take the places of leavers, and the last particles fill any holes that remain. A View that is
  /// too short grows; see Attribute. The work is ordered on the instance.
  ///
  /// A position that is not finite or is beyond a wall, or a short View that cannot grow, throws an
  /// Error on every rank and leaves every particle where it was.
  template <std::convertible_to<Attribute> Positions, std::convertible_to<Attribute>... Others>
  [[nodiscard]] MigrationResult run(std::size_t count, Positions&& positions, Others&&... others) {
    const Attribute attributes[] = {std::forward<Positions>(positions),
                                    std::forward<Others>(others)...};
    return core_.run(count, attributes);
  }
  [[nodiscard]] MigrationResult run(std::size_t count, const Attributes& attributes) {
    return core_.run(count, attributes.list());
  }

 private:
  detail::MigrationCore core_;
};

}  // namespace haloark
