#pragma once

#include <mpi.h>

#include <cstdint>
#include <span>
#include <vector>

#include "haloark/device/execution.hpp"
#include "haloark/grid/basic_halo.hpp"

namespace haloark {

/// The settings of SharedNodes.
struct SharedNodesOptions {
  TransportOptions transport{};
};

/// The rows that this rank shares with another. Both list the nodes in the same order.
struct NeighborNodes {
  int rank = 0;
  std::vector<std::int64_t> rows{};
};

/// The nodes of an unstructured mesh that several ranks hold, and none owns. Fields are as for an
/// IndexHalo, and the contract is that of detail::BasicHalo.
class SharedNodes {
 public:
  /// A View has a row for each id. The ids are any 64-bit numbers, in host memory. Rows with one id
  /// hold one node, also within a rank. \collective
  SharedNodes(const Execution& exec, MPI_Comm comm, std::span<const std::int64_t> ids,
              const SharedNodesOptions& options = {});

  /// Every two ranks that hold a node must list it, those that meet only at a corner too. Otherwise
  /// the Error names the ranks and the row. \collective
  static SharedNodes from_rows(const Execution& exec, MPI_Comm comm,
                               const std::vector<NeighborNodes>& neighbours,
                               const SharedNodesOptions& options = {});

  SharedNodes(SharedNodes&&) noexcept = default;
  SharedNodes& operator=(SharedNodes&&) noexcept = default;
  ~SharedNodes() = default;

  /// Gives all the rows that hold a node the same bits, in one round of messages. They are combined
  /// by rising rank and row, and the first counts as the owner. \exchanges
  template <class... List>
    requires detail::FieldList<List...>
  void sync(Reduction reduction, const List&... fields) {
    start_sync(reduction, fields...).finish();
  }
  /// Until it is finished, the shared rows must be left alone. \exchanges
  template <class... List>
    requires detail::FieldList<List...>
  [[nodiscard]] Pending<> start_sync(Reduction reduction, const List&... fields) {
    return detail::begin_sync(exchanger_, reduction, Fields{fields...});
  }

  /// How the bytes travel, and why.
  const TransportChoice& transport() const;

 private:
  explicit SharedNodes(std::shared_ptr<detail::HaloExchanger> exchanger)
      : exchanger_(std::move(exchanger)) {}

  detail::Handle<detail::HaloExchanger> exchanger_;
};

}  // namespace haloark
