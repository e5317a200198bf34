// A user's program that needs haloark::formats.
#include <haloark/formats.hpp>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  {
    const Kokkos::ScopeGuard kokkos(argc, argv);
    const auto grid = haloark::Decomposition<1>::uniform(MPI_COMM_WORLD, {8}, haloark::periodic);
    const Kokkos::View<double*> field("field", grid.owned().size());
    Kokkos::deep_copy(field, 1.5);
    haloark::save(Kokkos::DefaultExecutionSpace(), MPI_COMM_WORLD, argv[1], haloark::OpenPmd{},
                  haloark::field("rho", grid, field));
  }
  MPI_Finalize();
}
