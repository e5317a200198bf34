#include "cli/file_provider.hpp"

#include <algorithm>

#include "haloark/io/detail/corrupt_file.hpp"
#include "haloark/io/detail/saved_points.hpp"

namespace haloark::cli {

FileProvider::FileProvider(const Communicator& comm, FileReader& reader,
                           const std::vector<Conversion>& conversions, Cut cut)
    : reader_(reader), cut_(cut), last_parts_(conversions.size()) {
  catalogue.writers = reader.catalogue().writers;
  catalogue.grids = reader.catalogue().grids;
  constexpr std::int64_t max_windows = 1 << 20;
  std::int64_t all_bytes = 0;
  for (const Conversion& conversion : conversions) all_bytes += conversion.entry.element.bytes();

  for (const auto& [record, entry] : conversions) {
    const std::int64_t element_bytes = cut == Cut::in_step ? all_bytes : entry.element.bytes();
    // A constant's shape is bounded by no file's size.
    if (!entry.has_gaps && entry.box().size() / max_windows > window_bytes / element_bytes) {
      fail("in ", reader.path(), ", \"", entry.name, "\" claims ", entry.box().size(),
           " elements; a conversion takes up to ", max_windows * window_bytes,
           " bytes of one record");
    }
    records_.push_back(record);
    catalogue.entries.push_back(entry);
    read_collectively(comm, [&, source = record] {
      parts.push_back(parts_of(comm, source, catalogue.entries.back(), element_bytes));
    });
  }
}

std::vector<DataProvider::Part> FileProvider::parts_of(const Communicator& comm, std::size_t record,
                                                       Entry entry,
                                                       std::int64_t element_bytes) const {
  std::vector<Part> own;
  const auto add = [&](int writer, const Box3& box) {
    for_each_brick({box, entry.order}, window_bytes / element_bytes,
                   [&](const Tile& tile) { own.push_back({writer, tile}); });
  };
  const auto [first, end] = writers_of(comm);
  if (entry.is_ranged()) {
    const WriterRanges ranges = reader_.entry(record).is_ranged()
                                    ? reader_.ranges(record)
                                    : WriterRanges({0, entry.box().size()});
    for (int writer = first; writer < std::min(end, ranges.writers()); ++writer)
      add(writer, ranges.range(writer));
  } else if (cut_ != Cut::by_writer) {
    if (cut_ == Cut::in_step) entry.order = first_fastest;
    const int writer = entry.is_value() ? 0 : std::min(comm.rank(), catalogue.writers - 1);
    for_each_window(comm, catalogue, entry, element_bytes,
                    [&](const Tile& tile) { own.push_back({writer, tile}); });
  } else if (entry.kind == RecordKind::field && entry.grid != Entry::no_grid) {
    for_each_saved_box(catalogue, entry, first, end, add);
  } else if (comm.rank() == 0) {
    add(0, entry.box());
  }
  return own;
}

const FileProvider::Held& FileProvider::window_with(std::size_t record, const Box3& box) {
  const auto holds = [&](const Tile& tile) { return intersection(tile.box, box) == box; };
  if (windows_.contains(record) && holds(windows_[record].tile)) return windows_[record];
  if (cut_ != Cut::in_step) windows_.clear();

  // Parts are fetched mostly in their order.
  std::size_t& part = last_parts_[record];
  while (!holds(parts[record][part].tile)) part = (part + 1) % parts[record].size();
  const Entry& stored = reader_.entry(records_[record]);
  const Tile& tile = parts[record][part].tile;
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
