// Fields with a View for each of the cubes' blocks: a sum over shared nodes, and a copy to other
// boxes.
#include <memory>
#include <string>

#include "cases.hpp"
#include "cubes.hpp"
#include "particles.hpp"
#include "peers/peers.hpp"

namespace bench {

using LevelView = Kokkos::View<double****, Kokkos::LayoutLeft>;

/// Counts the values of a View that are wrong after a run, and sets them as they were before it.
/// Each is a multiple of its point's wrapped global number.
struct LevelOracle {
  LevelView view;
  haloark::Index<3> lo;
  haloark::Index<3> cells;
  int before;
  int after;
  bool counts_holders;

  KOKKOS_INLINE_FUNCTION void operator()(int element, int& wrong) const {
    const auto side = static_cast<int>(view.extent(0));
    const haloark::Index<3> at{element % side, element / side % side, element / side / side % side};
    const int component = element / side / side / side;
    double number = 1 + component;
    int factor = after;
    for (int axis = 0; axis < 3; ++axis) {
      number =
          256 * number + static_cast<double>((lo[axis] + at[axis] + cells[axis]) % cells[axis]);
      if (counts_holders && at[axis] % (side - 1) == 0) factor *= 2;
    }
    double& stored = view(at[0], at[1], at[2], component);
    wrong += stored == factor * number ? 0 : 1;
    stored = before * number;
  }
};

/// A View for each of some cubic boxes.
struct LevelField {
  void add(const haloark::Box<3>& box) {
    corners.push_back(box.lo);
    views.emplace_back("level", box.extent(0), box.extent(1), box.extent(2),
                       int{BlockField::components});
    arrays.push_back(views.back().data());
  }

  int check_and_reset(const Cubes& cubes, int before, int after,
                      bool counts_holders = false) const {
    int all_wrong = 0;
    for (std::size_t i = 0; i < views.size(); ++i) {
      int wrong = 0;
      Kokkos::parallel_reduce(
          "bench::check", views[i].size(),
          LevelOracle{views[i], corners[i], cubes.cells(), before, after, counts_holders}, wrong);
      all_wrong += wrong;
    }
    return all_wrong;
  }

  std::vector<haloark::Index<3>> corners;
  std::vector<LevelView> views;
  std::vector<double*> arrays;
};

inline haloark::Decomposition<3> level_of(const Cubes& cubes) {
  return haloark::Decomposition<3>::from_boxes(cubes.comm, cubes.cells(), haloark::periodic,
                                               cubes.blocks_of(cubes.rank));
}

class NodeSum final : public Workload {
 public:
  NodeSum(const Setup& setup, int block)
      : cubes_(setup.comm, block), halo_(exec_, level_of(cubes_), 0) {
    const auto node = haloark::Centring::node();
    for (int i = 0; i < halo_.block_count(); ++i) nodes_.add(halo_.ghosted(i, node));
    const auto field = haloark::Field::per_block(nodes_.views, {.centring = node});
    contenders = {{"unfused",
                   [this, field] {
                     halo_.accumulate(field);
                     halo_.fill(field);
                     exec_.fence();
                   }},
                  {"haloark", [this, field] {
                     halo_.sync(haloark::Reduction::sum, field);
                     exec_.fence();
                   }}};
  }

  void reset() override { is_right(); }
  bool is_right() override { return nodes_.check_and_reset(cubes_, 1, 1, true) == 0; }

 private:
  Exec exec_;
  Cubes cubes_;
  haloark::Halo<3> halo_;
  LevelField nodes_;
};

class CopyToBoxes final : public Workload {
 public:
  CopyToBoxes(const Setup& setup, int block, bool adds) : cubes_(setup.comm, block), adds_(adds) {
    std::vector<haloark::Box<3>> wanted;
    for (const haloark::Box<3>& box : cubes_.blocks_of(cubes_.rank)) {
      sources_.add(box);
      targets_.add(wanted.emplace_back(WantedBoxes::for_block(box)));
    }
    add_peer_box_copies(contenders, setup, {cubes_, adds, sources_.arrays, targets_.arrays});
    copy_ = std::make_unique<haloark::BoxCopy<3>>(exec_, level_of(cubes_), wanted);
    contenders.push_back({"haloark", [this, from = haloark::Field::per_block(sources_.views),
                                      to = haloark::Field::per_block(targets_.views)] {
                            adds_ ? copy_->add(from, to) : copy_->copy(from, to);
                            exec_.fence();
                          }});
  }

  void reset() override { is_right(); }
  bool is_right() override {
    return sources_.check_and_reset(cubes_, 1, 1) +
               targets_.check_and_reset(cubes_, 2, adds_ ? 3 : 1) ==
           0;
  }

 private:
  Exec exec_;
  Cubes cubes_;
  bool adds_;
  LevelField sources_;
  LevelField targets_;
  std::unique_ptr<haloark::BoxCopy<3>> copy_;
};

void add_level_cases(std::vector<Case>& cases) {
  const auto add = [&](const std::string& name, const auto& make) {
    for (const int block : {64, 32, 16, 8}) {
      cases.push_back({name + std::to_string(block), 2,
                       [=](const Setup& setup) { return make(setup, block); },
                       /*runs_alone=*/true});
    }
  };
  add("sync_b",
      [](const Setup& setup, int block) { return std::make_unique<NodeSum>(setup, block); });
  for (const bool adds : {false, true}) {
    add(adds ? "boxes_add_b" : "boxes_copy_b", [=](const Setup& setup, int block) {
      return std::make_unique<CopyToBoxes>(setup, block, adds);
    });
  }
}

}  // namespace bench
