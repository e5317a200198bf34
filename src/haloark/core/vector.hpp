#pragma once

#include "haloark/core/detail/macros.hpp"

namespace haloark {

/// Dim values of T and nothing else, usable in kernels. It is a trivially copyable aggregate:
/// `Vector<double, 3> x{1, 2, 3}`, and `{}` gives zeros. Arithmetic works component by component.
template <class T, int Dim>
struct Vector {
  static_assert(Dim > 0, "haloark: a Vector needs at least one component");

  using value_type = T;

  T values[Dim];

  HALOARK_INLINE static constexpr int size() { return Dim; }

  /// A Vector whose components all equal `value`.
  HALOARK_INLINE static constexpr Vector filled(const T& value) {
    Vector result{};
    for (T& component : result) component = value;
    return result;
  }

  HALOARK_INLINE constexpr T& operator[](int i) { return values[i]; }
  HALOARK_INLINE constexpr const T& operator[](int i) const { return values[i]; }

  HALOARK_INLINE constexpr T* begin() { return values; }
  HALOARK_INLINE constexpr T* end() { return values + Dim; }
  HALOARK_INLINE constexpr const T* begin() const { return values; }
  HALOARK_INLINE constexpr const T* end() const { return values + Dim; }

  HALOARK_INLINE constexpr Vector& operator+=(const Vector& other) {
    for (int i = 0; i < Dim; ++i) values[i] += other[i];
    return *this;
  }
  HALOARK_INLINE constexpr Vector& operator-=(const Vector& other) {
    for (int i = 0; i < Dim; ++i) values[i] -= other[i];
    return *this;
  }
  HALOARK_INLINE constexpr Vector& operator*=(const Vector& other) {
    for (int i = 0; i < Dim; ++i) values[i] *= other[i];
    return *this;
  }
  HALOARK_INLINE constexpr Vector& operator/=(const Vector& other) {
    for (int i = 0; i < Dim; ++i) values[i] /= other[i];
    return *this;
  }
  HALOARK_INLINE constexpr Vector& operator*=(const T& factor) { return *this *= filled(factor); }
  HALOARK_INLINE constexpr Vector& operator/=(const T& divisor) { return *this /= filled(divisor); }

  // Friends rather than templates, so that `2 * v` converts the 2.
  friend HALOARK_INLINE constexpr Vector operator+(Vector a, const Vector& b) { return a += b; }
  friend HALOARK_INLINE constexpr Vector operator-(Vector a, const Vector& b) { return a -= b; }
  friend HALOARK_INLINE constexpr Vector operator*(Vector a, const Vector& b) { return a *= b; }
  friend HALOARK_INLINE constexpr Vector operator/(Vector a, const Vector& b) { return a /= b; }
  friend HALOARK_INLINE constexpr Vector operator*(Vector a, const T& b) { return a *= b; }
  friend HALOARK_INLINE constexpr Vector operator*(const T& a, Vector b) { return b *= a; }
  friend HALOARK_INLINE constexpr Vector operator/(Vector a, const T& b) { return a /= b; }

  friend HALOARK_INLINE constexpr Vector operator-(Vector a) {
    for (T& component : a) component = -component;
    return a;
  }

  friend HALOARK_INLINE constexpr bool operator==(const Vector& a, const Vector& b) {
    for (int i = 0; i < Dim; ++i) {
      if (!(a[i] == b[i])) return false;
    }
    return true;
  }
};

/// The sum of the components' products.
template <class T, int Dim>
HALOARK_INLINE constexpr T dot(const Vector<T, Dim>& a, const Vector<T, Dim>& b) {
  T sum = a[0] * b[0];
  for (int i = 1; i < Dim; ++i) sum += a[i] * b[i];
  return sum;
}

}  // namespace haloark
