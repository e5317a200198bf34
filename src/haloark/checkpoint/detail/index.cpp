#include "haloark/checkpoint/detail/index.hpp"

#include <algorithm>

#include "haloark/core/detail/checksum.hpp"

namespace haloark::detail {

std::uint64_t seal_of(std::span<const std::byte> unit, std::uint64_t id, std::uint64_t offset) {
  return checksum(unit, id + offset);
}

void append_sealed(std::vector<std::byte>& bytes, std::span<const std::byte> unit, std::uint64_t id,
                   std::uint64_t start) {
  const auto seal =
      std::bit_cast<std::array<std::byte, seal_bytes>>(seal_of(unit, id, start + bytes.size()));
  bytes.insert(bytes.end(), unit.begin(), unit.end());
  bytes.insert(bytes.end(), seal.begin(), seal.end());
}

BlockTreeLayout::BlockTreeLayout(std::int64_t blocks, std::uint64_t offset) : end_(offset) {
  for (std::int64_t entries = blocks; entries > 0;) {
    levels_.push_back({end_, entries});
    const std::int64_t count = nodes(levels() - 1);
    end_ += entries * sizeof(TreeEntry) + count * seal_bytes;
    entries = count > 1 ? count : 0;
  }
}

BlockTreeLayout::Node BlockTreeLayout::node(int level, std::int64_t number) const {
  const auto [offset, entries] = levels_[level];
  return {offset + number * (node_entries * sizeof(TreeEntry) + seal_bytes),
          std::min(node_entries, entries - number * node_entries)};
}

IndexLayout::IndexLayout(const Catalogue& catalogue, std::uint64_t json_bytes)
    : rows_offset(header_bytes + json_bytes) {
  for (const StoredGrid& grid : catalogue.grids)
    rows_offset = trees.emplace_back(grid.ranks ? 0 : grid.blocks, rows_offset).end();
  for (const Entry& entry : catalogue.entries) {
    if (entry.is_ranged()) lists = std::max<std::size_t>(lists, entry.list + 1);
  }
}

}  // namespace haloark::detail
