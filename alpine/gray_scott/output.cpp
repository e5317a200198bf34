#include "gray_scott/output.hpp"

#include <filesystem>
#include <vector>

#include "numbered_files.hpp"
#include "ranks.hpp"

namespace gray_scott {
namespace {

/// Those of later steps count too, since they would pass for this run's.
void clear_earlier_run(const Options& options) {
  std::vector<std::filesystem::path> files;
  for (const char* field : {"u", "v"}) {
    if (!options.writes(field)) continue;
    for (const auto& file : alpine::numbered_files(options.file_stem(field), ".bin"))
      files.push_back(file);
  }
  if (!files.empty() && !options.overwrites) {
    throw alpine::Refusal(files.front().string() +
                          " is of an earlier run: delete its files with --overwrite, or choose "
                          "another --output");
  }
  alpine::delete_files(files);
}

}  // namespace

void prepare_output(const Options& options) {
  const bool has_steps =
      options.init_output || (options.interval > 0 && options.interval <= options.steps);
  if (options.io_field == "none" || !has_steps) return;
  alpine::together([&] {
    const auto folder = std::filesystem::path(options.file_stem("u")).parent_path();
    if (!folder.empty() && !std::filesystem::is_directory(folder)) {
      throw alpine::Refusal("--output needs the folder " + folder.string() +
                            ", which does not exist");
    }
  });
  alpine::together([&] {
    if (alpine::is_first_rank()) clear_earlier_run(options);
  });
}

}  // namespace gray_scott
