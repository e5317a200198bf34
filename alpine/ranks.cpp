#include "ranks.hpp"

#include <mpi.h>

#include <string>

namespace alpine {

int this_rank() {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank;
}

int rank_count() {
  int count = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &count);
  return count;
}

void sum_over_ranks(std::span<double> numbers) {
  MPI_Allreduce(MPI_IN_PLACE, numbers.data(), static_cast<int>(numbers.size()), MPI_DOUBLE, MPI_SUM,
                MPI_COMM_WORLD);
}

double sum_over_ranks(double number) {
  sum_over_ranks({&number, 1});
  return number;
}

double max_over_ranks(double number) {
  MPI_Allreduce(MPI_IN_PLACE, &number, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  return number;
}

void together(const std::function<void()>& work) {
  std::string message;
  int first_failure = rank_count();
  try {
    work();
  } catch (const std::exception& error) {
    message = error.what();
    first_failure = this_rank();
  }
  MPI_Allreduce(MPI_IN_PLACE, &first_failure, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
  if (first_failure == rank_count()) return;

  auto length = static_cast<int>(message.size());
  MPI_Bcast(&length, 1, MPI_INT, first_failure, MPI_COMM_WORLD);
  message.resize(length);
  MPI_Bcast(message.data(), length, MPI_CHAR, first_failure, MPI_COMM_WORLD);
  throw Refusal(message);
}

}  // namespace alpine
