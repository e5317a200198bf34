#include "cli/file_provider.hpp"

#include <algorithm>

#include "haloark/io/detail/corrupt_file.hpp"

namespace haloark::cli {

FileProvider::FileProvider(const Communicator& comm, FileReader& reader,
                           const std::vector<Conversion>& conversions, bool in_step)
    : reader_(reader), in_step_(in_step) {
  catalogue.writers = reader.catalogue().writers;
  catalogue.grids = reader.catalogue().grids;
  constexpr std::int64_t max_windows = 1 << 20;
  std::int64_t all_bytes = 0;
  for (const Conversion& conversion : conversions) all_bytes += conversion.entry.element.bytes();

  for (const auto& [record, entry] : conversions) {
    records_.push_back(record);
    catalogue.entries.push_back(entry);
    std::vector<Part>& own = parts.emplace_back();
    const std::int64_t element_bytes = in_step ? all_bytes : entry.element.bytes();
    // A constant's shape is bounded by no file's size.
    if (entry.box().size() / max_windows > window_bytes / element_bytes) {
      fail("in ", reader.path(), ", \"", entry.name, "\" claims ", entry.box().size(),
           " elements; a conversion takes up to ", max_windows * window_bytes,
           " bytes of one record");
    }
    if (!entry.is_ranged()) {
      Entry cut = entry;
      if (in_step) cut.order = first_fastest;
      const int writer = entry.is_value() ? 0 : std::min(comm.rank(), catalogue.writers - 1);
      for_each_window(comm, cut, element_bytes,
                      [&](const Tile& tile) { own.push_back({writer, tile}); });
      continue;
    }
    const WriterRanges ranges = reader.entry(record).is_ranged()
                                    ? reader.ranges(record)
                                    : WriterRanges{{0, entry.box().size()}};
    const auto end = static_cast<int>(share_start(ranges.writers(), comm.size(), comm.rank() + 1));
    for (auto writer = static_cast<int>(share_start(ranges.writers(), comm.size(), comm.rank()));
         writer < end; ++writer) {
      for_each_slab({ranges.range(writer)}, window_bytes / element_bytes,
                    [&](const Tile& tile) { own.push_back({writer, tile}); });
    }
  }
}

const FileProvider::Held& FileProvider::window_with(std::size_t record, const Box3& box) {
  const auto holds = [&](const Tile& tile) { return intersection(tile.box, box) == box; };
  if (windows_.contains(record) && holds(windows_[record].tile)) return windows_[record];
  if (!in_step_) windows_.clear();

  const Entry& stored = reader_.entry(records_[record]);
  const Tile& tile = std::ranges::find_if(parts[record], holds, &Part::tile)->tile;
  Held window{tile, std::vector<std::byte>(tile.box.size() * stored.element.bytes())};
  windows_.erase(record);
  const Index3 dropped_walls = stored.walls.lower - catalogue.entries[record].walls.lower;
  try {
    reader_.read_into(records_[record], {shifted(tile.box, dropped_walls), tile.order},
                      window.bytes.data());
  } catch (const CorruptFile&) {
    met_damage_ = true;
    throw;
  }
  return windows_[record] = std::move(window);
}

std::span<const std::byte> FileProvider::fetch(std::size_t record, const Tile& tile,
                                               std::int64_t component, std::byte* into) {
  const Held& window = window_with(record, tile.box);
  StridedArray from =
      within(window.tile.array(window.bytes.data(), catalogue.entries[record].element),
             shifted(tile.box, -window.tile.box.lo));
  if (component != all_components) {
    from.data += component * from.element.scalar_bytes;
    from.element.components = 1;
  }
  const std::size_t size = tile.box.size() * from.element.bytes();
  if (into == nullptr) {
    bytes_.resize(size);
    into = bytes_.data();
  }
  copy_on_host(tile.array(into, from.element), from);
  return {into, size};
}

}  // namespace haloark::cli
