#pragma once

#include <string>
#include <vector>

#include "cli/commands.hpp"
#include "haloark/io/detail/temporary_name.hpp"

namespace haloark::cli {

/// What the files of one conversion have given so far.
struct Converted {
  std::optional<std::int64_t> step_in_name;  // of the next, if it is one of a series of checkpoints
  /// Several steps of one OUT go here first, so that it is replaced only by the whole series.
  std::filesystem::path draft;
  std::optional<TemporaryName> draft_folder;  // on rank 0
  std::size_t steps = 0;
  std::size_t records = 0;
  std::vector<std::string> losses;
  std::string how_to_read;
};

/// Writes the records of IN to OUT, after those that are there from this conversion.
void convert_file(const Communicator& comm, const Options& options, Format target,
                  Converted& result);

}  // namespace haloark::cli
