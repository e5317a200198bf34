// More migrations between the two halves of [0, 2) x [0, 1)^2, in which a tenth of the particles
// leave: of structs, and of several species.
#include <array>
#include <optional>

#include "cases.hpp"
#include "migration_floor.hpp"
#include "particles.hpp"

namespace bench {

constexpr unsigned leaving_percent = 10;

inline haloark::Migration<3> migration_of_halves(MPI_Comm comm) {
  return {Exec(),
          haloark::Decomposition<3>::uniform(comm, {2, 1, 1}, haloark::periodic),
          {{0, 0, 0}, {2, 1, 1}}};
}

/// The hashes of the ids that a rank has after the first round.
inline std::uint64_t hashes_expected(int rank, int size) {
  std::uint64_t sum = 0;
  for (std::int64_t id = 0; id < 2 * std::int64_t{size}; ++id) {
    if ((id % 2 == rank) != is_chosen(id, 1, leaving_percent)) sum += scramble(id + 1);
  }
  return sum;
}

struct ParticleStruct {
  Vec3 x;
  Vec3 p;
  double q;
  std::int64_t id;

  KOKKOS_INLINE_FUNCTION static ParticleStruct numbered(std::int64_t id, int rank) {
    return {Particles::vector_of(id, 0) + Vec3{static_cast<double>(rank), 0, 0},
            Particles::vector_of(id, 3), fraction(id, 6), id};
  }
};

class MigrateStructs final : public Workload {
 public:
  explicit MigrateStructs(const Setup& setup)
      : rank_(rank_in(setup.comm)),
        size_(setup.scale * 1'000'000),
        particles_("particles", size_ + size_ / 5),
        migration_(migration_of_halves(setup.comm)) {
    if (on_host && setup.wants("floor")) {
      plain_.emplace(setup.comm, rank_, size_ / 8);
      contenders.push_back({"floor", [this] {
                              count_ = plain_->run(
                                  reinterpret_cast<PlainMigration::Particle*>(particles_.data()),
                                  count_);
                            }});
    }
    contenders.push_back({"haloark", [this] { migrate(); }});
  }

  bool repeats() const override { return false; }

  void reset() override {
    const auto particles = particles_;
    const int rank = rank_;
    count_ = size_;
    round_ = 0;
    Kokkos::parallel_for(
        "bench::start", count_,
        KOKKOS_LAMBDA(int i) { particles(i) = ParticleStruct::numbered(2 * i + rank, rank); });
    prepare();
  }

  void prepare() override {
    const auto particles = particles_;
    const std::uint64_t round = ++round_;
    Kokkos::parallel_for(
        "bench::push", count_, KOKKOS_LAMBDA(int i) {
          if (is_chosen(particles(i).id, round, leaving_percent)) particles(i).x[0] += 1;
        });
    Kokkos::fence();
  }

  bool is_right() override {
    const auto particles = particles_;
    const int rank = rank_;
    std::uint64_t sum = 0;
    Kokkos::parallel_reduce(
        "bench::check", count_,
        KOKKOS_LAMBDA(int i, std::uint64_t& hashes) {
          const ParticleStruct& found = particles(i);
          const ParticleStruct right = ParticleStruct::numbered(found.id, rank);
          hashes += scramble(
              found.id + (found.x == right.x && found.p == right.p && found.q == right.q ? 1 : 2));
        },
        sum);
    return sum == hashes_expected(rank_, size_);
  }

 private:
  void migrate() {
    count_ = migration_.run(count_, haloark::as_position(particles_, &ParticleStruct::x)).count;
    exec_.fence();
  }

  Exec exec_;
  int rank_;
  int size_;
  std::size_t count_ = 0;
  std::uint64_t round_ = 0;
  Kokkos::View<ParticleStruct*> particles_;
  haloark::Migration<3> migration_;
  std::optional<PlainMigration> plain_;
};

class MigrateSpecies final : public Workload {
 public:
  explicit MigrateSpecies(const Setup& setup)
      : rank_(rank_in(setup.comm)), migration_(migration_of_halves(setup.comm)) {
    for (Particles& views : particles_)
      species_.push_back({size, {views.x, views.p, views.q, views.id}});
    contenders = {{"one-by-one", [this] { one_by_one(); }}, {"haloark", [this] { together(); }}};
  }

  bool repeats() const override { return false; }

  void reset() override {
    const int rank = rank_;
    round_ = 0;
    for (std::size_t s = 0; s < species_.size(); ++s) {
      const Particles particles = particles_.at(s);
      species_[s].count = size;
      Kokkos::parallel_for(
          "bench::start", size, KOKKOS_LAMBDA(int i) { particles.set(i, 2 * i + rank, rank); });
    }
    prepare();
  }

  void prepare() override {
    const std::uint64_t round = ++round_;
    for (std::size_t s = 0; s < species_.size(); ++s) {
      const Particles particles = particles_.at(s);
      Kokkos::parallel_for(
          "bench::push", species_[s].count, KOKKOS_LAMBDA(int i) {
            if (is_chosen(particles.id(i), round, leaving_percent)) particles.x(i)[0] += 1;
          });
    }
    Kokkos::fence();
  }

  bool is_right() override {
    const int rank = rank_;
    bool right = true;
    for (std::size_t s = 0; s < species_.size(); ++s) {
      const Particles particles = particles_.at(s);
      std::uint64_t sum = 0;
      Kokkos::parallel_reduce(
          "bench::check", species_[s].count,
          KOKKOS_LAMBDA(int i, std::uint64_t& hashes) {
            hashes +=
                scramble(particles.id(i) + (particles.holds(i, particles.id(i), rank) ? 1 : 2));
          },
          sum);
      right &= sum == hashes_expected(rank_, size);
    }
    return right;
  }

 private:
  static constexpr int size = 1000;

  void one_by_one() {
    for (haloark::Species& species : species_)
      species.count = migration_.run(species.count, species.views).count;
    exec_.fence();
  }

  void together() {
    for (std::size_t s = 0; const haloark::MigrationResult& result : migration_.run(species_))
      species_[s++].count = result.count;
    exec_.fence();
  }

  Exec exec_;
  int rank_;
  std::uint64_t round_ = 0;
  std::array<Particles, 4> particles_{Particles(2 * size), Particles(2 * size), Particles(2 * size),
                                      Particles(2 * size)};
  std::vector<haloark::Species> species_;
  haloark::Migration<3> migration_;
};

void add_halves_cases(std::vector<Case>& cases) {
  cases.push_back({"structs_1e6_10", 2,
                   [](const Setup& setup) { return std::make_unique<MigrateStructs>(setup); }});
  cases.push_back({"species_4x1000", 2,
                   [](const Setup& setup) { return std::make_unique<MigrateSpecies>(setup); }});
}

}  // namespace bench
