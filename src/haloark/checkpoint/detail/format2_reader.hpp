#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "haloark/checkpoint/detail/checkpoint_reader.hpp"
#include "haloark/checkpoint/detail/index.hpp"
#include "haloark/checkpoint/detail/part_files.hpp"
#include "haloark/checkpoint/detail/piece_table.hpp"

namespace haloark::detail {

/// Fetches the units of the index, the writers' tables and the parts as they are needed, and keeps
/// a bounded number of each.
class Format2Reader final : public CheckpointReader {
 public:
  static std::string read_json(const File& file, const AnyHeader& header);
  Format2Reader(const std::filesystem::path& path, File file, const AnyHeader& header,
                std::string_view json);

  WriterRanges ranges(std::size_t record) const override;
  /// Of the first and the last writer's, and so of their data.
  std::uint64_t checksum_of_outer_tables(std::uint64_t seed) const;
  void verify(const Communicator& comm) override;
  /// One rank's work in that. It gives numbers that add up to 0 over the ranks: for each record if
  /// its pieces cover it once, and then if all that is listed fills the files.
  std::vector<std::uint64_t> verify_share(int rank, int ranks);

 private:
  struct Part {
    File file;
    std::uint64_t bytes = 0;
  };

  /// It forgets all when it is full. What it has handed out stays valid.
  template <class Key, class Value>
  struct Cache {
    template <class Fetch>
    std::shared_ptr<const Value> get(Key key, std::size_t weight, const Fetch& fetch) {
      if (const auto known = values.find(key); known != values.end()) return known->second;
      if (load + weight > most) {
        values.clear();
        load = 0;
      }
      auto value = std::make_shared<const Value>(fetch());
      load += weight;
      return values[key] = std::move(value);
    }

    std::size_t most;
    std::size_t load = 0;
    std::map<Key, std::shared_ptr<const Value>> values{};
  };

  using Words = std::vector<std::int64_t>;
  using Entries = std::vector<TreeEntry>;

  void for_each_piece(std::size_t record, std::span<const Box3> boxes,
                      const VisitPiece& visit) override;

  template <class T>
  std::vector<T> read_unit(const Part& part, std::uint64_t offset, std::uint64_t count,
                           const std::string& what) const;
  std::shared_ptr<const Part> part(std::int64_t number) const;
  std::shared_ptr<const Words> row(int writer) const;
  std::shared_ptr<const PieceTable> table(int writer) const;
  std::shared_ptr<const Entries> node(std::size_t grid, int level, std::int64_t number) const;

  std::vector<int> writers_with(std::size_t record, const Box3& box) const;
  void find_blocks(std::size_t grid, int level, std::int64_t number, const Box3& cells,
                   std::vector<int>& writers) const;
  std::vector<Block> all_blocks(std::size_t grid) const;

  Format2Fields fields_;
  std::filesystem::path folder_;  // in full, since the working folder may change
  std::shared_ptr<const Part> index_;
  IndexLayout layout_;
  mutable Cache<std::int64_t, Part> parts_{16};
  mutable Cache<int, Words> rows_{1U << 18U};               // words
  mutable Cache<int, PieceTable> tables_{1U << 17U};        // pieces
  mutable Cache<std::uint64_t, Entries> nodes_{1U << 12U};  // by offset
};

}  // namespace haloark::detail
