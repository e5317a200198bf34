#include "haloark/checkpoint/conduit.hpp"

#include "haloark/device/transfer.hpp"

namespace haloark::detail {

std::span<std::byte> Conduit::inbox(std::size_t bytes) {
  host_buffer_.make_room(device_, device_.staging_memory(), bytes);
  return {host_buffer_.data(), bytes};
}

std::byte* Conduit::on_device(std::size_t bytes) {
  if (device_.is_host()) return inbox(bytes).data();
  device_buffer_.make_room(device_, device_.memory(), bytes);
  return device_buffer_.data();
}

void Conduit::move(const Share& share, const StoredPiece& piece, std::byte* packed,
                   Label label) const {
  for (const Share::Part& part : share.parts) {
    const Box3 common = intersection(piece.box, part.box);
    if (common.empty()) continue;
    const Descriptor cells = share.cells(part, common);
    const Descriptor stored =
        share.in_piece(cells, packed, piece.box, piece.first_fastest != 0, common);
    transfer(device_, label,
             label == Label::pack ? copy_piece(stored, cells) : copy_piece(cells, stored));
  }
}

std::span<const std::byte> Conduit::pack(const Share& share, const StoredPiece& piece) {
  const std::span<std::byte> bytes = inbox(piece.bytes);
  std::byte* const packed = on_device(piece.bytes);
  move(share, piece, packed, Label::pack);
  if (!device_.is_host()) device_.download(bytes.data(), packed, piece.bytes);
  device_.fence();  // the host reads the bytes next
  return bytes;
}

void Conduit::unpack(const Share& share, const StoredPiece& piece) {
  std::byte* const packed = on_device(piece.bytes);
  if (!device_.is_host()) device_.upload(packed, host_buffer_.data(), piece.bytes);
  move(share, piece, packed, Label::unpack);
  device_.fence();  // the next piece is read into the same inbox
}

}  // namespace haloark::detail
