#pragma once

#include <map>
#include <optional>
#include <string>

// Stands between the tests and MPI's tool interface, through PMPI.
namespace support {

struct ToolShim {
  /// If set, these are all of MPI's control variables.
  std::optional<std::map<std::string, int>> variables;
  bool starts = true;

  int open_sessions = 0;
  int open_handles = 0;
  int thread_level = -1;  // the last that was asked for
};

ToolShim& tool_shim();

}  // namespace support
