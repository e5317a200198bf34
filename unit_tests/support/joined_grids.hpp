#pragma once

#include <array>
#include <optional>
#include <vector>

#include "haloark/grid/halo.hpp"
#include "support/drawn_grid.hpp"

// One flat space, cut into grids that each count their cells in a drawn way. What a point stands
// for follows from its place in that space, without any connection.
namespace support {

/// A place in the space, in half cells.
using Place = std::array<std::int64_t, 3>;

/// What a point stands for.
struct Original {
  Place place{};
  std::array<bool, 3> mirrored{};  // an odd number of times, across each axis of the space
};

class JoinedGrids {
 public:
  /// A grid, and how it lies in the space.
  struct Piece {
    Box3 cells;
    std::array<int, 3> axes{0, 1, 2};  // of the space, for each of the grid's
    std::array<bool, 3> reversed{};
    Grid grid{};
    std::vector<Block> blocks{};
  };

  /// Draws them, with periodic sides, mirrors, and perhaps gaps.
  JoinedGrids(int dimensions, int ranks);

  const std::vector<Piece>& pieces() const { return pieces_; }
  haloark::HaloOptions options(haloark::Stencil stencil) const;

  /// Nothing beyond a plain wall.
  std::optional<Original> original_of(int number, const Centring& centring,
                                      const Index3& point) const;

 private:
  void orient(Piece& piece, int ranks, bool has_gaps) const;
  haloark::GridSide side_of(int number, int axis, bool is_upper, const Box3& cells) const;
  std::optional<haloark::Connection> connection(int below, int above, int axis) const;
  bool is_mirrored(const Box3& cells, int axis, bool is_upper) const;

  Grid space_;
  std::array<std::array<bool, 2>, 3> mirrors_{};
  std::vector<Piece> pieces_;
};

}  // namespace support
