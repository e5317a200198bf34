// Takes the place of the ADIOS files in a build that has not found that library.
#include "haloark/core/detail/fail.hpp"
#include "haloark/formats/detail/container.hpp"

namespace haloark::detail {
namespace {

[[noreturn]] void refuse_adios(const std::filesystem::path& path) {
  fail(path,
       " needs ADIOS2, and this haloark was built without it: install ADIOS2 2.10 or later with "
       "MPI (such as conda-forge's libadios2) and build again");
}

}  // namespace

std::unique_ptr<ContainerReader> open_adios(const std::filesystem::path& path) {
  refuse_adios(path);
}

std::unique_ptr<ContainerWriter> create_adios(const Communicator& /*comm*/,
                                              const std::filesystem::path& path,
                                              const Tree& /*tree*/, const std::string& /*root*/,
                                              Writing /*writing*/) {
  refuse_adios(path);
}

}  // namespace haloark::detail
