#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <optional>

#include "haloark/plan/stencil.hpp"

namespace haloark {

/// Some of a field's components, such as `{1, 5}`. They count the scalars at a point of its View:
/// through the component indices, the last fastest, and then through an element's own.
class ComponentSet {
 public:
  static constexpr int limit = 64;

  ComponentSet() = default;
  /// Throws unless each is from 0 to 63.
  ComponentSet(std::initializer_list<int> components) {
    for (const int component : components) insert(component);
  }

  void insert(int component);

  // For haloark's own use.
  std::uint64_t bits() const { return bits_; }

 private:
  std::uint64_t bits_ = 0;
};

/// The components that point along each axis. The first along x, y and z make one vector, the
/// second another, and so on.
struct VectorComponents {
  ComponentSet x{};
  ComponentSet y{};
  ComponentSet z{};
};

/// The components that change sign in the mirrors across an axis.
struct OddAt {
  int axis = 0;
  ComponentSet components{};
  std::optional<Side> side{};  ///< by default, both
};

/// The odd components at some mirrors, such as `{{0, {1, 2}}, {1, {0}, Side::upper}}`.
class Parity {
 public:
  Parity() = default;
  Parity(std::initializer_list<OddAt> mirrors) {
    for (const OddAt& mirror : mirrors) insert(mirror);
  }

  /// Throws if there is no such axis.
  void insert(const OddAt& mirror);

  // For haloark's own use. A mirror's number is twice its axis, and 1 more on the upper side.
  bool names(int mirror) const { return (named_ >> mirror & 1) != 0; }
  bool names_any() const { return named_ != 0; }
  std::uint64_t odd_at(int mirror) const { return odd_[mirror]; }

 private:
  std::array<std::uint64_t, 6> odd_{};
  int named_ = 0;
};

}  // namespace haloark
