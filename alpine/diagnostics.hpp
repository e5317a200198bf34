#pragma once

#include <cstddef>
#include <filesystem>
#include <fstream>
#include <span>

namespace alpine {

/// What is measured at one step. Row n of a history is step n.
struct Row {
  double time = 0;
  double particles = 0;  // a whole number, exact below 2^53
  double charge = 0;
  double field_energy = 0;
  double kinetic_energy = 0;
  double mode_amplitude = 0;
};

/// `diagnostics.csv`, which rank 0 writes. Every call is collective.
class DiagnosticsFile {
 public:
  static constexpr const char* name = "diagnostics.csv";

  /// Makes the file hold just `history`. One that does is left untouched.
  DiagnosticsFile(const std::filesystem::path& folder, std::span<const Row> history);

  void append(const Row& row);

 private:
  std::filesystem::path path_;
  std::ofstream stream_;
  std::size_t rows_;
};

}  // namespace alpine
