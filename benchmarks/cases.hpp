#pragma once

#include <vector>

#include "harness.hpp"

namespace bench {

void add_pack_cases(std::vector<Case>& cases);

}  // namespace bench
