#include "haloark/device/transfer.hpp"

#include <span>

#include "haloark/device/device_kernels.hpp"

namespace haloark::detail {

void Transfer::upload_table(const Device& device) {
  std::int64_t threads = 0;
  for (Piece& piece : pieces_) {
    if (piece.earlier_terms == 0) threads += flat_threads(piece);
    piece.first_thread = threads - flat_threads(piece);
  }
  if (pieces_.size() > max_inline_pieces) {
    const auto table = std::as_bytes(std::span(pieces_));
    resident_.make_room(device, device.memory(), table.size());
    device.upload(resident_.data(), table.data(), table.size());
    if (guard_ == Guard::own_fence) device.fence();
  }
  uploaded_ = true;
}

}  // namespace haloark::detail
