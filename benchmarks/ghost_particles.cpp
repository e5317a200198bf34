// Ghost particles within one cell of each rank's cube: their creation, and an accumulate.
#include <string>

#include "cases.hpp"
#include "census.hpp"
#include "cloud.hpp"

namespace bench {

inline constexpr double cutoff = 1.0 / Cubes::side;

KOKKOS_INLINE_FUNCTION std::uint64_t image_hash(std::int64_t id, double x, double y, double z) {
  constexpr double units = 4294967296.0;
  std::uint64_t hash = scramble(id + 1);
  hash = scramble(hash + static_cast<std::int64_t>(x * units));
  hash = scramble(hash + static_cast<std::int64_t>(y * units));
  return scramble(hash + static_cast<std::int64_t>(z * units));
}

struct HashGhosts {
  Particles particles;
  int size;

  KOKKOS_INLINE_FUNCTION void operator()(int ghost, std::uint64_t& sum) const {
    const int i = size + ghost;
    sum += image_hash(particles.id(i), particles.x(i)[0], particles.x(i)[1], particles.x(i)[2]);
  }
};

/// Tries each image of a particle against this rank's cube, knowing nothing of blocks.
struct HashImages {
  int rank;
  int ranks;

  KOKKOS_INLINE_FUNCTION static bool is_near(double x) { return x >= -cutoff && x < 1 + cutoff; }

  KOKKOS_INLINE_FUNCTION void operator()(int id, std::uint64_t& sum) const {
    const Vec3 start = start_of(id, ranks);
    for (int k = -1; k <= 1; ++k) {
      const double z = start[2] + k * ranks;
      if (!is_near(z - rank)) continue;
      for (int j = -1; j <= 1; ++j) {
        for (int i = -1; i <= 1; ++i) {
          const bool is_owned = i == 0 && j == 0 && k == 0 && id % ranks == rank;
          if (is_owned || !is_near(start[0] + i) || !is_near(start[1] + j)) continue;
          sum += image_hash(id, start[0] + i, start[1] + j, z);
        }
      }
    }
  }
};

/// Gives owners and ghosts alike the momentum of their id.
struct SetMomenta {
  Particles particles;

  KOKKOS_INLINE_FUNCTION void operator()(int i) const {
    particles.p(i) = Particles::vector_of(particles.id(i), 3);
  }
};

/// Whether an owner is where it started, and has gained the momentum of each of its ghosts.
struct HasSummed {
  Particles particles;
  int ranks;

  KOKKOS_INLINE_FUNCTION static int copies_along(double x) {
    return x < cutoff || x >= 1 - cutoff ? 2 : 1;
  }

  KOKKOS_INLINE_FUNCTION bool operator()(int i) const {
    const std::int64_t id = particles.id(i);
    const double copies = copies_along(fraction(id, 0)) * copies_along(fraction(id, 1)) *
                          copies_along(fraction(id, 2));
    return particles.x(i) == start_of(id, ranks) &&
           particles.p(i) == copies * Particles::vector_of(id, 3);
  }
};

/// What both kinds of case work on.
class GhostCloud : public Workload {
 protected:
  GhostCloud(const Setup& setup, int block)
      : cubes(setup.comm, block),
        size(cloud_size(setup)),
        particles(capacity_for(size)),
        ghosts(exec, decomposition_of(cubes), domain_of(cubes), cutoff) {
    start_cloud(particles, size, cubes);
  }

  void create() {
    count = static_cast<int>(ghosts.create(size, particles.x, particles.id).ghosts);
    exec.fence();
  }

  Exec exec;
  Cubes cubes;
  int size;
  Particles particles;
  haloark::GhostParticles<3> ghosts;
  int count = 0;
};

class GhostCreation final : public GhostCloud {
 public:
  GhostCreation(const Setup& setup, int block) : GhostCloud(setup, block) {
    contenders = {{"haloark", [this] { create(); }}};
  }

  void reset() override { count = 0; }

  bool is_right() override {
    std::uint64_t found = 0;
    std::uint64_t expected = 0;
    Kokkos::parallel_reduce("bench::ghosts", count, HashGhosts{particles, size}, found);
    Kokkos::parallel_reduce("bench::images", size * cubes.ranks,
                            HashImages{cubes.rank, cubes.ranks}, expected);
    return found == expected;
  }
};

class GhostSum final : public GhostCloud {
 public:
  GhostSum(const Setup& setup, bool is_first)
      : GhostCloud(setup, Cubes::side), is_first_(is_first) {
    contenders = {{"haloark", [this] { accumulate(); }}};
  }

  bool repeats() const override { return false; }

  void prepare() override {
    create();
    if (!is_first_) accumulate();
  }

  void reset() override {
    prepare();
    Kokkos::parallel_for("bench::momenta", size + count, SetMomenta{particles});
    Kokkos::fence();
  }

  bool is_right() override {
    return passes_census(cubes.comm, particles.id, size, size * cubes.ranks,
                         HasSummed{particles, cubes.ranks});
  }

 private:
  void accumulate() {
    ghosts.accumulate(particles.p);
    exec.fence();
  }

  bool is_first_;
};

void add_ghost_particle_cases(std::vector<Case>& cases) {
  for (const int block : {64, 16, 4}) {
    cases.push_back(
        {"create_b" + std::to_string(block), 2,
         [=](const Setup& setup) { return std::make_unique<GhostCreation>(setup, block); },
         /*runs_alone=*/true});
  }
  for (const bool is_first : {true, false}) {
    cases.push_back({is_first ? "ghosts_first" : "ghosts_later", 2, [=](const Setup& setup) {
                       return std::make_unique<GhostSum>(setup, is_first);
                     }});
  }
}

}  // namespace bench
