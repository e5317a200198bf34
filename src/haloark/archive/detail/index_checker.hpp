#pragma once

#include <cstdint>
#include <span>

#include "haloark/archive/detail/archive_core.hpp"
#include "haloark/archive/detail/index_check.hpp"
#include "haloark/device/attribute.hpp"

namespace haloark::detail {

constexpr const char* verb(Direction direction) {
  return direction == Direction::pack ? "serialize" : "deserialize";
}

/// The entries of a user's list must be below this, to index an array with that many rows.
std::uint64_t row_limit(const StridedArray& indices, std::int64_t rows);

/// Checks the index lists that users give to one Archive.
class IndexChecker {
 public:
  /// A host checks the first `count` entries now. On a device only the kernel can, so it is given
  /// the result. Growing the scratch fences.
  IndexCheck check(const Executor& executor, Direction direction, std::span<const Attribute> views,
                   const ViewHandle& indices, std::size_t count);

  /// Whether a kernel has ever been asked to check a list.
  bool has_used_kernels() const { return fault_.size() > 0; }

  /// Throws if a kernel has met a bad entry since the last call.
  void report() {
    if (has_used_kernels() && fault_.as<IndexFault>()->raised) throw_fault();
  }
  /// The same after a fence, when the fault may be this call's and the View can be named.
  void report(Direction direction, std::span<const Attribute> views, const ViewHandle& indices);

 private:
  IndexCheck next_scatter(const Executor& executor, std::uint64_t rows);
  [[noreturn]] void throw_fault();

  Buffer fault_;
  // The number of the scatter that last wrote each row, so that nothing has to be cleared.
  Buffer marks_;
  const Memory* marks_memory_ = nullptr;
  std::uint32_t scatters_ = 0;
};

}  // namespace haloark::detail
