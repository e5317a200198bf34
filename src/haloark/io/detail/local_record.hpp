#pragma once

#include <span>
#include <vector>

#include "haloark/exchange/detail/ghost_widths.hpp"
#include "haloark/io/detail/entry.hpp"
#include "haloark/io/record.hpp"

namespace haloark::detail {

/// What this rank saves or loads of one entry of a file.
struct LocalRecord {
  Entry entry;
  const RecordContent* content = nullptr;  // of the caller's Record
  std::size_t attribute = 0;               // which of a RangeRecord's
  const DecompositionImpl* decomposition = nullptr;
  Index3 inferred_ghosts = not_inferred;

  /// For a load, a field's boxes are global points, which may be ghosts or periodic images until
  /// they are placed in the file's entry. Anything else has one patch of rows, once `hold_rows` has
  /// been called.
  std::vector<Patch> patches{};

  std::shared_ptr<BasicArchive> object{};  // what an object is written to, or read from
  std::vector<bool> significant{};         // of a value's bytes, as a pattern that repeats

  bool is_field() const { return entry.kind == RecordKind::field; }
  bool is_range() const { return std::holds_alternative<RangeRecord>(*content); }

  /// Each of these throws for another kind of record.
  const ValueRecord& value() const { return std::get<ValueRecord>(*content); }
  const RangeRecord& range() const { return std::get<RangeRecord>(*content); }
  const ViewHandle& view() const { return range().attributes[attribute].attribute.view(); }
  BasicArchive& archive() const { return object ? *object : *value().value->archive(); }

  /// The rows that the caller has now.
  StridedArray rows() const;
  /// The rows of `array`, from 0 on, are those of `box`.
  void hold_rows(const Box3& box, const StridedArray& array) { patches = {{array, box.lo, box}}; }

  /// A box of the entry, as a selection of a patch's array.
  Selection selection(const Box3& box) const {
    return is_field() ? Selection(box) : Selection::rows(box.lo[0], box.extent(0));
  }
  /// One scalar of each element of a patch, or with DataProvider::all_components all of them.
  StridedArray component_of(const Patch& patch, std::int64_t component) const;
};

/// Checks the records, and gives one for each value, field and attribute. A field of which this
/// rank holds nothing has no patches, and an element of no components. For a save, it writes the
/// objects.
std::vector<LocalRecord> local_records(const Execution& exec, const Communicator& comm,
                                       std::span<const Record> records, Direction direction);

InferredGhosts ghosts_of(const LocalRecord& local);

/// Throws if a loop has made the records from one variable. It reads none, since that may be gone.
void check_own_variables(std::span<const Record> records);

}  // namespace haloark::detail
