#pragma once

#include <cstdint>
#include <string>

#include "haloark/formats/openpmd.hpp"
#include "haloark/io/detail/entry.hpp"

// The paths that records get in an openPMD file.
namespace haloark::detail {

/// How many of openPMD's components it makes.
std::int64_t parts_in(const Entry& entry);

std::string iteration_path(std::int64_t number, const OpenPmd& format);

/// Where an entry goes.
struct RecordPlace {
  /// Throws for a name that the standard does not allow.
  RecordPlace(const Entry& entry, const OpenPmd& format);

  bool locates() const { return record == "position" || record == "positionOffset"; }
  std::string path() const { return parent + '/' + record; }

  std::int64_t iteration;
  std::string parent;
  std::string record;
  std::string component;  // if the entry is just one
};

}  // namespace haloark::detail
