#pragma once

#include <cstddef>
#include <filesystem>

#include "haloark/archive/detail/archive_core.hpp"
#include "haloark/checkpoint/checkpoint.hpp"
#include "haloark/checkpoint/detail/format.hpp"
#include "haloark/io/detail/atomic_file.hpp"
#include "haloark/io/detail/data_provider.hpp"

namespace haloark::detail {

/// A checkpoint under its temporary name. Each rank writes its pieces, in one of two ways and
/// without MPI, and then all commit it.
class CheckpointWriter {
 public:
  /// Collective.
  CheckpointWriter(const Communicator& comm, const std::filesystem::path& path,
                   const Checkpoint& format, const DataProvider& provider);

  void write(DataProvider& provider);

  /// The size of this rank's pieces.
  std::size_t bytes() const;
  void copy_aside(DataProvider& provider, ArchiveCore& copy) const;
  /// Reads the pieces back from the copy. It needs nothing of the caller's or the device's, so
  /// another thread can do it.
  void write_and_sync(ArchiveCore copy);

  /// Collective.
  void commit();

 private:
  void plan(const Checkpoint& format, const DataProvider& provider);
  void write(StoredPiece& piece, std::span<const std::byte> bytes) const;

  const Communicator& comm_;
  int writers_;
  Directory directory_;  // this rank's pieces, and on rank 0 the JSON
  AtomicFile output_;
};

}  // namespace haloark::detail
