#pragma once

#include <cstddef>

#include "haloark/archive/selection.hpp"
#include "haloark/archive/storage.hpp"
#include "haloark/device/execution.hpp"

namespace haloark::detail {

/// An archive for callers that pool their buffers and call MPI themselves. A pool sorts by
/// capacity, so that changes only on request. MPI fills the bytes unannounced, so reads are bounded
/// by the capacity and not by the write cursor. Every call is finished on return.
class FixedArchive {
 public:
  FixedArchive(const Memory& memory, std::size_t capacity);
  FixedArchive(const FixedArchive&) = delete;
  FixedArchive& operator=(const FixedArchive&) = delete;
  ~FixedArchive() = default;

  std::byte* data() const { return storage_.bytes.data(); }
  std::size_t size() const { return written_; }
  std::size_t capacity() const { return storage_.bytes.size(); }

  /// Raises the capacity to `bytes`, keeping all the old bytes and both cursors.
  void reserve(std::size_t bytes);
  /// Sets the capacity to `bytes`, keeping only the cursors.
  void reallocate(std::size_t bytes);

  void reset_write_cursor() { written_ = 0; }
  void reset_read_cursor() { storage_.read = 0; }

  void serialize(const Attribute& view, std::size_t n);
  void serialize(const Execution& exec, const Attribute& view, const Indices& indices,
                 std::size_t n);
  void deserialize(const Attribute& view, std::size_t offset, std::size_t n);

 private:
  template <class Selection>
  void pack(const Execution& exec, const Attribute& view, const Selection& selection);

  ArchiveStorage storage_;  // its `written` is set before each use, to that use's bound
  std::size_t written_ = 0;
};

}  // namespace haloark::detail
