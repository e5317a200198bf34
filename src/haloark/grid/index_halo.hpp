#pragma once

#include <mpi.h>

#include <cstdint>
#include <span>
#include <vector>

#include "haloark/device/execution.hpp"
#include "haloark/grid/basic_halo.hpp"

namespace haloark {

/// The settings of an IndexHalo.
struct IndexHaloOptions {
  TransportOptions transport{};
  /// How many of the wanted ids, in their order, are in each layer. By default all are in one.
  std::vector<std::int64_t> layer_sizes{};
};

/// The rows that this rank exchanges with another, or with itself, in one layer. The k-th row that
/// one sends is the k-th that the other receives.
struct NeighborRows {
  int rank = 0;
  std::vector<std::int64_t> send{};
  std::vector<std::int64_t> receive{};
  int layer = 0;
};

/// The first layers of an IndexHalo, whose buffers it shares. `fill` and `accumulate` are those of
/// detail::BasicHalo.
class HaloLayers : public detail::BasicHalo {
 private:
  friend class IndexHalo;
  HaloLayers(std::shared_ptr<detail::HaloExchanger> exchanger, int layers)
      : BasicHalo(std::move(exchanger), layers) {}
};

/// A halo for an unstructured mesh. `fill` and `accumulate` are those of detail::BasicHalo.
///
/// A field's View has rank 1 to 5. Its first index counts the rows, or the one that the option
/// `row_index` names. For ghost rows in a second View, see Field::with_ghosts.
class IndexHalo : public detail::BasicHalo {
 public:
  /// A View has a row for each owned id and then for each wanted id, in the order given here.
  ///
  /// The ids are any 64-bit numbers, in host memory. A rank may want an id more than
  /// once, and one of its own. If an id has two owners, or a wanted one has none, the Error
  /// names it. \collective
  IndexHalo(const Execution& exec, MPI_Comm comm, std::span<const std::int64_t> owned,
            std::span<const std::int64_t> wanted, const IndexHaloOptions& options = {});

  /// The rows may lie anywhere in a View. If two ranks' lists differ in length, or a row is
  /// received twice, the Error names them. \collective
  static IndexHalo from_rows(const Execution& exec, MPI_Comm comm,
                             const std::vector<NeighborRows>& neighbours,
                             const IndexHaloOptions& options = {});

  /// For exchanges of the layers below `count` alone, such as `halo.first_layers(1).fill(u)`.
  HaloLayers first_layers(int count);

 private:
  explicit IndexHalo(std::shared_ptr<detail::HaloExchanger> exchanger)
      : BasicHalo(std::move(exchanger)) {}
};

}  // namespace haloark
