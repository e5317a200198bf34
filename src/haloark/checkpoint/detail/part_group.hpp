#pragma once

#include <cstdint>
#include <memory>

#include "haloark/comm/detail/communicator.hpp"

namespace haloark::detail {

/// The ranks that write one file of a checkpoint.
class PartGroup {
 public:
  /// Collective. `wanted` is a Checkpoint's `parts`.
  PartGroup(const Communicator& comm, int wanted);

  /// Both are 0 if the checkpoint is one file.
  std::uint32_t parts() const { return parts_; }
  std::uint32_t own() const { return own_; }
  const Communicator& comm() const { return group_ ? *group_ : all_; }

 private:
  const Communicator& all_;
  std::unique_ptr<Communicator> group_;
  std::uint32_t parts_ = 0;
  std::uint32_t own_ = 0;
};

}  // namespace haloark::detail
