#include "haloark/formats/detail/vtkhdf_layout.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>

#include "haloark/core/detail/fail.hpp"

namespace haloark::detail {
namespace {

constexpr const char* vtk_root = "/VTKHDF";

Datum triple(const Vector<double, 3>& vector) {
  return Datum::list(std::vector(vector.begin(), vector.end()));
}

std::string offsets_path(const std::string& steps, const VtkArray& array) {
  return steps + (array.is_on_points ? "/PointDataOffsets/" : "/CellDataOffsets/") + array.name;
}

/// What differs, if anything but the number of steps and rows does.
std::string difference_of(const Node& own, const Node* earlier) {
  if (earlier == nullptr) return "is new";
  for (const auto& [key, datum] : own.attributes) {
    if (own.numbers(key) != earlier->numbers(key) || own.texts(key) != earlier->texts(key))
      return "has another " + key;
  }
  const auto row_of = [](const Node& node) {
    const Shape shape = node.shape.value_or(Shape{});
    return shape.empty() ? Shape{-1} : Shape(shape.begin() + 1, shape.end());
  };
  return own.link.empty() && (own.type != earlier->type || row_of(own) != row_of(*earlier))
             ? "has another type or shape"
             : "";
}

}  // namespace

VtkHdfLayout::VtkHdfLayout(const VtkDatasets& datasets, const Catalogue& catalogue,
                           const std::vector<LevelSize>& levels) {
  const std::vector<VtkImage>& images = datasets.images;
  if (datasets.are_levels) {
    add_steps(vtk_root, "OverlappingAMR");
    tree[vtk_root].attributes["Origin"] = triple(images.front().origin);
    const double thickness = images.back().spacing[images.back().axes[0]];
    for (int number = 0; number < std::ssize(images); ++number)
      add_level(number, images[number], levels[number], thickness);
  } else {
    const bool is_alone = images.size() + datasets.species.size() == 1;
    for (const VtkImage& image : images)
      add_image(
          add_block(image.arrays.size() == 1 ? image.arrays.front().name : "fields", is_alone),
          image);
    for (const VtkSpecies& species : datasets.species)
      add_species(add_block(species.name, is_alone), species,
                  catalogue.entries[species.terms.front().record].box().size());
  }
  // An append changes these groups' attributes, but makes none of them.
  std::vector<std::string> paths;
  for (const auto& [path, node] : tree.nodes()) paths.push_back(path);
  for (const std::string& path : paths) tree[path].grows = !path.empty();
}

std::string VtkHdfLayout::add_block(const std::string& name, bool is_alone) {
  if (is_alone) return vtk_root;
  // VTK makes an XML element of it.
  std::string word =
      std::isalpha(static_cast<unsigned char>(name.front())) != 0 && !name.starts_with("xml")
          ? name
          : '_' + name;
  std::ranges::replace_if(
      word, [](unsigned char letter) { return letter >= 128 || std::isalnum(letter) == 0; }, '_');
  const std::string assembly = concat(vtk_root, "/Assembly");
  tree[vtk_root].keeps_order = tree[assembly].keeps_order = true;
  tree[vtk_root].attributes = {{"Type", Datum::text("PartitionedDataSetCollection")},
                               {"Version", Datum::list<std::int64_t>({2, 3})}};
  while (word == "Steps" || word == "dataset" || tree.find(concat(vtk_root, '/', word)) != nullptr)
    word += '_';
  std::string path = concat(vtk_root, '/', word);
  tree[path].attributes["Index"] = Datum::number<std::int32_t>(blocks_++);
  tree[concat(assembly, '/', word)].keeps_order = true;
  tree[concat(assembly, '/', word, '/', word)].link = path;
  return path;
}

void VtkHdfLayout::add_steps(const std::string& block, const char* type) {
  tree[block].attributes["Type"] = Datum::text(type);
  tree[block].attributes["Version"] = Datum::list<std::int64_t>({2, 3});
  tree[block + "/Steps/Values"] = {.shape = Shape{1}, .type = element_type<double>()};
  step_groups_.push_back(block + "/Steps");
}

void VtkHdfLayout::add_row(const std::string& path, const std::vector<std::int64_t>& row) {
  tree[path] = {.shape = row.size() == 1 ? Shape{1} : Shape{1, std::ssize(row)},
                .type = element_type<std::int64_t>(),
                .last_rows = Datum::list(row)};
}

void VtkHdfLayout::add_array(const std::string& path, Shape shape, const ElementType& element,
                             const std::string& offsets) {
  if (element.components > 1) shape.push_back(element.components);
  tree[path] = {.shape = shape, .type = scalar_of(element), .written = elements_in(shape)};
  starts[path] = 0;
  if (offsets.empty()) return;
  add_row(offsets, {0});
  offsets_[path] = offsets;
}

void VtkHdfLayout::add_image(const std::string& path, const VtkImage& image) {
  image_paths.push_back(path);
  add_steps(path, "ImageData");
  const Index3& last = image.last_point;
  auto& attributes = tree[path].attributes;
  attributes["WholeExtent"] = Datum::list<std::int64_t>({0, last[0], 0, last[1], 0, last[2]});
  attributes["Origin"] = triple(image.origin);
  attributes["Spacing"] = triple(image.spacing);
  attributes["Direction"] = Datum::list<double>({1, 0, 0, 0, 1, 0, 0, 0, 1});
  for (const VtkArray& array : image.arrays) {
    Shape shape{1};
    for (const int axis : first_fastest) {
      if (last[axis] > 0) shape.push_back(last[axis] + (array.is_on_points ? 1 : 0));
    }
    image_arrays_.insert(data_path(path, array));
    add_array(data_path(path, array), shape, array.element, offsets_path(path + "/Steps", array));
  }
}

// VTK reads levels only in three dimensions, so a flat one is one of the finest cells thick.
void VtkHdfLayout::add_level(int number, const VtkImage& level, const LevelSize& size,
                             double thickness) {
  const std::string& path = image_paths.emplace_back(concat(vtk_root, "/Level", number));
  const std::string steps = concat(vtk_root, "/Steps/Level", number);
  Vector<double, 3> spacing = level.spacing;
  for (int axis = 0; axis < 3; ++axis) {
    if (level.last_point[axis] == 0) spacing[axis] = thickness;
  }
  tree[path].attributes["Spacing"] = triple(spacing);
  for (const char* group : {"/PointData", "/FieldData"}) tree[path + group];
  add_array(path + "/AMRBox", {size.boxes, 6}, element_type<std::int32_t>(),
            steps + "/AMRBoxOffsets");
  tree[path + "/AMRBox"].last_rows = Datum::list(size.corners);
  add_row(steps + "/NumberOfAMRBoxes", {size.boxes});
  for (const VtkArray& array : level.arrays)
    add_array(data_path(path, array), {size.cells}, array.element, offsets_path(steps, array));
}

// Each particle is a vertex, without which ParaView draws nothing. The vertices' offsets and points
// both count from 0, so one list serves for both, and for every step.
void VtkHdfLayout::add_species(const std::string& path, const VtkSpecies& species,
                               std::int64_t count) {
  species_paths.push_back(path);
  add_steps(path, "PolyData");
  add_array(path + "/Points", {count}, element_type<Vector<double, 3>>(),
            path + "/Steps/PointOffsets");
  for (const VtkArray& array : species.arrays)
    add_array(data_path(path, array), {count}, array.element, offsets_path(path + "/Steps", array));
  add_array(path + "/Vertices/Offsets", {count + 1}, element_type<std::int64_t>(), "");
  tree[path + "/Vertices/Connectivity"].link = path + "/Vertices/Offsets";
  for (const char* list :
       {"/NumberOfPoints", "/Vertices/NumberOfCells", "/Vertices/NumberOfConnectivityIds"})
    add_row(path + list, {count});
  for (const char* list : {"NumberOfCells", "NumberOfConnectivityIds", "Offsets", "Connectivity"})
    add_row(concat(path, "/Lines/", list), {0});
  for (const char* cells : {"/Polygons", "/Strips"}) tree[path + cells].link = path + "/Lines";
  for (const char* list : {"/Steps/CellOffsets", "/Steps/ConnectivityIdOffsets"})
    add_row(path + list, {0, 0, 0, 0});
  add_row(path + "/Steps/NumberOfParts", {1});
  add_row(path + "/Steps/PartOffsets", {0});
}

std::vector<std::int64_t> VtkHdfLayout::rows_in(ContainerReader& earlier,
                                                std::optional<double> time) const {
  Tree found;
  earlier.list(vtk_root, ContainerReader::Depth::all, found);
  const auto refuse = [&](const auto&... cause) {
    fail("cannot append to ", earlier.file(), ": ", cause...);
  };
  if (found.find(vtk_root) == nullptr) refuse("it is not VTKHDF");
  for (const std::string& path : image_arrays_) {
    const Node* const stored = found.find(path);
    if (stored == nullptr || !stored->shape ||
        stored->shape->size() + 1 != tree.find(path)->shape.value_or(Shape{}).size())
      continue;
    Shape with_no_step = *stored->shape;
    with_no_step.insert(with_no_step.begin(), 0);
    found[path].shape = with_no_step;
  }
  for (const auto& [path, node] : tree.nodes()) {
    const std::string difference = difference_of(node, found.find(path));
    if (!difference.empty())
      refuse("this step has other records or grids than the earlier ones, so that ", path, ' ',
             difference, "; save such steps to files of their own");
    if (!node.link.empty()) found.erase(path);
  }
  for (const auto& [path, node] : found.nodes()) {
    if (tree.find(path) == nullptr) refuse("this step lacks ", path);
  }
  // After a kill, one block may have a step that another lacks.
  Wide steps = max_cells;
  for (const std::string& group : step_groups_)
    steps = std::min(steps, found[group].number("NSteps", 0));
  if (!(steps >= 1)) refuse("it has no step");
  std::vector rows{static_cast<std::int64_t>(steps)};
  double last = 0;
  earlier.read(step_groups_.front() + "/Values", 0, {{rows.front() - 1}, {1}},
               reinterpret_cast<std::byte*>(&last));
  if (const double now = time.value_or(steps); now <= last)
    refuse("its last step is at the time ", last, ", and this one at ", now);
  for (const auto& [path, start] : starts)
    rows.push_back(found[path].shape.value_or(Shape{0}).front());
  return rows;
}

void VtkHdfLayout::follow(const std::vector<std::int64_t>& rows, std::optional<double> time) {
  const std::int64_t step = rows.front();
  for (const std::string& group : step_groups_) {
    tree[group].attributes["NSteps"] = Datum::number(step + 1);
    tree[group + "/Values"].last_rows = Datum::number(time.value_or(step));
  }
  for (const std::string& path : species_paths)
    tree[path + "/Steps/PartOffsets"].last_rows = Datum::number(step);
  for (auto before = rows.begin() + 1; auto& [path, start] : starts) {
    Node& node = tree[path];
    Shape shape = node.shape.value_or(Shape{0});
    const bool lacks_axis = image_arrays_.contains(path) && *before == 0;
    node.takes_over = lacks_axis && step > 0;
    if (offsets_.contains(path)) {
      start = node.takes_over ? 1 : *before;
      tree[offsets_[path]].last_rows = Datum::number(start);
    }
    shape.front() = std::max(start + shape.front(), *before++);
    if (node.takes_over) node.written = elements_in(shape);
    if (lacks_axis && step == 0) {
      shape.erase(shape.begin());
      node = {.type = node.type};
    }
    node.shape = shape;
  }
  std::map<std::string, Shape> lists;
  for (const auto& [path, node] : tree.nodes()) {
    if (node.last_rows && node.shape && !starts.contains(path))
      (lists[path] = *node.shape).front() = step + 1;
  }
  for (const auto& [path, shape] : lists) tree[path].shape = shape;
}

}  // namespace haloark::detail
