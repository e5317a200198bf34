#include "haloark/grid/cargo.hpp"

#include <algorithm>

#include "haloark/core/checksum.hpp"
#include "haloark/core/fail.hpp"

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

bool starts_among(const Patch* patch, std::span<const Patch> others) {
  return patch != nullptr && std::ranges::any_of(others, [&](const Patch& other) {
           return other.array.data == patch->array.data;
         });
}

}  // namespace

void Cargo::start(const Errand& errand) {
  errand_ = errand;
  items_.clear();
  sources_.clear();
  targets_.clear();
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
    if (starts_among(patch, std::span(sources_).first(earlier))) {
      fail("cannot accumulate ", name_of(field), " twice in one call");
    }
  }
}

void Cargo::load(const Device& device, const Errand& errand, const Frame& from,
                 std::span<const Field> sources, const Frame& to, std::span<const Field> targets) {
  start(errand);
  if (sources.size() != targets.size())
    fail("cannot redistribute ", sources.size(), " fields into ", targets.size());
  for (const Field& source : sources) locate(source, from, device, false, sources_);
  for (std::size_t i = 0; i < targets.size(); ++i) {
    locate(targets[i], to, device, true, targets_);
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
    if (starts_among(taken, sources_))
      fail("cannot redistribute ", name_of(targets[i]), " into itself");
    items_.push_back(given != nullptr ? source : target);
  }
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
