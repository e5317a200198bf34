#include "haloark/io/detail/tile_stager.hpp"

#include <algorithm>
#include <utility>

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

template <class Visit>
void TileStager::for_each_patch(const LocalRecord& local, const Box3& box,
                                const Visit& visit) const {
  const auto visit_patch = [&](std::size_t i) {
    visit(local.patches[i], intersection(box, local.patches[i].box));
  };
  if (local.patches.size() == 1) {
    if (meet(box, local.patches.front().box)) visit_patch(0);
    return;
  }
  const auto box_of = [&](std::size_t i) { return local.patches[i].box; };
  trees_.try_emplace(&local, local.patches.size(), box_of)
      .first->second.for_each_meeting(box, visit_patch);
}

bool TileStager::host_reads(const LocalRecord& local) const {
  return executor_.is_host() || local.patches.front().array.place == Place::host;
}

const Patch* TileStager::only_patch(const LocalRecord& local, const Box3& box) const {
  if (!host_reads(local)) return nullptr;
  int count = 0;
  const Patch* whole = nullptr;
  for_each_patch(local, box, [&](const Patch& patch, const Box3& common) {
    ++count;
    if (common == box) whole = &patch;
  });
  return count == 1 ? whole : nullptr;
}

std::vector<std::span<std::byte>> TileStager::rows_in_place(const LocalRecord& local,
                                                            const Tile& tile) const {
  constexpr std::size_t least_bytes = 2048;  // shorter ones cost the kernel more than a copy does
  std::vector<std::span<std::byte>> rows;
  const Patch* const patch = local.is_field() ? only_patch(local, tile.box) : nullptr;
  if (patch == nullptr) return rows;
  Tile row = tile;
  Box3 starts{{}, tile.box.hi - tile.box.lo};
  bool is_fastest = true;
  const auto [slow, middle, fast] = tile.order;
  for (const int axis : {fast, middle, slow}) {
    if (starts.hi[axis] == 1) continue;
    if (std::exchange(is_fastest, false)) {
      starts.hi[axis] = 1;
    } else {
      row.box.hi[axis] = row.box.lo[axis] + 1;
    }
  }
  const std::size_t bytes = bytes_in(local, row, DataProvider::all_components);
  std::byte* const first =
      bytes < least_bytes ? nullptr : in_place(local, row, DataProvider::all_components);
  if (first == nullptr || in_place(local, tile, DataProvider::all_components) != nullptr)
    return rows;
  const auto& strides = patch->array.strides;
  for (std::int64_t i = 0; i < starts.hi[slow]; ++i) {
    for (std::int64_t j = 0; j < starts.hi[middle]; ++j)
      rows.emplace_back(first + i * strides[slow] + j * strides[middle], bytes);
  }
  return rows;
}

std::byte* TileStager::in_place(const LocalRecord& local, const Tile& tile,
                                std::int64_t component) const {
  const Patch* const whole = only_patch(local, tile.box);
  if (whole == nullptr) return nullptr;
  const StridedArray cells =
      local.selection(tile.box).of(local.component_of(*whole, component), whole->origin);
  const StridedArray packed = dense(cells, cells.data, layout_of(local, tile));
  return Traversal(packed, cells, false).fits() && strided_copy(packed, cells).axes == 0
             ? cells.data
             : nullptr;
}

// A file's tile may reach beyond a patch, and serve several. So the cursor passes over it once, and
// each patch copies its own selection of it.
void TileStager::transfer(Direction direction, ArchiveCore& archive, const LocalRecord& local,
                          const Tile& tile, std::int64_t component) const {
  StridedArray shape = local.component_of(local.patches.front(), component);
  for (int axis = 0; axis < (local.is_field() ? 3 : 1); ++axis)
    shape.extents[axis] = tile.box.extent(axis);
  const StridedArray packed = archive.advance(direction, shape, layout_of(local, tile));
  for_each_patch(local, tile.box, [&](const Patch& patch, const Box3& common) {
    const Selection selection = local.selection(common);
    StridedArray from = selection.of(local.component_of(patch, component), patch.origin);
    StridedArray to = selection.of(packed, tile.box.lo);
    if (direction == Direction::unpack) std::swap(from, to);
    if (executor_.reaches(patch.array.place)) {
      for_each_copy(to, from, [&](const StridedCopy& copy) {
        launch(executor_, direction == Direction::pack ? Label::pack : Label::unpack, copy);
      });
    } else {
      copy_on_host(to, from);
    }
  });
}

std::span<const std::byte> TileStager::pack(const LocalRecord& local, const Tile& tile,
                                            std::int64_t component, std::byte* into) {
  const std::size_t bytes = bytes_in(local, tile, component);
  if (into == nullptr) {
    if (const std::byte* const own = in_place(local, tile, component)) return {own, bytes};
    on_host_.make_room(executor_, executor_.staging_memory(), bytes);
    into = on_host_.data();
  }
  ArchiveCore archive(Direction::pack, into, bytes);
  queue(local, tile, component, archive);
  finish();
  return {into, bytes};
}

void TileStager::expect(const LocalRecord& local, const Tile& tile) {
  longest_expected_ =
      std::max(longest_expected_, bytes_in(local, tile, DataProvider::all_components));
}

// The instance runs its work in order, so the next tile may be packed into the same bytes.
void TileStager::queue(const LocalRecord& local, const Tile& tile, std::int64_t component,
                       ArchiveCore& into) {
  if (host_reads(local)) return transfer(Direction::pack, into, local, tile, component);
  const std::size_t bytes = bytes_in(local, tile, component);
  on_device_.make_room(executor_, executor_.memory(), std::max(bytes, longest_expected_));
  transfer(Direction::pack, on_device_, local, tile, component);
  executor_.download(into.advance(Direction::pack, bytes), on_device_.data(), bytes);
  is_downloading_ = true;
}

void TileStager::finish() {
  if (std::exchange(is_downloading_, false)) executor_.fence();  // the host reads the bytes next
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
