#pragma once

#include <mpi.h>

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <span>
#include <string>
#include <thread>
#include <type_traits>
#include <vector>

#include <haloark/haloark.hpp>

#include "ranks.hpp"

// How the programs start, get their memory and end.
namespace alpine {

using Exec = Kokkos::DefaultExecutionSpace;

inline constexpr bool on_host = std::is_same_v<Exec::memory_space, Kokkos::HostSpace>;

/// Collective. A zeroed View, or a Refusal if any rank has no room for its own.
template <class View, class... Extents>
View allocate(const std::string& label, Extents... extents) {
  View view;
  together([&] {
    try {
      view = View(label, extents...);
    } catch (const std::exception&) {
      throw Refusal("there is not enough memory for the " + label +
                    "; make the problem smaller, or use more nodes");
    }
  });
  return view;
}

/// One line on standard error.
inline void report(const char* program, std::string message) {
  std::ranges::replace(message, '\n', ' ');
  std::fprintf(stderr, "%s: %s\n", program, message.c_str());
}

/// Calls `parse` with the arguments that are not Kokkos', and `run` with its options, if any.
template <class Parse, class Run>
int run_program(const char* program, int argc, char** argv, const Parse& parse, const Run& run) {
  // Kokkos and background saves have threads of their own, which make no MPI call.
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  int status = EXIT_FAILURE;
  try {
    std::vector<std::string> ours;
    std::vector<char*> for_kokkos{argv[0]};
    for (char* const argument : std::span(argv, argc).subspan(1)) {
      if (std::string_view(argument).starts_with("--kokkos-")) {
        for_kokkos.push_back(argument);
      } else {
        ours.emplace_back(argument);
      }
    }
    if (const auto options = parse(ours)) {
      auto count = static_cast<int>(for_kokkos.size());
      for_kokkos.push_back(nullptr);
      const Kokkos::ScopeGuard kokkos(count, for_kokkos.data());
      run(*options);
    }
    status = EXIT_SUCCESS;
  } catch (const Refusal& error) {
    if (is_first_rank()) report(program, error.what());
  } catch (const haloark::Error& error) {
    if (is_first_rank()) report(program, error.what());
  } catch (const std::exception& error) {
    report(program, error.what());  // the other ranks know nothing of this one
    // MPICH's launcher drops the output that it has not read when a job aborts.
    std::this_thread::sleep_for(std::chrono::seconds(1));
    MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
  }
  MPI_Finalize();
  return status;
}

}  // namespace alpine
