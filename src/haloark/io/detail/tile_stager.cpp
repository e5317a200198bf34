#include "haloark/io/detail/tile_stager.hpp"

#include "haloark/archive/detail/copy_batch.hpp"
#include "haloark/io/detail/data_provider.hpp"

namespace haloark::detail {
namespace {

std::size_t bytes_in(const LocalRecord& local, const Tile& tile, std::int64_t component) {
  const ElementType& element = local.entry.element;
  return tile.box.size() *
         (component == DataProvider::all_components ? element.bytes() : element.scalar_bytes);
}

/// Only a field has axes that a tile can order.
DenseLayout layout_of(const LocalRecord& local, const Tile& tile) {
  return {local.is_field() ? tile.order : last_fastest};
}

}  // namespace

bool TileStager::host_reads(const LocalRecord& local) const {
  return executor_.is_host() || local.patches.front().array.place == Place::host;
}

std::byte* TileStager::in_place(const LocalRecord& local, const Tile& tile,
                                std::int64_t component) const {
  if (!host_reads(local)) return nullptr;
  std::byte* found = nullptr;
  for (const Patch& patch : local.patches) {
    const Box3 common = intersection(tile.box, patch.box);
    if (common.empty()) continue;
    if (found != nullptr || common != tile.box) return nullptr;
    const StridedArray cells =
        local.selection(common).of(local.component_of(patch, component), patch.origin);
    if (strided_copy(dense(cells, cells.data, layout_of(local, tile)), cells).axes > 0)
      return nullptr;
    found = cells.data;
  }
  return found;
}

// A file's tile may reach beyond a patch, and serve several. So the cursor passes over it once, and
// each patch copies its own selection of it.
void TileStager::transfer(Direction direction, ArchiveCore& archive, const LocalRecord& local,
                          const Tile& tile, std::int64_t component) const {
  StridedArray shape = local.component_of(local.patches.front(), component);
  for (int axis = 0; axis < (local.is_field() ? 3 : 1); ++axis)
    shape.extents[axis] = tile.box.extent(axis);
  const StridedArray packed = archive.advance(direction, shape, layout_of(local, tile));
  for (const Patch& patch : local.patches) {
    const Box3 common = intersection(tile.box, patch.box);
    if (common.empty()) continue;
    const Selection selection = local.selection(common);
    StridedArray from = selection.of(local.component_of(patch, component), patch.origin);
    StridedArray to = selection.of(packed, tile.box.lo);
    if (direction == Direction::unpack) std::swap(from, to);
    if (executor_.reaches(patch.array.place)) {
      launch(executor_, direction == Direction::pack ? Label::pack : Label::unpack,
             strided_copy(to, from));
    } else {
      copy_on_host(to, from);
    }
  }
}

std::span<const std::byte> TileStager::pack(const LocalRecord& local, const Tile& tile,
                                            std::int64_t component, std::byte* into) {
  const std::size_t bytes = bytes_in(local, tile, component);
  if (into == nullptr) {
    if (const std::byte* const own = in_place(local, tile, component)) return {own, bytes};
    on_host_.make_room(executor_, executor_.staging_memory(), bytes);
    into = on_host_.data();
  }
  if (host_reads(local)) {
    ArchiveCore archive(Direction::pack, into, bytes);
    transfer(Direction::pack, archive, local, tile, component);
    return {into, bytes};
  }
  on_device_.make_room(executor_, executor_.memory(), bytes);
  transfer(Direction::pack, on_device_, local, tile, component);
  executor_.download(into, on_device_.data(), bytes);
  executor_.fence();  // the host reads the bytes next
  return {into, bytes};
}

std::byte* TileStager::place(const LocalRecord& local, const Tile& tile, std::int64_t component) {
  if (std::byte* const own = in_place(local, tile, component)) return own;
  const std::size_t bytes = bytes_in(local, tile, component);
  on_host_.make_room(executor_, executor_.staging_memory(), bytes);
  return on_host_.advance(Direction::pack, bytes);
}

void TileStager::unpack(const LocalRecord& local, const Tile& tile, std::int64_t component) {
  if (in_place(local, tile, component) != nullptr) return;
  if (host_reads(local)) return transfer(Direction::unpack, on_host_, local, tile, component);
  const std::size_t bytes = on_host_.size();
  on_device_.make_room(executor_, executor_.memory(), bytes);
  executor_.upload(on_device_.advance(Direction::pack, bytes), on_host_.data(), bytes);
  transfer(Direction::unpack, on_device_, local, tile, component);
  executor_.fence();  // the next tile is read into the same bytes
}

}  // namespace haloark::detail
