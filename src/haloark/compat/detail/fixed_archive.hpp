#pragma once

#include <cstddef>

#include "haloark/archive/detail/archive_state.hpp"
#include "haloark/archive/indices.hpp"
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

  std::byte* data() const { return storage_.core.data(); }
  std::size_t size() const { return written_; }
  std::size_t capacity() const { return storage_.core.capacity(); }

  /// Raises the capacity to `bytes`, keeping all the old bytes and both cursors.
  void reserve(std::size_t bytes);
  /// Sets the capacity to `bytes`, keeping only the cursors.
  void reallocate(std::size_t bytes);

  void reset_write_cursor() { written_ = 0; }
  void reset_read_cursor() { storage_.rewind(); }

  void serialize(const Attribute& view, std::size_t n);
  void serialize(const Execution& exec, const Attribute& view, const Indices& indices,
                 std::size_t n);
  void deserialize(const Attribute& view, std::size_t offset, std::size_t n);

 private:
  /// Throws unless `n` more elements fit, and puts the write cursor in its place.
  void prepare_to_pack(const Attribute& view, std::size_t n);

  ArchiveState storage_;  // its write cursor is set before each use, to that use's bound
  std::size_t written_ = 0;
};

}  // namespace haloark::detail
