#pragma once

#include <array>
#include <optional>
#include <vector>

#include "haloark/core/box.hpp"
#include "haloark/core/centring.hpp"

namespace haloark::detail {

/// How the axes here lie in another grid, or in another image of this one.
struct Turn {
  std::array<int, 3> axes{0, 1, 2};  // which each one runs along there
  Vector<bool, 3> flipped{};

  bool permutes() const { return axes[0] != 0 || axes[1] != 1; }
  bool is_none() const { return !permutes() && !flipped[0] && !flipped[1] && !flipped[2]; }

  /// What goes by the axes here, by the axes there.
  template <class ByAxis>
  ByAxis there(const ByAxis& here) const {
    ByAxis result{};
    for (int axis = 0; axis < 3; ++axis) result[axes[axis]] = here[axis];
    return result;
  }
  Centring there(const Centring& here) const { return {there(here.nodal)}; }

  Turn inverse() const { return {there(Turn().axes), there(flipped)}; }
  Turn then(const Turn& next) const {
    Turn both;
    for (int axis = 0; axis < 3; ++axis) {
      both.axes[axis] = next.axes[axes[axis]];
      both.flipped[axis] = flipped[axis] != next.flipped[axes[axis]];
    }
    return both;
  }

  friend bool operator==(const Turn&, const Turn&) = default;
};

/// Takes the node x here to `offset + x` there, or to `offset - x` along a flipped axis.
struct IndexMap {
  Turn turn{};
  Index3 offset{};  // by the axes here

  static IndexMap shift(const Index3& by) { return {{}, by}; }

  /// `centring` is the box's own.
  Box3 operator()(const Box3& box, const Centring& centring) const {
    if (turn.is_none()) return shifted(box, offset);
    Box3 image;
    for (int axis = 0; axis < 3; ++axis) {
      const std::int64_t end = offset[axis] + (centring.nodal[axis] ? 1 : 0);
      const bool flipped = turn.flipped[axis];
      image.lo[turn.axes[axis]] = flipped ? end - box.hi[axis] : offset[axis] + box.lo[axis];
      image.hi[turn.axes[axis]] = flipped ? end - box.lo[axis] : offset[axis] + box.hi[axis];
    }
    return image;
  }

  IndexMap inverse() const {
    if (turn.is_none()) return shift(-offset);
    Index3 back{};
    for (int axis = 0; axis < 3; ++axis)
      back[axis] = turn.flipped[axis] ? offset[axis] : -offset[axis];
    return {turn.inverse(), turn.there(back)};
  }

  IndexMap then(const IndexMap& next) const {
    IndexMap both{turn.then(next.turn)};
    for (int axis = 0; axis < 3; ++axis) {
      const int middle = turn.axes[axis];
      both.offset[axis] =
          next.offset[middle] + (next.turn.flipped[middle] ? -offset[axis] : offset[axis]);
    }
    return both;
  }

  friend bool operator==(const IndexMap&, const IndexMap&) = default;
};

/// What a field's components go through at a joined side or a mirror.
struct Crossing {
  Turn turn{};
  Vector<bool, 3> negated{};    // the axes here along which vectors change sign
  std::optional<int> mirror{};  // twice its axis, and 1 more on the upper side

  Crossing inverse() const { return {turn.inverse(), turn.there(negated), mirror}; }

  friend bool operator==(const Crossing&, const Crossing&) = default;
};

/// The crossings on the way from one end of a link to the other. Periodic sides need none.
struct Route {
  std::vector<Crossing> crossings{};

  Turn turn() const {
    Turn all;
    for (const Crossing& crossing : crossings) all = all.then(crossing.turn);
    return all;
  }

  Route inverse() const {
    Route back;
    for (const Crossing& one : crossings)
      back.crossings.insert(back.crossings.begin(), one.inverse());
    return back;
  }

  friend bool operator==(const Route&, const Route&) = default;
};

}  // namespace haloark::detail
