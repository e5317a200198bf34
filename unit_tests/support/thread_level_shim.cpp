// Preloaded into a program, it prints the thread level that the program asks for.
#include <mpi.h>

#include <cstdio>

// NOLINTNEXTLINE(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
extern "C" int MPI_Init_thread(int* argc, char*** argv, int required, int* provided) {
  std::puts(required == MPI_THREAD_FUNNELED ? "asks for FUNNELED" : "asks for another level");
  return PMPI_Init_thread(argc, argv, required, provided);
}
