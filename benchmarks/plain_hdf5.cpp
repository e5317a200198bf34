// One dataset, and one collective call on each rank's half of it.
#include <hdf5.h>

#include "harness.hpp"
#include "plain_files.hpp"

namespace bench {
namespace {

void move(MPI_Comm comm, const std::filesystem::path& path, std::span<double> numbers,
          bool writes) {
  const hsize_t count = numbers.size();
  const hsize_t total = 2 * count;
  const hsize_t start = count * rank_in(comm);
  const hid_t access = H5Pcreate(H5P_FILE_ACCESS);
  const hid_t transfer = H5Pcreate(H5P_DATASET_XFER);
  H5Pset_fapl_mpio(access, comm, MPI_INFO_NULL);
  H5Pset_dxpl_mpio(transfer, H5FD_MPIO_COLLECTIVE);
  const hid_t in_memory = H5Screate_simple(1, &count, nullptr);
  const hid_t in_file = H5Screate_simple(1, &total, nullptr);
  const hid_t file = writes ? H5Fcreate(path.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, access)
                            : H5Fopen(path.c_str(), H5F_ACC_RDONLY, access);
  const hid_t dataset = writes ? H5Dcreate2(file, "numbers", H5T_NATIVE_DOUBLE, in_file,
                                            H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT)
                               : H5Dopen2(file, "numbers", H5P_DEFAULT);
  H5Sselect_hyperslab(in_file, H5S_SELECT_SET, &start, nullptr, &count, nullptr);
  if (writes) {
    H5Dwrite(dataset, H5T_NATIVE_DOUBLE, in_memory, in_file, transfer, numbers.data());
    H5Fflush(file, H5F_SCOPE_GLOBAL);  // which syncs
  } else {
    H5Dread(dataset, H5T_NATIVE_DOUBLE, in_memory, in_file, transfer, numbers.data());
  }
  for (const hid_t id : {dataset, file, in_file, in_memory, transfer, access}) H5Idec_ref(id);
}

}  // namespace

Keeper hdf5_keeper(MPI_Comm comm, const std::string& name) {
  const auto payload = std::make_shared<HostPayload>(comm);
  const auto action = [&](bool writes) {
    return [=](const std::filesystem::path& path) { move(comm, path, payload->numbers(), writes); };
  };
  return {name, payload, action(true), action(false)};
}

}  // namespace bench
