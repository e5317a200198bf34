// A migration on one periodic rank. Before each, untimed, a tenth of the particles move by a
// period, so that all there is to do is to find and wrap them.
#include <cstring>
#include <memory>

#include "cases.hpp"
#include "census.hpp"
#include "cloud.hpp"

namespace bench {

KOKKOS_INLINE_FUNCTION std::uint64_t bits_of(double value) {
  std::uint64_t bits = 0;
  memcpy(&bits, &value, sizeof bits);
  return bits;
}

/// The floor: the cheapest sum that reads every coordinate. Integers let a host vectorise it, and
/// three runs of the array keep a GPU's reads coalesced.
struct ReadPositions {
  const double* coordinates;
  int count;

  KOKKOS_INLINE_FUNCTION void operator()(int i, std::uint64_t& sum) const {
    const double* const at = coordinates + i;
    const std::ptrdiff_t run = count;
    sum += bits_of(at[0]) + bits_of(at[run]) + bits_of(at[2 * run]);
  }
};

struct IsAtStart {
  Particles particles;

  KOKKOS_INLINE_FUNCTION bool operator()(int i) const {
    return particles.holds(i, particles.id(i));
  }
};

class SoloWalk final : public Workload {
 public:
  static constexpr unsigned percent = 10;

  explicit SoloWalk(const Setup& setup)
      : cubes_(setup.comm, Cubes::side), size_(setup.scale * 10'000'000), particles_(size_) {
    contenders = {{"floor", [this] { read(); }}, {"haloark", [this] { with_migration(); }}};
    if (!setup.wants("haloark")) return;
    migration_ =
        std::make_unique<haloark::Migration<3>>(exec_, decomposition_of(cubes_), domain_of(cubes_));
  }

  bool repeats() const override { return false; }

  void reset() override {
    const Particles particles = particles_;
    Kokkos::parallel_for("bench::start", size_, KOKKOS_LAMBDA(int i) { particles.set(i, i); });
    count_ = size_;
    round_ = 0;
    sum_ = 0;
    is_wrapped_ = true;
    prepare();
  }

  void prepare() override {
    if (!is_wrapped_) return;
    const Particles particles = particles_;
    const std::uint64_t round = ++round_;
    Kokkos::parallel_for(
        "bench::push", count_, KOKKOS_LAMBDA(int i) {
          if (is_chosen(particles.id(i), round, percent)) particles.x(i)[0] += 1;
        });
    Kokkos::fence();
    is_wrapped_ = false;
  }

  bool is_right() override {
    if (is_wrapped_)
      return passes_census(cubes_.comm, particles_.id, count_, size_, IsAtStart{particles_});
    std::uint64_t sum = 0;
    for (int id = 0; id < size_; ++id) {
      sum += bits_of(fraction(id, 0) + (is_chosen(id, 1, percent) ? 1 : 0)) +
             bits_of(fraction(id, 1)) + bits_of(fraction(id, 2));
    }
    return sum == sum_;
  }

 private:
  void read() {
    const ReadPositions kernel{reinterpret_cast<const double*>(particles_.x.data()), count_};
    Kokkos::parallel_reduce("bench::read", Kokkos::RangePolicy<Exec>(exec_, 0, count_), kernel,
                            sum_);
  }

  void with_migration() {
    count_ = static_cast<int>(
        migration_->run(count_, particles_.x, particles_.p, particles_.q, particles_.id).count);
    exec_.fence();
    is_wrapped_ = true;
  }

  Exec exec_;
  Cubes cubes_;
  int size_;
  Particles particles_;
  std::unique_ptr<haloark::Migration<3>> migration_;
  int count_ = 0;
  std::uint64_t round_ = 0;
  std::uint64_t sum_ = 0;
  bool is_wrapped_ = false;
};

void add_solo_walk_case(std::vector<Case>& cases) {
  cases.push_back(
      {"solo_walk_1e7", 1, [](const Setup& setup) { return std::make_unique<SoloWalk>(setup); }});
}

}  // namespace bench
