#pragma once

#include <mpi.h>

#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>

#include "haloark/io/detail/format.hpp"
#include "haloark/io/detail/loader.hpp"
#include "haloark/io/hints.hpp"

namespace haloark {

/// haloark's own format, which every call uses unless it is given another.
struct Checkpoint {
  /// For `parts`: one file on up to four nodes, and otherwise `per_node`.
  static constexpr int automatic = 0;
  static constexpr int per_node = -1;  ///< for `parts`

  /// The most that one write moves and one checksum covers, up to 16 MiB.
  std::int64_t piece_bytes = 8 << 20;
  /// They apply when the file is created, which is when a file system sets its striping.
  Hints hints{};
  /// How many files share the data, each written by a group of ranks. With more than one, the path
  /// is a folder.
  int parts = automatic;
  /// Compresses each piece without loss, in a build with Blosc. A background save then writes a
  /// part for each rank.
  bool compress = false;
  /// Lets `load` take numbers into a type that cannot hold all of their type's. Real ones are
  /// rounded. Any other change of a value is an Error.
  bool narrow = false;
};

namespace detail {

std::shared_ptr<FileReader> open_file(const Communicator& comm, const std::filesystem::path& path,
                                      const Checkpoint& format, std::span<const Record> wanted);
void write_file(const Communicator& comm, const std::filesystem::path& path,
                const Checkpoint& format, DataProvider& provider);

}  // namespace detail

/// Writes Records, or one list of them, to one path, from all ranks at once. Every rank passes the
/// same path and names, in any order.
///
/// On return the file is whole and durable. It takes the mode and group of the file that it
/// replaces, which for a symbolic link is the one that the link leads to. A read-only file is an
/// Error. After an Error, the old file is untouched. \collective
template <detail::AFormat Format, class... List>
  requires detail::RecordList<List...>
void save(const Execution& exec, MPI_Comm comm, const std::filesystem::path& path,
          const Format& format, const List&... records) {
  const detail::Communicator ranks(comm);
  detail::save_with(exec, ranks, detail::Records{records...}, [&](detail::DataProvider& provider) {
    write_file(ranks, path, format, provider);
  });
}

/// The same, as a Checkpoint. \collective
template <class... List>
  requires detail::RecordList<List...>
void save(const Execution& exec, MPI_Comm comm, const std::filesystem::path& path,
          const List&... records) {
  save(exec, comm, path, Checkpoint{}, records...);
}

/// Reads the named records, on any number of ranks and into any layout; the file may
/// hold others.
///
/// Every rank throws Error if a name is missing or has another type or shape, before anything
/// changes; or if what it reads is damaged. Then values and counts are unchanged, and Views and
/// Archives may hold anything. \collective
template <detail::AReadableFormat Format, class... List>
  requires detail::RecordList<List...>
LoadResult load(const Execution& exec, MPI_Comm comm, const std::filesystem::path& path,
                const Format& format, const List&... records) {
  const detail::Communicator ranks(comm);
  const auto load_all = [&](const detail::Records& all) {
    return detail::load_from(exec, ranks, *open_file(ranks, path, format, all.list()), all.list());
  };
  return load_all(detail::Records{records...});
}

/// The same, from a Checkpoint. \collective
template <class... List>
  requires detail::RecordList<List...>
LoadResult load(const Execution& exec, MPI_Comm comm, const std::filesystem::path& path,
                const List&... records) {
  return load(exec, comm, path, Checkpoint{}, records...);
}

/// Reads every byte of a checkpoint, and throws unless it is sound. \collective
void verify(MPI_Comm comm, const std::filesystem::path& path);

/// If a job has written a whole save to `path` and ended before naming it, this verifies it and
/// puts it in place. It says whether there is a checkpoint then, recovered or not. \collective
bool recover(MPI_Comm comm, const std::filesystem::path& path);

}  // namespace haloark
