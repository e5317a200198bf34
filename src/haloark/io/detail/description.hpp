#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "haloark/io/detail/entry.hpp"
#include "haloark/io/unit.hpp"
#include "haloark/particles/domain.hpp"

// What a Record says of its numbers. Files keep it as metadata, under openPMD's names where that
// has any.
namespace haloark::detail {

/// An attribute that has one value for all particles.
struct Constant {
  std::string attribute;
  ElementType type;
  std::vector<std::byte> bytes;
};

struct Description {
  std::vector<Constant> constants;
  std::function<Domain<3>()> domain;
  int dimensions = 0;
  double length_si = 1;
  std::function<double()> time;
  double time_si = 1;
  std::map<std::string, Unit> units;  // by attribute, or by "" for all

  /// Throws if it does not fit the entry. `grid` may be null.
  Metadata metadata_of(const Entry& entry, const Grid* grid) const;
};

/// The keys that hold a Domain. Each list goes by x, y and z.
inline constexpr std::array domain_keys{"domainStart",  "domainEnd",  "cellEdgesX",
                                        "cellEdgesY",   "cellEdgesZ", "lowerBoundary",
                                        "upperBoundary"};

/// Nothing unless the metadata has one of that many axes.
std::optional<Domain<3>> domain_in(const Metadata& metadata, int dimensions);

std::uint64_t checksum_of_metadata(const Metadata& metadata, std::uint64_t seed);

/// A kept record and a later one may share a variable, so only those of one line are compared.
struct Line {
  Line(unsigned caller = __builtin_LINE()) : number(caller) {}

  std::uint64_t number;
};

/// Reads the caller's variable at each call, or else a copy of a temporary.
template <class T>
auto follow(T&& given) {
  if constexpr (std::is_lvalue_reference_v<T>) {
    return [&given] { return given; };
  } else {
    return [kept = std::forward<T>(given)] { return kept; };
  }
}

}  // namespace haloark::detail
