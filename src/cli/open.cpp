#include "cli/commands.hpp"
#include "haloark/checkpoint/checkpoint.hpp"

namespace haloark::cli {

std::shared_ptr<Source> open(const Communicator& comm, const Options& options, std::size_t file) {
  return open_file(comm, options.files[file], Checkpoint{}, {});
}

}  // namespace haloark::cli
