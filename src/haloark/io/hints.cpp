#include "haloark/io/hints.hpp"

#include <cstdlib>

#include "haloark/comm/communicator.hpp"
#include "haloark/core/fail.hpp"

namespace haloark::detail {

Info::Info(const Hints& hints) {
  // MPI would abort on these.
  for (const auto& [key, value] : hints) {
    if (key.empty() || key.size() >= MPI_MAX_INFO_KEY || value.empty() ||
        value.size() >= MPI_MAX_INFO_VAL) {
      fail("the hint \"", key, "\" = \"", value, "\" has an empty or overlong key or value");
    }
  }
  check_mpi(MPI_Info_create(&info_), "MPI_Info_create");
  for (const auto& [key, value] : hints) MPI_Info_set(info_, key.c_str(), value.c_str());
}

#ifdef OPEN_MPI
// Open MPI 4.1.4 fills the gaps between a rank's rows by reading and rewriting them, without a
// lock, over what another rank has just written. It reads this setting when the program opens its
// first file, which need not be ours.
[[maybe_unused]] const int sieving_is_off =
    setenv("OMPI_MCA_fbtl_posix_write_datasieving", "0", /*overwrite=*/0);
#endif

std::string name_for_mpi(const std::filesystem::path& path) {
#ifdef OPEN_MPI
  return "." / path;  // it cannot open a name of one letter
#else
  // ROMIO takes what comes before a colon for the name of a driver.
  return path.native().find(':') == std::string::npos ? path.native() : "ufs:" + path.native();
#endif
}

}  // namespace haloark::detail
