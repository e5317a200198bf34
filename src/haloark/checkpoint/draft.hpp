#pragma once

#include <cstddef>
#include <filesystem>

#include "haloark/checkpoint/checkpoint.hpp"
#include "haloark/checkpoint/format.hpp"
#include "haloark/io/atomic_file.hpp"
#include "haloark/io/supply.hpp"

namespace haloark::detail {

/// A checkpoint under its temporary name. Each rank writes its pieces, in one of two ways and
/// without MPI, and then all commit it.
class Draft {
 public:
  /// Collective.
  Draft(const Communicator& comm, const std::filesystem::path& path, const Checkpoint& format,
        const Supply& supply);

  void write(Supply& supply);

  /// The size of this rank's pieces.
  std::size_t bytes() const;
  void copy_aside(Supply& supply, std::byte* copy) const;
  /// Needs nothing of the caller's or the device's, so another thread can do it.
  void write_and_sync(const std::byte* copy);

  /// Collective.
  void commit();

 private:
  void plan(const Checkpoint& format, const Supply& supply);
  void write(StoredPiece& piece, std::span<const std::byte> bytes) const;

  const Communicator& comm_;
  int writers_;
  Directory directory_;  // this rank's pieces, and on rank 0 the JSON
  AtomicFile output_;
};

}  // namespace haloark::detail
