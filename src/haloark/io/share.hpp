#pragma once

#include <span>
#include <vector>

#include "haloark/grid/ghost_widths.hpp"
#include "haloark/io/entry.hpp"
#include "haloark/io/record.hpp"

namespace haloark::detail {

/// What this rank saves or loads of one entry of a file.
struct Share {
  struct Part {
    Box3 box;
    /// A field's axes are x, y, z and component. Anything else has rows, of any shape.
    Patch patch;
  };

  Entry entry;
  /// A field's are global points, which may be ghosts or periodic images until they are placed in
  /// the file's entry. Anything else has one, once `hold_rows` has been called.
  std::vector<Part> parts{};
  const Layout* layout = nullptr;
  Index3 inferred_ghosts = not_inferred;

  const Holder* holder = nullptr;
  const ValueHandle* value = nullptr;
  const ArchiveRecord* archive = nullptr;
  const RangeRecord* range = nullptr;
  const ViewHandle* attribute = nullptr;

  bool is_field() const { return entry.kind == RecordKind::field; }

  /// The rows of `array`, from 0 on, are those of `box`.
  void hold_rows(const Box3& box, const Descriptor& array) { parts = {{box, {array, box.lo}}}; }
  /// The rows that the caller has now.
  Descriptor rows() const;

  /// The elements that hold `box` of a part, or one component of each.
  Descriptor cells(const Part& part, const Box3& box, std::int64_t component) const;
  /// The elements like `cells` that lie in `box` of a tile at `data`.
  Descriptor in_tile(Descriptor cells, const Tile& tile, const std::byte* data,
                     const Box3& box) const;
};

enum class Purpose : bool { save, load };

/// Checks the records, and gives a share for each value, field and attribute. A field of which this
/// rank holds nothing has no parts, and an element of no components.
std::vector<Share> shares_of(const Device& device, const Communicator& comm,
                             std::span<const Record> records, Purpose purpose);

InferredGhosts ghosts_of(const Share& share);

/// Throws if a loop has made the records from one variable. It reads none, since that may be gone.
void check_own_variables(std::span<const Record> records);

}  // namespace haloark::detail
