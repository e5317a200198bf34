#pragma once

#include <algorithm>
#include <cstring>
#include <string_view>

#include "haloark/checkpoint/detail/format.hpp"

namespace support {

/// Parses a header followed directly by its directory, after mending the lengths and checksums that
/// random changes would never get past. Throws haloark::Error if it is refused.
inline haloark::detail::Catalogue parse_mended(std::string_view input) {
  using namespace haloark::detail;
  FileHeader header;
  input.remove_prefix(input.copy(reinterpret_cast<char*>(&header), sizeof header));
  Directory directory;
  directory.pieces.resize(std::min<std::size_t>(header.pieces, input.size() / sizeof(StoredPiece)));
  input.remove_prefix(input.copy(reinterpret_cast<char*>(directory.pieces.data()),
                                 directory.pieces.size() * sizeof(StoredPiece)));
  directory.json = input;

  header.pieces = directory.pieces.size();
  header.json_bytes = input.size();
  header.directory_checksum = directory.checksum();
  header.header_checksum = header.own_checksum();
  const std::string_view start(reinterpret_cast<const char*>(&header), sizeof header);
  return decode_directory(decode_header(start, header.json_offset() + header.json_bytes, "input"),
                          directory, "input");
}

}  // namespace support
