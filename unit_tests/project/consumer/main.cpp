// A user's program, built against each kind of package.
#include <cstdio>
#include <exception>

#include <haloark/haloark.hpp>

int main(int argc, char** argv) try {
  MPI_Init(&argc, &argv);
  {
    const Kokkos::ScopeGuard kokkos(argc, argv);
    const auto grid = haloark::Decomposition<1>::uniform(MPI_COMM_WORLD, {8}, haloark::periodic);
    haloark::Halo halo(Kokkos::DefaultExecutionSpace(), grid, 1);
    const Kokkos::View<int*> field("field", halo.ghosted().size());
    Kokkos::deep_copy(field, 1);
    halo.accumulate(field);
    const auto host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), field);
    std::printf("%d %d\n", host(1), host(2));
  }
  MPI_Finalize();
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
