#pragma once

#include <map>
#include <tuple>
#include <vector>

#include "haloark/plan/detail/topology.hpp"

namespace haloark::detail {

/// Which blocks hold a node, an edge or a face, and which of them owns it. It keeps what it has
/// worked out.
///
/// A point on a periodic or joined side has twins: the same point under other indices. They go by
/// grid and then by index. The owner holds the first that any block holds, and has the cell above
/// it if any block does.
class Ownership {
 public:
  explicit Ownership(const Topology& topology) : topology_(topology) {}

  /// An image for each twin of a grid's points.
  const std::vector<Image>& twins(int grid, const Centring& centring);

  /// The points that a block owns, as disjoint boxes.
  const std::vector<Box3>& owned(int grid, const Block& block, const Centring& centring);

  /// Topology::images, and further ones wherever a twin may be the owned point.
  std::vector<Image> images_of_owned(int grid, const Box3& points, const Centring& centring);

  /// Takes the image's points that some block holds out of `boxes`.
  void subtract_held(std::vector<Box3>& boxes, const Image& image, const Box3& within) const;

 private:
  static int number_of(const Centring& centring) {
    return (centring.nodal[0] ? 1 : 0) + (centring.nodal[1] ? 2 : 0) + (centring.nodal[2] ? 4 : 0);
  }
  std::vector<Box3> find_owned(int number, const Box3& block, const Centring& centring);

  const Topology& topology_;
  std::map<std::pair<int, int>, std::vector<Image>> twins_;
  std::map<std::tuple<int, int, int, int>, std::vector<Box3>> owned_;
};

}  // namespace haloark::detail
