#include "plain_files.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <numeric>

#include "harness.hpp"

// These check no result, since the harness reads back what they wrote.
namespace bench {

HostPayload::HostPayload(MPI_Comm comm)
    : first_(1e9 * (rank_in(comm) + 1)), numbers_(file_bytes_a_rank / sizeof(double)) {}

void HostPayload::fill() { std::iota(numbers_.begin(), numbers_.end(), first_); }

void HostPayload::spoil() { std::ranges::fill(numbers_, 0); }

bool HostPayload::is_filled() const {
  double expected = first_;
  return std::ranges::all_of(numbers_, [&](double number) { return number == expected++; });
}

Keeper positioned_keeper(MPI_Comm comm, const std::string& name) {
  const auto payload = std::make_shared<HostPayload>(comm);
  double* const data = payload->numbers().data();
  const auto offset = static_cast<off_t>(file_bytes_a_rank * rank_in(comm));
  return {name, payload,
          [=](const std::filesystem::path& path) {
            const int file = open(path.c_str(), O_WRONLY | O_CREAT, 0666);
            if (pwrite(file, data, file_bytes_a_rank, offset) > 0) fsync(file);
            close(file);
          },
          [=](const std::filesystem::path& path) {
            const int file = open(path.c_str(), O_RDONLY);
            if (pread(file, data, file_bytes_a_rank, offset) < 0) payload->spoil();
            close(file);
          }};
}

Keeper mpi_io_keeper(MPI_Comm comm, const std::string& name) {
  const auto payload = std::make_shared<HostPayload>(comm);
  double* const data = payload->numbers().data();
  const auto count = static_cast<int>(payload->numbers().size());
  const auto offset = static_cast<MPI_Offset>(file_bytes_a_rank) * rank_in(comm);
  return {name, payload,
          [=](const std::filesystem::path& path) {
            MPI_File file = MPI_FILE_NULL;
            MPI_File_open(comm, path.c_str(), MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL,
                          &file);
            MPI_File_write_at_all(file, offset, data, count, MPI_DOUBLE, MPI_STATUS_IGNORE);
            MPI_File_sync(file);
            MPI_File_close(&file);
          },
          [=](const std::filesystem::path& path) {
            MPI_File file = MPI_FILE_NULL;
            MPI_File_open(comm, path.c_str(), MPI_MODE_RDONLY, MPI_INFO_NULL, &file);
            MPI_File_read_at_all(file, offset, data, count, MPI_DOUBLE, MPI_STATUS_IGNORE);
            MPI_File_close(&file);
          }};
}

}  // namespace bench
