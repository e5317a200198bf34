#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "haloark/core/boundary.hpp"
#include "haloark/core/detail/arithmetic.hpp"

// One axis of a domain, as kernels see it. A coordinate is a float, a double or a cell's index.
//
// Every decision compares a stored position with an edge that has the same bits everywhere, so no
// rank or back end can round its way to another answer.
namespace haloark::detail {

HALOARK_INLINE std::uint64_t bits_of(double x) {
  std::uint64_t bits = 0;
  ::memcpy(&bits, &x, sizeof bits);
  return bits;
}

HALOARK_INLINE bool is_finite(double x) {
  constexpr std::uint64_t exponent = 0x7ffULL << 52U;
  return (bits_of(x) & exponent) != exponent;
}

/// What the sides do to a coordinate. A particle has the last fate that any of its axes gives it.
enum class Fate : std::uint8_t { inside, folded, absorbed, beyond_wall, invalid };

/// Is to cells what NaN is to positions.
inline constexpr std::int64_t invalid_cell = INT64_MIN;

struct DomainAxis {
  double lo = 0;
  double hi = 0;
  // The ends of what can be stored inside.
  double highest = 0;
  float lowest_float = 0;
  float highest_float = 0;
  std::int64_t cells = 1;
  const double* edges = nullptr;  // if they are uneven
  // A position times this is within one tick of its true place. It is 0 where the edges are uneven,
  // or doubles are too coarse for that.
  double ticks_per_length = 0;
  std::int64_t inner_bits = 0;  // those of a tick's number within its cell, but the lowest
  int tick_bits = 0;            // a cell has 2^tick_bits ticks
  Boundary lower = Boundary::error;
  Boundary upper = Boundary::error;

  HALOARK_INLINE bool contains(double x) const { return x >= lo && x < hi; }
  HALOARK_INLINE bool contains(std::int64_t cell) const { return cell >= 0 && cell < cells; }

  /// Brings a coordinate that is outside back in, as it will be stored, if the sides do that. Sets
  /// `flipped` after an odd number of reflections.
  template <class Real>
  HALOARK_INLINE Fate fold(Real& x, bool& flipped) const {
    if (!is_finite(x)) return Fate::invalid;
    const Boundary side = x < lo ? lower : upper;
    if (side == Boundary::periodic) {
      x = wrapped(x);
    } else {
      double image = x;
      const Fate fate = side == Boundary::reflecting ? mirror(image, flipped) : fate_beyond(side);
      if (fate != Fate::folded) return fate;
      x = static_cast<Real>(image);
      if (!contains(x)) x = x < lo ? lowest<Real>() : greatest<Real>();
    }
    return contains(x) ? Fate::folded : Fate::invalid;  // it may be too narrow for any float
  }

  HALOARK_INLINE Fate fold(std::int64_t& cell, bool& flipped) const {
    if (cell == invalid_cell) return Fate::invalid;
    Boundary side = cell < 0 ? lower : upper;
    if (side == Boundary::reflecting) {
      flipped = true;
      cell = (cell < 0 ? 0 : 2 * cells) - 1 - cell;
      if (contains(cell)) return Fate::folded;
      side = cell < 0 ? lower : upper;
    }
    if (fate_beyond(side) != Fate::folded) return fate_beyond(side);
    const std::int64_t period = side == Boundary::periodic ? cells : 2 * cells;
    if (cell < -period || cell >= 2 * period) cell %= period;
    cell += cell < 0 ? period : 0;
    cell -= cell >= period ? period : 0;
    if (cell >= cells) {
      flipped = false;
      cell = period - 1 - cell;
    }
    return Fate::folded;
  }

  /// Where a cell starts. Dividing last leaves nothing for a compiler to fuse.
  HALOARK_INLINE double edge(std::int64_t cell) const {
    if (edges != nullptr) return edges[cell];
    if (cell == cells) return hi;
    return lesser(lo + (hi - lo) * static_cast<double>(cell) / static_cast<double>(cells), hi);
  }

  /// The cell of a value inside. Only near an edge does it have to work that edge out.
  HALOARK_INLINE std::int64_t cell_of(double x) const {
    const auto tick = static_cast<std::int64_t>((x - lo) * ticks_per_length);
    const std::int64_t guess = tick >> tick_bits;
    if (((tick + 1) & inner_bits) != 0) return guess;  // it is neither its first tick nor its last
    std::int64_t first = guess > 0 ? guess - 1 : 0;
    const std::int64_t end = ticks_per_length > 0 ? lesser(guess + 2, cells) : cells;
    for (std::int64_t span = end - first; span > 1; span -= span / 2)
      first += edge(first + span / 2) <= x ? span / 2 : 0;
    return first;
  }
  HALOARK_INLINE static std::int64_t cell_of(std::int64_t cell) { return cell; }

 private:
  HALOARK_INLINE static Fate fate_beyond(Boundary side) {
    if (side == Boundary::absorbing) return Fate::absorbed;
    return side == Boundary::error ? Fate::beyond_wall : Fate::folded;
  }

  template <class Real>
  HALOARK_INLINE Real lowest() const {
    return static_cast<Real>(sizeof(Real) == 8 ? lo : lowest_float);
  }

  template <class Real>
  HALOARK_INLINE Real greatest() const {
    return static_cast<Real>(sizeof(Real) == 8 ? highest : highest_float);
  }

  HALOARK_INLINE double offset_within(double x, double period) const {
    const double offset = ::fmod(x - lo, period);
    return offset < 0 ? offset + period : offset;
  }

  template <class Real>
  HALOARK_INLINE Real wrapped(Real x) const {
    const double period = hi - lo;
    double image = x < lo ? x + period : x - period;
    if (image < lo || image > hi) image = lo + offset_within(x, period);
    // What rounds onto either side of the seam belongs at its lower side.
    const auto stored = static_cast<Real>(image);
    return contains(stored) ? stored : lowest<Real>();
  }

  /// An image that lies beyond the opposite side meets that in turn.
  HALOARK_INLINE Fate mirror(double& x, bool& flipped) const {
    const double wall = x < lo ? lo : hi;
    x = wall - (x - wall);
    flipped = true;
    if (x >= lo && x <= hi) return Fate::folded;
    const Boundary opposite = x < lo ? lower : upper;
    const double width = hi - lo;
    const bool reflects = opposite == Boundary::reflecting;
    const double offset = offset_within(x, reflects ? 2 * width : width);
    flipped = !reflects || offset < width;
    x = flipped ? lo + offset : hi - (offset - width);
    return fate_beyond(opposite);
  }
};

}  // namespace haloark::detail
