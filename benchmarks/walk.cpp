// A migration among the cubes' blocks. Before each, untimed, every particle takes a random step.
#include <memory>
#include <string>

#include "cases.hpp"
#include "census.hpp"
#include "cloud.hpp"
#include "peers/peers.hpp"

namespace bench {

struct TakeStep {
  Particles particles;
  RandomStep step;

  KOKKOS_INLINE_FUNCTION void operator()(int i) const {
    particles.x(i) = step.from(particles.x(i), particles.id(i));
  }
};

/// Whether a particle is intact, wrapped and on its owner, one step from its start.
struct HasWalked {
  Particles particles;
  RandomStep step;
  int rank;
  Terraces terraces;

  KOKKOS_INLINE_FUNCTION bool operator()(int i) const {
    const std::int64_t id = particles.id(i);
    const Vec3 end = step.from(terraces.start(id), id);
    const Vec3 at{wrapped(end[0], 1), wrapped(end[1], 1), wrapped(end[2], terraces.ranks)};
    return particles.x(i) == at && terraces.owner(at) == rank &&
           particles.p(i) == Particles::vector_of(id, 3) && particles.q(i) == fraction(id, 6);
  }
};

class Walk final : public Workload {
 public:
  Walk(const Setup& setup, int block, double step, bool terraced)
      : cubes_(setup.comm, block, terraced),
        size_(cloud_size(setup)),
        reach_(static_cast<std::uint64_t>(step * 4294967296.0)),
        peer_(peer_walk(setup, cubes_, step)),
        ours_{Particles(setup.wants("haloark") ? capacity_for(size_) : 0)},
        theirs_{Particles(peer_ ? capacity_for(size_) : 0)} {
    if (peer_) contenders.push_back({"amrex", [this] { with_peer(); }});
    if (!setup.wants("haloark")) return;
    migration_ =
        std::make_unique<haloark::Migration<3>>(exec_, decomposition_of(cubes_), domain_of(cubes_));
    contenders.push_back({"haloark", [this] { with_migration(); }});
  }

  bool repeats() const override { return false; }

  void reset() override {
    if (migration_) restart(ours_);
    if (peer_) {
      restart(theirs_);
      peer_->copy_from(their_arrays(), size_);
    }
    prepare();
  }

  /// Moves the particles that have been migrated. The others still await their migration.
  void prepare() override {
    if (ours_.migrated) push(ours_);
    if (theirs_.migrated) {
      fetch_theirs();
      push(theirs_);
      peer_->move_to(their_arrays().x);
    }
  }

  bool is_right() override {
    const bool judges_peer = theirs_.migrated || !migration_;
    if (judges_peer) fetch_theirs();
    const Walkers& walkers = judges_peer ? theirs_ : ours_;
    return passes_census(cubes_.comm, walkers.particles.id, walkers.count, size_ * cubes_.ranks,
                         HasWalked{walkers.particles, {1, reach_}, cubes_.rank, Terraces(cubes_)});
  }

 private:
  /// Each contender has its own, and they take the same steps.
  struct Walkers {
    Particles particles;
    int count = 0;
    std::uint64_t round = 0;
    bool migrated = false;
  };

  void restart(Walkers& walkers) const {
    start_cloud(walkers.particles, size_, cubes_);
    walkers = {walkers.particles, size_, 0, true};
  }

  void push(Walkers& walkers) const {
    Kokkos::parallel_for("bench::step", walkers.count,
                         TakeStep{walkers.particles, {++walkers.round, reach_}});
    Kokkos::fence();
    walkers.migrated = false;
  }

  ParticleArrays their_arrays() const {
    const Particles& views = theirs_.particles;
    return {reinterpret_cast<double*>(views.x.data()), reinterpret_cast<double*>(views.p.data()),
            views.q.data(), views.id.data()};
  }

  void fetch_theirs() { theirs_.count = peer_->copy_to(their_arrays(), capacity_for(size_)); }

  void with_peer() {
    peer_->migrate();
    theirs_.migrated = true;
  }

  void with_migration() {
    Particles& views = ours_.particles;
    ours_.count =
        static_cast<int>(migration_->run(ours_.count, views.x, views.p, views.q, views.id).count);
    exec_.fence();
    ours_.migrated = true;
  }

  Exec exec_;
  Cubes cubes_;
  int size_;
  std::uint64_t reach_;
  std::unique_ptr<PeerWalk> peer_;
  std::unique_ptr<haloark::Migration<3>> migration_;
  Walkers ours_;
  Walkers theirs_;
};

void add_walk_cases(std::vector<Case>& cases) {
  for (const int block : {64, 16, 4}) {
    const auto add = [&](const char* speed, double step, bool terraced = false) {
      cases.push_back(
          {"walk_b" + std::to_string(block) + speed, 2,
           [=](const Setup& setup) { return std::make_unique<Walk>(setup, block, step, terraced); },
           /*runs_alone=*/true});
    };
    add("_slow", 0.004);
    add("_fast", 0.04);
    if (block < Cubes::side) add("_terraced", 0.004, true);
  }
}

}  // namespace bench
