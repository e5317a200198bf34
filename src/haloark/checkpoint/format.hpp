#pragma once

// The bytes of a checkpoint, as docs/checkpoint-format.md specifies them.
#include <bit>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "haloark/core/box.hpp"
#include "haloark/core/descriptor.hpp"
#include "haloark/io/entry.hpp"

namespace haloark::detail {

static_assert(std::endian::native == std::endian::little, "checkpoints are little-endian");

inline constexpr std::uint64_t format_version = 1;
inline constexpr std::int64_t max_piece_bytes = 16 << 20;
inline constexpr std::size_t max_name_bytes = 1024;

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
};

/// One box of one record, stored densely.
struct StoredPiece {
  std::uint64_t record = 0;
  std::uint64_t writer = 0;
  std::uint32_t part_file = 0;
  std::uint32_t first_fastest = 0;
  std::uint64_t offset = 0;
  std::uint64_t bytes = 0;
  std::uint64_t checksum = 0;
  Box3 box;
};

static_assert(sizeof(FileHeader) == 64 && sizeof(StoredPiece) == 96);

struct Directory {
  int writers = 0;
  std::vector<Entry> entries;
  std::vector<StoredPiece> pieces;  // by rising offset
};

/// Throws unless `name` can be stored.
void check_name(const std::string& name);

struct EncodedDirectory {
  FileHeader header;
  std::string bytes;
};

EncodedDirectory encode(const Directory& directory);

// The two below throw an Error that goes on from the file's name: "is cut short: ...".

/// `bytes` is the start of a file of `file_bytes`. The header's lengths fit that file.
FileHeader decode_header(std::string_view bytes, std::uint64_t file_bytes);

/// Every piece lies within the file and within its record.
Directory decode_directory(const FileHeader& header, std::string_view bytes);

}  // namespace haloark::detail
