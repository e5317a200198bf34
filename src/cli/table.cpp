#include "cli/table.hpp"

#include <algorithm>
#include <iomanip>
#include <iostream>

#include "haloark/core/detail/fail.hpp"

namespace haloark::cli {

std::string printable(const std::string& text) {
  std::string shown;
  for (const unsigned char letter : text) {
    shown += letter >= ' ' && letter != 0x7f
                 ? std::string(1, static_cast<char>(letter))
                 : detail::concat("\\x", std::hex, std::setfill('0'), std::setw(2), int{letter});
  }
  return shown;
}

void print(const Table& table) {
  std::vector<std::size_t> widths;
  for (const auto& row : table) {
    widths.resize(std::max(widths.size(), row.size()));
    // A row's last cell may be a remark that runs across the columns.
    for (std::size_t i = 0; i + 1 < row.size(); ++i) {
      widths[i] = std::max(widths[i], printable(row[i]).size());
    }
  }
  for (const auto& row : table) {
    for (std::size_t i = 0; i + 1 < row.size(); ++i) {
      std::cout << std::left << std::setw(static_cast<int>(widths[i]) + 2) << printable(row[i]);
    }
    std::cout << printable(row.back()) << '\n';
  }
}

}  // namespace haloark::cli
