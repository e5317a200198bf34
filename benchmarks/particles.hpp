#pragma once

#include <Kokkos_Core.hpp>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include <haloark/haloark.hpp>

namespace bench {

using Exec = Kokkos::DefaultExecutionSpace;
using Vec3 = haloark::Vector<double, 3>;

inline constexpr bool on_host = std::is_same_v<Exec::memory_space, Kokkos::HostSpace>;

/// The SplitMix64 finalizer.
KOKKOS_INLINE_FUNCTION std::uint64_t scramble(std::uint64_t bits) {
  bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9U;
  bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111ebU;
  return bits ^ (bits >> 31U);
}

/// A multiple of 2^-32 in [0, 1), so that adding a small whole number is exact.
KOKKOS_INLINE_FUNCTION double fraction(std::int64_t id, int part) {
  return static_cast<double>(scramble(16 * id + part + 1) >> 32U) / 4294967296.0;
}

KOKKOS_INLINE_FUNCTION double wrapped(double x, double period) {
  return x - period * ::floor(x / period);
}

/// Whether a particle leaves its rank in this round of a migration case.
KOKKOS_INLINE_FUNCTION bool is_chosen(std::int64_t id, std::uint64_t round, unsigned percent) {
  return scramble(id + (round << 32U) + 1) % 100 < percent;
}

/// 64 bytes a particle, in four arrays. Every value follows from the id.
struct Particles {
  static constexpr std::size_t bytes_each = 64;

  explicit Particles(std::size_t capacity)
      : x("position", capacity),
        p("momentum", capacity),
        q("charge", capacity),
        id("id", capacity) {}

  KOKKOS_INLINE_FUNCTION static Vec3 vector_of(std::int64_t number, int first_part) {
    return {fraction(number, first_part), fraction(number, first_part + 1),
            fraction(number, first_part + 2)};
  }

  /// Makes element i particle `number`, in the unit cube moved along x by `shift`.
  KOKKOS_INLINE_FUNCTION void set(std::size_t i, std::int64_t number, double shift = 0) const {
    x(i) = vector_of(number, 0) + Vec3{shift, 0, 0};
    p(i) = vector_of(number, 3);
    q(i) = fraction(number, 6);
    id(i) = number;
  }

  KOKKOS_INLINE_FUNCTION bool holds(std::size_t i, std::int64_t number, double shift = 0) const {
    return x(i) == vector_of(number, 0) + Vec3{shift, 0, 0} && p(i) == vector_of(number, 3) &&
           q(i) == fraction(number, 6) && id(i) == number;
  }

  Kokkos::View<Vec3*> x;
  Kokkos::View<Vec3*> p;
  Kokkos::View<double*> q;
  Kokkos::View<std::int64_t*> id;
};

}  // namespace bench
