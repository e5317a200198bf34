// The bytes of one `write`, as docs/checkpoint-format.md specifies them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace haloark::detail {

struct FrameHeader {
  static constexpr std::uint64_t expected_magic = 0x316a626f6b726168;  // "harkobj1"

  std::uint64_t magic = expected_magic;
  std::uint64_t value_bytes = 0;
  std::uint64_t name_bytes = 0;  // the types' names, each ending in a zero, and then padding
  std::uint64_t view_bytes = 0;
};

/// A value's type, as an index into its frame's names.
using TypeTag = std::uint16_t;

/// The host's part of one `write`, fetched for reading.
struct ObjectFrame {
  std::vector<std::byte> values;
  std::vector<std::string> names;
  std::vector<const std::string*> matched;  // for each name, the program's own that it equals
  std::size_t views_start = 0;              // in the Archive
  std::size_t view_bytes = 0;
  std::size_t next = 0;  // the first value that has not been read
};

}  // namespace haloark::detail
