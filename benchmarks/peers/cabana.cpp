// Cabana as a contender: one Grid::Halo for all the arrays, and particleMigrate on an AoSoA.
#include <Cabana_Core.hpp>
#include <Cabana_Grid.hpp>
#include <array>
#include <stdexcept>
#include <utility>

#include "particles.hpp"
#include "peers.hpp"

namespace bench {
namespace {

namespace cg = Cabana::Grid;
using Memory = Exec::memory_space;
using LocalGrid = cg::LocalGrid<cg::UniformMesh<double>>;

/// This rank's half of the periodic box [0, 2) x [0, 1)^2, with n cells along a unit of length.
std::shared_ptr<LocalGrid> half_of_box(MPI_Comm comm, int n, int ghosts) {
  const auto mesh = cg::createUniformGlobalMesh(std::array{0.0, 0.0, 0.0},
                                                std::array{2.0, 1.0, 1.0}, std::array{2 * n, n, n});
  const cg::ManualBlockPartitioner<3> halves({2, 1, 1});
  return cg::createLocalGrid(cg::createGlobalGrid(comm, mesh, {true, true, true}, halves), ghosts);
}

/// Cabana takes the arrays of one exchange as a parameter pack.
template <std::size_t... field>
std::function<void()> exchange(const HaloGrid& grid, std::index_sequence<field...> /*fields*/) {
  using Array = cg::Array<double, cg::Cell, cg::UniformMesh<double>, Memory>;
  const auto layout =
      cg::createArrayLayout(half_of_box(grid.comm, grid.n, grid.width), 1, cg::Cell());
  const int side = grid.side();
  const std::array arrays{
      Array(layout, Array::view_type(grid.fields[field], side, side, side, 1))...};
  const auto halo = cg::createHalo(cg::NodeHaloPattern<3>(), grid.width, arrays[field]...);
  return [arrays, halo, accumulates = grid.accumulates, exec = Exec()] {
    if (accumulates) {
      halo->scatter(exec, cg::ScatterReduce::Sum(), arrays[field]...);
    } else {
      halo->gather(exec, arrays[field]...);
    }
    exec.fence();
  };
}

class CabanaMigration final : public PeerMigration {
 public:
  explicit CabanaMigration(MPI_Comm comm) : grid_(half_of_box(comm, 32, ghosts)) {}

  std::string name() const override { return "cabana"; }

  void copy_from(const Particles& particles, int count) override {
    particles_.reserve(particles.id.extent(0));
    particles_.resize(count);
    pair_values(particles, [](auto& theirs, const auto& ours) { theirs = ours; });
  }

  int copy_to(const Particles& particles) override {
    if (particles_.size() > particles.id.extent(0)) {
      throw std::length_error("Cabana gave a rank more particles than it should have");
    }
    pair_values(particles, [](const auto& theirs, auto& ours) { ours = theirs; });
    return static_cast<int>(particles_.size());
  }

  void push(std::uint64_t round, unsigned percent) override {
    const auto x = Cabana::slice<position>(particles_);
    const auto ids = Cabana::slice<id>(particles_);
    Kokkos::parallel_for("bench::push", particles_.size(), [=](int i) {
      if (is_chosen(ids(i), round, percent)) x(i, 0) += 1;
    });
    Kokkos::fence();
  }

  /// It is not forced, so Cabana may find that nothing leaves and stop there.
  void migrate() override {
    cg::particleMigrate(*grid_, Cabana::slice<position>(particles_), particles_, ghosts);
    Kokkos::fence();
  }

 private:
  static constexpr int ghosts = 1;
  enum Member : std::uint8_t { position, momentum, charge, id };

  template <class Visit>
  void pair_values(const Particles& ours, const Visit& visit) {
    const auto x = Cabana::slice<position>(particles_);
    const auto p = Cabana::slice<momentum>(particles_);
    const auto q = Cabana::slice<charge>(particles_);
    const auto ids = Cabana::slice<id>(particles_);
    for (std::size_t i = 0; i < particles_.size(); ++i) {
      for (int axis = 0; axis < 3; ++axis) {
        visit(x(i, axis), ours.x(i)[axis]);
        visit(p(i, axis), ours.p(i)[axis]);
      }
      visit(q(i), ours.q(i));
      visit(ids(i), ours.id(i));
    }
  }

  std::shared_ptr<LocalGrid> grid_;
  Cabana::AoSoA<Cabana::MemberTypes<double[3], double[3], double, std::int64_t>, Memory> particles_{
      "particles"};
};

}  // namespace

Contender cabana_exchange(const HaloGrid& grid) {
  if (grid.fields.size() == 1) return {"cabana", exchange(grid, std::make_index_sequence<1>())};
  if (grid.fields.size() == 6) return {"cabana", exchange(grid, std::make_index_sequence<6>())};
  throw std::invalid_argument("the Cabana contender is compiled for 1 and for 6 fields");
}

std::unique_ptr<PeerMigration> cabana_migration(MPI_Comm comm) {
  return std::make_unique<CabanaMigration>(comm);
}

}  // namespace bench
