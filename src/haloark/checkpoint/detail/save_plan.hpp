#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "haloark/checkpoint/detail/index.hpp"
#include "haloark/io/detail/data_provider.hpp"
#include "haloark/io/detail/file.hpp"

namespace haloark::detail {

/// One rank's share of a checkpoint: the pieces, tables and rows of some consecutive writers. It
/// makes no MPI call, and nothing in it grows with the other writers.
class SavePlan {
 public:
  SavePlan(const DataProvider& provider, int first_writer, int end_writer,
           std::int64_t piece_bytes);

  /// By writer, and then by record. Their lengths are the plain ones until they are written.
  std::span<StoredPiece> pieces() { return pieces_; }
  std::span<const StoredPiece> pieces() const { return pieces_; }
  std::uint64_t piece_bytes() const;
  std::uint64_t table_bytes() const;

  /// For each record, this rank's elements if it is ranged.
  const std::vector<std::int64_t>& counts() const { return counts_; }
  /// For each record, a hash of its writers' counts, to be summed over the ranks.
  const std::vector<std::uint64_t>& count_hashes() const { return count_hashes_; }

  /// Puts the tables at `offset` of a part, and the pieces after them.
  void place(std::uint32_t part, std::uint64_t offset);
  std::uint64_t offset() const { return offset_; }

  /// `before` is the sum of the lower ranks' counts.
  std::vector<std::byte> rows(const Catalogue& catalogue, const IndexLayout& layout,
                              std::uint64_t id, std::vector<std::int64_t> before) const;
  /// Comes once the pieces have their checksums.
  void write_tables(const File& file, std::uint64_t id) const;

 private:
  std::span<const StoredPiece> pieces_of(int writer) const;

  int first_writer_;
  int end_writer_;
  std::vector<StoredPiece> pieces_;
  std::vector<std::int64_t> counts_;
  std::vector<std::uint64_t> count_hashes_;
  std::uint32_t part_ = 0;
  std::uint64_t offset_ = 0;
};

/// Gives one list to the ranged records that have the same summed hash.
void assign_lists(Catalogue& catalogue, std::span<const std::uint64_t> count_hashes);

/// Writes the trees of the listed grids, from the decompositions that every rank has anyway.
void write_trees(const File& file, const Catalogue& catalogue, const IndexLayout& layout,
                 std::uint64_t id);

}  // namespace haloark::detail
