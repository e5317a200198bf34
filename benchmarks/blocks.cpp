// A field with a View for each of the cubes' blocks: a fill, an accumulate, or a new Halo and its
// first fill.
#include <memory>
#include <string>

#include "cases.hpp"
#include "cubes.hpp"
#include "particles.hpp"
#include "peers/peers.hpp"

namespace bench {

using BlockView = Kokkos::View<double****, Kokkos::LayoutLeft>;

/// Counts a block's values that are wrong after an exchange, and sets them as they were before it.
/// A value is its wrapped global number. An accumulate starts with that in every copy of the cell.
struct BlockOracle {
  static constexpr int ghosts = BlockField::ghosts;

  BlockView view;
  haloark::Index<3> lo;
  int block;
  int ranks;
  bool accumulates;

  KOKKOS_INLINE_FUNCTION bool owns(int i) const { return i >= 0 && i < block; }
  KOKKOS_INLINE_FUNCTION int copies_of(int i) const {
    return i < ghosts || i >= block - ghosts ? 2 : 1;
  }
  KOKKOS_INLINE_FUNCTION static int global(std::int64_t i, int cells) {
    return static_cast<int>(i + cells) % cells;
  }

  KOKKOS_INLINE_FUNCTION void operator()(int element, int& wrong) const {
    const int side = block + 2 * ghosts;
    const int i = element % side - ghosts;
    const int j = element / side % side - ghosts;
    const int k = element / side / side % side - ghosts;
    const int component = element / side / side / side;
    const int plane = 256 * (component + 1) + global(lo[2] + k, ranks * Cubes::side);
    const double value =
        (256.0 * plane + global(lo[1] + j, Cubes::side)) * 256 + global(lo[0] + i, Cubes::side);
    const int copies = copies_of(i) * copies_of(j) * copies_of(k);
    const bool owned = owns(i) && owns(j) && owns(k);
    double& stored = view(i + ghosts, j + ghosts, k + ghosts, component);
    wrong += stored == (accumulates && owned ? copies * value : value) ? 0 : 1;
    stored = owned || accumulates ? value : -1;
  }
};

class BlockExchange final : public Workload {
 public:
  using Action = BlockField::Action;

  BlockExchange(const Setup& setup, int block, Action action)
      : cubes_(setup.comm, block), action_(action), boxes_(cubes_.blocks_of(cubes_.rank)) {
    BlockField shared{cubes_, action, {}};
    const int side = block + 2 * BlockField::ghosts;
    while (views_.size() < boxes_.size()) {
      views_.emplace_back("block", side, side, side, int{BlockField::components});
      shared.arrays.push_back(views_.back().data());
    }
    add_peer_block_exchanges(contenders, setup, shared);
    if (!setup.wants("haloark")) return;
    list_.push_back(haloark::Field::per_block(views_));
    plan();
    contenders.push_back({"haloark", [this] { with_halo(); }});
  }

  void reset() override { check_and_reset(); }
  bool is_right() override { return check_and_reset() == 0; }

 private:
  int check_and_reset() const {
    int all_wrong = 0;
    for (std::size_t i = 0; i < views_.size(); ++i) {
      int wrong = 0;
      const BlockOracle oracle{views_[i], boxes_[i].lo, cubes_.block, cubes_.ranks,
                               action_ == Action::accumulate};
      Kokkos::parallel_reduce("bench::check", views_[i].size(), oracle, wrong);
      all_wrong += wrong;
    }
    return all_wrong;
  }

  void plan() {
    halo_.reset();
    halo_ = std::make_unique<haloark::Halo<3>>(
        exec_,
        haloark::Decomposition<3>::from_boxes(cubes_.comm, cubes_.cells(), haloark::periodic,
                                              boxes_),
        int{BlockField::ghosts});
  }

  void with_halo() {
    if (action_ == Action::regrid) plan();
    action_ == Action::accumulate ? halo_->accumulate(list_) : halo_->fill(list_);
    exec_.fence();
  }

  Exec exec_;
  Cubes cubes_;
  Action action_;
  std::vector<haloark::Box<3>> boxes_;
  std::vector<BlockView> views_;
  std::vector<haloark::Field> list_;
  std::unique_ptr<haloark::Halo<3>> halo_;
};

void add_block_cases(std::vector<Case>& cases) {
  using Action = BlockField::Action;
  const auto add = [&](const std::string& name, Action action) {
    for (const int block : {64, 32, 16, 8}) {
      cases.push_back({name + std::to_string(block), 2,
                       [=](const Setup& setup) {
                         return std::make_unique<BlockExchange>(setup, block, action);
                       },
                       /*runs_alone=*/action != Action::regrid});
    }
  };
  add("blocks_fill_b", Action::fill);
  add("blocks_acc_b", Action::accumulate);
  add("regrid_b", Action::regrid);
}

}  // namespace bench
