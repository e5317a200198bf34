// One BP5 variable, and one Put or Get of each rank's half of it.
#include <adios2.h>
#include <fcntl.h>
#include <unistd.h>

#include "harness.hpp"
#include "plain_files.hpp"

namespace bench {
namespace {

/// ADIOS itself never syncs.
void sync_parts(const std::filesystem::path& path) {
  for (const auto& part : std::filesystem::directory_iterator(path)) {
    const int file = open(part.path().c_str(), O_RDONLY);
    fsync(file);
    close(file);
  }
}

}  // namespace

Keeper adios_keeper(MPI_Comm comm, const std::string& name) {
  const auto payload = std::make_shared<HostPayload>(comm);
  double* const data = payload->numbers().data();
  const std::size_t count = payload->numbers().size();
  const std::size_t start = count * rank_in(comm);
  return {name, payload,
          [=](const std::filesystem::path& path) {
            adios2::ADIOS adios(comm);
            adios2::IO io = adios.DeclareIO("bench");
            adios2::Engine file = io.Open(path, adios2::Mode::Write);
            file.Put(io.DefineVariable<double>("numbers", {2 * count}, {start}, {count}), data);
            file.Close();
            MPI_Barrier(comm);
            if (rank_in(comm) == 0) sync_parts(path);
          },
          [=](const std::filesystem::path& path) {
            adios2::ADIOS adios(comm);
            adios2::IO io = adios.DeclareIO("bench");
            adios2::Engine file = io.Open(path, adios2::Mode::ReadRandomAccess);
            adios2::Variable<double> numbers = io.InquireVariable<double>("numbers");
            numbers.SetSelection({{start}, {count}});
            file.Get(numbers, data);
            file.Close();
          }};
}

}  // namespace bench
