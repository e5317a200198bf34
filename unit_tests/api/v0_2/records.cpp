#include <Kokkos_DualView.hpp>
#include <filesystem>

#include <haloark/formats.hpp>

#include "../v0_1/host.hpp"

namespace v0_2 {

using v0_1::Host;

TEST(Api, AFieldIsGivenByItsHaloOrWithOptions) {
  const auto grid = haloark::Decomposition<1>::uniform(MPI_COMM_WORLD, {4}, haloark::periodic);
  const haloark::Halo<1> halo(Host(), grid, {{0}, {2}});
  const auto u = v0_1::view_of({10 + v0_1::rank(), 20, -1, -1});
  const auto padded = v0_1::view_of({0, 0, 0});
  haloark::save(Host(), MPI_COMM_WORLD, "by_halo.hark", haloark::field("u", halo, u));
  haloark::load(Host(), MPI_COMM_WORLD, "by_halo.hark",
                haloark::field("u", grid, padded, {.first_owned = {1, 0, 0}}));
  EXPECT_EQ(v0_1::all_of(padded), (std::vector{0, 10 + v0_1::rank(), 20}));
  if (v0_1::rank() == 0) std::filesystem::remove("by_halo.hark");
}

TEST(Api, ACheckpointHasPartsADescriptionAndOtherTypes) {
  using haloark::Checkpoint;
  const auto grid = haloark::Decomposition<1>::uniform(MPI_COMM_WORLD, {2}, haloark::periodic);
  const haloark::Domain<1> domain{{1}, {3}};
  const auto u = v0_1::view_of({0.5});
  const haloark::Unit unit{.si = 2, .dimension = {1}, .time_offset = 0};
  for (const int parts : {Checkpoint::automatic, Checkpoint::per_node, 2}) {
    haloark::save(
        Host(), MPI_COMM_WORLD, "parts.hark", Checkpoint{.parts = parts, .compress = false},
        haloark::field("u", grid, u).with_domain(domain, 1e-3).with_time(4, 1e-9).with_unit(unit),
        haloark::particles("e", 1, {{"weight", u}}).with_unit("weight", unit));
  }
  EXPECT_TRUE(haloark::recover(MPI_COMM_WORLD, "parts.hark"));
  const haloark::Reader file(MPI_COMM_WORLD, "parts.hark", Checkpoint{.narrow = true});
  const auto floats = v0_1::view_of({0.F});
  file.load(Host(), haloark::field("u", grid, floats));
  EXPECT_EQ(v0_1::all_of(floats), std::vector{0.5F});
  EXPECT_EQ(file.domain<1>("u").hi, domain.hi);
  EXPECT_TRUE(file.record("u").component_shape.empty() && !file.record("u").has_gaps);
  if (v0_1::rank() == 0) std::filesystem::remove_all("parts.hark");
}

TEST(Api, StepsAreAppendedForViewers) {
  if (!HAS_HDF5) GTEST_SKIP() << "needs HDF5";
  const auto x = v0_1::view_of({0.5});
  const haloark::Record e =
      haloark::particles("e", 1, {{"position", x}}).with_constant("mass", 2.0);
  for (const int step : {0, 1}) {
    haloark::save(Host(), MPI_COMM_WORLD, "steps.h5",
                  haloark::OpenPmd{.iteration = step, .append = step > 0, .variable_based = false},
                  e);
    haloark::save(Host(), MPI_COMM_WORLD, "steps.vtkhdf",
                  haloark::VtkHdf{.time = step, .hints = {}, .append = step > 0}, e);
  }
  EXPECT_TRUE(haloark::Reader(MPI_COMM_WORLD, "steps.h5", haloark::OpenPmd{.iteration = 0})
                  .contains("1/particles/e/mass"));
  MPI_Barrier(MPI_COMM_WORLD);
  if (v0_1::rank() != 0) return;
  for (const char* name : {"steps.h5", "steps.vtkhdf"}) EXPECT_TRUE(std::filesystem::remove(name));
}

TEST(Api, ADualViewGrowsWhole) {
  Kokkos::DualView<int*, Host> both("both", 1);
  haloark::Archive<Kokkos::HostSpace> archive;
  archive.serialize(v0_1::view_of({4, 5}), 2);
  archive.deserialize(both, 2);
  both.sync_host();
  EXPECT_EQ(v0_1::all_of(both.view_host()), (std::vector{4, 5}));
}

}  // namespace v0_2
