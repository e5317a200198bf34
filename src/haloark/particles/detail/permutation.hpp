#pragma once

#include <span>
#include <vector>

#include "haloark/archive/detail/archive_core.hpp"
#include "haloark/archive/detail/copy_batch.hpp"
#include "haloark/device/attribute.hpp"

namespace haloark::detail {

/// Puts the rows of some Views in a new order. It appends them to an Archive in that order and
/// extracts them again, one group of Views at a time.
class Permutation {
 public:
  /// The Views from `first_shared` on may share elements, so they move together. The others do too,
  /// unless `view_by_view` is set or one thread does it all.
  Permutation(const Executor& executor, std::span<const Attribute> attributes, std::int64_t count,
              std::size_t first_shared, bool view_by_view);

  std::size_t scratch_bytes() const;
  /// Does all that can fail, so that no View is left in another order than the rest. Row k will be
  /// the one that `order[k]` names by then.
  void prepare(const std::uint32_t* order, std::byte* scratch);
  void run();

 private:
  struct Group {
    std::vector<StridedArray> arrays;
    CopyBatch gather;
    CopyBatch copy_back;

    std::size_t bytes(std::int64_t rows) const;
    /// Gives `take` the copies between those rows and an Archive at `data`.
    template <class Take>
    void transfer(Direction direction, std::byte* data, const Selection& rows,
                  const Take& take) const;
  };

  void run_in_thread() const;

  const Executor& executor_;
  std::int64_t count_;
  bool in_thread_;
  std::vector<Group> groups_;
  const std::uint32_t* order_ = nullptr;
  std::byte* scratch_ = nullptr;
};

}  // namespace haloark::detail
