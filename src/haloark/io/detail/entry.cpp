#include "haloark/io/detail/entry.hpp"

#include <algorithm>

#include "haloark/core/detail/fail.hpp"

namespace haloark::detail {

std::vector<std::int64_t> Entry::listed_shape() const {
  std::vector<std::int64_t> listed;
  for (const int axis : order) {
    if (axis < axes()) listed.push_back(shape[axis]);
  }
  return listed;
}

std::string Entry::component_name(std::int64_t component) const {
  if (element.components == 1) return name;
  if (is_complex()) return name + (component == 0 ? "/real" : "/imag");
  return element.components <= 3 ? concat(name, '/', "xyz"[component])
                                 : name + '/' + std::to_string(component);
}

std::string Entry::attribute_name() const {
  return species.empty() ? name : name.substr(species.size() + 1);
}

std::optional<double> Entry::seconds() const {
  const auto number = [&](const char* key) {
    return metadata.contains(key) && !metadata.at(key).numbers.empty()
               ? std::optional(metadata.at(key).numbers.front())
               : std::nullopt;
  };
  const std::optional<double> time = number("time");
  return time ? std::optional(*time * number("timeUnitSI").value_or(1)) : time;
}

std::string Entry::summary() const {
  const std::string type = is_complex() ? "complex " + scalar_name(element) : type_name(element);
  const std::string each = per_rank ? " for each rank" : "";
  std::string nodal;
  for (int axis = 0; axis < 3; ++axis) {
    if (centring.nodal[axis])
      nodal += concat(nodal.empty() ? ", nodal along " : " and ", "xyz"[axis]);
  }
  switch (kind) {
    case RecordKind::text: return "a string" + each;
    case RecordKind::archive: return "an Archive" + each;
    case RecordKind::field:
      return concat("a field of ", shape_text(info().shape, axes()), ' ',
                    element.components > 0 ? type : "cells",
                    component_shape.empty()
                        ? ""
                        : concat(" as ", shape_text(component_shape,
                                                    static_cast<int>(component_shape.size()))),
                    nodal);
    case RecordKind::particles: return "a particle attribute of " + type;
    case RecordKind::array: return "an array of " + type;
    case RecordKind::value: break;
  }
  return concat(shape.empty() || per_rank ? "a value of " : "a list of ", type, each);
}

RecordInfo Entry::info() const {
  std::vector<std::int64_t> inner(shape.size());
  for (int axis = 0; axis < axes(); ++axis) inner[axis] = within_walls().extent(axis);
  return {.name = name,
          .kind = kind,
          .species = species,
          .type = scalar_name(element),
          .components = element.components,
          .shape = inner,
          .per_rank = per_rank,
          .centring = centring,
          .lower_walls = walls.lower,
          .upper_walls = walls.upper,
          .metadata = metadata,
          .component_shape = component_shape,
          .has_gaps = has_gaps};
}

bool is_possible(const std::vector<std::int64_t>& shape, const ElementType& element) {
  if (element.bytes() < 1 || element.bytes() > max_element_bytes) return false;
  std::int64_t room = std::min(max_record_bytes / element.bytes(), 8 * max_cells);
  for (const std::int64_t extent : shape) {
    if (extent < 0 || extent > room) return false;
    room /= std::max<std::int64_t>(extent, 1);
  }
  return true;
}

}  // namespace haloark::detail
