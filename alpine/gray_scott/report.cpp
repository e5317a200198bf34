#include "gray_scott/report.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <iomanip>
#include <iostream>
#include <nlohmann/json.hpp>
#include <sstream>

#include "ranks.hpp"

namespace gray_scott {
namespace {

using Json = nlohmann::ordered_json;

std::string date_of(std::time_t time) {
  std::tm parts{};
  std::ostringstream text;
  text << std::put_time(gmtime_r(&time, &parts), "%FT%T+00:00");
  return text.str();
}

/// Three digits, as in "36.0KiB" and "1.85MiB", but "6KiB".
std::string human(double bytes) {
  constexpr std::array units{"B", "KiB", "MiB", "GiB", "TiB", "PiB"};
  std::size_t unit = 0;
  for (; bytes >= 1024 && unit + 1 < units.size(); ++unit) bytes /= 1024;
  int decimals = bytes < 100 ? 1 : 0;
  if (bytes < 10) decimals = bytes == std::floor(bytes) ? 0 : 2;
  std::ostringstream text;
  text << std::fixed << std::setprecision(unit == 0 ? 0 : decimals) << bytes << units[unit];
  return text.str();
}

double ratio(double part, double whole) { return whole > 0 ? part / whole : 0; }

}  // namespace

void Stopwatch::time(const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  const double seconds =
      std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  total += seconds;
  longest = std::max(longest, seconds);
  ++count;
}

void Report::print(const Options& options) const {
  const Model& model = options.model;
  Json report{{"startTime", date_of(start)},
              {"endTime", date_of(std::time(nullptr))},
              {"nprocs", alpine::rank_count()},
              {"nrTilesX", options.tiles_x},
              {"nrTilesY", options.tiles_y},
              {"szTileX", options.tile_x},
              {"szTileY", options.tile_y},
              {"steps", options.steps},
              {"interval", options.interval},
              {"initOutput", options.init_output},
              {"nrFiles", files},
              {"verbose", options.verbose},
              {"output", options.output},
              {"layout", options.layout},
              {"ioU", options.writes("u")},
              {"ioV", options.writes("v")},
              {"collective", options.collective},
              {"noSync", options.no_sync},
              {"paramF", model.feed},
              {"paramK", model.kill},
              {"paramDt", model.dt},
              {"paramDu", model.diffusion_u},
              {"paramDv", model.diffusion_v}};
  const std::int64_t file_bytes = 8 * options.cells_x() * options.cells_y();
  for (const auto& [key, bytes] :
       {std::pair<std::string, std::int64_t>("szTile", 8 * options.tile_x * options.tile_y),
        {"szFile", file_bytes},
        {"szTotalWrite", files * file_bytes}}) {
    report[key] = bytes;
    report[key + "Human"] = human(static_cast<double>(bytes));
  }
  const double total = io.total + computing.total;
  report["totalTime"] = total;
  for (const auto& [key, watch] :
       {std::pair<std::string, Stopwatch>("IO", io), {"Comp", computing}}) {
    report[key + "TotalTime"] = watch.total;
    report[key + "MaxTime"] = watch.longest;
    report[key + "Count"] = watch.count;
    report[key + "AvgTime"] = ratio(watch.total, static_cast<double>(watch.count));
    report[key + "Percentage"] = 100 * ratio(watch.total, total);
  }
  const double bandwidth = ratio(static_cast<double>(files * file_bytes), io.total);
  report["writeBandwidth"] = bandwidth;
  report["writeBandwidthHuman"] = human(bandwidth) + "/s";
  std::cout << report.dump(options.prettify ? 2 : -1, ' ', false, Json::error_handler_t::replace)
            << '\n';
}

}  // namespace gray_scott
