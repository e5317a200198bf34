#pragma once

#include <span>
#include <string>

#include "haloark/comm/detail/communicator.hpp"
#include "haloark/exchange/detail/patch.hpp"

namespace haloark::detail {

struct InferredGhosts {
  std::string subject;  // for messages, and equal on the ranks that pass the same field
  Index3 widths = not_inferred;
};

/// Collective. Throws if the ranks have inferred different ghosts for a field. Ranks that name
/// different fields are not compared.
void agree_on_ghosts(const Communicator& comm, std::span<const InferredGhosts> fields);

}  // namespace haloark::detail
