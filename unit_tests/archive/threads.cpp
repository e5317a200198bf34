// Two threads send their own Archives to one rank under one tag. Both must arrive whole.
#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>
#include <future>
#include <thread>

#include <haloark/haloark.hpp>

// After each part a thread pauses, so that the other would come between.
// NOLINTNEXTLINE(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
extern "C" int MPI_Isend(const void* data, int count, MPI_Datatype type, int rank, int tag,
                         MPI_Comm comm, MPI_Request* request) {
  const int code = PMPI_Isend(data, count, type, rank, tag, comm, request);
  std::this_thread::sleep_for(std::chrono::milliseconds(50));
  return code;
}

namespace {

using HostArchive = haloark::Archive<Kokkos::HostSpace>;

bool both_arrive_whole() {
  std::array<HostArchive, 2> out;
  for (std::size_t i = 0; i < out.size(); ++i) {
    out[i].resize(100 + i);
    std::fill_n(out[i].data(), out[i].size(), static_cast<std::byte>(out[i].size()));
  }
  const auto send = [&](int i) { out[i].send(MPI_COMM_WORLD, 0); };
  const std::array sending{std::async(std::launch::async, send, 0),
                           std::async(std::launch::async, send, 1)};
  std::size_t right = 0;
  for (int i = 0; i < 2; ++i) {
    HostArchive in;
    in.receive(MPI_COMM_WORLD, 0);
    right += std::count(in.data(), in.data() + in.size(), static_cast<std::byte>(in.size()));
  }
  return right == 201;
}

}  // namespace

int main(int argc, char** argv) try {
  int level = MPI_THREAD_SINGLE;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &level);
  constexpr int skipped = 77;
  int status = skipped;
  if (level == MPI_THREAD_MULTIPLE) {
    const Kokkos::ScopeGuard kokkos(argc, argv);
    status = both_arrive_whole() ? 0 : 1;
  }
  MPI_Finalize();
  return status;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
