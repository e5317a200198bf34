#include "haloark/formats/detail/sieving.hpp"

#include <mpi.h>

#include <array>
#include <cstdlib>
#include <sstream>

namespace haloark::detail {

bool has_unsafe_sieving(const std::string& library) {
  const std::string name = "Open MPI v";
  if (!library.starts_with(name)) return false;
  using Version = std::array<int, 3>;
  Version version{};
  char dot = 0;
  std::istringstream(library.substr(name.size())) >> version[0] >> dot >> version[1] >> dot >>
      version[2];
  return (version >= Version{4, 1, 0} && version < Version{4, 1, 7}) ||
         (version >= Version{5, 0, 0} && version < Version{5, 0, 6});
}

bool avoid_unsafe_sieving() {
#ifdef OPEN_MPI
  // The release that runs need not be the one that we were built with. This call needs no MPI_Init.
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> library{};
  int length = 0;
  MPI_Get_library_version(library.data(), &length);
  if (has_unsafe_sieving(library.data())) {
    setenv("OMPI_MCA_fbtl_posix_write_datasieving", "0", /*overwrite=*/0);
    return true;
  }
#endif
  return false;
}

}  // namespace haloark::detail
