#pragma once

#include <string>

// Some releases of Open MPI fill the gaps between a rank's rows by reading and rewriting them,
// without a lock, over what another rank has just written.
namespace haloark::detail {

/// Tells such a release by the text that MPI_Get_library_version gives.
bool has_unsafe_sieving(const std::string& library);

/// Turns it off in such a release, unless the user has chosen. True if the release is one.
bool avoid_unsafe_sieving();

/// Open MPI reads the setting when the program opens its first file, which need not be ours. So
/// whatever writes through MPI-IO includes this.
inline const bool avoids_unsafe_sieving = avoid_unsafe_sieving();

}  // namespace haloark::detail
