#pragma once

// Takes the place of IPPL's src/Communicate/Archive.h. IPPL must then link to haloark::haloark.

#include "haloark/compat/ippl_archive.hpp"

// The rest of IPPL expects these three to come with the Archive. Vector.h needs Kokkos before it.
#include "Types/IpplTypes.h"
#include "Types/Vector.h"
#include "Types/ViewTypes.h"

namespace ippl::detail {

template <class... Properties>
using Archive = haloark::IpplArchive<Properties...>;

}  // namespace ippl::detail
