#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "haloark/checkpoint/detail/format.hpp"

// Format 2's index. It leads a reader from a box to the writers that have it, and from a writer to
// its table of pieces. Each unit of it has its own checksum, so a reader fetches only what it
// needs.
namespace haloark::detail {

struct Format2Fields {
  std::uint64_t id = 0;  // of the save
  std::uint64_t file_bytes = 0;
  std::uint32_t part = 0;  // 0 in the file that has the index
  std::uint32_t parts = 0;
  std::uint32_t writers = 0;
  std::uint32_t json_bytes = 0;
  std::uint64_t json_checksum = 0;
};

inline constexpr std::uint64_t seal_bytes = sizeof(std::uint64_t);

/// The checksum that follows a unit. It ties the unit to its save and its place.
std::uint64_t seal_of(std::span<const std::byte> unit, std::uint64_t id, std::uint64_t offset);
/// Appends a unit and its seal to bytes that will go at `start` of a file.
void append_sealed(std::vector<std::byte>& bytes, std::span<const std::byte> unit, std::uint64_t id,
                   std::uint64_t start);

/// A block in a leaf, or else the least box around a node below.
struct TreeEntry {
  Box3 box;
  std::int64_t writer = 0;
  std::int64_t number = 0;
};

/// Where the nodes of a listed grid's tree are. Level 0 has the blocks, and entry i of a later one
/// stands for node i of the level before.
class BlockTreeLayout {
 public:
  static constexpr std::int64_t node_entries = 32;

  struct Node {
    std::uint64_t offset;
    std::int64_t entries;
  };

  BlockTreeLayout(std::int64_t blocks, std::uint64_t offset);

  int levels() const { return static_cast<int>(levels_.size()); }
  std::int64_t nodes(int level) const { return divide_up(levels_[level].entries, node_entries); }
  Node node(int level, std::int64_t number) const;
  std::uint64_t end() const { return end_; }

 private:
  std::vector<Node> levels_;
  std::uint64_t end_;
};

/// The index has the header, the JSON, a tree for each grid, and then a row for each writer.
struct IndexLayout {
  /// A row's first words. The start of each list follows, and then a box for each grid.
  enum Word : std::uint8_t { part, table_offset, pieces, first_list };

  IndexLayout(const Catalogue& catalogue, std::uint64_t json_bytes);

  std::size_t hull_word(std::size_t grid) const { return first_list + lists + 6 * grid; }
  std::size_t row_words() const { return hull_word(trees.size()); }
  std::uint64_t row_offset(std::int64_t writer) const {
    return rows_offset + writer * (row_words() * sizeof(std::int64_t) + seal_bytes);
  }

  std::vector<BlockTreeLayout> trees;  // without levels for a uniform grid
  std::size_t lists = 0;
  std::uint64_t rows_offset = 0;
};

}  // namespace haloark::detail
