#pragma once

#include <filesystem>

#include "haloark/comm/sums.hpp"
#include "haloark/core/fail.hpp"

namespace haloark::detail {

/// A file is of the expected format, and cut, corrupted or at odds with itself.
class Damage : public Error {
 public:
  using Error::Error;
};

template <class... Parts>
void require_sound(bool holds, const std::filesystem::path& path, const Parts&... cause) {
  if (!holds) throw Damage(concat(path, " is damaged: ", cause...));
}

/// Communicator::together, after which a Damage is still one.
template <class Work>
void read_together(const Communicator& comm, const Work& work) {
  bool damaged = false;
  try {
    comm.together([&] {
      try {
        work();
      } catch (const Damage&) {
        damaged = true;
        throw;
      }
    });
  } catch (const Error& error) {
    if (reduced(comm, damaged ? 1 : 0, MPI_MAX) == 1) throw Damage(error.what());
    throw;
  }
}

}  // namespace haloark::detail
