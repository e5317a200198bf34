#include "cli/columns.hpp"

#include "haloark/io/detail/saved_points.hpp"

namespace haloark::cli {

std::vector<Column> columns_of(const FileReader& reader, std::size_t record) {
  const Entry& entry = reader.entry(record);
  std::vector<Column> columns{{&entry, record, 0}};
  while (columns.front().is_numeric() && columns.size() < entry.element.components) {
    columns.push_back({&entry, record, std::ssize(columns)});
  }
  return columns;
}

std::vector<Column> columns_of(const FileReader& reader) {
  std::vector<Column> all;
  for (std::size_t record = 0; record < reader.catalogue().entries.size(); ++record) {
    const std::vector<Column> columns = columns_of(reader, record);
    all.insert(all.end(), columns.begin(), columns.end());
  }
  return all;
}

void for_each_window(const Communicator& comm, const Catalogue& catalogue, const Entry& entry,
                     std::int64_t element_bytes, const VisitTile& visit) {
  std::int64_t number = 0;
  const auto cut = [&](int /*writer*/, const Box3& box) {
    for_each_brick({box, entry.order}, window_bytes / element_bytes, [&](const Tile& tile) {
      if (number++ % comm.size() == comm.rank()) visit(tile);
    });
  };
  entry.has_gaps ? for_each_saved_box(catalogue, entry, 0, catalogue.writers, cut)
                 : cut(0, entry.box());
}

Tiling stored_points(const Catalogue& catalogue, const Entry& entry) {
  Tiling points(entry.has_gaps ? Box3{} : entry.box());
  if (entry.has_gaps)
    for_each_saved_box(catalogue, entry, 0, catalogue.writers,
                       [&](int /*writer*/, const Box3& box) { points.extend(box); });
  return points;
}

const std::byte* Window::read(FileReader& reader, std::size_t record, const Tile& tile) {
  const std::size_t bytes = tile.box.size() * reader.entry(record).element.bytes();
  if (bytes > bytes_.size()) {
    bytes_ = std::vector<std::byte>();  // first, so that the old and the new need not fit together
    bytes_.resize(bytes);
  }
  reader.read_into(record, tile, bytes_.data());
  return bytes_.data();
}

}  // namespace haloark::cli
