#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "haloark/comm/detail/communicator.hpp"
#include "haloark/particles/detail/positions.hpp"
#include "haloark/particles/domain.hpp"
#include "haloark/plan/detail/grid.hpp"

namespace haloark::detail {

/// A grid laid over a domain.
class Geometry {
 public:
  /// Throws unless the domain is possible.
  Geometry(const Grid& grid, const Domain<3>& domain);
  /// Collective. Throws unless all ranks give the same, possible domain, and none has a failure.
  static Geometry agreed(const Communicator& comm, const Grid& grid, const Domain<3>& domain,
                         const std::optional<std::string>& failure = {});

  const Grid& grid() const { return grid_; }
  /// Its edges are on the host.
  const DomainAxis& axis(int number) const { return axes_[number]; }
  std::uint64_t signature() const { return signature_; }

  RealBox real_box(const Box3& cells) const;

  /// The grid, with those axes periodic that have at least that many periodic sides.
  Grid wrapping_at(int sides) const;
  bool reflects() const;
  bool holds_floats() const;

 private:
  Grid grid_;
  std::shared_ptr<const std::array<std::vector<double>, 3>> edges_;
  std::array<DomainAxis, 3> axes_;
  std::uint64_t signature_;
};

}  // namespace haloark::detail
