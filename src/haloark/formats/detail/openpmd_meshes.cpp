#include "haloark/formats/detail/openpmd_meshes.hpp"

#include <algorithm>
#include <numeric>

#include "haloark/core/detail/box_tree.hpp"
#include "haloark/formats/detail/openpmd_names.hpp"
#include "haloark/io/detail/corrupt_file.hpp"
#include "haloark/plan/detail/topology.hpp"

namespace haloark::detail {
namespace {

/// Version 2 has a unit for each axis. The lengths are then given in the first.
void unify_grid_units(Metadata& metadata) {
  if (!metadata.contains("gridUnitSI") || metadata["gridUnitSI"].numbers.size() < 2) return;
  std::vector<double>& units = metadata["gridUnitSI"].numbers;
  for (const char* key : {"gridSpacing", "gridGlobalOffset"}) {
    if (!metadata.contains(key)) continue;
    std::vector<double>& lengths = metadata[key].numbers;
    for (std::size_t axis = 0; axis < std::min(lengths.size(), units.size()); ++axis)
      lengths[axis] *= units[axis] / units[0];
  }
  units.resize(1);
}

std::vector<Box3> disjoint(const std::vector<Box3>& boxes) {
  const BoxTree<3> tree(boxes.size(), [&](std::size_t i) { return boxes[i]; });
  std::vector<Box3> parts;
  for (std::size_t i = 0; i < boxes.size(); ++i) {
    std::vector own{boxes[i]};
    tree.for_each_meeting(boxes[i], [&](std::size_t other) {
      if (other < i) subtract(own, boxes[other]);
    });
    parts.insert(parts.end(), own.begin(), own.end());
  }
  return parts;
}

std::vector<Box3> written_boxes(ContainerReader& container, const StoredComponent& component) {
  const Entry& entry = component.entry;
  std::vector<Box3> boxes;
  for (const auto& [start, count] : container.blocks(component.path, component.step)) {
    require_sound(std::ssize(start) == entry.axes() && start.size() == count.size(),
                  container.file(), "a block of ", component.path, " has other axes than it");
    Box3 box = entry.box();
    for (std::size_t step = 0; const int axis : entry.order) {
      if (axis >= entry.axes()) continue;
      box.lo[axis] = std::clamp<std::int64_t>(start[step], 0, box.hi[axis]);
      box.hi[axis] = box.lo[axis] + std::clamp<std::int64_t>(count[step++], 0, box.extent(axis));
    }
    if (!box.empty()) boxes.push_back(box);
  }
  return disjoint(boxes);
}

/// Those that haloark has listed, if it has.
bool take_listed_boxes(ContainerReader& container, const Tree& tree, StoredComponent& component) {
  const std::string path = tree.find(component.path)->text(extension::boxes);
  if (path.empty()) return false;
  const std::vector<Wide> list = read_list(container, tree, path, 1 << 26);
  const auto require = [&](bool holds) {
    require_sound(holds, container.file(), path, " does not fit ", component.path);
  };
  require(!list.empty() && 6 * list.front() + 1 == list.size() &&
          std::ranges::all_of(list, is_index));
  for (auto corner = list.begin() + 1; corner != list.end(); corner += 6) {
    Box3& box = component.boxes.emplace_back();
    std::copy_n(corner, 3, box.lo.begin());
    std::copy_n(corner + 3, 3, box.hi.begin());
    require(!box.empty() && intersection(box, component.entry.box()) == box);
  }
  require(disjoint(component.boxes) == component.boxes);
  component.entry.constant.clear();
  return true;
}

std::int64_t points_in(const std::vector<Box3>& boxes) {
  return std::accumulate(boxes.begin(), boxes.end(), std::int64_t{0},
                         [](std::int64_t sum, const Box3& box) { return sum + box.size(); });
}

}  // namespace

void turn_constants(std::span<StoredComponent> components) {
  for (StoredComponent& constant : components) {
    Entry& entry = constant.entry;
    const bool is_fortran = entry.metadata.contains("dataOrder") &&
                            entry.metadata["dataOrder"].texts == std::vector<std::string>{"F"};
    if (entry.constant.empty() || !is_fortran) continue;
    const auto is_beside = [&](const Shape& shape) {
      return std::ranges::any_of(components, [&](const StoredComponent& other) {
        return other.entry.constant.empty() && other.entry.shape == shape;
      });
    };
    const Shape reverse(entry.shape.rbegin(), entry.shape.rend());
    if (!is_beside(entry.shape) && is_beside(reverse)) entry.shape = reverse;
  }
}

bool sort_axes(Entry& entry) {
  Metadata& metadata = entry.metadata;
  const auto says = [&](const char* key, const char* word) {
    return metadata.contains(key) && metadata[key].texts == std::vector<std::string>{word};
  };
  std::vector<std::string> labels;
  if (metadata.contains("axisLabels")) labels = metadata["axisLabels"].texts;
  const int modes = says("geometry", "thetaMode") && std::ssize(labels) < entry.axes() ? 1 : 0;
  const int axes = entry.axes() - modes;
  if (std::ssize(labels) < axes || axes == 0) return false;
  labels.resize(axes);

  std::vector<int> listed(axes);  // for each of our axes, its place in the attributes
  std::iota(listed.begin(), listed.end(), 0);
  const bool is_envelope = entry.is_complex() && std::ranges::count(labels, "x") > 0;
  std::ranges::stable_sort(listed, {}, [&](int place) {
    return std::pair(is_envelope && labels[place] == "t", labels[place]);
  });
  const bool is_reversed = says("dataOrder", "F");
  const Shape stored = entry.shape;
  for (int axis = 0; axis < entry.axes(); ++axis) {
    const int step =
        axis == axes ? 0 : modes + (is_reversed ? axes - 1 - listed[axis] : listed[axis]);
    entry.shape[axis] = stored[step];
    entry.order[step] = axis;
  }
  const auto reorder = [&](auto& list) {
    if (std::ssize(list) < axes) return list.clear();
    const auto given = list;
    list.resize(axes);
    for (int axis = 0; axis < axes; ++axis) list[axis] = given[listed[axis]];
  };
  unify_grid_units(metadata);
  reorder(metadata["axisLabels"].texts);
  for (const char* key : {"gridSpacing", "gridGlobalOffset", "position"}) {
    if (metadata.contains(key)) reorder(metadata[key].numbers);
  }
  metadata.erase("dataOrder");
  return true;
}

void find_boxes(ContainerReader& container, const Tree& tree, StoredComponent& component) {
  constexpr std::int64_t cheap_bytes = 1 << 20;
  Entry& entry = component.entry;
  const std::int64_t points = entry.box().size();
  entry.has_gaps = take_listed_boxes(container, tree, component);
  if (!entry.has_gaps && entry.constant.empty() && points * entry.element.bytes() > cheap_bytes) {
    std::vector<Box3> boxes = written_boxes(container, component);
    if (points_in(boxes) < points / 4) {
      entry.has_gaps = true;
      component.boxes = std::move(boxes);
      entry.background.resize(entry.element.bytes());
      container.read_fill(component.path, entry.background.data());
    }
  }
  if (entry.constant.empty())
    container.check_size(component.path,
                         entry.has_gaps ? Shape{points_in(component.boxes)} : entry.listed_shape(),
                         entry.element);
}

void translate_external_grid(Metadata& metadata) {
  for (const auto& [theirs, ours] :
       {std::pair("gridOriginOffset", "gridGlobalOffset"), std::pair("gridGeometry", "geometry"),
        std::pair("gridDataOrder", "dataOrder")}) {
    if (auto found = metadata.extract(theirs)) metadata[ours] = found.mapped();
  }
  std::vector<std::string>& geometry = metadata["geometry"].texts;
  if (geometry.empty() || geometry.front() == "rectangular") geometry = {"cartesian"};
  metadata.try_emplace("axisLabels", Metadatum{{},
                                               geometry.front() == "cylindrical"
                                                   ? std::vector<std::string>{"r", "theta", "z"}
                                                   : std::vector<std::string>{"x", "y", "z"}});
  metadata["position"] = {{0, 0, 0}};
}

}  // namespace haloark::detail
