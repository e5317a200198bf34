#include "haloark/archive/detail/index_checker.hpp"

#include <algorithm>
#include <limits>
#include <utility>
#include <vector>

#include "haloark/core/detail/fail.hpp"

namespace haloark::detail {
namespace {

template <class Entry>
std::uint64_t largest_entry(const StridedArray& indices, std::size_t count) {
  const auto* const entries = reinterpret_cast<const Entry*>(indices.data);
  const std::size_t step = indices.strides[0] / sizeof(Entry);
  Entry largest = 0;
  for (std::size_t k = 0; k < count; ++k) largest = std::max(largest, entries[k * step]);
  return largest;
}

std::string entry_text(const StridedArray& indices, std::uint64_t entry) {
  if (indices.element.number != Number::signed_integer) return std::to_string(entry);
  if (indices.element.bytes() == 4) return std::to_string(static_cast<std::int32_t>(entry));
  return std::to_string(static_cast<std::int64_t>(entry));
}

void check_entry(Direction direction, std::span<const Attribute> views, const StridedArray& indices,
                 std::uint64_t entry) {
  for (const Attribute& attribute : views) {
    const std::int64_t rows = attribute.view().describe().extents[0];
    if (entry < row_limit(indices, rows)) continue;
    fail("cannot ", verb(direction), " index ", entry_text(indices, entry), " of ",
         attribute.view().name(), ", which has ", rows, " elements");
  }
}

/// Runs on one host thread, which needs no atomic exchange.
void check_distinct(const ViewHandle& indices, const IndexList& list, const IndexCheck& check) {
  for (std::int64_t k = 0; k < list.count; ++k) {
    const std::uint64_t row = list[k];
    if (std::exchange(check.marks[row], check.scatter) != check.scatter) continue;
    fail("cannot deserialize by the index list, ", indices.name(), ": it has index ", row,
         " twice; pass each index once");
  }
}

}  // namespace

// A 32-bit list is read as unsigned, so its negative entries start at 2^31.
std::uint64_t row_limit(const StridedArray& indices, std::int64_t rows) {
  const bool int32 = indices.element == element_type<std::int32_t>();
  return int32 ? std::min<std::uint64_t>(rows, 1U << 31U) : rows;
}

IndexCheck IndexChecker::check(const Executor& executor, Direction direction,
                               std::span<const Attribute> views, const ViewHandle& indices,
                               std::size_t count) {
  const StridedArray list = indices.describe();
  indices.check_access(executor, list, false);
  if (list.rank != 1) fail("the index list, ", indices.name(), ", must have rank 1");
  if (count > static_cast<std::uint64_t>(list.extents[0])) {
    fail("cannot ", verb(direction), ' ', count, " elements by the index list ", indices.name(),
         ", which has ", list.extents[0]);
  }
  if (count == 0) return {};

  const bool may_repeat = direction == Direction::unpack && count > 1 && !views.empty();
  IndexCheck check;
  if (may_repeat) {
    std::int64_t least_rows = std::numeric_limits<std::int64_t>::max();
    for (const Attribute& attribute : views)
      least_rows = std::min(least_rows, attribute.view().describe().extents[0]);
    check = next_scatter(executor, least_rows);
  }
  if (executor.is_host()) {
    check_entry(direction, views, list,
                list.element.bytes() == 8 ? largest_entry<std::uint64_t>(list, count)
                                          : largest_entry<std::uint32_t>(list, count));
    if (may_repeat)
      check_distinct(indices, IndexList::of(list, static_cast<std::int64_t>(count)), check);
    return {};
  }
  if (fault_.make_room(executor, executor.staging_memory(), sizeof(IndexFault)))
    new (fault_.data()) IndexFault;
  check.fault = fault_.as<IndexFault>();
  return check;
}

IndexCheck IndexChecker::next_scatter(const Executor& executor, std::uint64_t rows) {
  const std::size_t bytes = rows * sizeof(std::uint32_t);
  const bool in_reach =
      marks_memory_ == &executor.memory() && marks_.gpu_index() == executor.gpu_index();
  if (++scatters_ == 0 || !in_reach || bytes > marks_.size()) {
    marks_ = buffer_holding(executor, std::vector<std::byte>(bytes + bytes / 4));
    marks_memory_ = &executor.memory();
    scatters_ = 1;
  }
  return {.marks = marks_.as<std::uint32_t>(), .rows = rows, .scatter = scatters_};
}

void IndexChecker::report(Direction direction, std::span<const Attribute> views,
                          const ViewHandle& indices) {
  if (!has_used_kernels() || !fault_.as<IndexFault>()->raised) return;
  const IndexFault found = std::exchange(*fault_.as<IndexFault>(), {});
  if (!found.repeated) check_entry(direction, views, indices.describe(), found.entry);
  *fault_.as<IndexFault>() = found;  // it fits these Views, so it is an earlier call's
  throw_fault();
}

void IndexChecker::throw_fault() {
  const IndexFault found = std::exchange(*fault_.as<IndexFault>(), {});
  if (found.repeated)
    fail("a scatter on this Archive had index ", found.entry, " twice; pass each index once");
  fail("an earlier gather or scatter on this Archive skipped an index that is outside its View: ",
       found.entry);
}

}  // namespace haloark::detail
