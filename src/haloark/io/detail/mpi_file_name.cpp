#include "haloark/io/detail/mpi_file_name.hpp"

#include <mpi.h>

#include "haloark/core/detail/fail.hpp"

namespace haloark::detail {

#ifdef OPEN_MPI
MpiFileName::MpiFileName(const std::filesystem::path& path)
    : name_("." / path) {  // it cannot open a name of one letter
  // Open MPI adds a suffix and a rank in a buffer of 256 bytes, unchecked.
  constexpr std::size_t longest = 230;
  if (name_.size() <= longest) return;
  const std::filesystem::path folder = ("." / path).parent_path();
  folder_ = File(folder, File::Mode::folder, folder);
  name_ = folder_.short_path() / path.filename();
  if (name_.size() > longest || !folder_.is_at(folder_.short_path())) {
    fail("cannot open ", path, ": the name is too long for Open MPI");
  }
}
#else
// ROMIO takes what comes before a colon for the name of a driver.
MpiFileName::MpiFileName(const std::filesystem::path& path)
    : name_(path.native().find(':') == std::string::npos ? path.native() : "ufs:" + path.native()) {
}
#endif

}  // namespace haloark::detail
