// IPPL as a contender: its Archive, its fields' fillHalo and accumulateHalo, and a bunch's update.
#include <Ippl.h>

#include <deque>
#include <stdexcept>

#include "particles.hpp"
#include "peers.hpp"

namespace bench {
namespace {

using Triple = ippl::Vector<double, 3>;
using Mesh = ippl::UniformCartesian<double, 3>;

/// IPPL's globals, for one case. ippl::initialize would start Kokkos a second time.
class Globals {
 public:
  explicit Globals(MPI_Comm comm) {
    // IPPL asks this one whether MPI allows threads. Destroying it would finalize MPI, so it lives
    // until the program ends.
    if (!ippl::Env) {
      int argc = 0;
      char** argv = nullptr;
      ippl::Env = std::make_unique<ippl::mpi::Environment>(argc, argv, MPI_COMM_WORLD);
    }
    ippl::Comm = std::make_unique<ippl::mpi::Communicator>(comm);
    ippl::Comm->setDefaultOverallocation(2);  // as IPPL's own mini-apps are run
  }
  Globals(const Globals&) = delete;
  Globals& operator=(const Globals&) = delete;
  ~Globals() {
    ippl::Comm->deleteAllBuffers();
    ippl::Comm.reset();
  }
};

ippl::NDIndex<3> cells_of_box(int n) {
  return {ippl::Index(2 * n), ippl::Index(n), ippl::Index(n)};
}

/// Two ranks halve the periodic box [0, 2) x [0, 1)^2, with n cells along a unit of length.
struct HalvedBox {
  HalvedBox(MPI_Comm comm, int n, int ghosts)
      : globals(comm),
        layout(comm, cells_of_box(n), {true, false, false}, /*isAllPeriodic=*/true, ghosts),
        mesh(cells_of_box(n), Triple(1.0 / n), Triple(0.0)) {}

  Globals globals;
  ippl::FieldLayout<3> layout;
  Mesh mesh;
};

/// The benchmark's arrays, as IPPL's types.
struct Arrays {
  explicit Arrays(const Particles& ours)
      : x(reinterpret_cast<Triple*>(ours.x.data()), ours.x.size()),
        p(reinterpret_cast<Triple*>(ours.p.data()), ours.p.size()),
        q(ours.q),
        id(ours.id) {}

  template <class Visit>
  void for_each(const Visit& visit) {
    visit(x);
    visit(p);
    visit(q);
    visit(id);
  }

  Kokkos::View<Triple*> x;
  Kokkos::View<Triple*> p;
  Kokkos::View<double*> q;
  Kokkos::View<std::int64_t*> id;
};

class Packer {
 public:
  explicit Packer(const PackJob& job)
      : source_(job.source),
        target_(job.target),
        indices_(job.indices, job.count),
        archive_(Particles::bytes_each * job.count) {}

  void run() {
    const std::size_t count = indices_.size();
    source_.for_each([&](const auto& view) {
      indices_.data() != nullptr ? archive_.serialize(view, indices_, count)
                                 : archive_.serialize(view, count);
    });
    target_.for_each([&](auto& view) { archive_.deserialize(view, count); });
    archive_.resetWritePos();
    archive_.resetReadPos();
  }

 private:
  Arrays source_;
  Arrays target_;
  Kokkos::View<const int*> indices_;
  ippl::detail::Archive<Exec::memory_space> archive_;
};

class Exchange {
 public:
  explicit Exchange(const HaloGrid& grid)
      : box_(grid.comm, grid.n, grid.width), accumulates_(grid.accumulates) {
    for (double* const cells : grid.fields) {
      fields_.emplace_back(box_.mesh, box_.layout, grid.width).getView() =
          Field::view_type(cells, grid.side(), grid.side(), grid.side());
    }
  }

  void run() {
    for (Field& field : fields_) accumulates_ ? field.accumulateHalo() : field.fillHalo();
    Kokkos::fence();
  }

 private:
  using Field = ippl::Field<double, 3, Mesh, Mesh::DefaultCentering>;

  HalvedBox box_;
  bool accumulates_;
  std::deque<Field> fields_;
};

using SpatialLayout = ippl::ParticleSpatialLayout<double, 3, Mesh>;

struct Bunch : ippl::ParticleBase<SpatialLayout> {
  explicit Bunch(SpatialLayout& layout) : ParticleBase(layout) {
    addAttribute(p);
    addAttribute(q);
    addAttribute(id);
    setParticleBC(ippl::BC::PERIODIC);
  }

  ippl::ParticleAttrib<Triple> p;
  ippl::ParticleAttrib<double> q;
  ippl::ParticleAttrib<std::int64_t> id;
};

class IpplMigration final : public PeerMigration {
 public:
  explicit IpplMigration(MPI_Comm comm)
      : box_(comm, 32, 1), layout_(box_.layout, box_.mesh), bunch_(layout_) {}

  std::string name() const override { return "ippl"; }

  void copy_from(const Particles& particles, int count) override {
    bunch_.setLocalNum(0);
    bunch_.create(count);
    pair_views(particles,
               [](const auto& theirs, const auto& ours) { Kokkos::deep_copy(theirs, ours); });
  }

  int copy_to(const Particles& particles) override {
    if (bunch_.getLocalNum() > particles.id.extent(0)) {
      throw std::length_error("IPPL gave a rank more particles than it should have");
    }
    pair_views(particles,
               [](const auto& theirs, const auto& ours) { Kokkos::deep_copy(ours, theirs); });
    return static_cast<int>(bunch_.getLocalNum());
  }

  void push(std::uint64_t round, unsigned percent) override {
    const auto x = bunch_.R.getView();
    const auto id = bunch_.id.getView();
    Kokkos::parallel_for("bench::push", bunch_.getLocalNum(), [=](int i) {
      if (is_chosen(id(i), round, percent)) x(i)[0] += 1;
    });
    Kokkos::fence();
  }

  void migrate() override {
    bunch_.update();
    Kokkos::fence();
  }

 private:
  template <class Visit>
  void pair_views(const Particles& particles, const Visit& visit) {
    const Arrays ours(particles);
    const std::pair<std::size_t, std::size_t> live(0, bunch_.getLocalNum());
    visit(bunch_.R.getView(), Kokkos::subview(ours.x, live));
    visit(bunch_.p.getView(), Kokkos::subview(ours.p, live));
    visit(bunch_.q.getView(), Kokkos::subview(ours.q, live));
    visit(bunch_.id.getView(), Kokkos::subview(ours.id, live));
  }

  HalvedBox box_;
  SpatialLayout layout_;
  Bunch bunch_;
};

}  // namespace

Contender ippl_packer(const PackJob& job) {
  return {"ippl", [packer = std::make_shared<Packer>(job)] { packer->run(); }};
}

Contender ippl_exchange(const HaloGrid& grid) {
  return {"ippl", [exchange = std::make_shared<Exchange>(grid)] { exchange->run(); }};
}

std::unique_ptr<PeerMigration> ippl_migration(MPI_Comm comm) {
  return std::make_unique<IpplMigration>(comm);
}

}  // namespace bench
