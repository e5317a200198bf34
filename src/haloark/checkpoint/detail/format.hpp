#pragma once

// What all versions of docs/checkpoint-format.md share.
#include <bit>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>

#include "haloark/io/detail/entry.hpp"

namespace haloark::detail {

static_assert(std::endian::native == std::endian::little, "checkpoints are little-endian");

inline constexpr std::uint64_t format_version = 2;
inline constexpr std::int64_t max_piece_bytes = 16 << 20;
inline constexpr std::uint64_t max_pieces = 1 << 26;  // in one table
inline constexpr std::uint64_t max_writers = 1 << 22;
inline constexpr std::uint64_t max_json_bytes = 256 << 20;

/// How every file of a checkpoint starts. The format's version decides what its `Fields` are.
template <class Fields>
struct Header {
  static constexpr std::uint64_t expected_magic = 0x0a1a0a4b52414889;  // "\x89HARK\n\x1a\n"

  std::uint64_t magic = expected_magic;
  std::uint64_t version = format_version;
  Fields fields{};
  std::uint64_t checksum = 0;  // of all that is above
};

using AnyHeader = Header<std::array<std::uint64_t, 5>>;
inline constexpr std::size_t header_bytes = sizeof(AnyHeader);

template <class Fields>
Fields fields_of(const AnyHeader& header) {
  return std::bit_cast<Fields>(header.fields);
}

/// With its checksum.
AnyHeader sealed(AnyHeader header);
template <class Fields>
AnyHeader header_with(const Fields& fields, std::uint64_t version = format_version) {
  return sealed({.version = version, .fields = std::bit_cast<decltype(AnyHeader::fields)>(fields)});
}

/// Whether a file that starts so is a checkpoint, perhaps a damaged one.
bool starts_like_a_checkpoint(std::string_view start);
/// `start` is the first bytes of the file at `path`. Throws unless it is of a known version.
AnyHeader decode_header(std::string_view start, const std::filesystem::path& path);
/// Throws if the file is cut short, or too long.
void check_length(std::uint64_t bytes, std::uint64_t expected, const std::filesystem::path& path);

// NOLINTNEXTLINE(performance-enum-size): as it is stored
enum class Codec : std::uint32_t { plain, blosc };

/// One box of one record.
struct StoredPiece {
  std::uint64_t record = 0;
  std::uint64_t writer = 0;
  Codec codec = Codec::plain;
  std::uint32_t is_first_fastest = 0;
  std::uint64_t offset = 0;
  std::uint64_t bytes = 0;  // in the file
  std::uint64_t checksum = 0;
  Box3 box;

  Tile tile() const { return {box, is_first_fastest != 0 ? first_fastest : last_fastest}; }
};

static_assert(header_bytes == 64 && sizeof(StoredPiece) == 96);

/// Throws unless the piece fits its record, and lies in a file of that length.
void check_piece(const StoredPiece& piece, const std::vector<Entry>& entries,
                 std::uint64_t file_bytes, const std::filesystem::path& path);

}  // namespace haloark::detail
