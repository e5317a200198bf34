#pragma once

#include <vector>

#include "haloark/plan/detail/topology.hpp"

namespace haloark::detail {

/// The parts of one block with its ghosts. All but `ghosted` count from that box's lower corner.
class Regions {
 public:
  /// The topology must outlive it.
  Regions(const Topology& topology, int grid, const Box3& block, const Widths& widths,
          const Centring& centring);

  const Box3& ghosted() const { return ghosted_; }
  /// Throws if the owned points need not be a box.
  Box3 owned() const;
  std::vector<Box3> owned_boxes() const;
  Box3 interior() const;
  std::vector<Box3> rim() const;
  std::vector<Wall<3>> walls() const;
  /// The points that stand for none that a block holds, those of `walls` aside.
  std::vector<Box3> uncovered() const;

 private:
  Box3 local(const Box3& box) const { return box.empty() ? Box3{} : shifted(box, -ghosted_.lo); }

  const Topology& topology_;
  int grid_;
  Box3 block_;
  Widths widths_;
  Centring centring_;
  Box3 ghosted_;
};

}  // namespace haloark::detail
