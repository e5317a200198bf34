#include "fuzz/checkpoint_input.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>

#include "haloark/checkpoint/detail/catalogue_json.hpp"
#include "haloark/checkpoint/detail/format1_reader.hpp"
#include "haloark/checkpoint/detail/format2_reader.hpp"
#include "haloark/core/detail/checksum.hpp"
#include "haloark/io/detail/corrupt_file.hpp"

namespace support {
namespace {

using namespace haloark::detail;

/// What would lie beyond the end is left out.
class Mender {
 public:
  explicit Mender(std::string& file) : file_(file) {}

  void mend() {
    const auto header = get<AnyHeader>(0);
    put(0, header.version == 1
               ? header_with(mend(fields_of<Format1Fields>(header)), 1)
               : header_with(mend(fields_of<Format2Fields>(header)), header.version));
  }

 private:
  std::span<std::byte> at(std::uint64_t offset, std::uint64_t bytes) const {
    const auto rest =
        std::as_writable_bytes(std::span(file_)).subspan(std::min(offset, file_.size()));
    return rest.first(std::min(bytes, rest.size()));
  }
  template <class T>
  T get(std::uint64_t offset) const {
    T value{};
    std::ranges::copy(at(offset, sizeof value), reinterpret_cast<std::byte*>(&value));
    return value;
  }
  template <class T>
  void put(std::uint64_t offset, const T& value) const {
    const std::span<std::byte> place = at(offset, sizeof value);
    std::copy_n(reinterpret_cast<const std::byte*>(&value), place.size(), place.begin());
  }

  /// Gives the table's length.
  std::uint64_t mend_pieces(std::uint64_t offset, std::uint64_t count) const {
    const std::uint64_t bytes = at(offset, count * sizeof(StoredPiece)).size();
    for (std::uint64_t row = offset; row < offset + bytes; row += sizeof(StoredPiece)) {
      auto piece = get<StoredPiece>(row);
      piece.checksum = checksum(at(piece.offset, piece.bytes));
      put(row, piece);
    }
    return bytes;
  }

  Format1Fields mend(Format1Fields fields) const {
    const std::uint64_t table = mend_pieces(fields.directory_offset, fields.pieces);
    const auto directory = at(fields.directory_offset, file_.size());
    fields.json_bytes = directory.size() - table;
    fields.directory_checksum = checksum(directory);
    return fields;
  }

  Format2Fields mend(Format2Fields fields) const {
    fields.file_bytes = file_.size();
    const std::string json = file_.substr(std::min(header_bytes, file_.size()), fields.json_bytes);
    fields.json_checksum = checksum(json);
    const int writers = static_cast<int>(std::min(fields.writers, 1000U));
    failure_of([&] {
      mend_index(IndexLayout(catalogue_from(json, 2, writers, "input"), json.size()), writers,
                 fields.id);
    });
    return fields;
  }

  void mend_index(const IndexLayout& layout, int writers, std::uint64_t id) const {
    const auto seal = [&](std::uint64_t offset, std::uint64_t bytes) {
      put(offset + bytes, seal_of(at(offset, bytes), id, offset));
    };
    if (layout.rows_offset > file_.size()) return;
    for (const BlockTreeLayout& tree : layout.trees) {
      for (int level = 0; level < tree.levels(); ++level) {
        for (std::int64_t i = 0; i < tree.nodes(level); ++i)
          seal(tree.node(level, i).offset, tree.node(level, i).entries * sizeof(TreeEntry));
      }
    }
    for (int writer = 0; writer < writers; ++writer) {
      seal(layout.row_offset(writer), layout.row_words() * sizeof(std::int64_t));
      const auto row = get<std::array<std::uint64_t, 3>>(layout.row_offset(writer));
      seal(row[IndexLayout::table_offset],
           mend_pieces(row[IndexLayout::table_offset], row[IndexLayout::pieces]));
    }
  }

  std::string& file_;
};

File file_with(const std::string& bytes) {
  const int memory = memfd_create("input", 0);
  const std::string path = "/proc/self/fd/" + std::to_string(memory);
  File(path, File::Mode::write, "input").write(0, std::as_bytes(std::span(bytes)));
  File file(path, File::Mode::read, "input");
  close(memory);
  return file;
}

std::unique_ptr<CheckpointReader> open_input(const std::string& bytes) {
  File file = file_with(bytes);
  const AnyHeader header = decode_header(file.start(header_bytes), "input");
  if (header.version == 1) {
    const std::string directory = Format1Reader::read_directory(file, header);
    return std::make_unique<Format1Reader>("input", std::move(file), header, directory);
  }
  const std::string json = Format2Reader::read_json(file, header);
  return std::make_unique<Format2Reader>("input", std::move(file), header, json);
}

}  // namespace

std::string mended(std::string file) {
  Mender(file).mend();
  return file;
}

std::unique_ptr<CheckpointReader> read_whole(const std::string& file) {
  std::unique_ptr<CheckpointReader> reader = open_input(file);
  std::vector<std::byte> bytes;
  const TileSink sink{[&](const Tile& /*tile*/) { return bytes.data(); },
                      [](const Tile& /*tile*/) {}};
  for (std::size_t record = 0; const Entry& entry : reader->catalogue().entries) {
    bytes.resize(std::max(TileSink::cached_bytes, entry.element.bytes()));
    const std::vector whole{entry.box()};
    if (entry.is_ranged()) reader->ranges(record).cells(0);
    if (!entry.has_gaps) reader->check_stored(record, whole);
    reader->read(record++, whole, sink);
  }
  for (const StoredGrid& grid : reader->catalogue().grids) grid.hull_of(0);
  if (auto* const newer = dynamic_cast<Format2Reader*>(reader.get()))
    require_sound(newer->verify_share(0, 1).back() == 0, "input", "its pieces do not fill it");
  return reader;
}

}  // namespace support
