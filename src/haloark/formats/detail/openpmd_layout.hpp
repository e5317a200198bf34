#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "haloark/formats/detail/container.hpp"
#include "haloark/formats/openpmd.hpp"
#include "haloark/io/detail/entry.hpp"

namespace haloark::detail {

/// The openPMD file that some records become, all but the numbers in its arrays.
struct OpenPmdLayout {
  /// An array, and what fills it.
  struct Array {
    std::string path;
    std::size_t record;
    std::int64_t component;
  };

  /// A component of a species' positions, which its patches must enclose.
  struct Axis {
    std::string position;  // paths
    std::string offset;
    double offset_factor;  // from the offset's unit to the position's
  };

  struct Species {
    std::size_t record;  // any of its own
    std::map<std::string, Axis> axes{};
  };

  /// Zeros that give a component the shape of the others in its record.
  struct Padding {
    std::string path;
    Slab slab;
  };

  /// Throws if a record cannot be stored.
  OpenPmdLayout(const Catalogue& catalogue, const OpenPmd& format,
                const std::filesystem::path& path, const std::string& date);

  Tree tree;
  std::set<std::int64_t> iterations;
  std::int64_t iteration = 0;  // the last of them
  std::vector<Array> arrays;
  std::vector<Padding> paddings;
  std::map<std::string, std::vector<std::int64_t>> lists;  // by path
  std::map<std::string, Species> species;                  // by path
  std::map<std::string, std::size_t>
      writer_ranges;  // the records whose writers' starts go in these arrays
};

}  // namespace haloark::detail
