#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>

#include "haloark/archive/detail/selection.hpp"
#include "haloark/core/boundary.hpp"
#include "haloark/core/detail/macros.hpp"

// A search goes through a rank's particles and lists those that need something done.
//
// It decides by comparing stored positions with edges computed on the host, so no rank or back end
// can round its way to another answer.
namespace haloark::detail {

/// A particle's index on its rank.
using Row = std::uint32_t;

struct DomainAxis {
  double lo = 0;
  double hi = 0;
  double lowest_float = 0;        // the least float that is not below lo
  const double* edges = nullptr;  // where each block of a uniform partition starts
  int blocks = 1;
  int own_block = 0;
  int rank_step = 0;  // from one block to the next
  Boundary lower = Boundary::error;
  Boundary upper = Boundary::error;

  HALOARK_INLINE bool contains(double x) const { return x >= lo && x < hi; }
  HALOARK_INLINE Boundary side_of(double outside) const { return outside < lo ? lower : upper; }

  HALOARK_INLINE double far_image(double x) const {
    const double offset = ::fmod(x - lo, hi - lo);
    return lo + (offset < 0 ? offset + (hi - lo) : offset);
  }

  /// The periodic image inside [lo, hi), as it will be stored. Values inside keep their bits.
  template <class Real>
  HALOARK_INLINE Real wrapped(Real x) const {
    if (contains(x)) return x;
    const double period = hi - lo;
    double image = x < lo ? x + period : x - period;
    if (image < lo || image > hi) image = far_image(x);
    // What rounds onto either side of the seam belongs at its lower side.
    const auto stored = static_cast<Real>(image);
    const double lowest = sizeof(Real) == 8 ? lo : lowest_float;
    return contains(stored) ? stored : static_cast<Real>(lowest);
  }

  HALOARK_INLINE int block_of(double x) const {
    int first = 0;
    for (int span = blocks; span > 1; span -= span / 2) {
      if (edges[first + span / 2] <= x) first += span / 2;
    }
    return first;
  }
};

using Point = Vector<double, 3>;

/// A half-open box in space. It is unbounded on the axes that a grid lacks.
struct RealBox {
  Point lo;
  Point hi;

  /// False for NaN, and free of branches.
  HALOARK_INLINE bool contains(const Point& x) const {
    int inside = 1;
    for (int axis = 0; axis < 3; ++axis) {
      inside &= static_cast<int>(x[axis] >= lo[axis]) & static_cast<int>(x[axis] < hi[axis]);
    }
    return inside != 0;
  }
};

/// One scalar a particle on each axis. The axes that a grid lacks repeat the first.
struct Positions {
  std::byte* data[3] = {};
  std::int64_t strides[3] = {};
  int dimensions = 3;
  bool is_double = true;

  template <class Real>
  HALOARK_INLINE Real& at(std::int64_t particle, int axis) const {
    return *reinterpret_cast<Real*>(data[axis] + particle * strides[axis]);
  }
  template <class Real>
  HALOARK_INLINE Point point(std::int64_t particle) const {
    return {at<Real>(particle, 0), at<Real>(particle, 1), at<Real>(particle, 2)};
  }
};

/// A box to look in. If it holds the particle, the search goes on to the next node, and otherwise
/// to `end`; so a list of nodes can be a tree.
struct BvhNode {
  static constexpr int inner_node = -1;

  RealBox extent;
  int target = inner_node;
  int end = 0;
};

/// What a search found out about one particle.
struct Destination {
  static constexpr int removed = -1;
  static constexpr int invalid = -2;
  static constexpr int beyond_wall = -3;
  static constexpr int stray = -4;

  Row row;
  int target : 31;  // a rank, a group of ghosts, or one of the above
  unsigned wraps : 1;
};

struct ParticleSearch {
  enum class Kind : std::uint8_t { owners, ghosts, destinations };

  Kind kind = Kind::owners;
  int rank = 0;
  int ranks = 1;
  std::int64_t particles = 0;

  Positions positions;
  // The three axes are in device memory. As arguments they would fill a GPU's scalar registers, and
  // spill.
  const DomainAxis* axes = nullptr;
  RealBox interior{};  // no particle in here is listed
  const BvhNode* nodes = nullptr;
  int node_count = 0;
  IndexList destinations;  // a rank for each particle

  // In staging memory. Each share of the particles lists into its own share of the capacity, by
  // rising row, and counts all that it finds, even what does not fit.
  Destination* list = nullptr;
  std::int64_t capacity = 0;
  std::int64_t* found = nullptr;
};

}  // namespace haloark::detail
