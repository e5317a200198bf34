#include "haloark/checkpoint/detail/catalogue_json.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <nlohmann/json.hpp>
#include <numeric>
#include <set>

#include "haloark/io/detail/corrupt_file.hpp"
#include "haloark/io/detail/numbers.hpp"
#include "haloark/plan/detail/uniform_partition.hpp"

namespace haloark::detail {
namespace {

using Json = nlohmann::json;

constexpr std::array kind_names{"value", "text", "archive", "field", "particles", "array"};

template <class T>
std::vector<T> first_of(const Vector<T, 3>& vector, int axes) {
  return std::vector<T>(vector.begin(), vector.begin() + axes);
}

std::string text_of(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

void check_name(const std::string& name) {
  if (name.size() > max_name_bytes) {
    fail("the record name that starts \"", name.substr(0, 40), "\" has ", name.size(),
         " bytes; the limit is ", max_name_bytes);
  }
  try {
    static_cast<void>(Json(name).dump());
  } catch (const Json::exception&) {
    fail("the record name ", text_of(name), " is not UTF-8");
  }
}

Json encode(const Entry& entry) {
  check_name(entry.name);
  Json record{{"name", entry.name},
              {"kind", kind_names[static_cast<std::size_t>(entry.kind)]},
              {"type", scalar_name(entry.element)},
              {"components", entry.element.components},
              {"shape", entry.shape}};
  if (entry.per_rank) record["per_rank"] = true;
  if (entry.grid != Entry::no_grid) record["grid"] = entry.grid;
  if (entry.is_ranged()) record["list"] = entry.list;
  if (entry.kind == RecordKind::particles) record["species"] = entry.species;
  if (entry.kind == RecordKind::field) {
    record["nodal"] = first_of(entry.centring.nodal, entry.axes());
    record["lower_walls"] = first_of(entry.walls.lower, entry.axes());
    record["upper_walls"] = first_of(entry.walls.upper, entry.axes());
    if (entry.order != last_fastest) record["listed_axes"] = entry.order;
    if (!entry.component_shape.empty()) record["component_shape"] = entry.component_shape;
  }
  for (const auto& [key, datum] : entry.metadata) {
    record["metadata"][key] = datum.texts.empty() ? Json(datum.numbers) : Json(datum.texts);
  }
  return record;
}

Json encode(const StoredGrid& stored) {
  const int axes = stored.grid.dimensions;
  Json grid{{"cells", first_of(stored.grid.cells, axes)},
            {"periodic", first_of(stored.grid.periodic, axes)}};
  if (stored.ranks) {
    grid["ranks"] = first_of(*stored.ranks, axes);
  } else {
    grid["blocks"] = stored.blocks;
    grid["gaps"] = stored.has_gaps;
  }
  return grid;
}

class Decoder {
 public:
  Decoder(int version, int writers, const std::filesystem::path& path)
      : version_(version), path_(path) {
    catalogue_.writers = writers;
  }

  Catalogue decode(const Json& json) {
    check_understood(json, "directory");
    if (json.contains("grids")) {
      for (const Json& grid : list(json.at("grids"), max_records)) add_grid(grid);
    }
    for (const Json& record : list(json.at("records"), max_records)) add_entry(record);
    std::set<std::string_view> names;
    for (const Entry& entry : catalogue_.entries) {
      require_sound(names.insert(entry.name).second, path_, "it has two records named \"",
                    entry.name, '"');
    }
    return std::move(catalogue_);
  }

 private:
  /// A later writer may add keys. It lists those that a reader must understand.
  void check_understood(const Json& object, const std::string& what) const {
    if (object.contains("requires") && !object.at("requires").empty()) {
      fail(path_, " needs a newer haloark for its ", what);
    }
  }

  const Json::array_t& list(const Json& json, std::size_t most) const {
    require_sound(json.is_array() && json.size() <= most, path_, subject_,
                  " has an impossible list");
    return json.get_ref<const Json::array_t&>();
  }

  std::int64_t count(const Json& json, std::int64_t most) const {
    require_sound(json.is_number_unsigned() && most >= 0 &&
                      json.get<std::uint64_t>() <= static_cast<std::uint64_t>(most),
                  path_, subject_, " has an impossible number");
    return json.get<std::int64_t>();
  }

  void add_grid(const Json& json) {
    subject_ = "a grid";
    StoredGrid& stored = catalogue_.grids.emplace_back();
    Grid& grid = stored.grid;
    grid.dimensions = static_cast<int>(list(json.at("cells"), 3).size());
    for (int axis = 0; axis < grid.dimensions; ++axis) {
      grid.cells[axis] = count(json.at("cells").at(axis), max_cells);
      grid.periodic[axis] = json.at("periodic").at(axis).get<bool>();
    }
    require_sound(grid.dimensions > 0 && !failure_of([&] { grid.check(); }), path_,
                  "a grid has an impossible size");
    if (version_ == 1) return list_blocks(json.at("blocks"), stored);
    if (json.contains("ranks")) return cut_evenly(json.at("ranks"), stored);
    stored.blocks = count(json.at("blocks"), max_blocks);
    stored.has_gaps = json.at("gaps").get<bool>();
  }

  void cut_evenly(const Json& json, StoredGrid& stored) const {
    Index3 ranks{1, 1, 1};
    for (int axis = 0, left = catalogue_.writers; axis < stored.grid.dimensions; ++axis) {
      ranks[axis] = count(json.at(axis), left);
      left /= static_cast<int>(std::max<std::int64_t>(ranks[axis], 1));
    }
    require_sound(Box3{{}, ranks}.size() == catalogue_.writers, path_,
                  "a grid has other ranks than the file");
    stored =
        StoredGrid::of(std::make_shared<UniformPartition>(stored.grid, catalogue_.writers, ranks));
  }

  void list_blocks(const Json& json, StoredGrid& stored) const {
    std::vector<Block> blocks;
    for (int writer = 0; writer < catalogue_.writers; ++writer) {
      for (int number = 0; const Json& corners : list(json.at(writer), max_records)) {
        Box3 box{{}, {1, 1, 1}};
        for (int axis = 0; axis < stored.grid.dimensions; ++axis) {
          box.hi[axis] = count(corners.at(1).at(axis), stored.grid.cells[axis]);
          box.lo[axis] = count(corners.at(0).at(axis), box.hi[axis]);
        }
        blocks.push_back({writer, number++, box});
      }
    }
    stored.blocks = std::ssize(blocks);
    stored.list_lazily([all = std::move(blocks)] { return all; }, path_);
  }

  void add_entry(const Json& record) {
    Entry& entry = catalogue_.entries.emplace_back();
    entry.name = record.at("name").get<std::string>();
    require_sound(!entry.name.empty() && entry.name.size() <= max_name_bytes, path_,
                  "a record's name has ", entry.name.size(), " bytes");
    subject_ = "the record \"" + entry.name + '"';
    check_understood(record, "record \"" + entry.name + '"');

    const auto kind = std::ranges::find(kind_names, record.at("kind").get<std::string>());
    const auto type = scalar_named(record.at("type").get<std::string>());
    require_sound(kind != kind_names.end() && type, path_, subject_,
                  " is of an unknown kind or type");
    entry.kind = static_cast<RecordKind>(kind - kind_names.begin());
    entry.element = type.value_or(ElementType{});
    entry.element.components = count(record.at("components"), max_element_bytes);
    entry.per_rank = entry.is_value() && record.value("per_rank", false);
    for (const Json& extent : list(record.at("shape"), entry.kind == RecordKind::field ? 3 : 1)) {
      entry.shape.push_back(count(extent, max_record_bytes));
    }
    const bool may_be_single = entry.kind == RecordKind::value && !entry.per_rank;
    require_sound(is_possible(entry.shape, entry.element) && (may_be_single || entry.axes() > 0),
                  path_, subject_, " has an impossible shape");

    if (record.contains("grid")) {
      entry.grid = static_cast<int>(count(record.at("grid"), std::ssize(catalogue_.grids) - 1));
    }
    if (entry.is_ranged() && version_ > 1)
      entry.list = static_cast<int>(count(record.at("list"), std::ssize(catalogue_.entries) - 1));
    if (entry.kind == RecordKind::field) describe_field(record, entry);
    if (entry.kind == RecordKind::field && entry.grid != Entry::no_grid) fit_to_grid(entry);
    if (entry.kind == RecordKind::particles) {
      entry.species = record.at("species").get<std::string>();
      require_sound(entry.species.empty() || entry.name.starts_with(entry.species + '/'), path_,
                    subject_, " is not named after its species");
    }
    if (record.contains("metadata")) add_metadata(record.at("metadata"), entry.metadata);
  }

  void describe_field(const Json& record, Entry& entry) const {
    for (int axis = 0; axis < entry.axes(); ++axis) {
      entry.centring.nodal[axis] = record.at("nodal").at(axis).get<bool>();
      entry.walls.lower[axis] = count(record.at("lower_walls").at(axis), entry.shape[axis]);
      entry.walls.upper[axis] =
          count(record.at("upper_walls").at(axis), entry.shape[axis] - entry.walls.lower[axis]);
    }
    if (record.contains("component_shape")) {
      for (const Json& extent : list(record.at("component_shape"), max_component_indices))
        entry.component_shape.push_back(count(extent, entry.element.components));
      const std::vector<std::int64_t>& shape = entry.component_shape;
      require_sound(
          is_possible(shape, {}) && std::accumulate(shape.begin(), shape.end(), std::int64_t{1},
                                                    std::multiplies{}) == entry.element.components,
          path_, subject_, " has other components than their shape");
    }
    if (!record.contains("listed_axes")) return;
    for (int step = 0; step < 3; ++step) {
      entry.order[step] = static_cast<int>(count(record.at("listed_axes").at(step), 2));
    }
    require_sound(std::ranges::is_permutation(entry.order, last_fastest), path_, subject_,
                  " lists an axis twice");
  }

  void fit_to_grid(Entry& entry) const {
    const StoredGrid& stored = catalogue_.grids[entry.grid];
    require_sound(entry.axes() == stored.grid.dimensions &&
                      shifted(entry.within_walls(), -entry.walls.lower) ==
                          stored.grid.all_points(entry.centring),
                  path_, subject_, " does not fit its grid");
    entry.has_gaps = stored.has_gaps;
  }

  void add_metadata(const Json& json, Metadata& metadata) const {
    for (const auto& item : json.items()) {
      Metadatum& datum = metadata[item.key()];
      for (const Json& part : list(item.value(), max_records)) {
        if (part.is_string()) {
          datum.texts.push_back(part.get<std::string>());
        } else {
          datum.numbers.push_back(part.is_null() ? std::nan("") : part.get<double>());
        }
      }
    }
  }

  int version_;
  const std::filesystem::path& path_;
  Catalogue catalogue_;
  std::string subject_ = "its directory";
};

}  // namespace

std::string json_of(const Catalogue& catalogue) {
  if (catalogue.entries.size() > max_records) {
    fail("cannot save ", catalogue.entries.size(), " records; the limit is ", max_records);
  }
  Json json{{"grids", Json::array()}, {"records", Json::array()}};
  for (const StoredGrid& grid : catalogue.grids) {
    json["grids"].push_back(encode(grid));
  }
  for (const Entry& entry : catalogue.entries) json["records"].push_back(encode(entry));
  return text_of(json);
}

Catalogue catalogue_from(std::string_view json, int version, int writers,
                         const std::filesystem::path& path) {
  try {
    return Decoder(version, writers, path).decode(Json::parse(json));
  } catch (const Json::exception& error) {
    throw CorruptFile(concat(path, " is damaged: ", std::string(error.what()).substr(0, 200)));
  }
}

}  // namespace haloark::detail
