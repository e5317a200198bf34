#pragma once

#include <cstddef>

namespace ippl::detail {

using size_type = std::size_t;

}  // namespace ippl::detail
