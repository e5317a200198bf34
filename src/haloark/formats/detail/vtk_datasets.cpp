#include "haloark/formats/detail/vtk_datasets.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "haloark/core/detail/fail.hpp"
#include "haloark/formats/detail/capacity.hpp"
#include "haloark/formats/detail/openpmd_names.hpp"

namespace haloark::detail {
namespace {

std::string without_iteration(const std::string& name) {
  const auto full = parse_full_name(name);
  return full ? full->rest : name;
}

/// VTK takes no slash or dot in a name.
std::string vtk_name(std::string name) {
  std::ranges::replace_if(
      name, [](char letter) { return letter == '/' || letter == '.' || letter == '\0'; }, '_');
  return name;
}

/// What the metadata has for each of `count` axes, if it has that.
std::vector<double> listed(const Entry& entry, const char* key, int count) {
  const auto found = entry.metadata.find(key);
  return found != entry.metadata.end() && std::ssize(found->second.numbers) == count
             ? found->second.numbers
             : std::vector<double>();
}

double unit_under(const Entry& entry, const char* key) {
  const std::vector<double> unit = listed(entry, key, 1);
  return unit.empty() ? 1 : unit.front();
}

/// Records named "/x", "/y" and perhaps "/z" make one array, if they are alike.
std::vector<VtkArray> arrays_of(const Catalogue& catalogue,
                                const std::vector<std::size_t>& records) {
  std::map<std::string, std::size_t> named;
  for (const std::size_t record : records) named[catalogue.entries[record].name] = record;
  std::vector<VtkArray> arrays;
  for (auto next = named.begin(); next != named.end();) {
    const Entry& first = catalogue.entries[next->second];
    VtkArray& array =
        arrays.emplace_back(VtkArray{first.attribute_name(), first.element, {(next++)->second}});
    if (array.element.number == Number::boolean) array.element.number = Number::unsigned_integer;
    if (first.element.components != 1 || !first.name.ends_with("/x")) continue;
    for (const char axis : {'y', 'z'}) {
      if (next == named.end() || next->first != first.name.substr(0, first.name.size() - 1) + axis)
        break;
      const Entry& other = catalogue.entries[next->second];
      if (other.element != first.element || other.shape != first.shape ||
          other.grid != first.grid || other.centring != first.centring ||
          unit_under(other, "unitSI") != unit_under(first, "unitSI") ||
          listed(other, "position", other.axes()) != listed(first, "position", first.axes()))
        break;
      array.records.push_back((next++)->second);
      ++array.element.components;
    }
    if (array.records.size() > 1)
      array.name.resize(std::max<std::size_t>(array.name.size(), 3) - 2);
  }
  return arrays;
}

/// A mesh in x and z lies in that plane.
std::array<int, 3> axes_of(const Entry& field) {
  if (!field.metadata.contains("axisLabels")) return {0, 1, 2};
  std::string labels;
  for (const std::string& label : field.metadata.at("axisLabels").texts) labels += label;
  if (labels == "xz") return {0, 2, 1};
  if (labels == "yz") return {1, 2, 0};
  if (labels == "y") return {1, 0, 2};
  return labels == "z" ? std::array{2, 0, 1} : std::array{0, 1, 2};
}

/// A field in the middles of cells is an image's cells. Any other is the points of an image of its
/// own, so that each value is drawn where it belongs.
VtkImage image_of(const Entry& field, VtkArray array) {
  const int count = field.axes();
  std::vector<double> place = listed(field, "position", count);
  for (int axis = static_cast<int>(place.size()); axis < count; ++axis)
    place.push_back(field.centring.nodal[axis] ? 0 : 0.5);
  array.is_on_points = std::ranges::any_of(place, [](double share) { return share != 0.5; });
  const std::vector<double> spacing = listed(field, "gridSpacing", count);
  const std::vector<double> offset = listed(field, "gridGlobalOffset", count);
  const double unit = unit_under(field, "gridUnitSI");
  VtkImage image{.axes = axes_of(field)};
  for (int axis = 0; axis < count; ++axis) {
    const int along = image.axes[axis];
    image.spacing[along] = spacing.empty() ? 1 : unit * spacing[axis];
    image.origin[along] = (offset.empty() ? 0 : unit * offset[axis]) +
                          (array.is_on_points ? place[axis] * image.spacing[along] : 0);
    image.last_point[along] = field.shape[axis] - (array.is_on_points ? 1 : 0);
  }
  image.arrays = {std::move(array)};
  return image;
}

void check_names(std::vector<VtkArray>& arrays) {
  std::set<std::string> names;
  for (VtkArray& array : arrays) {
    array.name = vtk_name(array.name);
    if (!names.insert(array.name).second)
      fail("cannot save as VTKHDF: two records would be named \"", array.name, '"');
  }
}

/// Levels that have no domain share that of the first that has one, or else the coarsest's cells.
void share_domain(const Catalogue& catalogue, std::vector<VtkImage>& levels) {
  const auto field_of = [&](const VtkImage& level) -> const Entry& {
    return catalogue.entries[level.arrays.front().records.front()];
  };
  const auto is_placed = [&](const VtkImage& level) {
    return field_of(level).metadata.contains("gridSpacing");
  };
  const auto placed = std::ranges::find_if(levels, is_placed);
  const VtkImage model = placed != levels.end() ? *placed : levels.front();
  for (VtkImage& level : levels) {
    bool is_alike = level.axes == model.axes && field_of(level).axes() == field_of(model).axes();
    for (int axis = 0; is_alike && axis < 3; ++axis) {
      if (model.last_point[axis] == 0) continue;
      const double length = model.spacing[axis] * static_cast<double>(model.last_point[axis]);
      if (!is_placed(level)) {
        level.origin[axis] = model.origin[axis];
        level.spacing[axis] = length / static_cast<double>(level.last_point[axis]);
      }
      is_alike =
          std::abs(level.origin[axis] - model.origin[axis]) <= 1e-6 * std::abs(level.spacing[axis]);
    }
    if (!is_alike)
      fail("cannot save \"", field_of(level).name,
           "\" as VTKHDF: its level does not have the axes and the corner of \"",
           field_of(model).name, '"');
  }
}

/// VTK wants every array on every level. Where each has only one, its name does not matter.
void match_arrays(const Catalogue& catalogue, std::vector<VtkImage>& levels) {
  const std::vector<VtkArray>& coarsest = levels.front().arrays;
  for (VtkImage& level : levels) {
    const Entry& field = catalogue.entries[level.arrays.front().records.front()];
    if (field.has_gaps && catalogue.grids[field.grid].blocks == 0 && &level != &levels.front()) {
      level.arrays = coarsest;
      for (VtkArray& array : level.arrays) array.records.clear();
      continue;
    }
    if (coarsest.size() == 1) level.arrays.front().name = coarsest.front().name;
    std::ranges::sort(level.arrays, {}, &VtkArray::name);
    const auto is_same = [](const VtkArray& a, const VtkArray& b) {
      return a.name == b.name && a.element == b.element;
    };
    if (!std::ranges::equal(level.arrays, coarsest, is_same)) {
      fail("cannot save the level of \"", field.name,
           "\" as VTKHDF: each level needs the same fields, of one type and named like "
           "\"level1/u\" or \"u_lvl1\"");
    }
    for (const VtkArray& array : level.arrays) {
      const Entry& other = catalogue.entries[array.records.front()];
      if (other.grid != field.grid)
        fail("cannot save \"", other.name, "\" as VTKHDF: it has other blocks than \"", field.name,
             "\" on its level");
    }
  }
}

void add_fields(const Catalogue& catalogue, const std::vector<std::size_t>& records,
                VtkDatasets& all) {
  for (VtkArray& array : arrays_of(catalogue, records)) {
    const Entry& field = catalogue.entries[array.records.front()];
    array.name = without_iteration(array.name);
    if (all.are_levels) array.name = split_level(array.name).first;
    VtkImage image = image_of(field, std::move(array));
    if (all.are_levels && image.arrays.front().is_on_points)
      fail("cannot save \"", field.name,
           "\" as VTKHDF: levels hold only fields in the middles of cells");
    const auto known = std::ranges::find_if(all.images, [&](const VtkImage& other) {
      return other.last_point == image.last_point && other.origin == image.origin &&
             other.spacing == image.spacing && other.axes == image.axes;
    });
    known == all.images.end() ? all.images.push_back(std::move(image))
                              : known->arrays.push_back(image.arrays.front());
  }
  for (VtkImage& image : all.images) check_names(image.arrays);
  if (!all.are_levels) return;
  const auto width = [](const VtkImage& level) {
    return level.last_point[0] + level.last_point[1] + level.last_point[2];
  };
  std::ranges::stable_sort(all.images, {}, width);
  if (std::ranges::adjacent_find(all.images, {}, width) != all.images.end())
    fail("cannot save as VTKHDF: the fields of one level must have one domain");
  share_domain(catalogue, all.images);
  match_arrays(catalogue, all.images);
}

VtkSpecies species_of(const Catalogue& catalogue, const std::string& name,
                      std::vector<std::size_t> records) {
  VtkSpecies species{name.empty() ? "particles" : vtk_name(without_iteration(name))};
  std::erase_if(records, [&](std::size_t record) {
    const Entry& entry = catalogue.entries[record];
    const std::string attribute = entry.attribute_name();
    const std::string whole = attribute.substr(0, attribute.find('/'));
    const std::size_t axis =
        attribute == whole ? 0
                           : std::string_view("/x/y/z/").find(attribute.substr(whole.size()) + '/');
    if ((whole != "position" && whole != "positionOffset") || axis == std::string::npos)
      return false;
    if (axis / 2 + entry.element.components > 3)
      fail("cannot save \"", entry.name, "\" as VTKHDF: a position has at most 3 components");
    for (int component = 0; component < static_cast<int>(entry.element.components); ++component)
      species.terms.push_back(
          {record, component, static_cast<int>(axis / 2) + component, unit_under(entry, "unitSI")});
    return true;
  });
  if (species.terms.empty())
    fail("cannot save \"", name, "\" as VTKHDF: its position has no x, y or z");
  species.arrays = arrays_of(catalogue, records);
  check_names(species.arrays);
  return species;
}

}  // namespace

VtkDatasets::VtkDatasets(const Catalogue& catalogue) : are_levels(has_levels(catalogue)) {
  if (catalogue.entries.empty()) fail("cannot save as VTKHDF: there is no record");
  std::vector<std::size_t> fields;
  std::map<std::string, std::vector<std::size_t>> attributes;
  for (std::size_t record = 0; const Entry& entry : catalogue.entries) {
    refuse_unfit(entry, "VTKHDF", unfit_for_vtkhdf(entry, catalogue));
    (entry.kind == RecordKind::field ? fields : attributes[entry.species]).push_back(record++);
  }
  add_fields(catalogue, fields, *this);
  for (const auto& [name, records] : attributes)
    species.push_back(species_of(catalogue, name, records));
}

}  // namespace haloark::detail
