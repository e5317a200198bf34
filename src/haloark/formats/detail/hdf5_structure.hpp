#pragma once

#include <filesystem>
#include <string>

#include "haloark/formats/detail/container.hpp"

// One rank makes an HDF5 file's groups, attributes and datasets, before and after all write them.
namespace haloark::detail::hdf5 {

/// HDF5 notes the file's new end last, so after a killed append its tables may lead beyond the old
/// one. This moves the end past them.
void claim_whole_length(const std::filesystem::path& file);

/// Gives each dataset its place. A new file is then whole but for their elements.
void lay_out(const std::filesystem::path& file, const Tree& tree, Writing writing);

/// Where a node is until then.
std::string place_of(const std::string& path, const Node& node, Writing writing);

/// Lets readers see what has been appended.
void publish(const std::filesystem::path& file, const Tree& tree);

}  // namespace haloark::detail::hdf5
