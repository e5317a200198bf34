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

std::span<const std::byte> Conduit::pack(const Descriptor& array, Order order) {
  const std::span<std::byte> bytes = inbox(array.bytes());
  std::byte* const packed = on_device(bytes.size());
  transfer(device_, Label::pack, copy_piece(dense(array, packed, order), array));
  if (!device_.is_host()) device_.download(bytes.data(), packed, bytes.size());
  device_.fence();  // the host reads the bytes next
  return bytes;
}

void Conduit::unpack(const Share& share, const Box3& stored, Order order) {
  const Box3 wanted = intersection(stored, share.box);
  const Descriptor to = share.cells(wanted);
  Descriptor whole = to;
  for (int axis = 0; axis < share.entry.axes(); ++axis) whole.extents[axis] = stored.extent(axis);

  std::byte* const packed = on_device(whole.bytes());
  if (!device_.is_host()) device_.upload(packed, host_buffer_.data(), whole.bytes());
  const Descriptor from =
      within(dense(whole, packed, order), shifted(wanted, -stored.lo), share.entry.axes());
  transfer(device_, Label::unpack, copy_piece(to, from));
  device_.fence();  // the next piece is read into the same inbox
}

}  // namespace haloark::detail
