#include "haloark/archive/packing.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "haloark/archive/storage.hpp"
#include "haloark/core/fail.hpp"
#include "haloark/device/device_kernels.hpp"

namespace haloark::detail {
namespace {

constexpr const char* verb(Direction direction) {
  return direction == Direction::pack ? "serialize" : "deserialize";
}

/// How much of a View a selection takes. The sizes are unchecked, so they are unsigned.
struct Amount {
  std::uint64_t rows;
  std::uint64_t row_bytes;
};

// Each kind of selection has `measure`, which also checks it, and `piece`, which pairs the selected
// elements with their dense image at `bytes`.

template <Direction direction>
Piece piece_between(const Descriptor& selected, std::byte* bytes, const RowLists& lists = {}) {
  const Descriptor image = dense(selected, bytes);
  return direction == Direction::pack ? copy_piece(image, selected, lists)
                                      : copy_piece(selected, image, lists);
}

template <Direction direction>
Amount measure(const RangeSelection& range, const ViewHandle& view, const Descriptor& array) {
  const auto rows = static_cast<std::uint64_t>(array.extents[0]);
  if (range.offset > rows || range.count > rows - range.offset) {
    if (direction == Direction::pack || range.offset + range.count < range.count) {
      fail("cannot ", verb(direction), ' ', range.count, " elements",
           range.offset > 0 ? concat(" at offset ", range.offset) : "", " of ", view.name(),
           ", which has ", rows, direction == Direction::pack ? why_a_view_is_short : "");
    }
    if (range.count > 0) view.check_room(array, range.offset + range.count);
  }
  return {range.count, static_cast<std::uint64_t>(array.row_bytes())};
}

template <Direction direction>
Piece piece(const RangeSelection& range, const Descriptor& array, std::byte* bytes) {
  const auto offset = static_cast<std::int64_t>(range.offset);
  const auto count = static_cast<std::int64_t>(range.count);
  const std::int64_t stride = array.strides[0];
  if (array.rank == 1 && stride == array.element.bytes()) {  // the usual case, and a quicker way
    std::byte* const elements = array.data + offset * stride;
    return direction == Direction::pack ? byte_piece(bytes, elements, count * stride)
                                        : byte_piece(elements, bytes, count * stride);
  }
  return piece_between<direction>(rows(array, offset, count), bytes);
}

template <Direction direction>
Amount measure(const BoxSelection& selection, const ViewHandle& view, const Descriptor& array) {
  if (selection.rank != array.rank) {
    fail("cannot ", verb(direction), " a box of rank ", selection.rank, " of ", view.name(),
         ", which has rank ", array.rank);
  }
  for (int axis = 0; axis < array.rank; ++axis) {
    const std::int64_t lo = selection.box.lo[axis];
    const std::int64_t hi = selection.box.hi[axis];
    if (lo < 0 || hi < lo || hi > array.extents[axis]) {
      fail("cannot ", verb(direction), " [", lo, ", ", hi, ") on axis ", axis, " of ", view.name(),
           ", which has extent ", array.extents[axis]);
    }
  }
  return {static_cast<std::uint64_t>(selection.box.size()),
          static_cast<std::uint64_t>(array.element.bytes())};
}

template <Direction direction>
Piece piece(const BoxSelection& selection, const Descriptor& array, std::byte* bytes) {
  return piece_between<direction>(within(array, selection.box), bytes);
}

template <Direction direction>
Amount measure(const ListSelection& list, const ViewHandle& /*view*/, const Descriptor& array) {
  return {list.count, static_cast<std::uint64_t>(array.row_bytes())};
}

/// A 32-bit list is read as unsigned, so its negative entries start at 2^31.
std::uint64_t row_limit(const Descriptor& indices, const Descriptor& array) {
  const bool int32 = indices.element == element_type<std::int32_t>();
  return int32 ? std::min<std::uint64_t>(array.extents[0], 1U << 31U) : array.extents[0];
}

template <Direction direction>
Piece piece(const ListSelection& list, const Descriptor& array, std::byte* bytes) {
  const Descriptor indices = list.indices.describe();
  RowLists lists{.stride = indices.strides[0],
                 .limit = row_limit(indices, array),
                 .wide = indices.element.bytes() == 8};
  (direction == Direction::pack ? lists.from : lists.to) = indices.data;
  return piece_between<direction>(rows(array, 0, static_cast<std::int64_t>(list.count)), bytes,
                                  lists);
}

template <class Entry>
std::uint64_t largest_entry(const Descriptor& indices, std::size_t count) {
  const auto* const entries = reinterpret_cast<const Entry*>(indices.data);
  const std::size_t step = indices.strides[0] / sizeof(Entry);
  Entry largest = 0;
  for (std::size_t k = 0; k < count; ++k) largest = std::max(largest, entries[k * step]);
  return largest;
}

std::string entry_text(const Descriptor& indices, std::uint64_t entry) {
  if (indices.element.number != Number::signed_integer) return std::to_string(entry);
  if (indices.element.bytes() == 4) return std::to_string(static_cast<std::int32_t>(entry));
  return std::to_string(static_cast<std::int64_t>(entry));
}

void check_entry(Direction direction, std::span<const Attribute> views, const ListSelection& list,
                 std::uint64_t entry) {
  const Descriptor indices = list.indices.describe();
  for (const Attribute& attribute : views) {
    const Descriptor array = attribute.view().describe();
    if (entry < row_limit(indices, array)) continue;
    fail("cannot ", verb(direction), " index ", entry_text(indices, entry), " of ",
         attribute.view().name(), ", which has ", array.extents[0], " elements");
  }
}

/// One thread needs no atomic exchange.
void check_distinct(const ListSelection& list, const RowCheck& check) {
  const Descriptor indices = list.indices.describe();
  const RowLists lists{.stride = indices.strides[0], .wide = indices.element.bytes() == 8};
  for (std::int64_t k = 0; std::cmp_less(k, list.count); ++k) {
    const std::uint64_t row = lists.entry(indices.data, k);
    if (std::exchange(check.marks[row], check.scatter) != check.scatter) continue;
    fail("cannot deserialize by the index list, ", list.indices.name(), ": it has index ", row,
         " twice; pass each index once");
  }
}

/// A host checks the entries now. On a device the kernel does, with the result.
RowCheck check_list(ArchiveStorage& archive, const Device& device, Direction direction,
                    std::span<const Attribute> views, const ListSelection& list,
                    std::int64_t least_rows) {
  const Descriptor indices = list.indices.describe();
  list.indices.check_access(device, indices, false);
  if (indices.rank != 1) fail("the index list, ", list.indices.name(), ", must have rank 1");
  if (list.count > static_cast<std::uint64_t>(indices.extents[0])) {
    fail("cannot ", verb(direction), ' ', list.count, " elements by the index list ",
         list.indices.name(), ", which has ", indices.extents[0]);
  }
  if (list.count == 0) return {};
  const bool may_repeat = direction == Direction::unpack && list.count > 1 && !views.empty();
  RowCheck check = may_repeat ? archive.row_marks.next_scatter(device, least_rows) : RowCheck{};
  if (device.is_host()) {
    check_entry(direction, views, list,
                indices.element.bytes() == 8 ? largest_entry<std::uint64_t>(indices, list.count)
                                             : largest_entry<std::uint32_t>(indices, list.count));
    if (may_repeat) check_distinct(list, check);
    return {};
  }
  if (archive.row_fault.make_room(device, device.staging_memory(), sizeof(RowFault))) {
    new (archive.row_fault.data()) RowFault;
  }
  check.fault = archive.row_fault.as<RowFault>();
  return check;
}

/// Checks one View, and returns `cursor` moved past it.
template <Direction direction, class Selection>
std::size_t cursor_after(const ArchiveStorage& archive, const Device& device,
                         const ViewHandle& view, const Descriptor& array,
                         const Selection& selection, std::size_t cursor) {
  view.check_access(device, array, direction == Direction::unpack);
  const Amount amount = measure<direction>(selection, view, array);
  std::uint64_t bytes = 0;
  if (__builtin_mul_overflow(amount.rows, amount.row_bytes, &bytes) ||
      bytes > max_buffer_bytes - cursor) {
    fail("cannot ", verb(direction), ' ', amount.rows, " elements of ", amount.row_bytes,
         " bytes of ", view.name(), ": the size overflows");
  }
  if (direction == Direction::unpack && bytes > archive.written - cursor) {
    fail("cannot deserialize ", amount.rows, " elements of ", view.name(), ": they take ", bytes,
         " bytes and the Archive has ", archive.written - cursor, " left");
  }
  return cursor + bytes;
}

Descriptor selected(const RangeSelection& range, const Descriptor& array) {
  return rows(array, static_cast<std::int64_t>(range.offset),
              static_cast<std::int64_t>(range.count));
}
Descriptor selected(const BoxSelection& selection, const Descriptor& array) {
  return within(array, selection.box);
}
/// Only a kernel can read a device's list, so it may name any row.
Descriptor selected(const ListSelection& /*list*/, const Descriptor& array) { return array; }

template <class Selection>
void check_targets_apart(Spans& spans, std::span<const Attribute> views,
                         const Selection& selection) {
  const auto target = [&](std::size_t i) {
    return selected(selection, views[i].view().describe());
  };
  if constexpr (std::is_same_v<Selection, ListSelection>) {
    const Descriptor list =
        rows(selection.indices.describe(), 0, static_cast<std::int64_t>(selection.count));
    for (std::size_t i = 0; i < views.size(); ++i) {
      if (overlap(target(i), list))
        fail("cannot deserialize into ", views[i].view().name(), ": it holds the index list");
    }
  }
  if (views.size() < 2) return;
  spans.clear();
  for (std::size_t i = 0; i < views.size(); ++i) spans.add(target(i), i);
  spans.for_each_pair([&](std::size_t i, std::size_t k) {
    if (!overlap(target(i), target(k))) return;
    fail("cannot deserialize into ", views[i].view().name(), " and ", views[k].view().name(),
         " in one call: they overlap");
  });
}

void grow_short_views(const Device& device, std::span<const Attribute> views,
                      const RangeSelection& range) {
  const auto offset = static_cast<std::int64_t>(range.offset);
  const auto end = static_cast<std::int64_t>(range.offset + range.count);
  for (const Attribute& attribute : views) {
    const std::int64_t rows = attribute.view().describe().extents[0];
    if (range.count == 0 || end <= rows) continue;
    attribute.view().grow(device, {.rows = end, .keep = rows, .zero_rest = offset > rows});
  }
}

}  // namespace

void report_row_fault(ArchiveStorage& archive) {
  auto* const fault = archive.row_fault.as<RowFault>();
  if (fault == nullptr || !fault->raised) return;
  const RowFault found = std::exchange(*fault, {});
  if (found.repeated)
    fail("a scatter on this Archive had index ", found.entry, " twice; pass each index once");
  fail("an earlier gather or scatter on this Archive skipped an index that is outside its View: ",
       found.entry);
}

template <Direction direction, class Selection>
void move_elements(ArchiveStorage& archive, const Execution& exec, std::span<const Attribute> views,
                   const Selection& selection, Wait wait) {
  constexpr bool packing = direction == Direction::pack;
  packing ? archive.check_writable() : archive.check_readable();
  archive.use_on(exec);
  const Device& device = exec.device();
  report_row_fault(archive);
  check_own_variables(views);

  std::size_t& cursor = packing ? archive.written : archive.read;
  std::size_t end = cursor;
  std::int64_t least_rows = std::numeric_limits<std::int64_t>::max();
  for (const Attribute& attribute : views) {
    const Descriptor array = attribute.view().describe();
    end = cursor_after<direction>(archive, device, attribute.view(), array, selection, end);
    least_rows = std::min(least_rows, array.extents[0]);
  }
  RowCheck check;
  if constexpr (std::is_same_v<Selection, ListSelection>) {
    check = check_list(archive, device, direction, views, selection, least_rows);
  }

  if constexpr (packing) {
    archive.grow_to_hold(device, end);
  } else if constexpr (std::is_same_v<Selection, RangeSelection>) {
    const bool all_fit = selection.offset + selection.count <= static_cast<std::size_t>(least_rows);
    if (!all_fit) grow_short_views(device, views, selection);
  }

  if (!packing && end > cursor) check_targets_apart(archive.spans, views, selection);

  archive.transfer.clear();
  std::byte* bytes = archive.bytes.data() + cursor;
  for (const Attribute& attribute : views) {
    if (end == cursor) break;
    const Piece next = piece<direction>(selection, attribute.view().describe(), bytes);
    archive.transfer.add(next);
    bytes += next.bytes();
  }
  archive.transfer.run(device, packing ? Label::pack : Label::unpack, check);

  if (wait == Wait::yes) {
    device.fence();
    if constexpr (std::is_same_v<Selection, ListSelection>) {
      if (check.fault != nullptr && check.fault->raised) {
        const RowFault found = std::exchange(*check.fault, {});
        if (!found.repeated) check_entry(direction, views, selection, found.entry);
        *check.fault = found;  // it fits these Views, so it is an earlier call's
      }
    }
    report_row_fault(archive);
  }
  cursor = end;
}

#define HALOARK_INSTANTIATE(Selection)                                                        \
  template void move_elements<Direction::pack>(                                               \
      ArchiveStorage&, const Execution&, std::span<const Attribute>, const Selection&, Wait); \
  template void move_elements<Direction::unpack>(                                             \
      ArchiveStorage&, const Execution&, std::span<const Attribute>, const Selection&, Wait);
HALOARK_INSTANTIATE(RangeSelection)
HALOARK_INSTANTIATE(ListSelection)
HALOARK_INSTANTIATE(BoxSelection)

}  // namespace haloark::detail
