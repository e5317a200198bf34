#include "cli/attributes.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

namespace haloark::cli {
namespace {

/// An attribute of openPMD, and the one that holds its unit, if it has one.
struct Meaning {
  const char* key;
  const char* unit = nullptr;
};

constexpr std::array meanings{Meaning{"unitDimension"},
                              Meaning{"geometry"},
                              Meaning{"geometryParameters"},
                              Meaning{"axisLabels"},
                              Meaning{"position"},
                              Meaning{"macroWeighted"},
                              Meaning{"weightingPower"},
                              Meaning{"gridSpacing", "gridUnitSI"},
                              Meaning{"gridGlobalOffset", "gridUnitSI"},
                              Meaning{"domainStart", "gridUnitSI"},
                              Meaning{"domainEnd", "gridUnitSI"},
                              Meaning{"cellEdgesX", "gridUnitSI"},
                              Meaning{"cellEdgesY", "gridUnitSI"},
                              Meaning{"cellEdgesZ", "gridUnitSI"},
                              Meaning{"time", "timeUnitSI"},
                              Meaning{"timeOffset", "timeUnitSI"}};

bool is_same_number(double x, double y) { return x == y || (std::isnan(x) && std::isnan(y)); }

double unit_in(const Entry& entry, const char* key) {
  const auto unit = key == nullptr ? entry.metadata.end() : entry.metadata.find(key);
  return unit == entry.metadata.end() || unit->second.numbers.empty() ? 1 : unit->second.numbers[0];
}

/// Writers get the length of a list wrong, and a conversion then puts a default in its place.
bool differ_in(const Meaning& meaning, const Entry& a, const Entry& b, double tolerance) {
  if (!a.metadata.contains(meaning.key) || !b.metadata.contains(meaning.key)) return false;
  const Metadatum& of_a = a.metadata.at(meaning.key);
  const Metadatum& of_b = b.metadata.at(meaning.key);
  if (of_a.texts.size() == of_b.texts.size() && of_a.texts != of_b.texts) return true;
  if (of_a.numbers.size() != of_b.numbers.size()) return false;
  for (std::size_t i = 0; i < of_a.numbers.size(); ++i) {
    const double x = of_a.numbers[i] * unit_in(a, meaning.unit);
    const double y = of_b.numbers[i] * unit_in(b, meaning.unit);
    const bool is_near = meaning.unit != nullptr && std::isfinite(x - y) &&
                         std::abs(x - y) <= tolerance * std::max(std::abs(x), std::abs(y));
    if (!is_same_number(x, y) && !is_near) return true;
  }
  return false;
}

}  // namespace

std::pair<double, double> units_of(const Entry& a, const Entry& b) {
  const std::pair units(unit_in(a, "unitSI"), unit_in(b, "unitSI"));
  const bool differ =
      !a.metadata.empty() && !b.metadata.empty() && !is_same_number(units.first, units.second);
  return differ ? units : std::pair(1.0, 1.0);
}

std::string differing_attribute(const Entry& a, const Entry& b, double tolerance) {
  for (const Meaning& meaning : meanings) {
    if (differ_in(meaning, a, b, tolerance)) return meaning.key;
  }
  return "";
}

std::string differing_points(const Entry& a, const Entry& b) {
  // What came through openPMD has its `position` instead.
  if (a.metadata.contains("position") || b.metadata.contains("position")) return "";
  if (a.centring != b.centring) return "centring";
  return a.within_walls() != b.within_walls() ? "walls" : "";
}

}  // namespace haloark::cli
