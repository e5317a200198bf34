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

/// A file is of another format, or of none.
class ForeignFile : public Error {
 public:
  using Error::Error;
};

template <class... Parts>
void require_sound(bool holds, const std::filesystem::path& path, const Parts&... cause) {
  if (!holds) throw CorruptFile(concat(path, " is damaged: ", cause...));
}

/// As Communicator::run_collectively, but those two errors keep their types on every rank.
template <class Work>
void read_collectively(const Communicator& comm, const Work& work) {
  enum Fault : std::uint8_t { other, foreign, corrupt };
  Fault fault = other;
  try {
    comm.run_collectively([&] {
      try {
        work();
      } catch (const ForeignFile&) {
        fault = foreign;
        throw;
      } catch (const CorruptFile&) {
        fault = corrupt;
        throw;
      }
    });
  } catch (const Error& error) {
    const std::int64_t worst = reduced(comm, fault, MPI_MAX);
    if (worst == corrupt) throw CorruptFile(error.what());
    if (worst == foreign) throw ForeignFile(error.what());
    throw;
  }
}

}  // namespace haloark::detail
