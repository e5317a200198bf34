#pragma once

#include <cstddef>
#include <memory>
#include <type_traits>
#include <utility>

#include "haloark/particles/migration.hpp"

namespace haloark {

/// The settings of GhostParticles.
struct GhostParticlesOptions {
  TransportOptions transport{};
};

/// What GhostParticles::create made on this rank.
struct GhostParticlesResult {
  std::size_t ghosts = 0;  ///< they follow the rank's own particles
};

namespace detail {

class GhostPlan;

/// GhostParticles of any dimension. Its calls take Views of rank 1 or 2, or one
/// `std::vector<Attribute>`, and their work is ordered on the object's instance.
class BasicGhostParticles {
 public:
  BasicGhostParticles(BasicGhostParticles&&) noexcept = default;
  BasicGhostParticles& operator=(BasicGhostParticles&&) noexcept = default;

  /// Appends, after the first `count` particles, a copy of every other particle and
  /// periodic image that is within the cutoff of this rank's blocks along each axis. The positions
  /// come first, as for a Migration, and an image's are shifted. A short View grows.
  ///
  /// A particle that is outside its rank's blocks is an Error on every rank: migrate first.
  /// \migrates
  template <class... List>
    requires AttributeList<List...>
  [[nodiscard]] GhostParticlesResult create(std::size_t count, List&&... views) {
    return create_from(count, Attributes{std::forward<List>(views)...});
  }

  /// Copies the positions, which come first again, and any other attributes to the same ghosts,
  /// however far the particles have moved. In this call and the two below no View grows. \exchanges
  template <class... List>
    requires AttributeList<List...>
  void fill_with_positions(List&&... views) {
    fill_from(Attributes{std::forward<List>(views)...});
  }

  /// The same without the positions, which it refuses if an axis is periodic. \exchanges
  template <class... List>
    requires AttributeList<List...>
  void fill(List&&... views) {
    exchange(false, Attributes{std::forward<List>(views)...});
  }

  /// Adds the ghosts' values, such as forces, to their owners', in a fixed order. \exchanges
  template <class... List>
    requires AttributeList<List...>
  void accumulate(List&&... views) {
    exchange(true, Attributes{std::forward<List>(views)...});
  }

  /// How the bytes travel, and why.
  const TransportChoice& transport() const;

 protected:
  BasicGhostParticles(const Execution& exec, const DecompositionImpl& decomposition,
                      const Domain<3>& domain, double cutoff, const GhostParticlesOptions& options);
  ~BasicGhostParticles() = default;

  void change_domain(const Domain<3>& domain);

 private:
  GhostParticlesResult create_from(std::size_t count, const Attributes& views);
  void fill_from(const Attributes& views);
  void exchange(bool back, const Attributes& views);

  Handle<GhostPlan> plan_;
};

}  // namespace detail

/// Copies of the particles near this rank's blocks, for forces of short range. The members are
/// those of detail::BasicGhostParticles.
template <int Dim>
class GhostParticles : public detail::BasicGhostParticles {
 public:
  /// The cutoff may exceed a block or the domain. \collective
  GhostParticles(const Execution& exec, const Decomposition<Dim>& grid,
                 const std::type_identity_t<Domain<Dim>>& domain, double cutoff,
                 const GhostParticlesOptions& options = {})
      : BasicGhostParticles(exec, *grid.impl(), detail::padded(domain), cutoff, options) {}

  /// Takes another domain. It plans again only if the cutoff spans more cells than before, or other
  /// axes wrap around. Unless they do, the ghosts last, and `fill_with_positions` shifts their
  /// images by the new periods. \collective
  void set_domain(const Domain<Dim>& domain) { change_domain(detail::padded(domain)); }
};

}  // namespace haloark
