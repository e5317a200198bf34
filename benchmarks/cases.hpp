#pragma once

#include <vector>

#include "harness.hpp"

namespace bench {

void add_pack_cases(std::vector<Case>& cases);
void add_halo_cases(std::vector<Case>& cases);
void add_migration_cases(std::vector<Case>& cases);
void add_file_cases(std::vector<Case>& cases, const Options& options);
void add_planning_cases(std::vector<Case>& cases);

}  // namespace bench
