#include "haloark/particles/detail/ghosted_species.hpp"

#include <algorithm>
#include <mutex>

#include "haloark/core/detail/fail.hpp"
#include "haloark/core/detail/overlap.hpp"

namespace haloark::detail {
namespace {

// These two are never destroyed, since a static plan may outlive them.
std::mutex& species_mutex() {
  static auto& mutex = *new std::mutex;
  return mutex;
}

std::vector<GhostedSpecies*>& every_species() {
  static auto& all = *new std::vector<GhostedSpecies*>;
  return all;
}

}  // namespace

GhostedSpecies::GhostedSpecies() {
  const std::scoped_lock lock(species_mutex());
  every_species().push_back(this);
}

GhostedSpecies::~GhostedSpecies() {
  const std::scoped_lock lock(species_mutex());
  std::erase(every_species(), this);
}

bool GhostedSpecies::has_storage_of(const std::vector<TrackedView>& views, const ViewHandle& view) {
  if (views.empty()) return false;
  const StridedArray array = view.describe();
  return std::ranges::any_of(
      views, [&](const TrackedView& known) { return overlap(known.copy->describe(), array); });
}

void GhostedSpecies::turn_to(std::span<const Attribute> attributes) {
  const std::scoped_lock lock(species_mutex());
  const bool is_same = std::ranges::any_of(
      attributes, [&](const Attribute& one) { return has_storage_of(own_, one.view()); });
  if (!is_same && !own_.empty()) others_ = own_;
  own_.clear();
}

void GhostedSpecies::adopt(std::span<const Attribute> attributes) {
  const std::scoped_lock lock(species_mutex());
  for (const Attribute& one : attributes)
    own_.push_back({one.view().copy(), one.view().variable()});
  reordered_ = nullptr;
}

void GhostedSpecies::follow(const Attribute& positions) {
  const std::scoped_lock lock(species_mutex());
  if (!own_.empty()) own_.front().copy = positions.view().copy();
}

void GhostedSpecies::check(std::span<const Attribute> attributes) const {
  const std::scoped_lock lock(species_mutex());
  if (reordered_ != nullptr) {
    fail("the particles have been ", reordered_,
         " since their ghosts were created: call create again");
  }
  for (const Attribute& attribute : attributes) {
    const ViewHandle& view = attribute.view();
    if (!has_storage_of(others_, view) || has_storage_of(own_, view)) continue;
    // A solver may swap two buffers, and create ghosts in each in turn.
    const void* const variable = view.variable();
    if (variable != nullptr && std::ranges::count(own_, variable, &TrackedView::variable) > 0)
      continue;
    fail("the ghosts of ", view.name(),
         " were replaced by those of other particles: give each species its own GhostParticles");
  }
}

bool GhostedSpecies::has_positions(const Attribute& attribute) const {
  const std::scoped_lock lock(species_mutex());
  if (own_.empty()) return false;
  // After a swap, another variable has their old storage.
  const ViewHandle& view = attribute.view();
  const TrackedView& positions = own_.front();
  return view.variable() == positions.variable && view.variable() != nullptr &&
         view.describe() == positions.copy->describe();
}

void GhostedSpecies::reorder(const ViewHandle& view, const char* how) {
  const std::scoped_lock lock(species_mutex());
  for (GhostedSpecies* const species : every_species()) {
    // Letting go of the copies leaves a View that grows to free its old storage.
    if (has_storage_of(species->others_, view)) species->others_.clear();
    if (!has_storage_of(species->own_, view)) continue;
    species->own_.clear();
    species->reordered_ = how;
  }
}

}  // namespace haloark::detail
