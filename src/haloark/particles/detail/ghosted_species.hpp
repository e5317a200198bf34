#pragma once

#include <span>
#include <vector>

#include "haloark/device/attribute.hpp"

namespace haloark::detail {

/// Knows whose ghosts a plan describes. The plan holds row numbers, so on other particles, or on
/// the same ones in a new order, it would overwrite real particles.
///
/// Views are known by their storage. Copies keep that alive, so that no other takes its address.
class GhostedSpecies {
 public:
  GhostedSpecies();
  GhostedSpecies(const GhostedSpecies&) = delete;
  GhostedSpecies& operator=(const GhostedSpecies&) = delete;
  ~GhostedSpecies();

  /// Notes that ghosts are about to be created in these Views.
  void turn_to(std::span<const Attribute> attributes);
  /// Notes that they have been created, in Views that may have grown.
  void adopt(std::span<const Attribute> attributes);
  /// The positions are now in this View, which may have been swapped with another.
  void follow(const Attribute& positions);
  /// Throws if the ghosts are not those of these Views.
  void check(std::span<const Attribute> attributes) const;
  /// Whether it is the View that has the positions, or their first axis.
  bool has_positions(const Attribute& attribute) const;

  /// Tells every plan in the process that this View's particles are about to be `how`.
  static void reorder(const ViewHandle& view, const char* how);

 private:
  struct TrackedView {
    AnyView copy;
    const void* variable;
  };
  static bool has_storage_of(const std::vector<TrackedView>& views, const ViewHandle& view);

  std::vector<TrackedView> own_;
  std::vector<TrackedView> others_;  // of the species that had the ghosts before
  const char* reordered_ = nullptr;  // how, if they have been
};

}  // namespace haloark::detail
