#pragma once

#include <mpi.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace bench {

/// The floor for migration: plain C++ and MPI, for two ranks that halve [0, 2) x [0, 1)^2.
class PlainMigration {
 public:
  using Triple = std::array<double, 3>;
  struct Arrays {
    Triple* x;
    Triple* p;
    double* q;
    std::int64_t* id;
  };

  struct Particle {
    Triple x;
    Triple p;
    double q;
    std::int64_t id;
  };

  PlainMigration(MPI_Comm comm, int rank, std::size_t capacity);

  /// Both give the new count.
  std::size_t run(const Arrays& arrays, std::size_t count);
  std::size_t run(Particle* particles, std::size_t count);

 private:
  std::size_t find_and_pack(Arrays arrays, std::size_t count);

  /// Gives how many have arrived.
  std::size_t swap(std::size_t sent);

  MPI_Comm comm_;
  int rank_;
  std::vector<std::uint32_t> holes_;
  std::vector<Particle> out_;
  std::vector<Particle> in_;
};

}  // namespace bench
