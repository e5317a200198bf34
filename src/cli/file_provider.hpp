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
  /// How records are shared among the ranks.
  enum class Cut : std::uint8_t {
    evenly,
    in_step,   // all alike, for a format that interleaves them
    by_writer  // as a checkpoint's index expects
  };

  FileProvider(const Communicator& comm, FileReader& reader,
               const std::vector<Conversion>& conversions, Cut cut);

  std::span<const std::byte> fetch(std::size_t record, const Tile& tile, std::int64_t component,
                                   std::byte* into) override;

  /// Whether a fetch has found the file damaged.
  bool met_damage() const { return met_damage_; }

 private:
  struct Held {
    Tile tile;
    std::vector<std::byte> bytes;
  };

  std::vector<Part> parts_of(const Communicator& comm, std::size_t record, Entry entry,
                             std::int64_t element_bytes) const;
  const Held& window_with(std::size_t record, const Box3& box);

  FileReader& reader_;
  std::vector<std::size_t> records_;  // in the source
  Cut cut_;
  std::vector<std::size_t> last_parts_;  // that were read, by record
  bool met_damage_ = false;
  std::map<std::size_t, Held> windows_;  // by record
  std::vector<std::byte> bytes_;
};

}  // namespace haloark::cli
