#pragma once

#include <Kokkos_Core.hpp>

namespace ippl::detail {

template <class Space>
using hash_type = Kokkos::View<int*, Space>;

}  // namespace ippl::detail
