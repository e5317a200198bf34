// One rank's planning of a halo among many ranks, without MPI. Each has 16^3 cells.
#include <algorithm>
#include <random>
#include <string>

#include <haloark/plan/detail/grid_pattern.hpp>
#include <haloark/plan/detail/listed_partition.hpp>
#include <haloark/plan/detail/uniform_partition.hpp>

#include "cases.hpp"

namespace bench {
namespace {

using namespace haloark::detail;

class Planning final : public Workload {
 public:
  Planning(const Index3& rank_grid, bool listed)
      : grid_{3, 16 * rank_grid, {true, true, true}},
        ranks_(static_cast<int>(Box3{{}, rank_grid}.size())) {
    if (!listed) {
      contenders = {{"haloark", [this] { plan(UniformPartition(grid_, ranks_, {})); }}};
      return;
    }
    for_each_index({{}, rank_grid}, [&](const Index3& at) {
      blocks_.push_back({.box = shifted({{}, {16, 16, 16}}, 16 * at)});
    });
    std::ranges::shuffle(blocks_, std::mt19937(ranks_));
    for (int rank = 0; Block & block : blocks_) block.rank = rank++;
    contenders = {{"haloark", [this] {
                     const ListedPartition partition(grid_, blocks_);
                     partition.check_inside();
                     partition.check_apart(ranks_ / 2);
                     partition.check_complete();
                     plan(partition);
                   }}};
  }

  void reset() override { back_ = {}; }
  bool is_right() override { return back_.receives.size() == 26; }

 private:
  void plan(const Partition& partition) {
    back_ = accumulate_pattern(Topology(partition), ranks_ / 2, {{{1, 1, 1}, {1, 1, 1}}});
  }

  Grid grid_;
  int ranks_;
  std::vector<Block> blocks_;
  CommPattern back_;
};

}  // namespace

void add_planning_cases(std::vector<Case>& cases) {
  for (const bool listed : {false, true}) {
    Index3 rank_grid{10, 10, 10};
    for (int power = 3; power <= 6; ++power) {
      cases.push_back(
          {std::string(listed ? "plan_boxes_1e" : "plan_uniform_1e") + std::to_string(power), 1,
           [=](const Setup&) { return std::make_unique<Planning>(rank_grid, listed); }});
      rank_grid[power % 3] *= 10;
    }
  }
}

}  // namespace bench
