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

  PlainMigration(MPI_Comm comm, int rank, std::size_t capacity);

  /// Gives the new count.
  std::size_t run(const Arrays& arrays, std::size_t count);

 private:
  struct Particle {
    Triple x;
    Triple p;
    double q;
    std::int64_t id;
  };

  std::size_t find_and_pack(Arrays arrays, std::size_t count);

  MPI_Comm comm_;
  int rank_;
  std::vector<std::uint32_t> holes_;
  std::vector<Particle> out_;
  std::vector<Particle> in_;
};

}  // namespace bench
