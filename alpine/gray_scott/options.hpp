#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace gray_scott {

struct Model {
  double feed = 0.04;
  double kill = 0.06075;
  double dt = 0.2;
  double diffusion_u = 0.1;
  double diffusion_v = 0.05;
};

struct Options {
  int tiles_x = 0;  // ranks along x
  int tiles_y = 0;
  std::int64_t tile_x = 128;  // cells on a rank
  std::int64_t tile_y = 128;
  std::int64_t steps = 20000;
  std::int64_t interval = 200;
  bool init_output = false;
  std::string output = "out/o_";
  bool overwrites = false;
  std::string layout = "canonical";
  std::string io_field = "v";
  bool collective = false;
  bool no_sync = false;
  bool verbose = false;
  bool prettify = false;
  Model model;

  std::int64_t cells_x() const { return tiles_x * tile_x; }
  std::int64_t cells_y() const { return tiles_y * tile_y; }
  bool writes(const std::string& field) const { return io_field == field || io_field == "both"; }
  /// Like "out/o_v-32x24-16x8-".
  std::string file_stem(const std::string& field) const;
  /// Like "out/o_v-32x24-16x8-000002.bin".
  std::string file_name(const std::string& field, std::int64_t index) const;
};

/// Collective. Throws alpine::Refusal on a bad value. Gives nothing if only help was asked for.
std::optional<Options> parse_options(std::vector<std::string> arguments);

}  // namespace gray_scott
