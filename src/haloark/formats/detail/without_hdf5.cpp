// Takes the place of the HDF5 files in a build that has not found that library.
#include "haloark/core/detail/fail.hpp"
#include "haloark/formats/detail/container.hpp"

namespace haloark::detail {
namespace {

[[noreturn]] void refuse_hdf5(const std::filesystem::path& path) {
  fail(path,
       " needs HDF5, and this haloark was built without it: install parallel HDF5 (on Debian, "
       "libhdf5-openmpi-dev) and build again");
}

}  // namespace

std::unique_ptr<ContainerReader> open_hdf5(const std::filesystem::path& path) { refuse_hdf5(path); }

std::unique_ptr<ContainerWriter> create_hdf5(const Communicator& /*comm*/,
                                             const std::filesystem::path& path,
                                             const Tree& /*tree*/, const Hints& /*hints*/,
                                             Writing /*writing*/) {
  refuse_hdf5(path);
}

}  // namespace haloark::detail
