#pragma once

#include <string>
#include <vector>

namespace haloark::cli {

/// With control characters spelled out, so that a name cannot break a line or steer the terminal.
std::string printable(const std::string& text);

using Table = std::vector<std::vector<std::string>>;

/// To standard output, in aligned columns.
void print(const Table& table);

}  // namespace haloark::cli
