#include <mpi.h>

#include <chrono>
#include <cstdlib>
#include <iostream>
#include <thread>

#include "cli/commands.hpp"
#include "cli/table.hpp"
#include "haloark/io/detail/corrupt_file.hpp"

namespace haloark::cli {
namespace {

constexpr int good = 0;
constexpr int damaged_or_different = 1;
constexpr int unusable = 2;

int run(const Communicator& comm, const Options& options) {
  switch (options.command) {
    case Command::inspect: inspect(comm, options); break;
    case Command::verify: verify(comm, options); break;
    case Command::recover: recover(comm, options); break;
    case Command::convert: convert(comm, options); break;
    case Command::compare: return compare(comm, options) ? good : damaged_or_different;
  }
  return good;
}

int run(int argc, char** argv) {
  const Communicator comm(MPI_COMM_WORLD);
  if (comm.rank() != 0) std::cout.setstate(std::ios::badbit);  // only the first rank speaks
  try {
    const std::optional<Options> options = parse_options(argc, argv, comm.rank() == 0);
    const int status = options ? run(comm, *options) : good;
    comm.run_collectively([&] {
      if (comm.rank() == 0 && !std::cout.flush()) fail("cannot write to standard output");
    });
    return status;
  } catch (const Error& error) {
    if (comm.rank() == 0) std::cerr << "haloark: " << printable(error.what()) << '\n';
    return dynamic_cast<const CorruptFile*>(&error) != nullptr ? damaged_or_different : unusable;
  } catch (const std::exception& error) {
    // Such as a lack of memory. The other ranks know nothing of it, and would wait for this one.
    std::cerr << "haloark: " << printable(error.what()) << '\n';
    if (comm.size() == 1) return unusable;
    // MPICH's launcher drops the output that it has not read when a job aborts.
    std::this_thread::sleep_for(std::chrono::seconds(1));
    MPI_Abort(MPI_COMM_WORLD, unusable);
    return unusable;
  }
}

}  // namespace
}  // namespace haloark::cli

int main(int argc, char** argv) {
  // Without mpiexec, Open MPI 4 would start a daemon, which needs ssh and takes its time.
  setenv("OMPI_MCA_ess_singleton_isolated", "1", /*overwrite=*/0);
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  const int status = haloark::cli::run(argc, argv);
  MPI_Finalize();
  return status;
}
