#pragma once

#include <memory>
#include <string>

#include "haloark/checkpoint/detail/checkpoint_reader.hpp"

// Checkpoints of one file that are held in memory, and read without MPI.
namespace support {

/// Mends the lengths and checksums that random changes would never get past.
std::string mended(std::string file);

/// Opens it as "input", and reads all that it lists. Throws haloark::Error if it is refused.
std::unique_ptr<haloark::detail::CheckpointReader> read_whole(const std::string& file);

}  // namespace support
