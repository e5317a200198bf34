#include "haloark/formats/detail/openpmd_listing.hpp"

#include <algorithm>
#include <cmath>

#include "haloark/formats/detail/openpmd_meshes.hpp"
#include "haloark/formats/detail/openpmd_names.hpp"
#include "haloark/io/detail/corrupt_file.hpp"

namespace haloark::detail {
namespace {

bool is_component(const Node& node) { return node.shape || node.attributes.contains("value"); }

void add_metadata(const Node& node, Metadata& metadata) {
  for (const auto& [key, datum] : node.attributes) {
    if (key == "value" || key == "shape" || key == "complex" || key.starts_with("haloark") ||
        key.starts_with('_'))
      continue;
    const std::vector<Wide> numbers = datum.numbers();
    metadata[key] = {{numbers.begin(), numbers.end()}, datum.texts};
  }
}

class Lister {
 public:
  Lister(ContainerReader& container, const Tree& tree, ListedIteration& listing)
      : container_(container),
        tree_(tree),
        root_(*tree.find("")),
        listing_(listing),
        iteration_(listing.about) {}

  void add_iteration(const std::string& path) {
    const std::int64_t number = iteration_.number;
    const std::string meshes = path + clean_path(root_.text("meshesPath"));
    const std::string particles = path + clean_path(root_.text("particlesPath"));
    pass_over_if_no_group(meshes, concat(number, "/meshes"));
    pass_over_if_no_group(particles, concat(number, "/particles"));
    for (const std::string& name : tree_.children(meshes)) {
      const std::string mesh = concat(meshes, '/', name);
      // With an empty meshesPath, the meshes lie in the iteration itself, among other things.
      if (meshes != path || at(mesh).attributes.contains("gridSpacing")) add_mesh(name, mesh, {});
    }
    if (is_one_species(particles)) {
      const std::string name = at(particles).text("speciesType");
      add_species(name.empty() || name.find('/') != std::string::npos ? "particles" : name,
                  particles);
    } else {
      for (const std::string& name : tree_.children(particles)) {
        const std::string species = concat(particles, '/', name);
        if (particles != path || tree_.find(species + "/position/x") != nullptr)
          add_species(name, species);
      }
    }
    const std::string values = concat(extension::values, '/', number, "/values");
    for (const std::string& name : tree_.children(values)) add_value(concat(values, '/', name));
  }

  void add_external_field(const std::string& path) {
    Metadata grid;
    add_metadata(at(path), grid);
    for (const std::string& name : tree_.children(path))
      add_mesh(name, concat(path, '/', name), grid);
  }

 private:
  const std::filesystem::path& file() const { return container_.file(); }
  const Node& at(const std::string& path) const { return *tree_.find(path); }

  /// BeamPhysics leaves out the level of the species' names.
  bool is_one_species(const std::string& path) const {
    if (root_.text("openPMD").starts_with("1.") || tree_.find(path) == nullptr) return false;
    return at(path).attributes.contains("numParticles") ||
           tree_.find(path + "/position/x") != nullptr;
  }

  /// This is no array that can be read; it may be a link to another file.
  bool pass_over_if_no_group(const std::string& path, const std::string& name) {
    const Node* const node = tree_.find(path);
    if (node == nullptr || !node->shape) return false;
    listing_.passed_over.insert(name);
    return true;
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
      if (entry.element.number == Number::opaque || entry.axes() > 3 ||
          (node.shape && entry.box().size() > max_cells)) {
        listing_.passed_over.insert(entry.name);
        continue;
      }
      if (entry.axes() == 0) entry.shape = {1};
      entry.metadata = {{"time", {{iteration_.time}}},
                        {"dt", {{iteration_.dt}}},
                        {"timeUnitSI", {{iteration_.time_unit_si}}}};
      add_metadata(at(record), entry.metadata);
      add_metadata(node, entry.metadata);
      if (entry.element.components == 2) entry.metadata["complex"] = {{1}};
      entry.former_name = node.text(extension::name);
      entry.former_species = node.text(extension::species);
      entry.is_filler = node.attributes.contains(extension::filler);
      found.push_back({std::move(entry), record + suffix, node.step});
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

  /// An external field has the attributes of its `grid` apart.
  void add_mesh(const std::string& name, const std::string& path, const Metadata& grid) {
    std::vector<StoredComponent> all =
        components_of(FullName{iteration_.number, "meshes", name}.text(), path, RecordKind::field);
    for (StoredComponent& component : all) {
      component.entry.metadata.insert(grid.begin(), grid.end());
      if (!grid.empty()) translate_external_grid(component.entry.metadata);
    }
    turn_constants(all);
    bool is_mesh = false;
    for (StoredComponent& component : all) {
      drop_padding(component);
      is_mesh |= sort_axes(component.entry);
      if (component.entry.axes() == 1 && take_starts(component)) {
        component.entry.kind = RecordKind::array;
        container_.check_size(component.path, component.entry.shape, component.entry.element);
      } else {
        find_boxes(container_, tree_, component);
      }
      listing_.components.push_back(std::move(component));
    }
    if (is_mesh) iteration_.meshes.push_back(name);
  }

  void drop_padding(StoredComponent& component) const {
    const std::vector<Wide> own = at(component.path).numbers(extension::shape);
    if (own.empty()) return;
    Shape& shape = component.entry.shape;
    require_sound(std::ranges::equal(
                      own, shape,
                      [](Wide less, std::int64_t more) { return is_index(less) && less <= more; }),
                  file(), component.path, " is smaller than it says");
    std::ranges::copy(own, shape.begin());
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
    const std::int64_t count = count_of(all, path + "/position");
    // A species that has no record still is one.
    if (count == 0 && std::ranges::none_of(all, [&](const StoredComponent& component) {
          return is_within(component.path, path + "/position");
        })) {
      all.push_back({{species + "/position/x", RecordKind::particles, element_type<double>()}, ""});
      all.back().entry.constant.resize(sizeof(double));
      all.back().entry.is_filler = true;
    }
    const int ranges = keep(read_patches(container_, tree_, path, count));
    for (StoredComponent& component : all) {
      component.entry.species = species;
      component.entry.shape = {count};
      component.ranges = ranges;
      listing_.components.push_back(std::move(component));
    }
    iteration_.species.push_back(name);
  }

  int keep(std::optional<StoredRanges> ranges) {
    if (!ranges) return -1;
    listing_.ranges.push_back(std::move(*ranges));
    return static_cast<int>(listing_.ranges.size()) - 1;
  }

  /// Many writers give a constant a shape that is not the count, so a real array decides.
  /// Some leave out the arrays of a species with no particles, or make them constants of length 0.
  std::int64_t count_of(const std::vector<StoredComponent>& components,
                        const std::string& position) const {
    bool has_positions = tree_.find(position) == nullptr || at(position).shape;
    const StoredComponent* real = nullptr;
    std::int64_t largest = 0;
    for (const StoredComponent& component : components) {
      const Entry& entry = component.entry;
      largest = std::max(largest, entry.shape[0]);
      has_positions |= is_within(component.path, position) && entry.shape[0] != 0;
      if (!entry.constant.empty()) continue;
      container_.check_size(component.path, entry.shape, entry.element);
      require_sound(entry.axes() == 1, file(), "the particle record ", component.path, " has ",
                    entry.axes(), " axes");
      if (real == nullptr) real = &component;
      require_sound(entry.shape == real->entry.shape, file(), component.path, " has ",
                    entry.shape[0], " particles, and ", real->path, " has ", real->entry.shape[0]);
    }
    if (real != nullptr) return real->entry.shape[0];
    require_sound(largest <= max_cells, file(), "a species has an impossible count");
    return has_positions ? largest : 0;
  }

  bool take_starts(StoredComponent& component) {
    const std::string starts = at(component.path).text(extension::starts);
    if (starts.empty()) return false;
    component.ranges =
        keep(ranges_from(read_list(container_, tree_, starts), component.entry.box().size()));
    require_sound(component.ranges >= 0, file(), starts, " does not fit ", component.path);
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
    container_.check_size(path, bytes, {});
    entry.former_name = name;
    StoredComponent& component =
        listing_.components.emplace_back(StoredComponent{entry, path, node.step});
    component.entry.per_rank = entry.axes() == 1 && take_starts(component);
  }

  ContainerReader& container_;
  const Tree& tree_;
  const Node& root_;
  ListedIteration& listing_;
  OpenPmd::Iteration& iteration_;
};

}  // namespace

ListedIteration list_iteration(ContainerReader& container, const Tree& tree, std::int64_t number,
                               const std::string& path) {
  const Node& node = *tree.find(path);
  const auto attribute = [&](const char* key, Wide otherwise) {
    return static_cast<double>(node.number(key, otherwise));
  };
  ListedIteration iteration{
      {number, attribute("time", 0), attribute("dt", 1), attribute("timeUnitSI", 1), {}, {}},
      container.file()};
  Lister(container, tree, iteration).add_iteration(path);
  return iteration;
}

void list_external_field(ContainerReader& container, const Tree& tree, const std::string& path,
                         ListedIteration& iteration) {
  Lister(container, tree, iteration).add_external_field(path);
}

}  // namespace haloark::detail
