#include "haloark/formats/detail/openpmd_listing.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "haloark/formats/detail/openpmd_names.hpp"
#include "haloark/formats/detail/openpmd_patches.hpp"
#include "haloark/io/detail/corrupt_file.hpp"

namespace haloark::detail {
namespace {

bool is_component(const Node& node) { return node.shape || node.attributes.contains("value"); }

void add_metadata(const Node& node, Metadata& metadata) {
  for (const auto& [key, datum] : node.attributes) {
    if (key == "value" || key == "shape" || key.starts_with("haloark") || key.starts_with('_'))
      continue;
    const std::vector<Wide> numbers = datum.numbers();
    metadata[key] = {{numbers.begin(), numbers.end()}, datum.texts};
  }
}

/// Puts a mesh's axes, and all that it says of each, in the order of their labels. The modes of a
/// thetaMode mesh come last. False if the labels do not fit, as with bookkeeping among the meshes.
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
  std::ranges::stable_sort(listed, {}, [&](int place) { return labels[place]; });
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
  reorder(metadata["axisLabels"].texts);
  for (const char* key : {"gridSpacing", "gridGlobalOffset", "position"}) {
    if (metadata.contains(key)) reorder(metadata[key].numbers);
  }
  metadata.erase("dataOrder");
  return true;
}

class Lister {
 public:
  Lister(ContainerReader& container, OpenPmdListing& listing)
      : container_(container), tree_(container.tree()), root_(*tree_.find("")), listing_(listing) {}

  void list() {
    const std::string version = root_.text("openPMD");
    if (version.empty()) fail(file(), " is not openPMD: it has no attribute of that name");
    if (!version.starts_with("1.")) {
      fail(file(), " is openPMD version ", version, ", and haloark reads versions 1.0 and 1.1");
    }
    if (root_.text("iterationEncoding") == "variableBased") {
      fail(file(), " has variable-based iterations, and haloark reads file- and group-based ones");
    }
    const std::string base = root_.text("basePath");
    const std::string data = base.empty() ? "/data" : clean_path(base.substr(0, base.find("%T")));
    pass_over_if_no_group(data, data);
    for (const std::string& name : tree_.children(data)) {
      if (const auto number = parse_iteration(name))
        add_iteration(*number, concat(data, '/', name));
    }
  }

 private:
  const std::filesystem::path& file() const { return container_.file(); }
  const Node& at(const std::string& path) const { return *tree_.find(path); }

  /// This is no array that can be read; it may be a link to another file.
  bool pass_over_if_no_group(const std::string& path, const std::string& name) {
    const Node* const node = tree_.find(path);
    if (node == nullptr || !node->shape) return false;
    listing_.passed_over.insert(name);
    return true;
  }

  void add_iteration(std::int64_t number, const std::string& path) {
    if (pass_over_if_no_group(path, concat(number))) return;
    const Node& node = at(path);
    iteration_ = {number,
                  static_cast<double>(node.number("time", 0)),
                  static_cast<double>(node.number("dt", 1)),
                  static_cast<double>(node.number("timeUnitSI", 1)),
                  {},
                  {}};
    const std::string meshes = path + clean_path(root_.text("meshesPath"));
    const std::string particles = path + clean_path(root_.text("particlesPath"));
    pass_over_if_no_group(meshes, concat(number, "/meshes"));
    pass_over_if_no_group(particles, concat(number, "/particles"));
    for (const std::string& name : tree_.children(meshes)) {
      const std::string mesh = concat(meshes, '/', name);
      // With an empty meshesPath, the meshes lie in the iteration itself, among other things.
      if (meshes != path || at(mesh).attributes.contains("gridSpacing")) add_mesh(name, mesh);
    }
    for (const std::string& name : tree_.children(particles)) {
      const std::string species = concat(particles, '/', name);
      if (particles != path || tree_.find(species + "/position/x") != nullptr)
        add_species(name, species);
    }
    const std::string values = concat(extension::values, '/', number, "/values");
    for (const std::string& name : tree_.children(values)) add_value(concat(values, '/', name));
    listing_.iterations.push_back(iteration_);
  }

  /// A record is one component, or a group of them.
  std::vector<StoredComponent> components_of(const std::string& name, const std::string& record,
                                             RecordKind kind) {
    std::vector<std::string> suffixes{""};
    if (!is_component(at(record))) suffixes = tree_.children(record);
    // Numbered components go by their numbers, and a time comes after x, y and z.
    const bool is_cartesian = tree_.find(record + "/x") != nullptr;
    std::ranges::stable_sort(suffixes, {}, [&](const std::string& suffix) {
      return parse_iteration(suffix).value_or(is_cartesian && suffix == "t" ? 0 : -1);
    });
    std::vector<StoredComponent> found;
    for (const std::string& child : suffixes) {
      const std::string suffix = child.empty() ? "" : '/' + child;
      const Node& node = at(record + suffix);
      if (!is_component(node)) {
        if (!tree_.children(record + suffix).empty()) listing_.passed_over.insert(name + suffix);
        continue;
      }
      Entry entry{name + suffix, kind, node.type, node.shape.value_or(Shape{})};
      if (!node.shape) take_constant(node, record + suffix, entry);
      if (entry.element.number == Number::opaque || entry.axes() > 3) {
        listing_.passed_over.insert(entry.name);
        continue;
      }
      if (entry.axes() == 0) entry.shape = {1};
      entry.metadata = {{"time", {{iteration_.time}}},
                        {"dt", {{iteration_.dt}}},
                        {"timeUnitSI", {{iteration_.time_unit_si}}}};
      add_metadata(at(record), entry.metadata);
      add_metadata(node, entry.metadata);
      entry.former_name = node.text(extension::name);
      entry.former_species = node.text(extension::species);
      entry.is_filler = node.attributes.contains(extension::filler);
      found.push_back({std::move(entry), file(), record + suffix});
    }
    return found;
  }

  void take_constant(const Node& node, const std::string& path, Entry& entry) const {
    const Datum& value = node.attributes.at("value");
    if (value.is_text() || value.size() != 1) return;
    entry.element = value.type;
    entry.constant = value.bytes;
    for (const Wide extent : node.numbers("shape")) {
      entry.shape.push_back(
          extent >= 0 && extent <= max_record_bytes ? static_cast<std::int64_t>(extent) : -1);
    }
    // A particle record's shape is replaced by the species' count.
    const bool matters = entry.kind == RecordKind::field;
    require_sound(!matters || (entry.axes() > 0 && is_possible(entry.shape, entry.element)), file(),
                  "the constant ", path, " has no possible shape");
  }

  void add_mesh(const std::string& name, const std::string& path) {
    bool is_mesh = false;
    for (StoredComponent& component : components_of(
             FullName{iteration_.number, "meshes", name}.text(), path, RecordKind::field)) {
      is_mesh |= sort_axes(component.entry);
      if (component.entry.axes() == 1 && take_starts(component))
        component.entry.kind = RecordKind::array;
      listing_.components.push_back(std::move(component));
    }
    if (is_mesh) iteration_.meshes.push_back(name);
  }

  void add_species(const std::string& name, const std::string& path) {
    const std::string species = FullName{iteration_.number, "particles", name}.text();
    if (pass_over_if_no_group(path, species)) return;
    std::vector<StoredComponent> all;
    for (const std::string& record : tree_.children(path)) {
      if (record == "particlePatches" || record == "particles_info") continue;
      std::ranges::move(components_of(concat(species, '/', record), concat(path, '/', record),
                                      RecordKind::particles),
                        std::back_inserter(all));
    }
    const std::int64_t count = count_of(all);
    const std::optional<WriterRanges> ranges = read_patches(container_, tree_, path, count);
    for (StoredComponent& component : all) {
      component.entry.species = species;
      component.entry.shape = {count};
      component.ranges = ranges;
      listing_.components.push_back(std::move(component));
    }
    iteration_.species.push_back(name);
  }

  /// Many writers give a constant a shape that is not the count, so a real array decides.
  std::int64_t count_of(const std::vector<StoredComponent>& components) const {
    const StoredComponent* real = nullptr;
    std::int64_t largest = 0;
    for (const StoredComponent& component : components) {
      const Entry& entry = component.entry;
      largest = std::max(largest, entry.shape[0]);
      if (!entry.constant.empty()) continue;
      require_sound(entry.axes() == 1, file(), "the particle record ", component.path, " has ",
                    entry.axes(), " axes");
      if (real == nullptr) real = &component;
      require_sound(entry.shape == real->entry.shape, file(), component.path, " has ",
                    entry.shape[0], " particles, and ", real->path, " has ", real->entry.shape[0]);
    }
    if (real != nullptr) return real->entry.shape[0];
    require_sound(largest <= max_cells, file(), "a species has an impossible count");
    return largest;
  }

  bool take_starts(StoredComponent& component) {
    const std::string starts = at(component.path).text(extension::starts);
    if (starts.empty()) return false;
    component.ranges =
        ranges_from(read_list(container_, tree_, starts), component.entry.box().size());
    require_sound(component.ranges.has_value(), file(), starts, " does not fit ", component.path);
    return true;
  }

  void add_value(const std::string& path) {
    const Node& node = at(path);
    const Wide kind = node.number(extension::kind, -1);
    const Wide length = node.number(extension::length, 1);
    const Shape bytes = node.shape.value_or(Shape{0});
    const std::string name = node.text(extension::name);
    require_sound(kind >= 0 && kind <= static_cast<int>(RecordKind::archive) && bytes.size() == 1 &&
                      length >= 0 && length <= bytes[0] &&
                      (!node.shape || node.type == element_type<std::uint8_t>()),
                  file(), path, " is not a value");
    Entry entry{FullName{iteration_.number, "values", name}.text(),
                static_cast<RecordKind>(static_cast<int>(kind)),
                type_named(node.text(extension::type))};
    if (node.attributes.contains(extension::length))
      entry.shape = {static_cast<std::int64_t>(length)};
    require_sound(length * entry.element.bytes() == bytes[0] && length == std::floor(length),
                  file(), path, " has another length than it says");
    entry.former_name = name;
    StoredComponent& component =
        listing_.components.emplace_back(StoredComponent{entry, file(), path});
    component.entry.per_rank = entry.axes() == 1 && take_starts(component);
  }

  ContainerReader& container_;
  const Tree tree_;
  const Node& root_;
  OpenPmdListing& listing_;
  OpenPmd::Iteration iteration_;
};

}  // namespace

void list_openpmd(ContainerReader& container, OpenPmdListing& listing) {
  Lister(container, listing).list();
}

}  // namespace haloark::detail
