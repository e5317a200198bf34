#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "haloark/comm/detail/communicator.hpp"

// What IndexHalo and SharedNodes have in common while they are made.
namespace haloark::detail {

/// Where a rank keeps an id.
struct IdLocation {
  std::int64_t id = 0;
  std::int64_t rank = 0;
  std::int64_t row = 0;
};

/// Collective. Sends each id to the rank that its hash picks, so that no rank sees more than its
/// share. Gives those that come here, by rising id, rank and row. The ids have the rows from `row`
/// on.
std::vector<IdLocation> send_to_brokers(const Communicator& comm, std::span<const std::int64_t> ids,
                                        std::int64_t row);

/// Throws unless the peer and the rows are possible. Gives the end of the rows.
std::int64_t check_row_list(const Communicator& comm, int peer, std::span<const std::int64_t> rows);

enum class ListForm : bool { ids, rows };

/// Collective. The two forms go through different collectives.
void agree_on_form(const Communicator& comm, ListForm form);

}  // namespace haloark::detail
