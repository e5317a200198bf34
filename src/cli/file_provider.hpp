#pragma once

#include <map>
#include <vector>

#include "cli/columns.hpp"
#include "haloark/io/detail/data_provider.hpp"

namespace haloark::cli {

/// A record of a file, and what it becomes in another.
struct Conversion {
  std::size_t record;
  Entry entry;
};

/// Records that are read, window by window, as they are written. Each range keeps its writer.
class FileProvider final : public DataProvider {
 public:
  /// With `in_step`, all records are cut alike, for a format that interleaves them.
  FileProvider(const Communicator& comm, FileReader& reader,
               const std::vector<Conversion>& conversions, bool in_step);

  std::span<const std::byte> fetch(std::size_t record, const Tile& tile, std::int64_t component,
                                   std::byte* into) override;

  /// Whether a fetch has found the file damaged.
  bool met_damage() const { return met_damage_; }

 private:
  struct Held {
    Tile tile;
    std::vector<std::byte> bytes;
  };

  const Held& window_with(std::size_t record, const Box3& box);

  FileReader& reader_;
  std::vector<std::size_t> records_;  // in the source
  bool in_step_;
  bool met_damage_ = false;
  std::map<std::size_t, Held> windows_;  // by record
  std::vector<std::byte> bytes_;
};

}  // namespace haloark::cli
