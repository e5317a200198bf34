#pragma once

#include <span>
#include <vector>

#include "haloark/device/buffer.hpp"
#include "haloark/device/device.hpp"
#include "haloark/device/piece.hpp"

namespace haloark::detail {

/// Pieces that move in one launch. It can be run again and again, and keeps
/// its storage when cleared.
class Transfer {
 public:
  /// Who keeps a long table from being rewritten while it is still being copied to the device.
  enum class Guard : bool { own_fence, owner_fences };

  explicit Transfer(Guard guard = Guard::own_fence) : guard_(guard) {}

  void clear() {
    pieces_.clear();
    uploaded_ = false;
  }

  void add(const Piece& piece) {
    if (piece.bytes() == 0) return;
    pieces_.push_back(piece);
    uploaded_ = false;
  }

  std::span<Piece> edit() {
    uploaded_ = false;
    return pieces_;
  }

  /// Does ahead of `run` whatever may allocate.
  void prepare(const Device& device) {
    if (!uploaded_ && !device.is_host()) upload_table(device);
  }

  /// Queues the launch. A table too long for a functor is uploaded, and may fence, whenever it
  /// differs from the last such table.
  void run(const Device& device, Label label, const RowCheck& check = {}) {
    if (pieces_.empty()) return;
    prepare(device);
    device.transfer({label, pieces_, resident_.as<const Piece>(), check});
  }

 private:
  void upload_table(const Device& device);

  std::vector<Piece> pieces_;
  Buffer resident_;
  Buffer pinned_;  // what `resident_` was copied from
  std::size_t resident_pieces_ = 0;
  Guard guard_;
  bool uploaded_ = false;
};

/// Queues a launch of one piece.
inline void transfer(const Device& device, Label label, const Piece& piece) {
  if (piece.bytes() > 0) device.transfer({label, {&piece, 1}});
}

}  // namespace haloark::detail
