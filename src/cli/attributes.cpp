#include "cli/attributes.hpp"

#include <algorithm>
#include <array>
#include <cfloat>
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

double number_in(const Entry& entry, const char* key, double otherwise) {
  const auto found = key == nullptr ? entry.metadata.end() : entry.metadata.find(key);
  return found == entry.metadata.end() || found->second.numbers.empty() ? otherwise
                                                                        : found->second.numbers[0];
}

double unit_in(const Entry& entry, const char* key) { return number_in(entry, key, 1); }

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

/// A checkpoint's records may each have a time, and openPMD then has the differences as offsets.
/// Only what has come from openPMD has a `dt`.
bool hold_at_one_time(const Entry& a, const Entry& b, double tolerance) {
  if (a.metadata.contains("dt") == b.metadata.contains("dt") || !a.metadata.contains("time") ||
      !b.metadata.contains("time"))
    return false;
  double scale = 0;
  const auto time_of = [&](const Entry& entry) {
    double sum = 0;
    for (const char* key : {"time", "timeOffset"}) {
      const double term = number_in(entry, key, 0) * unit_in(entry, "timeUnitSI");
      scale = std::max(scale, std::abs(term));
      sum += term;
    }
    return sum;
  };
  const double difference = std::abs(time_of(a) - time_of(b));
  return difference <= std::max(tolerance, 8 * DBL_EPSILON) * scale;
}

}  // namespace

std::pair<double, double> units_of(const Entry& a, const Entry& b) {
  const std::pair units(unit_in(a, "unitSI"), unit_in(b, "unitSI"));
  const bool differ =
      !a.metadata.empty() && !b.metadata.empty() && !is_same_number(units.first, units.second);
  return differ ? units : std::pair(1.0, 1.0);
}

std::string differing_attribute(const Entry& a, const Entry& b, double tolerance) {
  const bool at_one_time = hold_at_one_time(a, b, tolerance);
  for (const Meaning& meaning : meanings) {
    if (at_one_time && std::string_view(meaning.key).starts_with("time")) continue;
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
