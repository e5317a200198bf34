#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <vector>

#include "haloark/archive/row_marks.hpp"
#include "haloark/comm/exchange.hpp"
#include "haloark/core/overlap.hpp"
#include "haloark/device/buffer.hpp"
#include "haloark/device/execution.hpp"
#include "haloark/device/transfer.hpp"

namespace haloark::detail {

/// What an Archive owns. Messages in flight share it, so the Archive itself may move or end.
struct ArchiveStorage {
  explicit ArchiveStorage(const Memory& space) : memory(space) {}
  ArchiveStorage(const ArchiveStorage&) = delete;
  ArchiveStorage& operator=(const ArchiveStorage&) = delete;
  ~ArchiveStorage();

  /// Keeps the contents. Growing fences `device`.
  void reserve(const Device& device, std::size_t capacity);

  /// The same, but at least doubling, so that appending takes amortised constant time.
  void grow_to_hold(const Device& device, std::size_t needed) {
    if (needed > bytes.size())
      reserve(device, needed > 2 * bytes.size() ? needed : 2 * bytes.size());
  }

  /// Moves the contents to new memory. The result owns all that sends in flight may be reading.
  std::shared_ptr<const void> part_with_bytes(const Device& device);

  void check_readable() const {
    if (receiving) refuse_in_flight();
  }
  void check_writable() const {
    if (receiving || sends > 0) refuse_in_flight();
  }
  /// Throws if `exec` cannot reach the bytes. Otherwise they will outlast its work.
  void use_on(const Execution& exec);
  [[noreturn]] void refuse_in_flight() const;

  const Memory& memory;
  Buffer bytes;
  std::size_t written = 0;
  std::size_t read = 0;

  int sends = 0;
  bool receiving = false;

  // Scratch, kept so that a warm Archive allocates nothing.
  Transfer transfer;
  Spans spans;
  Buffer row_fault;
  RowMarks row_marks;
  std::vector<Exchange> idle_exchanges;

 private:
  /// Gives the old buffer.
  Buffer move_to_new_memory(const Device& device, std::size_t capacity);

  std::optional<Execution> last_user_;
  std::shared_ptr<std::vector<Buffer>> parted_;  // for the Archive's other sends
};

}  // namespace haloark::detail
