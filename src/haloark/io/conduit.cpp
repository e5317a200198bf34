#include "haloark/io/conduit.hpp"

#include "haloark/device/transfer.hpp"
#include "haloark/io/supply.hpp"

namespace haloark::detail {
namespace {

std::size_t bytes_in(const Share& share, const Tile& tile, std::int64_t component) {
  const ElementType& element = share.entry.element;
  return tile.box.size() *
         (component == Supply::all_components ? element.bytes() : element.scalar_bytes);
}

}  // namespace

bool Conduit::host_reads(const Share& share) const {
  return device_.is_host() || share.parts.front().patch.array.place == Place::host;
}

std::byte* Conduit::in_place(const Share& share, const Tile& tile, std::int64_t component) const {
  if (!host_reads(share)) return nullptr;
  std::byte* found = nullptr;
  for (const Share::Part& part : share.parts) {
    const Box3 common = intersection(tile.box, part.box);
    if (common.empty()) continue;
    if (found != nullptr || common != tile.box) return nullptr;
    const Descriptor cells = share.cells(part, common, component);
    if (copy_piece(share.in_tile(cells, tile, cells.data, common), cells).axes > 0) return nullptr;
    found = cells.data;
  }
  return found;
}

std::byte* Conduit::on_host(std::size_t bytes) {
  host_buffer_.make_room(device_, device_.staging_memory(), bytes);
  return host_buffer_.data();
}

std::byte* Conduit::on_device(std::size_t bytes) {
  device_buffer_.make_room(device_, device_.memory(), bytes);
  return device_buffer_.data();
}

void Conduit::move(const Share& share, const Tile& tile, std::int64_t component, std::byte* packed,
                   Label label) const {
  for (const Share::Part& part : share.parts) {
    const Box3 common = intersection(tile.box, part.box);
    if (common.empty()) continue;
    Descriptor from = share.cells(part, common, component);
    Descriptor to = share.in_tile(from, tile, packed, common);
    if (label == Label::unpack) std::swap(from, to);
    if (device_.reaches(part.patch.array.place)) {
      transfer(device_, label, copy_piece(to, from));
    } else {
      copy_on_host(to, from);
    }
  }
}

std::span<const std::byte> Conduit::pack(const Share& share, const Tile& tile,
                                         std::int64_t component, std::byte* into) {
  const std::size_t bytes = bytes_in(share, tile, component);
  if (into == nullptr) {
    if (const std::byte* const own = in_place(share, tile, component)) return {own, bytes};
    into = on_host(bytes);
  }
  if (host_reads(share)) {
    move(share, tile, component, into, Label::pack);
    return {into, bytes};
  }
  move(share, tile, component, on_device(bytes), Label::pack);
  device_.download(into, device_buffer_.data(), bytes);
  device_.fence();  // the host reads the bytes next
  return {into, bytes};
}

std::byte* Conduit::place(const Share& share, const Tile& tile, std::int64_t component) {
  std::byte* const own = in_place(share, tile, component);
  return own != nullptr ? own : on_host(bytes_in(share, tile, component));
}

void Conduit::unpack(const Share& share, const Tile& tile, std::int64_t component) {
  if (in_place(share, tile, component) != nullptr) return;
  if (host_reads(share)) return move(share, tile, component, host_buffer_.data(), Label::unpack);
  const std::size_t bytes = bytes_in(share, tile, component);
  device_.upload(on_device(bytes), host_buffer_.data(), bytes);
  move(share, tile, component, device_buffer_.data(), Label::unpack);
  device_.fence();  // the next tile is read into the same buffer
}

}  // namespace haloark::detail
