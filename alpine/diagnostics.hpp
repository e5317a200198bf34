#pragma once

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <initializer_list>
#include <string>

namespace alpine {

/// A line of the file. Its numbers read back exactly.
std::string diagnostics_line(std::int64_t step, double time, double particles,
                             std::initializer_list<double> others);

/// `diagnostics.csv`, which rank 0 writes. Every call is collective.
class DiagnosticsFile {
 public:
  static constexpr const char* name = "diagnostics.csv";

  /// Makes the file hold just that text. One that does is left untouched.
  DiagnosticsFile(const std::filesystem::path& folder, const std::string& text);

  void append(const std::string& line);

 private:
  std::filesystem::path path_;
  std::ofstream stream_;
};

}  // namespace alpine
