#pragma once

#include <mpi.h>

#include <array>
#include <concepts>
#include <filesystem>
#include <span>

#include "haloark/checkpoint/record.hpp"
#include "haloark/device/execution.hpp"

namespace haloark {

/// Collective. Writes the records to one file, from all ranks at once, after the work already
/// queued on `exec`. Every rank passes the same path and the same names, in any order.
///
/// On return the file is whole and durable. Otherwise every rank throws Error, and a file that
/// already had this name is untouched.
void save(const Execution& exec, MPI_Comm comm, const std::filesystem::path& path,
          std::span<const Record> records);

template <std::same_as<Record>... Records>
void save(const Execution& exec, MPI_Comm comm, const std::filesystem::path& path,
          const Records&... records) {
  save(exec, comm, path, std::array<Record, sizeof...(Records)>{records...});
}

/// Collective. Reads the named records, on any number of ranks and into any layout; the file may
/// hold others. It is finished on return.
///
/// Every rank throws Error if a name is missing or has another type or shape, before anything
/// changes; or if what it reads fails its checksum, in which case Views may be partly loaded.
void load(const Execution& exec, MPI_Comm comm, const std::filesystem::path& path,
          std::span<const Record> records);

template <std::same_as<Record>... Records>
void load(const Execution& exec, MPI_Comm comm, const std::filesystem::path& path,
          const Records&... records) {
  load(exec, comm, path, std::array<Record, sizeof...(Records)>{records...});
}

}  // namespace haloark
