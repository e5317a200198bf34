#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

// Stands between the tests and MPI, through PMPI.
namespace support {

/// Except as `itself`, the shim is as harsh as the standard allows: every send is synchronous, a
/// receive buffer holds poison until its request completes, and tags end at 32767. It fails the
/// test if a send buffer changes in flight or two buffers in flight overlap.
enum class MpiRole : std::uint8_t { itself, host_only, gpu_aware };

struct Shim {
  MpiRole role = MpiRole::itself;
  std::string mpi_version;  // if not empty, MPI_Get_library_version gives this

  int version_queries = 0;
  int sends = 0;
  std::size_t longest_send = 0;
  const void* last_send_buffer = nullptr;
  int collectives = 0;
  int open_requests = 0;
  int open_communicators = 0;
};

Shim& shim();

}  // namespace support
