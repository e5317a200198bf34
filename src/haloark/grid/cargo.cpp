#include "haloark/grid/cargo.hpp"

#include <algorithm>

#include "haloark/core/checksum.hpp"
#include "haloark/core/fail.hpp"
#include "haloark/core/overlap.hpp"

namespace haloark::detail {
namespace {

const Patch* first_held(std::span<const Patch> patches) {
  const auto found = std::ranges::find_if_not(patches, &Patch::empty);
  return found == patches.end() ? nullptr : &*found;
}

Cargo::Item item_of(const Field& field, const Patch* patch) {
  if (patch == nullptr) return {field.options().centring};
  return {field.options().centring, patch->array.element, patch->components()};
}

std::string name_of(const Field& field) {
  return field.views().empty() ? "a field" : field.views().front()->name();
}

std::string summary(const Field& field, const Cargo::Item& item) {
  return concat(name_of(field), " (", item.components > 1 ? concat(item.components, " of ") : "",
                type_name(item.element), ')');
}

/// One block of a field, as far as an errand touches it.
struct Footprint {
  const Field& field;
  const Patch& patch;
  Box3 points;
  std::size_t block;

  Descriptor cells() const { return patch.cells(points); }
  std::string name() const {
    return field.views()[std::min(block, field.views().size() - 1)]->name();
  }
};

Footprint footprint(const Frame& frame, std::span<const Field> fields,
                    std::span<const Patch> patches, std::size_t number) {
  const Field& field = fields[number / frame.blocks.size()];
  const std::size_t block = number % frame.blocks.size();
  const Box3 held = frame.grid.held_points(frame.blocks[block], field.options().centring);
  return {field, patches[number], grown(held, frame.ghosts.value_or(Widths{})), block};
}

/// Whether the elements that two blocks share are the same points of the grid in both.
bool coincide(const Footprint& a, const Footprint& b) {
  const Box3 common = intersection(a.points, b.points);
  const Box3 point{common.lo, common.lo + Index3::filled(1)};
  const auto& strides = a.patch.array.strides;
  return !common.empty() && a.field.options().centring == b.field.options().centring &&
         std::equal(strides.begin(), strides.begin() + 3, b.patch.array.strides.begin()) &&
         overlap(a.patch.cells(point), b.patch.cells(point));
}

}  // namespace

void Cargo::start(const Errand& errand) {
  errand_ = errand;
  items_.clear();
  sources_.clear();
  targets_.clear();
  inferred_.clear();
}

void Cargo::load(const Device& device, const Errand& errand, const Frame& frame,
                 std::span<const Field> fields) {
  start(errand);
  for (const Field& field : fields) {
    const std::size_t earlier = sources_.size();
    locate(field, frame, device, true, sources_);
    const Patch* const patch = first_held(std::span(sources_).subspan(earlier));
    const Item& item = items_.emplace_back(item_of(field, patch));
    if (errand.combine == Combine::assign || patch == nullptr) continue;
    if (!item.element.can_be_summed()) {
      fail("cannot accumulate ", summary(field, item), ": such elements cannot be summed");
    }
  }
}

void Cargo::load(const Device& device, const Errand& errand, const Frame& from,
                 std::span<const Field> sources, const Frame& to, std::span<const Field> targets) {
  start(errand);
  if (sources.size() != targets.size())
    fail("cannot redistribute ", sources.size(), " fields into ", targets.size());
  for (const Field& source : sources)
    inferred_.push_back(locate(source, from, device, false, sources_));
  for (std::size_t i = 0; i < targets.size(); ++i) {
    inferred_.push_back(locate(targets[i], to, device, true, targets_));
    const Patch* const given =
        first_held(std::span(sources_).subspan(i * from.blocks.size(), from.blocks.size()));
    const Patch* const taken = first_held(std::span(targets_).last(to.blocks.size()));
    const Item source = item_of(sources[i], given);
    const Item target = item_of(targets[i], taken);
    if (source.centring != target.centring ||
        (given != nullptr && taken != nullptr && source != target)) {
      fail("cannot redistribute ", summary(sources[i], source), " into ",
           summary(targets[i], target),
           ": their elements, components and centring must be the same");
    }
    items_.push_back(given != nullptr ? source : target);
  }
}

void Cargo::check_apart(const Frame& from, std::span<const Field> sources, const Frame* to,
                        std::span<const Field> targets) const {
  const std::size_t first_target = sources_.size();
  const auto block = [&](std::size_t i) {
    return i < first_target ? footprint(from, sources, sources_, i)
                            : footprint(*to, targets, targets_, i - first_target);
  };
  Spans spans;
  for (std::size_t i = 0; i < first_target + targets_.size(); ++i) {
    if (const Footprint one = block(i); !one.patch.empty()) spans.add(one.cells(), i);
  }
  spans.for_each_pair([&](std::size_t i, std::size_t k) {
    if (to != nullptr && k < first_target) return;  // both are only read
    const Footprint a = block(i);
    const Footprint b = block(k);
    const bool one_field = &a.field == &b.field;
    if ((one_field && a.field.views().size() == 1) || !overlap(a.cells(), b.cells())) return;
    if (errand_.combine != Combine::assign) {
      fail("cannot accumulate ", a.name(), " and ", b.name(),
           " in one call: they overlap, so some elements would be added twice");
    }
    if (to == nullptr) {
      if (coincide(a, b)) return;
      fail("cannot fill ", a.name(), " and ", b.name(),
           " in one call: they overlap, at different points of the grid");
    }
    if (i < first_target) {
      fail("cannot redistribute ", a.name(), " into itself: it overlaps the target, ", b.name());
    }
    if (!one_field || !coincide(a, b))
      fail("cannot redistribute into both ", a.name(), " and ", b.name(), ": they overlap");
  });
}

std::uint64_t Cargo::signature() const {
  std::uint64_t print = fingerprint(0, errand_.combine, errand_.axis.value_or(-1));
  for (const auto& [centring, element, components] : items_) {
    print = fingerprint(print, centring, element.number, element.scalar_bytes, element.components,
                        components);
  }
  return print;
}

CellOrder Cargo::order() const {
  const Patch* const first = first_held(sources_);
  if (first == nullptr) return {};
  return {first->order().first_fastest,
          std::ranges::any_of(sources_, [](const Patch& patch) { return patch.order().planar; })};
}

}  // namespace haloark::detail
