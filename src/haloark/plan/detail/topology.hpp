#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "haloark/plan/detail/partition.hpp"
#include "haloark/plan/detail/seams.hpp"

namespace haloark::detail {

/// Ghosts may wrap around a small periodic grid, but into no more images of it than this.
inline constexpr std::int64_t max_periodic_images = 8192;
inline constexpr std::size_t max_crossings = 16;

/// The periodic images that any block can reach, counted in whole grids.
Box3 images_within(const Grid& grid, const Widths& reach);

/// Points with one grid's indices, and the points of a grid that they stand for.
struct Image {
  int grid = 0;
  Centring centring{};
  Box3 points{};
  int source = 0;  // that grid
  IndexMap map{};
  Route route{};
  /// Between a point and its twin: by how many places the twin comes later among them all.
  int order = 0;

  Centring source_centring() const { return map.turn.there(centring); }
  Box3 there(const Box3& box) const { return map(box, centring); }
  Box3 here(const Box3& box) const { return map.inverse()(box, source_centring()); }

  /// Goes on from the source, with the points that `next` has too.
  Image then(const Image& next) const;
};

/// Takes `hole` out of the boxes, which stay disjoint.
void subtract(std::vector<Box3>& boxes, const Box3& hole);

/// Some grids with their blocks, and what lies beyond each of their sides.
class Topology {
 public:
  /// Throws if the sides cannot be joined so.
  explicit Topology(std::vector<std::shared_ptr<const Partition>> partitions,
                    std::span<const Connection> connections = {},
                    std::span<const Mirror> mirrors = {});
  /// The partition must outlive it.
  explicit Topology(const Partition& partition)
      : Topology({{std::shared_ptr<const Partition>(), &partition}}) {}

  int grids() const { return static_cast<int>(partitions_.size()); }
  const Partition& partition(int grid) const { return *partitions_[grid]; }
  const Grid& grid(int number) const { return partition(number).grid(); }
  const std::vector<Seam>& seams(int grid) const { return seams_[grid]; }

  /// Whether each block owns the box that Grid::owned_points gives.
  bool has_plain_owners(const Centring& centring) const {
    return has_plain_owners_ || centring == Centring::cell();
  }

  /// This centring, and those that connections turn it into. Axes that the grids lack are not
  /// nodal.
  std::vector<Centring> centrings_of(const Centring& centring) const;

  /// The disjoint images that some points fall into. Each ends within a grid, and before the end of
  /// a periodic axis. Beyond two sides, the way goes through that of the later axis.
  std::vector<Image> images(int grid, const Box3& points, const Centring& centring) const;

  /// Those of the points that lie beyond a side that is neither joined nor a mirror, by rising
  /// axis.
  std::vector<Wall<3>> walls(int number, const Box3& points, const Centring& centring) const;

 private:
  std::vector<Image> seam_images(int number, int axis, Side side, const Box3& points,
                                 const Centring& centring) const;
  void resolve(const Image& image, std::vector<Image>& found) const;

  std::vector<std::shared_ptr<const Partition>> partitions_;
  std::vector<std::vector<Seam>> seams_;
  bool has_plain_owners_ = true;
};

}  // namespace haloark::detail
