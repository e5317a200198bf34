#pragma once

#include <cstdint>
#include <span>

#include "haloark/device/any_view.hpp"
#include "haloark/device/buffer.hpp"
#include "haloark/device/ownership.hpp"
#include "haloark/grid/decomposition.hpp"
#include "haloark/particles/migration.hpp"

namespace haloark::detail {

/// Finds the particles that are outside this rank's block, and who owns them.
class Locator {
 public:
  Locator() = default;
  Locator(const Device& device, const Layout& layout, const Domain<3>& domain);

  /// Fences, and changes no position. Throws if a particle has no owner.
  std::span<const Leaver> find(const Device& device, const ViewHandle& positions,
                               std::int64_t count);

  /// Queues the wrapping of what `find` found. The View may have grown since.
  void wrap(const Device& device, const ViewHandle& positions);

 private:
  Positions describe(const ViewHandle& view) const;

  int dimensions_ = 3;
  Leavers job_;
  std::int64_t found_ = 0;
  Buffer edges_;
  Buffer total_;
  Buffer list_;
};

}  // namespace haloark::detail
