#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <stdexcept>

// The few collectives that the programs need, all on MPI_COMM_WORLD.
namespace alpine {

/// An error that every rank throws, so that one can report it and all can end in good order.
class Refusal : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

int this_rank();
int rank_count();
inline bool is_first_rank() { return this_rank() == 0; }

/// Replaces each number with its sum over all ranks.
void sum_over_ranks(std::span<double> numbers);
double sum_over_ranks(double number);
double max_over_ranks(double number);

/// Calls `work`. If it throws on any rank, all throw a Refusal with its message.
void together(const std::function<void()>& work);

}  // namespace alpine
