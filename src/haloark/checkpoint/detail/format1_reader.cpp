#include "haloark/checkpoint/detail/format1_reader.hpp"

#include <numeric>

#include "haloark/checkpoint/detail/catalogue_json.hpp"
#include "haloark/core/detail/checksum.hpp"
#include "haloark/io/detail/corrupt_file.hpp"
#include "haloark/plan/detail/tiling.hpp"

namespace haloark::detail {

std::string Format1Reader::read_directory(const File& file, const AnyHeader& header) {
  const auto fields = fields_of<Format1Fields>(header);
  require_sound(fields.writers >= 1 && fields.writers <= max_writers &&
                    fields.pieces <= max_pieces && fields.json_bytes <= max_json_bytes &&
                    fields.directory_offset >= header_bytes &&
                    fields.directory_offset <= header_bytes + fields.pieces * max_piece_bytes,
                file.name(), "its header is impossible");
  const std::uint64_t bytes = fields.pieces * sizeof(StoredPiece) + fields.json_bytes;
  check_length(file.size(), fields.directory_offset + bytes, file.name());
  std::string directory(bytes, '\0');
  file.read(fields.directory_offset, std::as_writable_bytes(std::span(directory)));
  require_sound(fields.directory_checksum == checksum(directory), file.name(),
                "its directory fails its checksum");
  return directory;
}

Format1Reader::Format1Reader(const std::filesystem::path& path, File file, const AnyHeader& header,
                             std::string_view directory)
    : CheckpointReader(path), file_(std::move(file)) {
  const auto fields = fields_of<Format1Fields>(header);
  std::vector<StoredPiece> pieces(fields.pieces);
  directory.remove_prefix(
      directory.copy(reinterpret_cast<char*>(pieces.data()), pieces.size() * sizeof(StoredPiece)));
  listing() = catalogue_from(directory, 1, static_cast<int>(fields.writers), path);
  check_pieces(fields, pieces);
  pieces_ = PieceTable(std::move(pieces));
}

/// The pieces must fill the file, and cover each record once.
void Format1Reader::check_pieces(const Format1Fields& fields,
                                 std::span<const StoredPiece> pieces) const {
  struct Coverage {
    Tiling tiling;
    const StoredPiece* last = nullptr;
  };
  const std::vector<Entry>& entries = catalogue().entries;
  std::vector<Coverage> coverages;
  coverages.reserve(entries.size());
  for (const Entry& stored : entries) coverages.push_back({Tiling(stored.box())});

  std::uint64_t offset = header_bytes;
  for (const StoredPiece& piece : pieces) {
    check_piece(piece, entries, fields.directory_offset, path());
    auto& [tiling, last] = coverages[piece.record];
    const bool in_order = !entries[piece.record].is_ranged() || last == nullptr ||
                          (last->box.hi[0] == piece.box.lo[0] && last->writer <= piece.writer);
    require_sound(piece.writer < fields.writers && piece.codec == Codec::plain &&
                      piece.offset == offset && in_order,
                  path(), "the piece at byte ", offset, " is listed wrongly");
    tiling.add(piece.box);
    last = &piece;
    offset += piece.bytes;
  }
  require_sound(offset == fields.directory_offset, path(), "its pieces do not fill it");
  for (std::size_t i = 0; i < entries.size(); ++i) {
    require_sound(coverages[i].tiling.is_exact(), path(), "the pieces of \"", entries[i].name,
                  "\" overlap or leave a gap");
  }
}

void Format1Reader::for_each_piece(std::size_t record, std::span<const Box3> boxes,
                                   const VisitPiece& visit) {
  for (const StoredPiece* const piece : pieces_.meeting(record, boxes)) visit(*piece, file_);
}

WriterRanges Format1Reader::ranges(std::size_t record) const {
  std::vector<std::int64_t> starts(catalogue().writers + 1);
  for (const StoredPiece& piece : pieces_.of(record)) starts[piece.writer + 1] += piece.box.size();
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  WriterRanges ranges(std::move(starts));
  if (const StoredGrid* const grid = catalogue().grid_of(entry(record)))
    ranges.cells = [grid](int writer) { return grid->hull_of(writer); };
  return ranges;
}

void Format1Reader::verify(const Communicator& comm) {
  read_collectively(comm, [&] {
    for (std::size_t i = comm.rank(); i < pieces_.all().size(); i += comm.size())
      verify_piece(pieces_.all()[i], file_);
  });
}

}  // namespace haloark::detail
