#pragma once

#include <vector>

#include "harness.hpp"

namespace bench {

void add_pack_cases(std::vector<Case>& cases);
void add_objects_case(std::vector<Case>& cases);
void add_halo_cases(std::vector<Case>& cases);
void add_migration_cases(std::vector<Case>& cases);
void add_walk_cases(std::vector<Case>& cases);
void add_cell_walk_cases(std::vector<Case>& cases);
void add_halves_cases(std::vector<Case>& cases);
void add_sort_cases(std::vector<Case>& cases);
void add_solo_walk_case(std::vector<Case>& cases);
void add_ghost_particle_cases(std::vector<Case>& cases);
void add_balance_case(std::vector<Case>& cases);
void add_scatter_cases(std::vector<Case>& cases);
void add_block_cases(std::vector<Case>& cases);
void add_level_cases(std::vector<Case>& cases);
void add_many_block_cases(std::vector<Case>& cases, const Options& options);
void add_file_cases(std::vector<Case>& cases, const Options& options);
void add_series_cases(std::vector<Case>& cases, const Options& options);
void add_planning_cases(std::vector<Case>& cases);
void add_checkpoint_planning_cases(std::vector<Case>& cases, const Options& options);

}  // namespace bench
