#pragma once

#include <string>
#include <utility>
#include <vector>

#include "cli/columns.hpp"

namespace haloark::cli {

/// What becomes of the chosen records of two files in a comparison.
struct Pairs {
  /// A record, and the file that has it.
  struct Single {
    std::string name;
    char file;  // A or B
  };

  std::vector<std::pair<Column, Column>> columns;
  std::vector<Single> unpaired;
  std::vector<Single> unread;
  bool is_all = true;  // whether the flags leave out nothing
};

/// Pairs them by name, and then by the names that they had before a conversion.
Pairs pair_columns(const Options& options, const Input& a, const Input& b);

/// Whether the file may hold a record of that name among those that cannot be read.
bool may_hide(const FileReader& reader, const std::string& name);

}  // namespace haloark::cli
