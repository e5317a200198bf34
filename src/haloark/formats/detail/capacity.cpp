#include "haloark/formats/detail/capacity.hpp"

#include <algorithm>
#include <regex>

#include "haloark/core/detail/fail.hpp"

namespace haloark::detail {
namespace {

/// Null if the entry is a plain array.
const char* irregularity_of(const Entry& entry) {
  if (entry.has_gaps) return "the format has no place for a field with gaps";
  return entry.within_walls() != entry.box() ? "the format has no place for ghosts beyond walls"
                                             : nullptr;
}

}  // namespace

bool is_position(const Entry& entry) {
  const std::string name = entry.attribute_name();
  return entry.kind == RecordKind::particles && name.substr(0, name.find('/')) == "position";
}

std::string unfit_for_openpmd(const Entry& entry, const Catalogue& catalogue) {
  if (const char* const reason = irregularity_of(entry)) return reason;
  if (!entry.is_value() && entry.element.number == Number::opaque)
    return "openPMD's records hold only numbers";
  const auto locates = [&](const Entry& other) {
    return other.species == entry.species && is_position(other) &&
           other.element.number != Number::opaque;
  };
  if (entry.kind == RecordKind::particles && std::ranges::none_of(catalogue.entries, locates)) {
    return "a species needs an attribute named \"position\"";
  }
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
