#pragma once

// The bytes of a checkpoint, as docs/checkpoint-format.md specifies them.
#include <bit>
#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "haloark/io/detail/entry.hpp"

namespace haloark::detail {

static_assert(std::endian::native == std::endian::little, "checkpoints are little-endian");

inline constexpr std::uint64_t format_version = 1;
inline constexpr std::int64_t max_piece_bytes = 16 << 20;
inline constexpr std::uint64_t max_pieces = 1 << 26;
inline constexpr std::uint64_t max_writers = 1 << 22;
inline constexpr std::uint64_t max_json_bytes = 256 << 20;

struct FileHeader {
  static constexpr std::uint64_t expected_magic = 0x0a1a0a4b52414889;  // "\x89HARK\n\x1a\n"

  std::uint64_t magic = expected_magic;
  std::uint64_t version = format_version;
  std::uint64_t writers = 0;
  std::uint64_t directory_offset = 0;
  std::uint64_t pieces = 0;
  std::uint64_t json_bytes = 0;
  std::uint64_t directory_checksum = 0;
  std::uint64_t header_checksum = 0;  // of all that is above

  std::uint64_t json_offset() const;
  std::uint64_t own_checksum() const;
};

/// One box of one record, stored densely.
struct StoredPiece {
  std::uint64_t record = 0;
  std::uint64_t writer = 0;
  std::uint32_t part_file = 0;
  std::uint32_t is_first_fastest = 0;
  std::uint64_t offset = 0;
  std::uint64_t bytes = 0;
  std::uint64_t checksum = 0;
  Box3 box;

  Tile tile() const { return {box, is_first_fastest != 0 ? first_fastest : last_fastest}; }
};

static_assert(sizeof(FileHeader) == 64 && sizeof(StoredPiece) == 96);

struct Directory {
  std::vector<StoredPiece> pieces;  // by rising offset
  std::string json;

  std::uint64_t checksum() const;
};

FileHeader header_for(const Directory& directory, int writers);

/// Whether a file that starts so is a checkpoint, perhaps a damaged one.
bool starts_like_a_checkpoint(std::string_view start);

/// `start` is the first bytes of the file at `path`. The header's lengths fit that file.
FileHeader decode_header(std::string_view start, std::uint64_t file_bytes,
                         const std::filesystem::path& path);

/// The pieces fill the file, and cover every record of the result exactly once.
Catalogue decode_directory(const FileHeader& header, const Directory& directory,
                           const std::filesystem::path& path);

}  // namespace haloark::detail
