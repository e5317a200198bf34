#include "haloark/particles/detail/particle_views.hpp"

#include <algorithm>
#include <limits>

#include "haloark/archive/detail/view_growth.hpp"
#include "haloark/core/detail/fail.hpp"

namespace haloark::detail {
namespace {

constexpr std::uint64_t max_particles = std::numeric_limits<std::uint32_t>::max();

void check_count(std::uint64_t count) {
  if (count > max_particles)
    fail("a rank can have at most ", max_particles, " particles, not ", count);
}

}  // namespace

void check_particles(const Executor& executor, std::size_t count,
                     std::span<const Attribute> attributes, bool for_writing) {
  check_own_variables(attributes);
  for (const Attribute& attribute : attributes) {
    const StridedArray array = attribute.view().describe();
    attribute.view().check_access(executor, array, for_writing);
    if (count > static_cast<std::uint64_t>(array.extents[0])) {
      fail("there cannot be ", count, " particles: ", attribute.view().name(), " has ",
           array.extents[0], why_a_view_is_short);
    }
  }
  check_count(count);
}

void list_distinct(std::span<const Attribute> attributes, std::vector<Attribute>& distinct) {
  distinct.clear();
  bool has_roles = false;
  for (const Attribute& attribute : attributes) {
    has_roles |= attribute.role().kind != Role::Kind::none;
    const void* const variable = attribute.variable().address;
    const auto is_same = [&](const Attribute& earlier) {
      return earlier.variable().address == variable &&
             earlier.view().describe() == attribute.view().describe();
    };
    if (!has_roles || variable == nullptr || std::ranges::none_of(distinct, is_same))
      distinct.push_back(attribute);
  }
}

bool grow_particles(const Executor& executor, std::span<const Attribute> attributes,
                    std::int64_t kept, std::int64_t needed) {
  check_count(needed);
  const auto is_short = [&](const Attribute& one) {
    return one.view().describe().extents[0] < needed;
  };
  if (std::ranges::none_of(attributes, is_short)) return false;
  for (const Attribute& attribute : attributes)
    check_room(attribute.view(), needed, std::ranges::any_of(attributes, has_owner));
  grow_owners(executor, attributes, needed, needed + needed / 4);
  for (std::size_t i = 0; i < attributes.size(); ++i) {
    const ViewHandle& view = attributes[i].view();
    const StridedArray before = view.describe();
    if (before.extents[0] >= needed) continue;
    grow(executor, view, {.rows = needed + needed / 4, .keep = kept});

    // Copies stay copies, so that each sees the positions wrapped or shifted.
    for (const Attribute& later : attributes.subspan(i + 1)) {
      if (!overlap(later.view().describe(), before)) continue;
      if (later.view().describe() == before && later.view().assign(*view.copy())) continue;
      fail(view.name(), " must grow, but is also passed as a View of another type: pass it once");
    }
  }
  return true;
}

std::size_t check_rows_apart(std::span<const Attribute> attributes, std::int64_t count,
                             Spans& spans) {
  const auto used = [&](std::size_t i) { return rows(attributes[i].view().describe(), 0, count); };
  spans.clear();
  for (std::size_t i = 0; i < attributes.size(); ++i) spans.add(used(i), i);
  std::size_t first_shared = attributes.size();
  spans.for_each_pair(used, [&](std::size_t i, std::size_t k) {
    const StridedArray a = used(i);
    const StridedArray b = used(k);
    // A View and its copy or column share each particle's own elements, which move alike.
    if (a.strides[0] == b.strides[0] && overlap(rows(a, 0, 1), rows(b, 0, 1))) {
      first_shared = std::min(first_shared, i);
      return;
    }
    if (!overlap(a, b)) return;
    fail(attributes[i].view().name(), " and ", attributes[k].view().name(),
         " overlap, so that different particles share an element");
  });
  return first_shared;
}

}  // namespace haloark::detail
