#include "haloark/checkpoint/detail/format.hpp"

#include <utility>

#include "haloark/checkpoint/detail/catalogue_json.hpp"
#include "haloark/core/detail/checksum.hpp"
#include "haloark/io/detail/corrupt_file.hpp"
#include "haloark/plan/detail/tiling.hpp"

namespace haloark::detail {
namespace {

/// What is missing from `start` is taken from a sound header.
FileHeader header_in(std::string_view start) {
  FileHeader header;
  start.copy(reinterpret_cast<char*>(&header), sizeof header);
  return header;
}

bool lies_in(const Box3& box, const Box3& whole) {
  for (int axis = 0; axis < 3; ++axis) {
    if (box.lo[axis] < 0 || box.lo[axis] >= box.hi[axis] || box.hi[axis] > whole.hi[axis]) {
      return false;
    }
  }
  return true;
}

/// Checks that the pieces fill the file and cover the records, so no record can claim more memory
/// than the file has bytes.
void check_pieces(const FileHeader& header, std::span<const StoredPiece> pieces,
                  const std::vector<Entry>& entries, const std::filesystem::path& path) {
  struct Coverage {
    Tiling tiling;
    const StoredPiece* last = nullptr;
  };
  std::vector<Coverage> coverages;
  coverages.reserve(entries.size());
  for (const Entry& entry : entries) coverages.push_back({Tiling(entry.box())});

  std::uint64_t offset = sizeof(FileHeader);
  for (const StoredPiece& piece : pieces) {
    require_sound(piece.record < entries.size() && piece.writer < header.writers &&
                      piece.part_file == 0 && piece.is_first_fastest <= 1 &&
                      piece.offset == offset && piece.bytes <= max_piece_bytes,
                  path, "the piece at byte ", offset, " is listed wrongly");
    const Entry& entry = entries[piece.record];
    auto& [tiling, last] = coverages[piece.record];
    const bool in_order = !entry.is_ranged() || last == nullptr ||
                          (last->box.hi[0] == piece.box.lo[0] && last->writer <= piece.writer);
    require_sound(
        lies_in(piece.box, entry.box()) && in_order &&
            piece.box.size() * entry.element.bytes() == static_cast<std::int64_t>(piece.bytes),
        path, "a piece does not fit the record \"", entry.name, '"');
    tiling.add(piece.box);
    last = &piece;
    offset += piece.bytes;
  }
  require_sound(offset == header.directory_offset, path, "its pieces do not fill it");
  for (std::size_t i = 0; i < entries.size(); ++i) {
    require_sound(coverages[i].tiling.is_exact(), path, "the pieces of \"", entries[i].name,
                  "\" overlap or leave a gap");
  }
}

}  // namespace

std::uint64_t FileHeader::json_offset() const {
  return directory_offset + pieces * sizeof(StoredPiece);
}

std::uint64_t FileHeader::own_checksum() const {
  return checksum(std::as_bytes(std::span(this, 1)).first(offsetof(FileHeader, header_checksum)));
}

std::uint64_t Directory::checksum() const {
  RunningChecksum sum;
  sum.add(std::as_bytes(std::span(pieces)));
  sum.add(std::as_bytes(std::span(json)));
  return sum.value();
}

FileHeader header_for(const Directory& directory, int writers) {
  const auto& pieces = directory.pieces;
  FileHeader header;
  header.writers = writers;
  header.directory_offset =
      pieces.empty() ? sizeof header : pieces.back().offset + pieces.back().bytes;
  header.pieces = pieces.size();
  header.json_bytes = directory.json.size();
  header.directory_checksum = directory.checksum();
  header.header_checksum = header.own_checksum();
  return header;
}

bool starts_like_a_checkpoint(std::string_view start) {
  FileHeader header = header_in(start);
  const bool has_magic =
      std::exchange(header.magic, FileHeader::expected_magic) == FileHeader::expected_magic;
  return has_magic || header.header_checksum == header.own_checksum();
}

FileHeader decode_header(std::string_view start, std::uint64_t file_bytes,
                         const std::filesystem::path& path) {
  if (!starts_like_a_checkpoint(start)) fail(path, " is not a haloark checkpoint");
  if (start.size() < sizeof(FileHeader)) {
    throw CorruptFile(concat(path, " is cut short: it has only ", file_bytes, " bytes"));
  }
  const FileHeader header = header_in(start);
  const bool is_newer = header.version > format_version;
  require_sound(header.header_checksum == header.own_checksum(), path,
                "its header fails its checksum",
                is_newer ? concat(", and claims the newer format ", header.version) : "");
  if (is_newer) {
    fail(path, " has the newer format ", header.version, "; this haloark reads format ",
         format_version);
  }
  require_sound(header.version > 0 && header.writers >= 1 && header.writers <= max_writers &&
                    header.pieces <= max_pieces && header.json_bytes <= max_json_bytes &&
                    header.directory_offset >= sizeof header &&
                    header.directory_offset <= sizeof header + header.pieces * max_piece_bytes,
                path, "its header is impossible");
  const std::uint64_t expected = header.json_offset() + header.json_bytes;
  if (file_bytes != expected) {
    throw CorruptFile(concat(path, file_bytes < expected ? " is cut short" : " is damaged",
                             ": it has ", file_bytes, " bytes and should have ", expected));
  }
  return header;
}

Catalogue decode_directory(const FileHeader& header, const Directory& directory,
                           const std::filesystem::path& path) {
  require_sound(header.directory_checksum == directory.checksum(), path,
                "its directory fails its checksum");
  Catalogue catalogue = catalogue_from(directory.json, static_cast<int>(header.writers), path);
  check_pieces(header, directory.pieces, catalogue.entries, path);
  return catalogue;
}

}  // namespace haloark::detail
