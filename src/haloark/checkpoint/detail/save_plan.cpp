#include "haloark/checkpoint/detail/save_plan.hpp"

#include <algorithm>
#include <map>

#include "haloark/core/detail/checksum.hpp"
#include "haloark/core/detail/fail.hpp"

namespace haloark::detail {
namespace {

/// Blocks that are near each other follow each other. The empty ones come last.
std::vector<TreeEntry> leaves_of(const StoredGrid& stored, int writers) {
  std::vector<TreeEntry> leaves;
  leaves.reserve(stored.blocks);
  for (const Block& block : stored.partition().overlapping({{}, stored.grid.cells}))
    leaves.push_back({block.box, block.rank, block.number});
  for (int writer = 0; writer < writers && std::ssize(leaves) < stored.blocks; ++writer) {
    for (std::int64_t number = 0; const Box3& box : stored.partition().boxes_of(writer)) {
      if (box.empty()) leaves.push_back({{}, writer, number});
      ++number;
    }
  }
  return leaves;
}

/// Gives the entries of the next level.
std::vector<TreeEntry> write_level(const File& file, std::span<const TreeEntry> entries,
                                   std::uint64_t offset, std::uint64_t id) {
  constexpr std::size_t bytes_at_once = 1U << 20U;
  std::vector<TreeEntry> above;
  std::vector<std::byte> bytes;
  while (!entries.empty()) {
    const auto node = entries.first(std::min(std::ssize(entries), BlockTreeLayout::node_entries));
    entries = entries.subspan(node.size());
    Box3& around = above.emplace_back().box;
    for (const TreeEntry& entry : node) {
      if (!entry.box.empty()) around = around.empty() ? entry.box : hull(around, entry.box);
    }
    append_sealed(bytes, std::as_bytes(node), id, offset);
    if (bytes.size() < bytes_at_once && !entries.empty()) continue;
    file.write(offset, bytes);
    offset += bytes.size();
    bytes.clear();
  }
  return above;
}

}  // namespace

SavePlan::SavePlan(const DataProvider& provider, int first_writer, int end_writer,
                   std::int64_t piece_bytes)
    : first_writer_(first_writer),
      end_writer_(end_writer),
      counts_(provider.parts.size()),
      count_hashes_(provider.parts.size()) {
  if (piece_bytes < 1 || piece_bytes > max_piece_bytes)
    fail("piece_bytes must be from 1 to ", max_piece_bytes, ", not ", piece_bytes);
  for (std::size_t record = 0; record < provider.parts.size(); ++record) {
    const Entry& entry = provider.catalogue.entries[record];
    for (const auto& [writer, whole] : provider.parts[record]) {
      if (entry.is_ranged()) {
        counts_[record] += whole.box.size();
        count_hashes_[record] +=
            fingerprint(0, writer, whole.box.hi[0]) - fingerprint(0, writer, whole.box.lo[0]);
      }
      StoredPiece piece{.record = record,
                        .writer = static_cast<std::uint64_t>(writer),
                        .is_first_fastest = whole.order == first_fastest ? 1U : 0U,
                        .box = whole.box};
      for_each_brick(piece.tile(), piece_bytes / entry.element.bytes(), [&](const Tile& tile) {
        if (pieces_.size() == max_pieces)
          fail("a rank cannot save more than ", max_pieces, " pieces; raise piece_bytes");
        piece.box = tile.box;
        piece.bytes = tile.box.size() * entry.element.bytes();
        pieces_.push_back(piece);
      });
    }
  }
  if (end_writer - first_writer > 1) std::ranges::stable_sort(pieces_, {}, &StoredPiece::writer);
}

std::span<const StoredPiece> SavePlan::pieces_of(int writer) const {
  return std::ranges::equal_range(pieces_, static_cast<std::uint64_t>(writer), {},
                                  &StoredPiece::writer);
}

std::uint64_t SavePlan::piece_bytes() const {
  std::uint64_t sum = 0;
  for (const StoredPiece& piece : pieces_) sum += piece.bytes;
  return sum;
}

std::uint64_t SavePlan::table_bytes() const {
  return pieces().size_bytes() + (end_writer_ - first_writer_) * seal_bytes;
}

void SavePlan::place(std::uint32_t part, std::uint64_t offset) {
  part_ = part;
  offset_ = offset;
  offset += table_bytes();
  for (StoredPiece& piece : pieces_) piece.offset = std::exchange(offset, offset + piece.bytes);
}

std::vector<std::byte> SavePlan::rows(const Catalogue& catalogue, const IndexLayout& layout,
                                      std::uint64_t id, std::vector<std::int64_t> before) const {
  std::vector<std::byte> bytes;
  std::vector<std::int64_t> words(layout.row_words());
  std::uint64_t table = offset_;
  for (int writer = first_writer_; writer < end_writer_; ++writer) {
    const std::span<const StoredPiece> own = pieces_of(writer);
    words[IndexLayout::part] = part_;
    words[IndexLayout::table_offset] = static_cast<std::int64_t>(table);
    words[IndexLayout::pieces] = std::ssize(own);
    for (std::size_t record = 0; record < before.size(); ++record) {
      const Entry& entry = catalogue.entries[record];
      if (entry.is_ranged()) words[IndexLayout::first_list + entry.list] = before[record];
    }
    for (std::size_t grid = 0; grid < catalogue.grids.size(); ++grid) {
      const auto [lo, hi] = catalogue.grids[grid].hull_of(writer);
      std::ranges::copy(hi, std::ranges::copy(lo, &words[layout.hull_word(grid)]).out);
    }
    append_sealed(bytes, std::as_bytes(std::span(words)), id, layout.row_offset(first_writer_));
    table += own.size_bytes() + seal_bytes;
    for (const StoredPiece& piece : own) before[piece.record] += piece.box.size();
  }
  return bytes;
}

void SavePlan::write_tables(const File& file, std::uint64_t id) const {
  std::vector<std::byte> bytes;
  bytes.reserve(table_bytes());
  for (int writer = first_writer_; writer < end_writer_; ++writer)
    append_sealed(bytes, std::as_bytes(pieces_of(writer)), id, offset_);
  file.write(offset_, bytes);
}

void assign_lists(Catalogue& catalogue, std::span<const std::uint64_t> count_hashes) {
  std::map<std::uint64_t, int> lists;
  for (std::size_t record = 0; record < catalogue.entries.size(); ++record) {
    Entry& entry = catalogue.entries[record];
    if (entry.is_ranged())
      entry.list =
          lists.emplace(count_hashes[record], static_cast<int>(lists.size())).first->second;
  }
}

void write_trees(const File& file, const Catalogue& catalogue, const IndexLayout& layout,
                 std::uint64_t id) {
  for (std::size_t grid = 0; grid < layout.trees.size(); ++grid) {
    const BlockTreeLayout& tree = layout.trees[grid];
    std::vector<TreeEntry> entries;
    if (tree.levels() > 0) entries = leaves_of(catalogue.grids[grid], catalogue.writers);
    for (int level = 0; level < tree.levels(); ++level)
      entries = write_level(file, entries, tree.node(level, 0).offset, id);
  }
}

}  // namespace haloark::detail
