// The slow walk, for particles of the same size that keep a cell and a fraction.
#include <string>

#include "cases.hpp"
#include "census.hpp"
#include "cloud.hpp"

namespace bench {

struct CellParticles {
  using Triple = haloark::Vector<std::int32_t, 3>;
  static constexpr double units_per_cell = 4294967296.0 / Cubes::side;

  CellParticles(std::size_t capacity, int side, int own_rank)
      : cell("cell", capacity),
        fraction("fraction", capacity),
        p("momentum", capacity),
        q("charge", capacity),
        id("id", capacity),
        block("block", side > 0 && side < Cubes::side ? capacity : 0),
        block_side(side),
        rank(own_rank) {}

  Kokkos::View<Triple*> cell;
  Kokkos::View<Triple*> fraction;  // in units of 2^-32 of a cube's side
  Kokkos::View<Vec3*> p;
  Kokkos::View<double*> q;
  Kokkos::View<std::int64_t*> id;
  Kokkos::View<std::int32_t*> block;  // empty if the rank has one
  int block_side;                     // 0 for cells that count from the grid's origin
  int rank;

  KOKKOS_INLINE_FUNCTION Triple corner(int i) const {
    if (block_side == 0) return {};
    const int per_side = Cubes::side / block_side;
    const int number = per_side > 1 ? block(i) : 0;
    return block_side * Triple{number % per_side, number / per_side % per_side,
                               number / per_side / per_side + rank * per_side};
  }

  KOKKOS_INLINE_FUNCTION Vec3 position(int i) const {
    const Triple global = corner(i) + cell(i);
    Vec3 at{};
    for (int axis = 0; axis < 3; ++axis)
      at[axis] = (global[axis] + fraction(i)[axis] / units_per_cell) / Cubes::side;
    return at;
  }

  KOKKOS_INLINE_FUNCTION void place(int i, const Vec3& at) const {
    for (int axis = 0; axis < 3; ++axis) {
      const double whole = ::floor(at[axis] * Cubes::side);
      cell(i)[axis] = static_cast<std::int32_t>(whole) - corner(i)[axis];
      fraction(i)[axis] =
          static_cast<std::int32_t>((at[axis] * Cubes::side - whole) * units_per_cell);
    }
  }
};

struct StartInCell {
  CellParticles particles;
  int ranks;

  KOKKOS_INLINE_FUNCTION void operator()(int i) const {
    const std::int64_t id = particles.id(i) = i * ranks + particles.rank;
    particles.p(i) = Particles::vector_of(id, 3);
    particles.q(i) = fraction(id, 6);
    if (particles.block.size() > 0) {
      const int per_side = Cubes::side / particles.block_side;
      particles.block(i) = 0;
      for (int axis = 2; axis >= 0; --axis)
        particles.block(i) =
            particles.block(i) * per_side + static_cast<int>(fraction(id, axis) * per_side);
    }
    particles.place(i, start_of(id, ranks));
  }
};

struct StepInCell {
  CellParticles particles;
  RandomStep step;

  KOKKOS_INLINE_FUNCTION void operator()(int i) const {
    particles.place(i, step.from(particles.position(i), particles.id(i)));
  }
};

struct IsInItsCell {
  CellParticles particles;
  RandomStep step;
  int ranks;

  KOKKOS_INLINE_FUNCTION bool operator()(int i) const {
    const std::int64_t id = particles.id(i);
    const Vec3 end = step.from(start_of(id, ranks), id);
    const Vec3 at{wrapped(end[0], 1), wrapped(end[1], 1), wrapped(end[2], ranks)};
    bool in_block = static_cast<int>(at[2]) == particles.rank;
    for (const int cell : particles.cell(i))
      in_block &= particles.block_side == 0 || (cell >= 0 && cell < particles.block_side);
    return in_block && particles.position(i) == at &&
           particles.p(i) == Particles::vector_of(id, 3) && particles.q(i) == fraction(id, 6);
  }
};

class CellWalk final : public Workload {
 public:
  CellWalk(const Setup& setup, int block, bool local)
      : cubes_(setup.comm, block),
        size_(cloud_size(setup)),
        particles_(capacity_for(size_), local ? block : 0, cubes_.rank),
        attributes_{
            local ? haloark::as_local_cell(particles_.cell) : haloark::as_cell(particles_.cell),
            particles_.fraction, particles_.p, particles_.q, particles_.id},
        migration_(exec_, decomposition_of(cubes_), domain_of(cubes_)) {
    if (particles_.block.size() > 0) attributes_.push_back(haloark::as_block(particles_.block));
    contenders = {{"haloark", [this] { migrate(); }}};
  }

  bool repeats() const override { return false; }

  void reset() override {
    count_ = size_;
    round_ = 0;
    Kokkos::parallel_for("bench::start", count_, StartInCell{particles_, cubes_.ranks});
    prepare();
  }

  void prepare() override {
    Kokkos::parallel_for("bench::step", count_, StepInCell{particles_, {++round_, reach}});
    Kokkos::fence();
  }

  bool is_right() override {
    return passes_census(cubes_.comm, particles_.id, count_, size_ * cubes_.ranks,
                         IsInItsCell{particles_, {1, reach}, cubes_.ranks});
  }

 private:
  static constexpr auto reach = static_cast<std::uint64_t>(0.004 * 4294967296.0);

  void migrate() {
    count_ = static_cast<int>(migration_.run(count_, attributes_).count);
    exec_.fence();
  }

  Exec exec_;
  Cubes cubes_;
  int size_;
  int count_ = 0;
  std::uint64_t round_ = 0;
  CellParticles particles_;
  std::vector<haloark::Attribute> attributes_;
  haloark::Migration<3> migration_;
};

void add_cell_walk_cases(std::vector<Case>& cases) {
  const auto add = [&](const std::string& name, int block, bool local) {
    cases.push_back(
        {name + std::to_string(block), 2,
         [=](const Setup& setup) { return std::make_unique<CellWalk>(setup, block, local); },
         /*runs_alone=*/true});
  };
  for (const int block : {64, 4}) add("cells_global_b", block, false);
  for (const int block : {64, 16, 4}) add("cells_local_b", block, true);
}

}  // namespace bench
