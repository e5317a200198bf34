#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "haloark/device/attribute.hpp"

namespace haloark {
namespace detail {

struct RemovedParticles;

}  // namespace detail

/// The indices of the particles that have arrived, for use in kernels on the migration's instance.
class Arrivals {
 public:
  Arrivals() = default;

  /// `k` is below MigrationResult::received. They go by source rank, and then by their old index.
  HALOARK_INLINE std::size_t operator[](std::size_t k) const {
    return k < holes_ ? hole_rows_[k] : old_count_ + (k - holes_);
  }

  // For haloark's own use.
  Arrivals(const std::uint32_t* hole_rows, std::size_t holes, std::size_t old_count)
      : hole_rows_(hole_rows), holes_(holes), old_count_(old_count) {}

 private:
  const std::uint32_t* hole_rows_ = nullptr;
  std::size_t holes_ = 0;
  std::size_t old_count_ = 0;
};

/// The particles that have changed their index to fill holes, for use in the same kernels.
class Moves {
 public:
  /// A particle's old and new index.
  struct Move {
    std::size_t from = 0;
    std::size_t to = 0;
  };

  Moves() = default;

  /// `k` is below MigrationResult::moved. Both indices rise with it.
  HALOARK_INLINE Move operator[](std::size_t k) const { return {from_[k], to_[k]}; }

  // For haloark's own use.
  Moves(const std::uint32_t* from, const std::uint32_t* to) : from_(from), to_(to) {}

 private:
  const std::uint32_t* from_ = nullptr;
  const std::uint32_t* to_ = nullptr;
};

/// What a migration did to one species on this rank. `arrivals`, `moves` and `read_removed` hold
/// until the object's next migration, or its end.
struct MigrationResult {
  std::size_t count = 0;  ///< particles now here
  std::size_t sent = 0;
  std::size_t received = 0;
  std::size_t removed = 0;  ///< absorbed, in a gap, sent to `remove_particle`, or invalid
  std::size_t invalid = 0;
  Arrivals arrivals{};
  std::size_t moved = 0;  ///< within this rank, to fill holes
  Moves moves{};
  /// With a reach, those that have stayed here unchanged because their owner's call threw.
  std::size_t held_back = 0;

  /// With `keep_removed`, copies the removed particles, as they were, into Views like those that
  /// were migrated. Short ones grow. It is finished on return. \ordered
  void read_removed(const Attributes& views) const;

  // For haloark's own use.
  std::shared_ptr<detail::RemovedParticles> removed_particles{};
};

}  // namespace haloark
