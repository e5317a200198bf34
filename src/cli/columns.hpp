#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "cli/commands.hpp"
#include "haloark/plan/detail/tiling.hpp"

namespace haloark::cli {

/// One component of a record, or the whole of one that holds no numbers.
struct Column {
  const Entry* entry;
  std::size_t record;
  std::int64_t component;

  bool is_numeric() const { return entry->element.number != Number::opaque; }
  std::string name() const { return is_numeric() ? entry->component_name(component) : entry->name; }
  /// In the file that it was converted from, if any.
  std::string former_name() const {
    return entry->former_name.empty() ? name()
                                      : entry->former_name + name().substr(entry->name.size());
  }
  std::int64_t offset() const { return component * entry->element.scalar_bytes; }
};

std::vector<Column> columns_of(const FileReader& reader, std::size_t record);
std::vector<Column> columns_of(const FileReader& reader);

/// Why a record is passed over.
inline constexpr const char* unreadable =
    "is not an array of plain numbers, in this file, on up to 3 axes";

/// The most that a command holds of one record at a time.
inline constexpr std::int64_t window_bytes = 32 << 20;

/// Visits this rank's share of the windows that cover a record.
void for_each_window(const Communicator& comm, const Catalogue& catalogue, const Entry& entry,
                     std::int64_t element_bytes, const VisitTile& visit);

/// Its balance is the same for entries that have the same points.
Tiling stored_points(const Catalogue& catalogue, const Entry& entry);

/// The bytes of one tile after another.
class Window {
 public:
  const std::byte* read(FileReader& reader, std::size_t record, const Tile& tile);

 private:
  std::vector<std::byte> bytes_;
};

}  // namespace haloark::cli
