#pragma once

#include <filesystem>

#include "haloark/checkpoint/checkpoint.hpp"

namespace haloark {

/// SPECFEM3D_GLOBE's kernels in ADIOS. Each is an `array`, named like "kappa_kl_crust_mantle", with
/// a block from each writer. Saving writes BP5, or BP4 if the path ends in `.bp4`.
struct Specfem {};

namespace detail {

std::shared_ptr<FileReader> open_file(const Communicator& comm, const std::filesystem::path& path,
                                      const Specfem& format, std::span<const Record> wanted);
void write_file(const Communicator& comm, const std::filesystem::path& path, const Specfem& format,
                DataProvider& provider);

}  // namespace detail
}  // namespace haloark
