#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <tuple>
#include <vector>

#include "haloark/plan/detail/comm_pattern.hpp"
#include "haloark/plan/detail/ownership.hpp"
#include "haloark/plan/stencil.hpp"

namespace haloark::detail {

/// The points around each block that an exchange fills.
struct GhostRegion {
  Widths widths;
  Stencil stencil = Stencil::full;
  Centring centring{};
  /// Instead of the stencil: the ghosts along this axis, across all the ghosts of earlier axes.
  std::optional<int> axis{};
  /// Leaves out the points that a block holds, even if another owns them.
  bool keeps_shared = false;

  /// Visits disjoint boxes that cover what a block wants, and perhaps what it owns.
  template <class Visit>
  void for_each_wanted(const Grid& grid, const Box3& block, const Visit& visit) const {
    const Box3 held = grid.held_points(block, centring);
    const Box3 all = grown(held, widths);
    if (axis) {
      visit(with_range(grid.owned_points(block, centring), *axis, all.lo[*axis], all.hi[*axis]));
    } else if (stencil == Stencil::full) {
      visit(all);
    } else {
      visit(held);
      for (int normal = 0; normal < 3; ++normal) {
        visit(with_range(held, normal, all.lo[normal], held.lo[normal]));
        visit(with_range(held, normal, held.hi[normal], all.hi[normal]));
      }
    }
  }
};

/// Makes a rank's pattern by intersecting the points that blocks want with those that blocks own,
/// image by image. Unlike a table of 26 directions, that holds for any widths and any boxes.
///
/// A pattern lists what goes from and to the fields of one centring. Across a turn, the other end
/// may have another. A rank's blocks are numbered through the grids.
class Planner {
 public:
  enum class Kind : std::uint8_t {
    fill,
    fill_to_reverse,  // its copies are those from the centring, and not those to it
    copy,
    shift,  // a field is its own source, so the rank's own parts are sends and receives too
    sync    // blocks offer all that they hold
  };
  /// Gives the images through which a grid's blocks want points of a centring.
  using Images = std::function<std::vector<Image>(Ownership&, int grid, const Centring&)>;

  /// The blocks that want points are those of `targets` in a copy, and otherwise the topology's.
  Planner(Kind kind, const Topology& topology, int rank, const GhostRegion& region,
          const Images& images, const Partition* targets = nullptr);

  CommPattern plan();

 private:
  /// An Image, with what each link would work out from it.
  struct Way {
    Image image;
    IndexMap back;
    Box3 sources;
    GhostRegion region;
    Widths reach;  // from a target's cells to all that it may want
    int route = 0;
    int route_back = 0;
  };

  /// Sorts the holders of a point in the same way on every rank.
  using HolderOrder = std::array<std::int64_t, 4>;

  struct Link {
    std::tuple<int, int, int, int, int>
        key;  // the peer, the target's grid and number, the source's
    CommPattern::Part part;
    HolderOrder order{};
  };

  const Partition& targets_in(int grid) const {
    return targets_ != nullptr ? *targets_ : topology_.partition(grid);
  }
  int number_of(const Route& route);
  void find_sources(const Way& way, const Block& target);
  void find_targets(const Way& way, const Block& source);
  void link(const Way& way, const Block& source, const Block& target, bool for_target);
  void link_parts(const Way& way, const Block& source, const Block& target, bool for_target);
  void add(const Way& way, const Block& source, const Block& target, const Box3& box,
           bool for_target);
  static std::vector<const Link*> by_peer(const std::vector<Link>& links);
  void plan_syncs(std::span<const Link* const> receives);

  Kind kind_;
  const Topology& topology_;
  const Partition* targets_;
  int rank_;
  Centring centring_;
  Index3 extra_points_;
  bool has_plain_owners_;
  bool wants_whole_boxes_;  // of cells, as in most exchanges
  bool copies_by_source_ = false;
  Ownership ownership_;
  std::vector<Way> ways_;
  std::vector<int> first_blocks_;  // of each grid, among this rank's
  std::vector<Link> sends_;
  std::vector<Link> receives_;
  std::vector<std::pair<HolderOrder, Contribution>> holders_;
  CommPattern pattern_;
};

}  // namespace haloark::detail
