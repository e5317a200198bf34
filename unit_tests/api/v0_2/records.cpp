#include <Kokkos_DualView.hpp>
#include <filesystem>

#include <haloark/haloark.hpp>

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

TEST(Api, ADualViewGrowsWhole) {
  Kokkos::DualView<int*, Host> both("both", 1);
  haloark::Archive<Kokkos::HostSpace> archive;
  archive.serialize(v0_1::view_of({4, 5}), 2);
  archive.deserialize(both, 2);
  both.sync_host();
  EXPECT_EQ(v0_1::all_of(both.view_host()), (std::vector{4, 5}));
}

}  // namespace v0_2
