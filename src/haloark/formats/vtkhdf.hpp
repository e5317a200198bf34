#pragma once

#include <filesystem>
#include <optional>

#include "haloark/checkpoint/checkpoint.hpp"

namespace haloark {

/// VTKHDF, which ParaView and VTK open. It is only written.
///
/// Fields become images, refined levels overlapping AMR, and particles points. Lengths and times
/// are those of Record::with_domain and Record::with_time, in SI units; by default a cell's side
/// is 1.
struct VtkHdf {
  /// In seconds. By default it is that of the first record that has one, or else the number of
  /// steps in the file before this one.
  std::optional<double> time{};
  Hints hints{};
  /// Adds a step to the time series at the path, if there is one, instead of replacing that. It
  /// must come later, and have the same records on the same grids; particles and levels' blocks may
  /// change.
  bool append = false;
};

namespace detail {

void write_file(const Communicator& comm, const std::filesystem::path& path, const VtkHdf& format,
                DataProvider& provider);

}  // namespace detail
}  // namespace haloark
