#include "haloark/archive/detail/index_checker.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <utility>
#include <vector>

#include "haloark/core/detail/fail.hpp"

namespace haloark::detail {
namespace {

template <class Entry>
std::uint64_t largest_entry(const IndexList& list, std::int64_t first, std::int64_t end) {
  const auto* const entries = reinterpret_cast<const Entry*>(list.entries);
  const std::int64_t step = list.stride / std::int64_t{sizeof(Entry)};
  Entry largest = 0;
  for (std::int64_t k = first; k < end; ++k) largest = std::max(largest, entries[k * step]);
  return largest;
}

/// The largest of what `of_range` gives for each of a host's shares of the list.
template <class OfRange>
std::uint64_t largest_of_shares(const Executor& executor, const IndexList& list,
                                const OfRange& of_range) {
  constexpr std::int64_t least_share_entries = 1 << 14;
  const int shares = executor.shares(list.count / least_share_entries);
  if (shares == 1) return of_range(list, 0, list.count);
  std::array<std::uint64_t, max_host_shares> results{};
  executor.for_each_share(Label::search, shares, [&](int share) {
    results[share] = of_range(list, share_start(list.count, shares, share),
                              share_start(list.count, shares, share + 1));
  });
  return std::ranges::max(results);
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

void check_distinct(const Executor& executor, const ViewHandle& indices, const IndexList& list,
                    const IndexCheck& check) {
  const auto past_repeated_rows = [check](const IndexList& all, std::int64_t first,
                                          std::int64_t end) {
    const bool is_alone = end - first == all.count;  // and needs no atomic exchange
    std::uint64_t past = 0;
    for (std::int64_t k = first; k < end; ++k) {
      const std::uint64_t row = all[k];
      if (is_alone ? std::exchange(check.marks[row], check.scatter) == check.scatter
                   : check.repeats(row))
        past = std::max(past, row + 1);
    }
    return past;
  };
  if (const std::uint64_t past = largest_of_shares(executor, list, past_repeated_rows); past > 0) {
    fail("cannot deserialize by the index list, ", indices.name(), ": it has index ", past - 1,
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
    const IndexList entries = IndexList::of(list, static_cast<std::int64_t>(count));
    check_entry(direction, views, list,
                largest_of_shares(
                    executor, entries,
                    entries.wide ? largest_entry<std::uint64_t> : largest_entry<std::uint32_t>));
    if (may_repeat) check_distinct(executor, indices, entries, check);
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
