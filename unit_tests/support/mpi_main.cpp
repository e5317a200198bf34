#include <mpi.h>

#include "support/ranks.hpp"
#include "support/run_tests.hpp"

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  const int status = support::run_tests(argc, argv, support::rank() == 0);
  MPI_Finalize();
  return status;
}
