#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "haloark/device/detail/buffer.hpp"
#include "haloark/particles/detail/geometry.hpp"

namespace haloark::detail {

/// Runs one kind of search again and again, and owns its tables and its list.
class Classifier {
 public:
  Classifier() = default;
  /// Finds each particle's owner by its position.
  Classifier(const Executor& executor, const Geometry& geometry,
             const DecompositionImpl& decomposition);
  /// Finds the neighbours that want a ghost of each particle.
  Classifier(const Executor& executor, const RealBox& interior, std::span<const BvhNode> nodes);
  /// Takes the destinations that the caller gives.
  Classifier(const Executor& executor, const Communicator& comm);

  /// Both fence, even with no particles. The result goes by rising row.
  std::span<const Destination> find(const Executor& executor, std::int64_t count,
                                    const Positions& positions);
  std::span<const Destination> find(const Executor& executor, std::int64_t count,
                                    const StridedArray& destinations);

  /// Queues the wrapping of what was found. The Views may have grown since.
  void wrap(const Executor& executor, const Positions& positions);

 private:
  Classifier(const Executor& executor, ParticleSearch::Kind kind);
  void use_edges(const Executor& executor, const Geometry& geometry, const Partition& partition,
                 std::span<DomainAxis, 3> axes);
  void use_nodes(const Executor& executor, std::span<const BvhNode> nodes);
  std::span<const Destination> run(const Executor& executor, std::int64_t count);

  ParticleSearch job_;
  std::int64_t found_ = 0;
  Buffer axes_;
  Buffer table_;
  Buffer counts_;
  Buffer list_;
};

/// Throws, naming their number and the first, if any listed particles have this target.
void refuse_listed(std::span<const Destination> listed, int target, const char* things,
                   const ViewHandle& view, const char* fault);

}  // namespace haloark::detail
