#pragma once

#include <vector>

#include "haloark/plan/detail/grid.hpp"
#include "haloark/plan/stencil.hpp"

namespace haloark::detail {

/// The parts of one block with its ghosts. All but `ghosted` count from that box's lower corner.
class Regions {
 public:
  Regions(const Grid& grid, const Box3& block, const Widths& widths, const Centring& centring);

  const Box3& ghosted() const { return ghosted_; }
  Box3 interior() const;
  std::vector<Box3> rim() const;
  std::vector<Wall<3>> walls() const;

 private:
  Grid grid_;
  Widths widths_;
  Box3 ghosted_;
  Box3 owned_;
  Box3 domain_;
};

}  // namespace haloark::detail
