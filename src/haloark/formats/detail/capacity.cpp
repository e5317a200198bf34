#include "haloark/formats/detail/capacity.hpp"

#include <algorithm>
#include <regex>

#include "haloark/core/detail/fail.hpp"

namespace haloark::detail {
namespace {

const char* walls_of(const Entry& entry) {
  return entry.within_walls() != entry.box() ? "the format has no place for ghosts beyond walls"
                                             : nullptr;
}

/// Null if the entry is a plain array.
const char* irregularity_of(const Entry& entry) {
  return entry.has_gaps ? "the format has no place for a field with gaps" : walls_of(entry);
}

/// A level with no block has no type.
bool is_opaque(const Entry& entry, const Catalogue& catalogue) {
  return entry.element.number == Number::opaque &&
         (!entry.has_gaps || catalogue.grids[entry.grid].blocks > 0);
}

std::string unfit_species(const Entry& entry, const Catalogue& catalogue) {
  const auto locates = [&](const Entry& other) {
    return other.species == entry.species && is_position(other) &&
           other.element.number != Number::opaque;
  };
  return entry.kind == RecordKind::particles && std::ranges::none_of(catalogue.entries, locates)
             ? "a species needs an attribute named \"position\""
             : "";
}

}  // namespace

bool is_position(const Entry& entry) {
  const std::string name = entry.attribute_name();
  return entry.kind == RecordKind::particles && name.substr(0, name.find('/')) == "position";
}

std::pair<std::string, int> split_level(const std::string& name) {
  static const std::regex mark(
      R"((^|/)(?:level|lvl|lev)_?(\d{1,4})[/_]|[/_](?:level|lvl|lev)_?(\d{1,4})(?=$|[/_]))",
      std::regex::icase);
  std::smatch parts;
  if (!std::regex_search(name, parts, mark)) return {name, 0};
  return {concat(parts.prefix(), parts[1], parts.suffix()),
          std::stoi(parts[2].str() + parts[3].str())};
}

bool has_levels(const Catalogue& catalogue) {
  return std::ranges::any_of(catalogue.entries, [](const Entry& entry) {
    return entry.kind == RecordKind::field &&
           (entry.has_gaps || split_level(entry.name).second > 0);
  });
}

std::string unfit_for_openpmd(const Entry& entry, const Catalogue& catalogue) {
  if (const char* const reason = walls_of(entry)) return reason;
  if (!entry.is_value() && is_opaque(entry, catalogue))
    return "openPMD's records hold only numbers";
  return unfit_species(entry, catalogue);
}

std::string unfit_for_vtkhdf(const Entry& entry, const Catalogue& catalogue) {
  if (const char* const reason = walls_of(entry)) return reason;
  if (entry.kind != RecordKind::field && entry.kind != RecordKind::particles)
    return "VTKHDF takes only fields and particles";
  if (is_opaque(entry, catalogue) || entry.element.scalar_bytes > 8)
    return "VTK's arrays hold only numbers of up to 8 bytes";
  if (entry.kind == RecordKind::particles) {
    if (has_levels(catalogue))
      return "a VTKHDF file with levels holds nothing else, so particles need one of their own";
    return unfit_species(entry, catalogue);
  }
  const auto geometry = entry.metadata.find("geometry");
  if (geometry != entry.metadata.end() &&
      geometry->second.texts != std::vector<std::string>{"cartesian"})
    return "VTK's images have only even, Cartesian cells";
  if (entry.box().empty() ||
      std::ranges::max(entry.shape) > std::numeric_limits<std::int32_t>::max())
    return "VTK's images have from 1 to 2^31 - 1 cells along an axis";
  return "";
}

std::string unfit_for_openfpm(const Entry& entry, const Entry& first) {
  if (const char* const reason = irregularity_of(entry)) return reason;
  const bool is_spatial = entry.kind == RecordKind::particles || entry.kind == RecordKind::field;
  const bool is_alike = entry.kind == first.kind && entry.species == first.species &&
                        entry.shape == first.shape && entry.grid == first.grid;
  return is_spatial && is_alike ? ""
                                : "OpenFPM holds one species, or fields of one shape on one grid";
}

std::string unfit_for_raw(const Entry& entry) {
  if (const char* const reason = irregularity_of(entry)) return reason;
  return entry.kind == RecordKind::field ? "" : "a raw file holds one field";
}

std::string unfit_for_specfem(const Entry& entry) {
  const bool is_real =
      entry.element == element_type<float>() || entry.element == element_type<double>();
  return entry.kind == RecordKind::array && is_real
             ? ""
             : "SPECFEM's kernels are arrays of float32 or float64";
}

std::vector<std::size_t> openfpm_members(const Catalogue& catalogue, bool positions) {
  static const std::regex numbered(R"(property(\d{1,6})(/.*)?)");
  std::vector<std::size_t> records;
  std::map<std::size_t, int> places;
  for (std::size_t record = 0; record < catalogue.entries.size(); ++record) {
    if (is_position(catalogue.entries[record]) != positions) continue;
    records.push_back(record);
    const std::string name = catalogue.entries[record].attribute_name();
    if (std::smatch parts; std::regex_match(name, parts, numbered))
      places[record] = std::stoi(parts[1]);
  }
  if (places.size() == records.size()) {
    std::ranges::stable_sort(records, {}, [&](std::size_t record) { return places[record]; });
  }
  return records;
}

void refuse_unfit(const Entry& entry, const char* format, const std::string& reason) {
  if (reason.empty()) return;
  fail("cannot save \"", entry.name, "\", ", entry.summary(), ", as ", format, ": ", reason);
}

}  // namespace haloark::detail
