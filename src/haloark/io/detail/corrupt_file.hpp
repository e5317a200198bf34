#pragma once

#include <filesystem>

#include "haloark/comm/detail/sums.hpp"
#include "haloark/core/detail/fail.hpp"

namespace haloark::detail {

/// A file is of the expected format, and cut, corrupted or at odds with itself.
class CorruptFile : public Error {
 public:
  using Error::Error;
};

template <class... Parts>
void require_sound(bool holds, const std::filesystem::path& path, const Parts&... cause) {
  if (!holds) throw CorruptFile(concat(path, " is damaged: ", cause...));
}

/// As Communicator::run_collectively, but a CorruptFile keeps its type on every rank.
template <class Work>
void read_collectively(const Communicator& comm, const Work& work) {
  bool damaged = false;
  try {
    comm.run_collectively([&] {
      try {
        work();
      } catch (const CorruptFile&) {
        damaged = true;
        throw;
      }
    });
  } catch (const Error& error) {
    if (reduced(comm, damaged ? 1 : 0, MPI_MAX) == 1) throw CorruptFile(error.what());
    throw;
  }
}

}  // namespace haloark::detail
