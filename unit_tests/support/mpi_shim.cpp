#include "support/mpi_shim.hpp"

#include <dlfcn.h>
#include <gtest/gtest.h>
#include <mpi.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "support/guarded_memory.hpp"

namespace support {

Shim& shim() {
  static Shim state;
  return state;
}

namespace {

/// A message in flight. MPI itself sees only the copy.
struct Flight {
  std::span<std::byte> buffer;
  std::vector<std::byte> copy;
  bool receiving = false;
};

std::map<MPI_Request, Flight> flights;

bool is_harsh() { return shim().role != MpiRole::itself; }

/// Calls `work` with the buffer within reach, if this MPI could reach it.
template <class Work>
void touch(std::span<std::byte> buffer, const Work& work) {
  if (buffer.empty()) return;
  std::optional<GuardedMemory::Open> open;
  if (GuardedMemory::device().contains(buffer.data())) {
    if (shim().role != MpiRole::gpu_aware) {
      std::fputs("a device pointer was given to a host-only MPI\n", stderr);
      std::abort();
    }
    open.emplace();
  }
  work();
}

std::span<std::byte> buffer_at(const void* data, int count, MPI_Datatype type) {
  int size = 0;
  PMPI_Type_size(type, &size);
  return {static_cast<std::byte*>(const_cast<void*>(data)), static_cast<std::size_t>(count) * size};
}

Flight take_off(std::span<std::byte> buffer, int tag, bool receiving) {
  EXPECT_LE(tag, 32767) << "not every MPI has this tag";
  for (const auto& [request, other] : flights) {
    const bool overlap =
        std::max(buffer.data(), other.buffer.data()) <
        std::min(buffer.data() + buffer.size(), other.buffer.data() + other.buffer.size());
    EXPECT_FALSE(overlap && (receiving || other.receiving)) << "two buffers in flight overlap";
  }
  Flight flight{buffer, std::vector<std::byte>(buffer.size()), receiving};
  touch(buffer, [&] {
    if (receiving) std::ranges::fill(buffer, poison);
    std::ranges::copy(buffer, flight.copy.begin());
  });
  return flight;
}

/// Called after each test or wait of a request that was `before` and is now `after`.
void land(MPI_Request before, MPI_Request after) {
  if (before == MPI_REQUEST_NULL || after != MPI_REQUEST_NULL) return;
  --shim().open_requests;
  const auto landed = flights.extract(before);
  if (landed.empty()) return;
  const Flight& flight = landed.mapped();
  touch(flight.buffer, [&] {
    if (flight.receiving) std::ranges::copy(flight.copy, flight.buffer.begin());
    EXPECT_TRUE(std::ranges::equal(flight.buffer, flight.copy))
        << "a send buffer changed in flight";
  });
}

template <class Send>
int start_send(Send send, const void* data, int count, MPI_Datatype type, int rank, int tag,
               MPI_Comm comm, MPI_Request* request) {
  const std::span<std::byte> buffer = buffer_at(data, count, type);
  ++shim().sends;
  ++shim().open_requests;
  shim().longest_send = std::max(shim().longest_send, buffer.size());
  shim().last_send_buffer = data;
  if (!is_harsh()) return send(data, count, type, rank, tag, comm, request);
  Flight flight = take_off(buffer, tag, false);
  const int code = PMPI_Issend(flight.copy.data(), count, type, rank, tag, comm, request);
  flights.emplace(*request, std::move(flight));
  return code;
}

}  // namespace
}  // namespace support

using namespace support;

// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
extern "C" {

int MPI_Isend(const void* data, int count, MPI_Datatype type, int rank, int tag, MPI_Comm comm,
              MPI_Request* request) {
  return start_send(PMPI_Isend, data, count, type, rank, tag, comm, request);
}

int MPI_Issend(const void* data, int count, MPI_Datatype type, int rank, int tag, MPI_Comm comm,
               MPI_Request* request) {
  return start_send(PMPI_Issend, data, count, type, rank, tag, comm, request);
}

int MPI_Irecv(void* data, int count, MPI_Datatype type, int rank, int tag, MPI_Comm comm,
              MPI_Request* request) {
  ++shim().open_requests;
  if (!is_harsh()) return PMPI_Irecv(data, count, type, rank, tag, comm, request);
  Flight flight = take_off(buffer_at(data, count, type), tag, true);
  const int code = PMPI_Irecv(flight.copy.data(), count, type, rank, tag, comm, request);
  flights.emplace(*request, std::move(flight));
  return code;
}

int MPI_Wait(MPI_Request* request, MPI_Status* status) {
  MPI_Request before = *request;
  const int code = PMPI_Wait(request, status);
  land(before, *request);
  return code;
}

int MPI_Test(MPI_Request* request, int* done, MPI_Status* status) {
  MPI_Request before = *request;
  const int code = PMPI_Test(request, done, status);
  land(before, *request);
  return code;
}

int MPI_Testall(int count, MPI_Request requests[], int* done, MPI_Status statuses[]) {
  static std::vector<MPI_Request> before;  // kept, so that counting allocations leaves the shim out
  before.assign(requests, requests + count);
  const int code = PMPI_Testall(count, requests, done, statuses);
  for (int i = 0; i < count; ++i) land(before[i], requests[i]);
  return code;
}

int MPI_Ibarrier(MPI_Comm comm, MPI_Request* request) {
  ++shim().collectives;
  ++shim().open_requests;
  return PMPI_Ibarrier(comm, request);
}

int MPI_Allreduce(const void* from, void* to, int count, MPI_Datatype type, MPI_Op operation,
                  MPI_Comm comm) {
  ++shim().collectives;
  return PMPI_Allreduce(from, to, count, type, operation, comm);
}

int MPI_Iallreduce(const void* from, void* to, int count, MPI_Datatype type, MPI_Op operation,
                   MPI_Comm comm, MPI_Request* request) {
  ++shim().collectives;
  ++shim().open_requests;
  return PMPI_Iallreduce(from, to, count, type, operation, comm, request);
}

int MPI_Ibcast(void* data, int count, MPI_Datatype type, int root, MPI_Comm comm,
               MPI_Request* request) {
  ++shim().open_requests;
  return PMPI_Ibcast(data, count, type, root, comm, request);
}

int MPI_Comm_dup(MPI_Comm comm, MPI_Comm* copy) {
  ++shim().open_communicators;
  return PMPI_Comm_dup(comm, copy);
}

int MPI_Comm_free(MPI_Comm* comm) {
  --shim().open_communicators;
  return PMPI_Comm_free(comm);
}

int MPI_Get_library_version(char* version, int* length) {
  ++shim().version_queries;
  std::string played = shim().mpi_version;
  // Otherwise the real MPI's settings would decide what the simulated one can read.
  if (played.empty() && is_harsh()) played = "Simulated MPI";
  if (played.empty()) return PMPI_Get_library_version(version, length);
  *length = static_cast<int>(played.size());
  std::copy_n(played.c_str(), played.size() + 1, version);
  return MPI_SUCCESS;
}

int MPIX_Query_cuda_support() {
  if (is_harsh()) return shim().role == MpiRole::gpu_aware ? 1 : 0;
  void* const real = dlsym(RTLD_NEXT, "MPIX_Query_cuda_support");
  return real != nullptr ? reinterpret_cast<int (*)()>(real)() : 0;
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
