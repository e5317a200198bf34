#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "haloark/device/buffer.hpp"
#include "haloark/particles/space.hpp"

namespace haloark::detail {

class UniformPartition;

/// Runs one kind of search again and again, and owns its tables and its list.
class Searcher {
 public:
  Searcher() = default;
  /// For owners, by position.
  Searcher(const Device& device, const Space& space, const Layout& layout);
  /// For ghosts.
  Searcher(const Device& device, const Extent& quiet, std::span<const Zone> zones);
  /// For the destinations that the caller gives.
  Searcher(const Device& device, const Communicator& comm);

  /// Both fence, even with no particles. The findings go by rising row.
  std::span<const Finding> find(const Device& device, std::int64_t count,
                                const Positions& positions);
  std::span<const Finding> find(const Device& device, std::int64_t count,
                                const Descriptor& destinations);

  /// Queues the wrapping of what was found. The Views may have grown since.
  void wrap(const Device& device, const Positions& positions);

 private:
  Searcher(const Device& device, Search::Kind kind);
  void use_edges(const Device& device, const Space& space, const UniformPartition& uniform,
                 std::span<DomainAxis, 3> axes);
  void use_zones(const Device& device, std::span<const Zone> zones);
  std::span<const Finding> run(const Device& device, std::int64_t count);

  Search job_;
  std::int64_t found_ = 0;
  Buffer axes_;
  Buffer table_;
  Buffer counts_;
  Buffer list_;
};

/// Throws, naming their number and the first, if any findings have this target.
void refuse_findings(std::span<const Finding> findings, int target, const char* things,
                     const ViewHandle& view, const char* fault);

}  // namespace haloark::detail
