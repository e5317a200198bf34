#pragma once

#include <mpi.h>

#include <cstdint>
#include <span>

#include "haloark/device/execution.hpp"
#include "haloark/grid/basic_halo.hpp"

namespace haloark {

/// The settings of an IndexHalo.
struct IndexHaloOptions {
  TransportOptions transport{};
};

/// A halo for an unstructured mesh. `fill` and `accumulate` are those of detail::BasicHalo.
///
/// A field's View has a row for each owned id and then for each wanted id, in the order given here,
/// and perhaps a second index for components.
class IndexHalo : public detail::BasicHalo {
 public:
  /// The ids are any 64-bit numbers, in host memory. A rank may want an id more than
  /// once, and one of its own. If an id has two owners, or a wanted one has none, the Error
  /// names it. \collective
  IndexHalo(const Execution& exec, MPI_Comm comm, std::span<const std::int64_t> owned,
            std::span<const std::int64_t> wanted, const IndexHaloOptions& options = {});
};

}  // namespace haloark
