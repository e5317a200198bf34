#include "haloark/io/detail/description.hpp"

#include <algorithm>
#include <cmath>

#include "haloark/core/detail/checksum.hpp"
#include "haloark/core/detail/fail.hpp"
#include "haloark/particles/detail/geometry.hpp"

namespace haloark::detail {
namespace {

constexpr std::array boundary_names{"from_grid", "periodic", "absorbing", "error", "reflecting"};

std::string edges_key(int axis) { return concat("cellEdges", "XYZ"[axis]); }

Metadatum factor(double si) {
  if (!std::isfinite(si) || si == 0) fail("a unit must be finite and not 0, and one is ", si);
  return {{si}};
}

void add_domain(const Domain<3>& domain, int dimensions, const Grid* grid, bool is_field,
                Metadata& metadata) {
  if (grid != nullptr && grid->dimensions != dimensions)
    fail("its domain has ", dimensions, " axes, and its grid ", grid->dimensions);
  Grid cells{dimensions};
  for (int axis = 0; axis < dimensions; ++axis)
    cells.cells[axis] = std::max<std::int64_t>(std::ssize(domain.edges[axis]) - 1, 1);
  const Geometry checked(grid != nullptr ? *grid : cells, domain);
  for (int axis = 0; axis < dimensions; ++axis) {
    const double lo = domain.lo[axis];
    const double hi = domain.hi[axis];
    metadata["domainStart"].numbers.push_back(lo);
    metadata["domainEnd"].numbers.push_back(hi);
    metadata["lowerBoundary"].texts.emplace_back(
        boundary_names.at(static_cast<std::size_t>(domain.lower_boundary[axis])));
    metadata["upperBoundary"].texts.emplace_back(
        boundary_names.at(static_cast<std::size_t>(domain.upper_boundary[axis])));
    if (!domain.edges[axis].empty()) metadata[edges_key(axis)] = {domain.edges[axis]};
    if (!is_field) continue;
    metadata["gridGlobalOffset"].numbers.push_back(lo);
    metadata["gridSpacing"].numbers.push_back((hi - lo) /
                                              static_cast<double>(checked.grid().cells[axis]));
    if (domain.edges[axis].empty()) continue;
    // No reader may take such a mesh for an even one.
    metadata["geometry"].texts = {"other"};
    metadata["geometryParameters"].texts = {
        "uneven cells: see cellEdgesX, cellEdgesY and cellEdgesZ"};
  }
}

}  // namespace

Metadata Description::metadata_of(const Entry& entry, const Grid* grid) const {
  Metadata metadata;
  if (domain) {
    if (entry.is_value()) fail("only fields, particles and arrays have a domain");
    add_domain(domain(), dimensions, grid, entry.kind == RecordKind::field, metadata);
    metadata["gridUnitSI"] = factor(length_si);
    const std::string name = entry.attribute_name();
    if (entry.kind == RecordKind::particles &&
        (name == "position" || name.starts_with("position/"))) {
      metadata["unitSI"] = factor(length_si);
      metadata["unitDimension"] = {{1, 0, 0, 0, 0, 0, 0}};
    }
  }
  if (time) {
    if (!std::isfinite(time())) fail("its time is ", time());
    metadata["time"] = {{time()}};
    metadata["timeUnitSI"] = factor(time_si);
  }
  for (const std::string& name : {std::string(), entry.attribute_name()}) {
    if (!units.contains(name)) continue;
    const Unit& unit = units.at(name);
    metadata["unitSI"] = factor(unit.si);
    metadata["unitDimension"] = {{unit.dimension.begin(), unit.dimension.end()}};
    metadata["timeOffset"] = {{unit.time_offset}};
  }
  return metadata;
}

std::optional<Domain<3>> domain_in(const Metadata& metadata, int dimensions) {
  const auto at = [&](const std::string& key) {
    return metadata.contains(key) ? metadata.at(key) : Metadatum{};
  };
  const auto boundary = [&](const char* key, int axis) {
    const std::vector<std::string> names = at(key).texts;
    const auto* const found =
        std::ranges::find(boundary_names, axis < std::ssize(names) ? names[axis] : "");
    return found == boundary_names.end() ? Boundary::from_grid
                                         : static_cast<Boundary>(found - boundary_names.begin());
  };
  const std::vector<double> lo = at("domainStart").numbers;
  const std::vector<double> hi = at("domainEnd").numbers;
  if (std::ssize(lo) != dimensions || std::ssize(hi) != dimensions) return std::nullopt;
  Domain<3> domain;
  for (int axis = 0; axis < dimensions; ++axis) {
    domain.lo[axis] = lo[axis];
    domain.hi[axis] = hi[axis];
    domain.lower_boundary[axis] = boundary("lowerBoundary", axis);
    domain.upper_boundary[axis] = boundary("upperBoundary", axis);
    domain.edges[axis] = at(edges_key(axis)).numbers;
  }
  return domain;
}

std::uint64_t checksum_of_metadata(const Metadata& metadata, std::uint64_t seed) {
  for (const auto& [key, datum] : metadata) {
    seed = checksum(key, seed);
    for (const double number : datum.numbers) seed = fingerprint(seed, number + 0.0);  // -0 is 0
    for (const std::string& text : datum.texts) seed = checksum(text, seed);
  }
  return seed;
}

}  // namespace haloark::detail
