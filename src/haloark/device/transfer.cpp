#include "haloark/device/transfer.hpp"

#include <algorithm>
#include <memory>
#include <span>

#include "haloark/device/device_kernels.hpp"

namespace haloark::detail {

void Transfer::upload_table(const Device& device) {
  std::int64_t threads = 0;
  for (Piece& piece : pieces_) {
    if (piece.earlier_terms == 0) threads += flat_threads(piece);
    piece.first_thread = threads - flat_threads(piece);
  }
  const std::span resident(pinned_.as<const Piece>(), resident_pieces_);
  if (pieces_.size() > max_inline_pieces && !std::ranges::equal(pieces_, resident)) {
    const std::size_t bytes = std::span(pieces_).size_bytes();
    resident_pieces_ = 0;
    pinned_.make_room(device, device.staging_memory(), bytes);
    resident_.make_room(device, device.memory(), bytes);
    std::ranges::uninitialized_copy(pieces_, std::span(pinned_.as<Piece>(), pieces_.size()));
    device.upload(resident_.data(), pinned_.data(), bytes);
    resident_pieces_ = pieces_.size();
    if (guard_ == Guard::own_fence) device.fence();
  }
  uploaded_ = true;
}

}  // namespace haloark::detail
