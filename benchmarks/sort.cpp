// One rank sorts the particles of its cube by cell. Before each sort, untimed, a tenth of them go
// to the next cell along some axis, or with `shuffled` all to any cell.
#include <Kokkos_Sort.hpp>

#include "cases.hpp"
#include "census.hpp"
#include "cloud.hpp"

namespace bench {

/// The number of a position's cell, as Kokkos::BinSort asks for it.
struct CellOfPosition {
  KOKKOS_INLINE_FUNCTION static int max_bins() { return Cubes::side * Cubes::side * Cubes::side; }

  template <class Positions>
  KOKKOS_INLINE_FUNCTION static int bin(const Positions& x, int i) {
    int number = 0;
    for (const double along : x(i))
      number = number * Cubes::side + static_cast<int>(along * Cubes::side);
    return number;
  }

  template <class Positions>
  KOKKOS_INLINE_FUNCTION bool operator()(const Positions& /*x*/, int i, int k) const {
    return i < k;
  }
};

struct ChangeCell {
  Particles particles;
  std::uint64_t round;
  bool shuffles;

  KOKKOS_INLINE_FUNCTION Vec3 from(Vec3 at, std::int64_t id) const {
    if (shuffles)
      return Particles::vector_of(static_cast<std::int64_t>(scramble(id + round) >> 8U), 0);
    const std::uint64_t way = scramble(id - round) % 6;
    const auto axis = static_cast<int>(way / 2);
    if (is_chosen(id, round, 10))
      at[axis] = wrapped(at[axis] + (way % 2 == 0 ? 1.0 : -1.0) / Cubes::side, 1);
    return at;
  }
  KOKKOS_INLINE_FUNCTION void operator()(int i) const {
    particles.x(i) = from(particles.x(i), particles.id(i));
  }
};

struct IsInOrder {
  ChangeCell change;

  KOKKOS_INLINE_FUNCTION bool operator()(int i) const {
    const Particles& particles = change.particles;
    const std::int64_t id = particles.id(i);
    return (i == 0 ||
            CellOfPosition::bin(particles.x, i - 1) <= CellOfPosition::bin(particles.x, i)) &&
           particles.x(i) == change.from(Particles::vector_of(id, 0), id) &&
           particles.p(i) == Particles::vector_of(id, 3) && particles.q(i) == fraction(id, 6);
  }
};

class Sort final : public Workload {
 public:
  Sort(const Setup& setup, bool shuffles)
      : cubes_(setup.comm, Cubes::side),
        size_(cloud_size(setup)),
        shuffles_(shuffles),
        particles_(size_),
        grid_(decomposition_of(cubes_)) {
    contenders = {{"binsort", [this] { with_bin_sort(); }},
                  {"haloark", [this] { with_haloark(); }}};
  }

  bool repeats() const override { return false; }

  void reset() override {
    start_cloud(particles_, size_, cubes_);
    with_bin_sort();
    round_ = 0;
    prepare();
  }

  void prepare() override {
    Kokkos::parallel_for("bench::change", size_, ChangeCell{particles_, ++round_, shuffles_});
    Kokkos::fence();
  }

  bool is_right() override {
    return passes_census(cubes_.comm, particles_.id, size_, size_,
                         IsInOrder{{particles_, 1, shuffles_}});
  }

 private:
  void with_bin_sort() const {
    Kokkos::BinSort<Kokkos::View<Vec3*>, CellOfPosition> sorter(particles_.x, CellOfPosition());
    sorter.create_permute_vector();
    sorter.sort(particles_.x);
    sorter.sort(particles_.p);
    sorter.sort(particles_.q);
    sorter.sort(particles_.id);
    Kokkos::fence();
  }

  void with_haloark() {
    haloark::sort(exec_, by_cell(grid_, domain_of(cubes_)), size_,
                  {particles_.x, particles_.p, particles_.q, particles_.id});
  }

  Exec exec_;
  Cubes cubes_;
  int size_;
  bool shuffles_;
  std::uint64_t round_ = 0;
  Particles particles_;
  haloark::Decomposition<3> grid_;
};

void add_sort_cases(std::vector<Case>& cases) {
  for (const bool shuffles : {false, true}) {
    cases.push_back({shuffles ? "sort_1e6_shuffled" : "sort_1e6_10", 1,
                     [=](const Setup& setup) { return std::make_unique<Sort>(setup, shuffles); }});
  }
}

}  // namespace bench
