#include "haloark/io/detail/file_reader.hpp"

#include <algorithm>

#include "haloark/core/detail/fail.hpp"

namespace haloark::detail {

std::optional<std::size_t> FileReader::find(const std::string& name) const {
  if (records_.empty()) {
    for (std::size_t i = 0; const Entry& stored : catalogue_.entries)
      records_.emplace(stored.name, i++);
  }
  const auto found = records_.find(name);
  return found == records_.end() ? std::nullopt : std::optional(found->second);
}

std::size_t FileReader::record_named(const std::string& name) const {
  if (const auto record = find(name)) return *record;
  if (catalogue_.passed_over.contains(name)) {
    fail("in ", path_, ", \"", name, "\" is not a plain array of numbers, and cannot be read");
  }
  constexpr std::size_t most = 40;
  const std::vector<Entry>& entries = catalogue_.entries;
  std::string names = entries.empty() ? "none" : "";
  for (std::size_t i = 0; i < std::min(entries.size(), most); ++i) {
    names += concat(i > 0 ? ", \"" : "\"", entries[i].name, '"');
  }
  if (entries.size() > most) names += concat(" and ", entries.size() - most, " more");
  fail(path_, " has no record \"", name, "\"; it has ", names);
}

void FileReader::read_into(std::size_t record, const Tile& tile, std::byte* bytes) {
  const ElementType& element = entry(record).element;
  std::vector<std::byte> arrived;
  const auto is_whole = [&](const Tile& part) {
    return part.box == tile.box && part.order == tile.order;
  };
  const auto place = [&](const Tile& part) {
    if (is_whole(part)) return bytes;
    arrived.resize(part.box.size() * element.bytes());
    return arrived.data();
  };
  const auto take = [&](const Tile& part) {
    const Box3 common = intersection(part.box, tile.box);
    if (common.empty() || is_whole(part)) return;
    copy_on_host(within(tile.array(bytes, element), shifted(common, -tile.box.lo)),
                 within(part.array(arrived.data(), element), shifted(common, -part.box.lo)));
  };
  check_stored(record, {&tile.box, 1});
  read(record, {&tile.box, 1}, {place, take});
  on_progress(tile.box.size() * element.bytes());
}

void FileReader::refuse_gap(std::size_t record, const Box3& box, const Box3& missing) const {
  const Entry& stored = entry(record);
  const auto text = [&](const Box3& points) {
    return Grid{stored.axes()}.text(shifted(points, -stored.walls.lower));
  };
  fail("in ", path(), ", \"", stored.name, "\" was saved with gaps, and lacks the points ",
       text(missing), missing == box ? "" : " of " + text(box));
}

void FileReader::read_by_slabs(std::size_t record, std::span<const Box3> wanted,
                               const TileSink& sink,
                               const std::function<void(const Tile&, std::byte*)>& fetch) const {
  const Entry& stored = entry(record);
  // What is compressed is inflated anew for each slab that meets it.
  const bool grows = !reads_any_box() && sink.tile_bytes <= TileSink::cached_bytes;
  const std::int64_t slab_bytes = sink.tile_bytes * (grows ? 16 : 1);
  for (const Box3& box : wanted) {
    for_each_slab({box, stored.order}, slab_bytes / stored.element.bytes(), [&](const Tile& tile) {
      fetch(tile, sink.place(tile));
      sink.take(tile);
    });
  }
}

}  // namespace haloark::detail
