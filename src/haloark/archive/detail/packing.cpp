#include "haloark/archive/detail/packing.hpp"

#include "haloark/archive/detail/archive_state.hpp"
#include "haloark/archive/detail/view_growth.hpp"
#include "haloark/core/detail/fail.hpp"

namespace haloark::detail {
namespace {

/// Checks the call and each View, and gives the bytes that `count` items of each take.
/// `check_view` checks the selection against a View, and gives the size of an item.
template <class CheckView>
std::size_t measure(ArchiveState& archive, Direction direction, const Execution& exec,
                    std::span<const Attribute> views, const std::uint64_t& count,
                    const CheckView& check_view) {
  const bool unpacks = direction == Direction::unpack;
  archive.begin(direction, exec);
  if (unpacks && archive.open_frame) {
    fail("cannot deserialize: the Archive is amid the objects of one write; read the others first");
  }
  check_own_variables(views);
  const std::size_t room =
      unpacks ? archive.core.remaining() : max_buffer_bytes - archive.core.size();
  std::size_t total = 0;
  for (const Attribute& attribute : views) {
    const ViewHandle& view = attribute.view();
    const StridedArray array = view.describe();
    view.check_access(exec.executor(), array, unpacks);
    const std::uint64_t item_bytes = check_view(view, array);
    std::uint64_t bytes = 0;
    const bool overflows = __builtin_mul_overflow(count, item_bytes, &bytes);
    if (overflows || bytes > room - total) {
      if (overflows || !unpacks || bytes > max_buffer_bytes) {
        fail("cannot ", verb(direction), ' ', count, " elements of ", item_bytes, " bytes of ",
             view.name(), ": the size overflows");
      }
      fail("cannot deserialize ", count, " elements of ", view.name(), ": they take ", bytes,
           " bytes and the Archive has ", room - total, " left");
    }
    total += bytes;
  }
  return total;
}

void check_targets_apart(Spans& spans, std::span<const Attribute> views,
                         const Selection& selection) {
  // Only a kernel can read a device's list, so it may name any row.
  const auto target = [&](std::size_t i) {
    const StridedArray array = views[i].view().describe();
    return selection.list() != nullptr ? array : selection.of(array);
  };
  const auto whole = [&](std::size_t i) { return views[i].view().describe(); };
  spans.for_each_pair(whole, [&](std::size_t i, std::size_t k) {
    if (!overlap(target(i), target(k))) return;
    fail("cannot deserialize into ", views[i].view().name(), " and ", views[k].view().name(),
         " in one call: they overlap");
  });
}

/// Appends or extracts the selection of each View. The cursor goes back if anything throws. It is
/// compiled for each kind of selection, which matters for a hundred particles.
[[gnu::always_inline]] inline void run(ArchiveState& archive, Direction direction,
                                       const Executor& executor, Wait wait,
                                       std::span<const Attribute> views, const Selection& selection,
                                       std::size_t bytes, const ViewHandle* indices = nullptr,
                                       const IndexCheck& check = {}) {
  const std::size_t cursor = archive.core.cursor(direction);
  if (direction == Direction::pack) archive.grow_to_hold(executor, cursor + bytes);
  const bool may_overlap = direction == Direction::unpack && views.size() > 1;
  try {
    archive.batch.clear();
    archive.spans.clear();
    for (std::size_t i = 0; i < views.size() && bytes > 0; ++i) {
      const StridedArray array = views[i].view().describe();
      if (may_overlap) archive.spans.add(array, i);
      StridedCopy copy = archive.core.transfer(direction, array, selection);
      if (indices != nullptr && check.fault != nullptr)
        copy.row_limit = row_limit(indices->describe(), array.extents[0]);
      archive.batch.add(copy);
    }
    if (may_overlap) check_targets_apart(archive.spans, views, selection);
    archive.batch.run(executor, direction == Direction::pack ? Label::pack : Label::unpack, check);
    if (wait == Wait::no) return;
    executor.fence();
    indices != nullptr ? archive.indices.report(direction, views, *indices)
                       : archive.indices.report();
  } catch (...) {
    archive.core.seek(direction, cursor);
    throw;
  }
}

}  // namespace

void transfer_range(ArchiveState& archive, Direction direction, const Execution& exec, Wait wait,
                    std::span<const Attribute> views, std::size_t offset, std::size_t count) {
  bool any_short = false;
  const auto check_view = [&](const ViewHandle& view, const StridedArray& array) {
    const auto rows = static_cast<std::uint64_t>(array.extents[0]);
    if (offset <= rows && count <= rows - offset) return array.row_bytes();
    if (direction == Direction::pack || offset + count < count) {
      fail("cannot ", verb(direction), ' ', count, " elements",
           offset > 0 ? concat(" at offset ", offset) : "", " of ", view.name(), ", which has ",
           rows, direction == Direction::pack ? why_a_view_is_short : "");
    }
    if (count > 0) check_room(view, offset + count, std::ranges::any_of(views, has_owner));
    any_short = count > 0;
    return array.row_bytes();
  };
  const std::size_t bytes = measure(archive, direction, exec, views, count, check_view);

  const auto first = static_cast<std::int64_t>(offset);
  const auto end = static_cast<std::int64_t>(offset + count);
  if (any_short) grow_owners(exec.executor(), views, end, end);
  for (const Attribute& attribute : any_short ? views : views.first(0)) {
    const std::int64_t rows = attribute.view().describe().extents[0];
    if (rows < end)
      grow(exec.executor(), attribute.view(),
           {.rows = end, .keep = rows, .zero_rest = first > rows});
  }
  run(archive, direction, exec.executor(), wait, views, Box<1>{{first}, {end}}, bytes);
}

void transfer_listed(ArchiveState& archive, Direction direction, const Execution& exec, Wait wait,
                     std::span<const Attribute> views, const ViewHandle& indices,
                     std::size_t count) {
  const std::size_t bytes = measure(
      archive, direction, exec, views, count,
      [](const ViewHandle& /*view*/, const StridedArray& array) { return array.row_bytes(); });
  const IndexCheck check = archive.indices.check(exec.executor(), direction, views, indices, count);
  const StridedArray list = rows(indices.describe(), 0, static_cast<std::int64_t>(count));
  for (const Attribute& attribute : views) {
    if (direction == Direction::unpack && overlap(attribute.view().describe(), list))
      fail("cannot deserialize into ", attribute.view().name(), ": it holds the index list");
  }
  run(archive, direction, exec.executor(), wait, views, IndexList::of(list, list.extents[0]), bytes,
      &indices, check);
}

void transfer_box(ArchiveState& archive, Direction direction, const Execution& exec, Wait wait,
                  std::span<const Attribute> views, const Selection& box) {
  std::uint64_t count = 0;  // which could overflow until the box is known to fit a View
  const auto check_view = [&](const ViewHandle& view, const StridedArray& array) {
    if (box.axes() != array.rank) {
      fail("cannot ", verb(direction), " a box of rank ", box.axes(), " of ", view.name(),
           ", which has rank ", array.rank);
    }
    const auto [lo, hi] = box.box<max_rank>();
    for (int axis = 0; axis < array.rank; ++axis) {
      if (lo[axis] >= 0 && hi[axis] >= lo[axis] && hi[axis] <= array.extents[axis]) continue;
      fail("cannot ", verb(direction), " [", lo[axis], ", ", hi[axis], ") on axis ", axis, " of ",
           view.name(), ", which has extent ", array.extents[axis]);
    }
    count = box.size();
    return array.element.bytes();
  };
  const std::size_t bytes = measure(archive, direction, exec, views, count, check_view);
  run(archive, direction, exec.executor(), wait, views, box, bytes);
}

}  // namespace haloark::detail
