#include "haloark/formats/detail/openpmd_layout.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "haloark/core/detail/fail.hpp"
#include "haloark/core/version.hpp"
#include "haloark/formats/detail/capacity.hpp"
#include "haloark/formats/detail/openpmd_names.hpp"
#include "haloark/formats/detail/openpmd_padding.hpp"
#include "haloark/formats/detail/openpmd_place.hpp"
#include "haloark/io/detail/data_provider.hpp"
#include "haloark/io/detail/description.hpp"
#include "haloark/io/detail/saved_points.hpp"

namespace haloark::detail {
namespace {

using Numbers = std::vector<double>;

/// What the source said under this key, if it has the right length.
Numbers known(const Entry& entry, const char* key, const Numbers& otherwise) {
  const auto found = entry.metadata.find(key);
  const bool fits =
      found != entry.metadata.end() && found->second.numbers.size() == otherwise.size();
  return fits ? found->second.numbers : otherwise;
}

double known_number(const Entry& entry, const char* key, double otherwise) {
  return known(entry, key, {otherwise}).front();
}

std::vector<std::string> known_texts(const Entry& entry, const char* key) {
  return entry.metadata.contains(key) ? entry.metadata.at(key).texts : std::vector<std::string>();
}

class Builder {
 public:
  Builder(OpenPmdLayout& layout, const Catalogue& catalogue, const OpenPmd& format)
      : layout_(layout),
        tree_(layout.tree),
        catalogue_(catalogue),
        format_(format),
        iterations_(layout.iterations) {
    if (format.iteration.value_or(0) < 0) fail("an iteration cannot be negative");
    layout.iteration = format.iteration.value_or(0);
    for (std::size_t record = 0; record < catalogue.entries.size(); ++record) {
      const Entry& entry = catalogue.entries[record];
      refuse_unfit(entry, "openPMD", unfit_for_openpmd(entry, catalogue));
      entry.is_value() ? add_value(record, entry) : add_record(record, entry);
    }
    if (iterations_.empty()) add_iteration(layout.iteration, {});
    for (const auto& [path, components] : meshes_) pad_components(layout, format, path, components);
    for (auto& [path, species] : layout.species) complete(path, species);
    for (const auto& [name, unit] : format.units) {
      if (!units_used_.contains(name))
        fail("a unit is given for \"", name, "\", which is no mesh or particle record");
    }
  }

  void describe_file(const std::filesystem::path& path, const std::string& date) {
    const bool is_file_based = is_pattern(path);
    if ((is_file_based || format_.variable_based) && iterations_.size() > 1)
      fail(path, " takes one iteration at a time, and there are several");
    // openPMD-api misreads attributes that change in BP4.
    if (format_.variable_based &&
        (is_file_based || path.extension() == ".h5" || path.extension() == ".bp4"))
      fail("cannot save ", path, ": a variable-based series is one file that ends in .bp or .bp5");
    const std::string base = format_.variable_based ? "/data" : "/data/%T/";
    const char* const encoding = format_.variable_based ? "variableBased" : "groupBased";
    auto& root = tree_[""].attributes;
    for (const auto& [key, text] : std::map<std::string, std::string>{
             {"openPMD", "1.1.0"},
             {"basePath", base},
             {"software", "haloark"},
             {"softwareVersion", HALOARK_VERSION_STRING},
             {"author", format_.author},
             {"date", date},
             {"iterationEncoding", is_file_based ? "fileBased" : encoding},
             {"iterationFormat", is_file_based ? path.filename().string() : base}}) {
      root[key] = Datum::text(text);
    }
    root["openPMDextension"] = Datum::number(std::uint32_t{0});
    // Every iteration needs each section that the root names, and a later one may bring the other.
    if (format_.append && !is_file_based) sections_ = {"meshes", "particles"};
    for (const std::string& section : sections_) {
      root[section + "Path"] = Datum::text(section + '/');
      for (const std::int64_t number : iterations_)
        tree_[concat(iteration_path(number, format_), '/', section)];
    }
    layout_.iteration = *iterations_.rbegin();
  }

 private:
  /// The first record that has a time gives it to its iteration.
  void add_iteration(std::int64_t number, const Entry& entry) {
    if (iterations_.contains(number) && !entry.metadata.contains("time")) return;
    if (entry.metadata.contains("time") && !timed_.insert(number).second) return;
    iterations_.insert(number);
    auto& attributes = tree_[iteration_path(number, format_)].attributes;

    attributes["time"] = Datum::number(known_number(entry, "time", format_.time));
    attributes["dt"] = Datum::number(known_number(entry, "dt", format_.dt));
    attributes["timeUnitSI"] =
        Datum::number(known_number(entry, "timeUnitSI", format_.time_unit_si));
  }

  void note_boxes(std::size_t record, std::int64_t iteration, const Entry& entry, Node& node) {
    const std::string path = concat(extension::values, '/', iteration, "/boxes/", record);
    node.attributes[extension::boxes] = Datum::text(path);
    std::vector<std::int64_t>& list = layout_.lists[path] = {0};
    node.written = 0;
    for_each_saved_box(catalogue_, entry, 0, catalogue_.writers,
                       [&](int /*writer*/, const Box3& box) {
                         ++list.front();
                         for (const Index3& corner : {box.lo, box.hi})
                           list.insert(list.end(), corner.begin(), corner.end());
                         *node.written += box.size();
                       });
    tree_[path] = {.shape = Shape{std::ssize(list)}, .type = element_type<std::int64_t>()};
  }

  void note_ranges(std::size_t record, std::int64_t iteration, Node& node) {
    const std::string path = concat(extension::values, '/', iteration, "/starts/", record);
    node.attributes[extension::starts] = Datum::text(path);
    tree_[path] = {.shape = Shape{catalogue_.writers + 1}, .type = element_type<std::int64_t>()};
    layout_.writer_ranges[path] = record;
  }

  void add_value(std::size_t record, const Entry& entry) {
    const auto full = parse_full_name(entry.name);
    const bool is_full = full && full->section == "values";
    const std::int64_t iteration = is_full ? full->iteration : layout_.iteration;
    const std::string path = concat(extension::values, '/', iteration, "/values/", record);
    add_iteration(iteration, entry);
    Node& node = tree_[path];
    node.attributes = {{extension::name, Datum::text(is_full ? full->rest : entry.name)},
                       {extension::kind, Datum::number(static_cast<std::int32_t>(entry.kind))},
                       {extension::type, Datum::text(type_name(entry.element))}};
    if (entry.axes() > 0) node.attributes[extension::length] = Datum::number(entry.shape[0]);
    if (entry.per_rank) note_ranges(record, iteration, node);
    if (entry.box().empty()) return;
    node.shape = Shape{entry.box().size() * entry.element.bytes()};
    node.type = element_type<std::uint8_t>();
    layout_.arrays.push_back({path, record, DataProvider::all_components});
  }

  OpenPmd::Unit unit_for(const Entry& entry, const RecordPlace& place) {
    OpenPmd::Unit unit;
    if (entry.kind == RecordKind::particles && place.locates())
      unit = {known_number(entry, "gridUnitSI", format_.grid_unit_si), {1}};
    for (const std::string& name : {entry.name.substr(0, entry.name.rfind('/')), entry.name}) {
      if (name == entry.species || !format_.units.contains(name)) continue;
      unit = format_.units.at(name);
      units_used_.insert(name);
    }
    return unit;
  }

  double time_offset(const Entry& entry, std::int64_t iteration, const OpenPmd::Unit& unit) const {
    const double offset = known_number(entry, "timeOffset", unit.time_offset);
    if (!entry.metadata.contains("time")) return offset;
    const Node& node = *tree_.find(iteration_path(iteration, format_));
    const auto usual = static_cast<double>(node.number("time", 0));
    const auto usual_unit = static_cast<double>(node.number("timeUnitSI", 1));
    const double own = known_number(entry, "time", usual);
    const double own_unit = known_number(entry, "timeUnitSI", usual_unit);
    if (own == usual && own_unit == usual_unit) return offset;
    return (own + offset) * (own_unit / usual_unit) - usual;
  }

  /// Those of its record, but for a mesh's grid.
  std::map<std::string, Datum> attributes_of(const Entry& entry, const RecordPlace& place,
                                             const OpenPmd::Unit& unit) const {
    std::map<std::string, Datum> common;
    common["unitDimension"] =
        Datum::list(known(entry, "unitDimension", {unit.dimension.begin(), unit.dimension.end()}));
    common["timeOffset"] = Datum::number(time_offset(entry, place.iteration, unit));
    if (entry.kind == RecordKind::particles && entry.metadata.contains("domainStart"))
      common["gridUnitSI"] = Datum::number(known_number(entry, "gridUnitSI", 1));
    for (const char* key : domain_keys) {
      if (!entry.metadata.contains(key)) continue;
      const auto& [numbers, texts] = entry.metadata.at(key);
      common[key] = texts.empty() ? Datum::list(numbers) : Datum{{}, {}, texts, true};
    }
    if (entry.metadata.contains("weightingPower")) {
      common["weightingPower"] = Datum::number(known_number(entry, "weightingPower", 0));
      common["macroWeighted"] =
          Datum::number(std::uint32_t{known_number(entry, "macroWeighted", 0) != 0 ? 1U : 0U});
    }
    return common;
  }

  /// What only haloark reads.
  void add_extensions(std::size_t record, const RecordPlace& place, const std::string& suffix,
                      Node& node) {
    const Entry& entry = catalogue_.entries[record];
    if (!entry.former_name.empty())
      node.attributes[extension::name] = Datum::text(entry.former_name + suffix);
    if (!entry.former_species.empty())
      node.attributes[extension::species] = Datum::text(entry.former_species);
    if (entry.is_filler) node.attributes[extension::filler] = Datum::number(std::int32_t{1});
    if (entry.kind == RecordKind::array) note_ranges(record, place.iteration, node);
    if (entry.has_gaps) note_boxes(record, place.iteration, entry, node);
    // In a variable-based series an attribute lasts until it is replaced.
    if (format_.variable_based && entry.kind == RecordKind::field && !entry.has_gaps)
      node.attributes[extension::boxes] = Datum::text("");
  }

  void add_record(std::size_t record, const Entry& entry) {
    const RecordPlace place(entry, format_);
    add_iteration(place.iteration, entry);
    sections_.insert(section_for(entry));
    const OpenPmd::Unit unit = unit_for(entry, place);
    const bool is_split = parts_in(entry) > 1;
    const Node* const earlier = tree_.find(place.path());
    if (place.record == "particlePatches" ||
        (earlier != nullptr && (earlier->attributes.contains("unitSI") || place.component.empty() ||
                                tree_.find(place.path() + place.component) != nullptr))) {
      fail("cannot save \"", entry.name, "\" as openPMD: the path ", place.path(), " is taken");
    }
    std::map<std::string, Datum> common = attributes_of(entry, place, unit);
    for (std::int64_t component = 0; component < parts_in(entry); ++component) {
      const std::string suffix =
          is_split ? entry.component_name(component).substr(entry.name.size()) : "";
      const std::string path = concat(place.path(), place.component, suffix);
      Node& node = tree_[path];
      node.attributes["unitSI"] = Datum::number(known_number(entry, "unitSI", unit.si));
      add_extensions(record, place, suffix, node);
      if (entry.kind != RecordKind::particles) {
        describe_mesh(entry, common, node);
        meshes_[place.path()].emplace_back(path, &entry);
      }
      if (hold(entry, node))
        layout_.arrays.push_back(
            {path, record, is_split ? component : DataProvider::all_components});
    }
    share(common, place.path(), entry);
    if (entry.kind == RecordKind::particles)
      layout_.species.emplace(place.parent, OpenPmdLayout::Species{record});
  }

  /// The standard keeps these once for all of a record's components.
  void share(const std::map<std::string, Datum>& common, const std::string& path,
             const Entry& entry) {
    for (const auto& [key, datum] : common) {
      const Datum& kept = tree_[path].attributes.try_emplace(key, datum).first->second;
      if (kept.texts != datum.texts ||
          (kept.bytes != datum.bytes && kept.numbers() != datum.numbers())) {
        fail("cannot save \"", entry.name, "\" as openPMD: its ", key,
             " is not that of its record's other components, so give it a name without a slash");
      }
    }
  }

  /// Makes the node an array, or else a constant. ADIOS forgets an array that has no elements.
  static bool hold(const Entry& entry, Node& node) {
    ElementType type = entry.is_complex() ? entry.element : scalar_of(entry.element);
    if (type.number == Number::boolean || type.number == Number::opaque)
      type = element_type<std::uint8_t>();
    const Shape shape = entry.listed_shape();
    if (node.written == 0) node.written.reset();
    if (entry.constant.empty() && !entry.box().empty() && (!entry.has_gaps || node.written)) {
      node.shape = shape;
      node.type = type;
      return true;
    }
    Datum value{type, entry.constant, {}, false};
    value.bytes.resize(type.bytes());
    node.attributes["value"] = value;
    node.attributes["shape"] = Datum::list(std::vector<std::uint64_t>(shape.begin(), shape.end()));
    return false;
  }

  void describe_mesh(const Entry& entry, std::map<std::string, Datum>& common,
                     Node& component) const {
    std::vector<std::string> geometry = known_texts(entry, "geometry");
    std::vector<std::string> labels = known_texts(entry, "axisLabels");
    const bool has_modes =
        geometry == std::vector<std::string>{"thetaMode"} && std::ssize(labels) == entry.axes() - 1;
    const int axes = entry.axes() - (has_modes ? 1 : 0);
    if (std::ssize(labels) != axes) labels = {"x", "y", "z"};
    const auto listed = [&]<class T>(const std::vector<T>& ours) {
      std::vector<T> theirs;
      for (const int axis : entry.order) {
        if (axis < axes) theirs.push_back(ours[axis]);
      }
      return theirs;
    };
    const auto for_each_axis = [&](const char* key, const Vector<double, 3>& otherwise) {
      return Datum::list(
          listed(known(entry, key, Numbers(otherwise.begin(), otherwise.begin() + axes))));
    };
    Vector<double, 3> position{};
    for (int axis = 0; axis < 3; ++axis) position[axis] = entry.centring.nodal[axis] ? 0 : 0.5;

    for (int axis = 0; axis < axes; ++axis) {
      if (const double spacing = format_.grid_spacing[axis];
          !std::isfinite(spacing) || spacing == 0)
        fail("grid_spacing is ", spacing, " along axis ", axis, " of \"", entry.name,
             "\": give each axis its own");
    }

    common["geometry"] = Datum::text(geometry.empty() ? "cartesian" : geometry.front());
    for (const std::string& text : known_texts(entry, "geometryParameters"))
      common["geometryParameters"] = Datum::text(text);
    common["dataOrder"] = Datum::text("C");
    common["axisLabels"] = {{}, {}, listed(labels), true};
    common["gridSpacing"] = for_each_axis("gridSpacing", format_.grid_spacing);
    common["gridGlobalOffset"] = for_each_axis("gridGlobalOffset", format_.grid_offset);
    common["gridUnitSI"] = Datum::number(known_number(entry, "gridUnitSI", format_.grid_unit_si));
    component.attributes["position"] = for_each_axis("position", position);
  }

  /// Adds what the standard asks for beside the positions: their offsets, and the patches.
  void complete(const std::string& path, OpenPmdLayout::Species& species) {
    const Entry& any = catalogue_.entries[species.record];
    const auto record_like_position = [&](const std::string& record) {
      tree_[record].attributes.insert(tree_[path + "/position"].attributes.begin(),
                                      tree_[path + "/position"].attributes.end());
    };
    const auto add_list = [&](const std::string& list, const ElementType& type, const Datum& unit) {
      tree_[list] = {{{"unitSI", unit}}, Shape{catalogue_.writers}, type};
    };
    for (const std::string& name : tree_.children(path + "/position")) {
      const std::string position = concat(path, "/position/", name);
      const std::string offset = concat(path, "/positionOffset/", name);
      const Datum unit = tree_[position].attributes.at("unitSI");
      if (tree_.find(offset) == nullptr) {
        Entry zero{"", RecordKind::particles, element_type<double>(), any.shape};
        zero.constant.resize(sizeof(double));
        hold(zero, tree_[offset]);
        tree_[offset].attributes["unitSI"] = unit;
        if (!any.former_name.empty() || parse_full_name(any.name))
          tree_[offset].attributes[extension::filler] = Datum::number(std::int32_t{1});
      }
      species.axes[name] = {
          position, offset,
          static_cast<double>(tree_[offset].number("unitSI", 1) / unit.numbers().front())};
      for (const char* record : {"/particlePatches/offset", "/particlePatches/extent"}) {
        add_list(concat(path, record, '/', name), element_type<double>(), unit);
        record_like_position(path + record);
      }
    }
    record_like_position(path + "/positionOffset");
    for (const char* list :
         {"/particlePatches/numParticles", "/particlePatches/numParticlesOffset"}) {
      add_list(path + list, element_type<std::uint64_t>(), Datum::number(1.0));
      tree_[path + list].attributes["unitDimension"] = Datum::list(Numbers(7));
    }
  }

  OpenPmdLayout& layout_;
  Tree& tree_;
  const Catalogue& catalogue_;
  const OpenPmd& format_;
  std::set<std::int64_t>& iterations_;
  std::map<std::string, MeshComponents> meshes_;  // by path
  std::set<std::int64_t> timed_;
  std::set<std::string> sections_;
  std::set<std::string> units_used_;
};

}  // namespace

OpenPmdLayout::OpenPmdLayout(const Catalogue& catalogue, const OpenPmd& format,
                             const std::filesystem::path& path, const std::string& date) {
  Builder(*this, catalogue, format).describe_file(path, date);
}

}  // namespace haloark::detail
