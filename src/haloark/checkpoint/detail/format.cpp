#include "haloark/checkpoint/detail/format.hpp"

#include <utility>

#include "haloark/core/detail/checksum.hpp"
#include "haloark/io/detail/corrupt_file.hpp"

namespace haloark::detail {
namespace {

/// What is missing from `start` is taken from a sound header.
AnyHeader header_in(std::string_view start) {
  AnyHeader header;
  start.copy(reinterpret_cast<char*>(&header), sizeof header);
  return header;
}

}  // namespace

AnyHeader sealed(AnyHeader header) {
  header.checksum =
      checksum(std::as_bytes(std::span(&header, 1)).first(offsetof(AnyHeader, checksum)));
  return header;
}

bool starts_like_a_checkpoint(std::string_view start) {
  AnyHeader header = header_in(start);
  const bool has_magic =
      std::exchange(header.magic, AnyHeader::expected_magic) == AnyHeader::expected_magic;
  return has_magic || header.checksum == sealed(header).checksum;
}

AnyHeader decode_header(std::string_view start, const std::filesystem::path& path) {
  if (!starts_like_a_checkpoint(start))
    throw ForeignFile(concat(path, " is not a haloark checkpoint"));
  if (start.size() < header_bytes)
    throw CorruptFile(concat(path, " is cut short: it has only ", start.size(), " bytes"));
  const AnyHeader header = header_in(start);
  const bool is_newer = header.version > format_version;
  require_sound(header.checksum == sealed(header).checksum, path, "its header fails its checksum",
                is_newer ? concat(", and claims the newer format ", header.version) : "");
  if (is_newer) {
    fail(path, " has the newer format ", header.version, "; this haloark reads up to format ",
         format_version);
  }
  require_sound(header.version > 0, path, "its header is impossible");
  return header;
}

void check_length(std::uint64_t bytes, std::uint64_t expected, const std::filesystem::path& path) {
  if (bytes == expected) return;
  throw CorruptFile(concat(path, bytes < expected ? " is cut short" : " is damaged", ": it has ",
                           bytes, " bytes and should have ", expected));
}

void check_piece(const StoredPiece& piece, const std::vector<Entry>& entries,
                 std::uint64_t file_bytes, const std::filesystem::path& path) {
  require_sound(piece.record < entries.size() && piece.codec <= Codec::blosc &&
                    piece.is_first_fastest <= 1 && piece.offset <= file_bytes &&
                    piece.bytes <= file_bytes - piece.offset,
                path, "the piece at byte ", piece.offset, " is listed wrongly");
  const Entry& entry = entries[piece.record];
  bool fits = true;
  for (int axis = 0; axis < 3; ++axis) {
    fits &= piece.box.lo[axis] >= 0 && piece.box.lo[axis] < piece.box.hi[axis] &&
            piece.box.hi[axis] <= entry.box().hi[axis];
  }
  const std::uint64_t dense = fits ? piece.box.size() * entry.element.bytes() : 0;
  require_sound(fits && dense <= max_piece_bytes &&
                    (piece.codec == Codec::plain ? piece.bytes == dense : piece.bytes < dense),
                path, "a piece does not fit the record \"", entry.name, '"');
}

}  // namespace haloark::detail
