// Halo and Migration on IPPL's own fields, particles and layout give what IPPL's calls give.
#include <Ippl.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <random>
#include <span>

#include <haloark/compat/ippl_vector.hpp>
#include <haloark/haloark.hpp>

namespace {

using Triple = ippl::Vector<double, 3>;
using Mesh = ippl::UniformCartesian<double, 3>;
template <class T>
using Field = ippl::Field<T, 3, Mesh, Mesh::DefaultCentering>;
using Exec = Kokkos::DefaultExecutionSpace;

haloark::Decomposition<3> decomposition_of(const ippl::FieldLayout<3>& layout) {
  haloark::Index<3> cells;
  haloark::Box<3> owned;
  for (int axis = 0; axis < 3; ++axis) {
    const ippl::Index all = layout.getDomain()[axis];
    const ippl::Index own = layout.getLocalNDIndex()[axis];
    cells[axis] = all.length();
    owned.lo[axis] = own.first() - all.first();
    owned.hi[axis] = own.last() - all.first() + 1;
  }
  return haloark::Decomposition<3>::from_boxes(
      layout.comm, cells, layout.isAllPeriodic_m ? haloark::periodic : haloark::bounded, {owned});
}

/// Uneven, so that the ranks' blocks differ in size.
ippl::NDIndex<3> cells() { return {ippl::Index(13), ippl::Index(10), ippl::Index(9)}; }

template <class T>
std::span<double> scalars(const Field<T>& field) {
  const auto& view = field.getView();
  return {reinterpret_cast<double*>(view.data()), view.size() * sizeof(T) / sizeof(double)};
}

/// Whole numbers, so that the order of a sum does not matter.
void fill_with_noise(std::span<double> values) {
  std::mt19937 random(ippl::Comm->rank());
  for (double& value : values) value = static_cast<double>(random() % 4096);
}

class IpplFields : public testing::TestWithParam<std::tuple<bool, int>> {
 protected:
  IpplFields() {
    for (const auto* field : {&rho, &ippl_rho}) fill_with_noise(scalars(*field));
    for (const auto* field : {&e, &ippl_e}) fill_with_noise(scalars(*field));
  }

  bool periodic = std::get<0>(GetParam());
  int ghosts = std::get<1>(GetParam());
  ippl::FieldLayout<3> layout{MPI_COMM_WORLD, cells(), {true, true, true}, periodic, ghosts};
  Mesh mesh{cells(), Triple(1.0), Triple(0.0)};
  Field<double> rho{mesh, layout, ghosts};
  Field<double> ippl_rho{mesh, layout, ghosts};
  Field<Triple> e{mesh, layout, ghosts};
  Field<Triple> ippl_e{mesh, layout, ghosts};
  haloark::Halo<3> halo{Exec(), decomposition_of(layout), rho.getNghost()};

  /// Counts the cells of a box of the Views in which the two libraries disagree.
  int differences(const haloark::Box<3>& box) const {
    int count = 0;
    for (auto i = box.lo[0]; i < box.hi[0]; ++i) {
      for (auto j = box.lo[1]; j < box.hi[1]; ++j) {
        for (auto k = box.lo[2]; k < box.hi[2]; ++k) {
          const bool same = rho(i, j, k) == ippl_rho(i, j, k) &&
                            std::ranges::equal(e(i, j, k).data_m, ippl_e(i, j, k).data_m);
          count += same ? 0 : 1;
        }
      }
    }
    return count;
  }

  /// The Views' indices, less some layers on every side.
  haloark::Box<3> inside(int layers) const {
    haloark::Box<3> box;
    for (int axis = 0; axis < 3; ++axis) {
      box.lo[axis] = layers;
      box.hi[axis] = halo.ghosted().extent(axis) - layers;
    }
    return box;
  }

  bool has_neighbours() const { return periodic || ippl::Comm->size() > 1; }
};

TEST_P(IpplFields, FillIsFillHalo) {
  ippl_rho.fillHalo();
  ippl_e.fillHalo();
  EXPECT_EQ(differences(inside(0)) > 0, has_neighbours());
  halo.fill(rho.getView(), e.getView());
  EXPECT_EQ(differences(inside(0)), 0);
}

TEST_P(IpplFields, AccumulateIsAccumulateHaloOnOwnedCells) {
  ippl_rho.accumulateHalo();
  ippl_e.accumulateHalo();
  EXPECT_EQ(differences(inside(ghosts)) > 0, has_neighbours());
  halo.accumulate(rho.getView(), e.getView());
  EXPECT_EQ(differences(inside(ghosts)), 0);
}

INSTANTIATE_TEST_SUITE_P(, IpplFields, testing::Combine(testing::Bool(), testing::Values(1, 2)));

using SpatialLayout = ippl::ParticleSpatialLayout<double, 3, Mesh>;

struct Bunch : ippl::ParticleBase<SpatialLayout> {
  /// The particles lie all over the grid, and a little beyond it.
  explicit Bunch(SpatialLayout& layout) : ParticleBase(layout) {
    addAttribute(q);
    setParticleBC(ippl::BC::PERIODIC);
    create(500);
    std::mt19937 random(ippl::Comm->rank());
    for (int i = 0; i < 500; ++i) {
      for (double& x : R(i)) x = static_cast<double>(random() % 14) - 0.5;
      q(i) = 500 * ippl::Comm->rank() + i;
    }
  }

  std::vector<std::array<double, 4>> sorted() const {
    std::vector<std::array<double, 4>> all(getLocalNum());
    for (std::size_t i = 0; i < all.size(); ++i) all[i] = {q(i), R(i)[0], R(i)[1], R(i)[2]};
    std::ranges::sort(all);
    return all;
  }

  ippl::ParticleAttrib<double> q;
};

TEST(IpplParticles, MigrationIsUpdate) {
  ippl::FieldLayout<3> layout(MPI_COMM_WORLD, cells(), {true, true, true}, true);
  Mesh mesh(cells(), Triple(1.0), Triple(0.0));
  SpatialLayout spatial(layout, mesh);
  Bunch bunch(spatial);
  Bunch ippl_bunch(spatial);
  ippl_bunch.update();
  EXPECT_NE(bunch.sorted(), ippl_bunch.sorted());

  haloark::Migration migration(Exec(), decomposition_of(layout),
                               {.lo = {0, 0, 0}, .hi = {13, 10, 9}});
  const std::size_t n = bunch.getLocalNum();
  const std::size_t room = 4 * n;
  bunch.forAllAttributes([&](auto* attribute) { attribute->reserve(room); });
  bunch.setLocalNum(room);
  bunch.setLocalNum(migration.run(n, bunch.R.getView(), bunch.q.getView()).count);
  EXPECT_EQ(bunch.sorted(), ippl_bunch.sorted());
}

}  // namespace

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  ippl::initialize(argc, argv);
  const int status = RUN_ALL_TESTS();
  ippl::finalize();
  return status;
}
