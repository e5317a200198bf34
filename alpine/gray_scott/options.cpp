#include "gray_scott/options.hpp"

#include <mpi.h>

#include <array>
#include <cmath>
#include <iomanip>
#include <sstream>

#include "flags.hpp"

namespace gray_scott {
namespace {

using namespace alpine;

void add_flags(CLI::App& app, Options& options) {
  const auto add = [&](const char* flag, auto& value, const char* meaning) {
    return add_flag_with_value(app, flag, value, meaning)->capture_default_str();
  };
  add("--nr-tiles-x,--nr_tiles_x", options.tiles_x, "Ranks along x; 0 leaves it to MPI");
  add("--nr-tiles-y,--nr_tiles_y", options.tiles_y, "Ranks along y");
  add("--sz-tile-x,--sz_tile_x", options.tile_x, "A rank's cells along x");
  add("--sz-tile-y,--sz_tile_y", options.tile_y, "A rank's cells along y");
  add("-s,--steps", options.steps, "Time steps");
  add("-i,--interval", options.interval, "Steps between files; 0 for none");
  app.add_flag("--init-output,--init_output", options.init_output, "Write step 0 too");
  app.add_option("-o,--output", options.output, "How the files' paths start; the folder must exist")
      ->capture_default_str();
  app.add_flag("--overwrite", options.overwrites, "Delete an earlier run's files of these names");
  add("--file-layout,--file_layout", options.layout, "The order of the cells")
      ->check(CLI::IsMember({"canonical", "log"}));
  add("--io-field,--io_field", options.io_field, "What to write")
      ->check(CLI::IsMember({"u", "v", "both", "none"}));
  app.add_flag("--collective", options.collective, "Write with MPI_File_write_at_all");
  app.add_flag("--nosync", options.no_sync, "Skip MPI_File_sync");
  app.add_flag("-v,--verbose", options.verbose,
               "Name each step that is written, on standard error");
  app.add_flag("--validate")->description("Accepted, as in rdbench, and does nothing");
  app.add_flag("--prettify", options.prettify, "Indent the report");
  Model& model = options.model;
  add("--param-f,--param_F", model.feed, "The feed rate");
  add("--param-k,--param_k", model.kill, "The kill rate");
  add("--param-dt,--param_dt", model.dt, "The time step");
  add("--param-du,--param_Du", model.diffusion_u, "The diffusion of u");
  add("--param-dv,--param_Dv", model.diffusion_v, "The diffusion of v");
}

void choose_tiles(Options& options) {
  const int ranks = rank_count();
  require_within("--nr-tiles-x", options.tiles_x, 0, ranks);
  require_within("--nr-tiles-y", options.tiles_y, 0, ranks);
  const std::int64_t given =
      std::int64_t{std::max(options.tiles_x, 1)} * std::max(options.tiles_y, 1);
  if (options.tiles_x > 0 && options.tiles_y > 0 ? given != ranks : ranks % given != 0) {
    throw Refusal("--nr-tiles-x " + number_text(options.tiles_x) + " and --nr-tiles-y " +
                  number_text(options.tiles_y) + " do not fit " + number_text(ranks) + " ranks");
  }
  std::array tiles{options.tiles_y, options.tiles_x};
  MPI_Dims_create(ranks, 2, tiles.data());
  options.tiles_y = tiles[0];
  options.tiles_x = tiles[1];
}

void check(const Model& model) {
  for (const auto& [flag, value] :
       {std::pair("--param-f", model.feed), std::pair("--param-k", model.kill),
        std::pair("--param-du", model.diffusion_u), std::pair("--param-dv", model.diffusion_v)}) {
    require(std::isfinite(value) && value >= 0, flag, value, "finite and not negative");
  }
  const double limit = 0.5 / std::max(model.diffusion_u, model.diffusion_v);
  require(model.dt > 0 && model.dt <= limit && std::isfinite(model.dt), "--param-dt", model.dt,
          "positive, and at most 0.5 over the larger diffusion");
  if (model.dt > limit / 2 && is_first_rank()) {
    std::fprintf(stderr, "haloark-gray-scott: diffusion is unstable with --param-dt above %g\n",
                 limit / 2);
  }
}

}  // namespace

std::string Options::file_stem(const std::string& field) const {
  std::ostringstream stem;
  stem << output << field << '-' << cells_x() << 'x' << cells_y() << '-' << tile_x << 'x' << tile_y
       << '-';
  return stem.str();
}

std::string Options::file_name(const std::string& field, std::int64_t index) const {
  std::ostringstream name;
  name << file_stem(field) << std::setfill('0') << std::setw(6) << index << ".bin";
  return name.str();
}

std::optional<Options> parse_options(std::vector<std::string> arguments) {
  constexpr std::int64_t max_side = 1 << 24;
  constexpr std::int64_t max_steps = std::int64_t{1} << 48;
  Options options;
  CLI::App app("rdbench's Gray-Scott reaction and diffusion, on haloark.", "haloark-gray-scott");
  add_flags(app, options);
  if (!parse(app, std::move(arguments))) return std::nullopt;
  choose_tiles(options);
  require_within("--sz-tile-x", options.tile_x, 1, max_side);
  require_within("--sz-tile-y", options.tile_y, 1, max_side);
  require_within("--steps", options.steps, 0, max_steps);
  require_within("--interval", options.interval, 0, max_steps);
  check(options.model);
  return options;
}

}  // namespace gray_scott
